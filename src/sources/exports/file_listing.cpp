#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/civil_time.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/limits.h"
#include "sources/definitions.h"
#include "sources/exports/access_exports.h"

namespace viewshed::sources {
namespace {

using catalog::FilePermissions;
using catalog::ListedFile;

constexpr std::string_view kFileHeading = "# file: ";
/// Room for the command and a title.
constexpr int kLinesSearched = 20;

/// `r-x` as 5. The sticky and set-id letters stand in the place of `x`, in capitals if that is off.
std::optional<unsigned> bits_of(std::string_view letters) {
  if (letters.size() != 3 || !absl::StrContains("r-", letters[0]) || !absl::StrContains("w-", letters[1]) ||
      !absl::StrContains("xtTsS-", letters[2])) {
    return std::nullopt;
  }
  return (letters[0] == 'r' ? 4U : 0U) | (letters[1] == 'w' ? 2U : 0U) | (absl::ascii_islower(letters[2]) ? 1U : 0U);
}

std::string_view take_field(std::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return word;
}

std::uint32_t minutes_since_1970(std::string_view date, std::string_view time) {
  const auto number = [](std::string_view digits) {
    int value = 0;
    return absl::SimpleAtoi(digits, &value) ? value : 0;
  };
  const absl::CivilMinute minute(number(date.substr(0, 4)), number(date.substr(5, 2)), number(date.substr(8)),
                                 number(time.substr(0, 2)), number(time.substr(3)));
  return static_cast<std::uint32_t>(std::max<std::int64_t>(minute - absl::CivilMinute(), 0));
}

struct Node {
  ListedFile file;
  FilePermissions permissions;
};

bool is_date(std::string_view field) { return field.size() == 10 && field[4] == '-' && field[7] == '-'; }

bool is_erasure_coding(std::string_view field) {
  return field == "Replicated" || ((field.starts_with("RS-") || field.starts_with("XOR-")) && field.ends_with('k'));
}

/// `mode[+] replicas owner group size yyyy-MM-dd HH:mm path`. A group from a directory service may hold spaces.
/// `-e` puts an erasure coding policy after the group, and `-h` a unit after the size.
std::optional<Node> read_ls_line(std::string_view line) {
  const std::string_view mode = take_field(line);
  if (mode.size() < 10 || mode.size() > 11 || !absl::StrContains("d-l", mode[0])) return std::nullopt;
  const std::array bits = {bits_of(mode.substr(1, 3)), bits_of(mode.substr(4, 3)), bits_of(mode.substr(7, 3))};
  if (!bits[0] || !bits[1] || !bits[2]) return std::nullopt;
  take_field(line);
  Node node{.file = {.kind = mode[0] == 'd' ? ListedFile::Kind::kDirectory : ListedFile::Kind::kFile},
            .permissions = {.owner = std::string(take_field(line)),
                            .owner_bits = bits[0].value_or(0),
                            .group_bits = bits[1].value_or(0),
                            .other_bits = bits[2].value_or(0),
                            .hides_acl = mode.ends_with('+')}};
  absl::InlinedVector<std::string_view, 4> fields;
  std::string_view date = take_field(line);
  for (; !is_date(date); date = take_field(line)) {
    if (date.empty()) return std::nullopt;
    fields.push_back(date);
  }
  if (fields.size() < 2) return std::nullopt;
  const std::string_view size = fields.back();
  fields.resize(fields.size() - (size.size() == 1 && absl::ascii_isalpha(size[0]) ? 2 : 1));
  if (fields.size() > 1 && is_erasure_coding(fields.back())) fields.pop_back();
  node.permissions.group = absl::StrJoin(fields, " ");
  const std::string_view time = take_field(line);
  node.file.path = absl::StripLeadingAsciiWhitespace(line);
  if (time.size() != 5 || node.file.path.empty() || node.permissions.group.empty()) return std::nullopt;
  if (!absl::SimpleAtoi(size, &node.file.size)) node.file.size = 0;
  node.file.modified = minutes_since_1970(date, time);
  return node;
}

/// What the shell, Hadoop's log and `ls` itself print between the entries.
bool is_chatter(std::string_view line) {
  return line.starts_with("Found ") || line.starts_with("SLF4J") || line.starts_with('$') ||
         line.starts_with("WARNING") || absl::StrContains(line, " WARN ") || absl::StrContains(line, " INFO ");
}

class ListingReader {
 public:
  ListingReader(const InputFile& file, Reading& reading)
      : file_(file), reading_(reading), listing_{.source = file.text.source->name()} {}

  void read(std::string_view line, Span span) {
    ++line_;
    if (absl::ConsumePrefix(&line, kFileHeading)) {
      close_block();
      block_ = {.node = {.file = {.path = std::string(line), .line = line_}}, .span = span};
    } else if (absl::StripAsciiWhitespace(line).empty() || (block_ && read_acl_line(line, *block_))) {
      return;
    } else if (std::optional<Node> node = read_ls_line(line)) {
      close_block();
      node->file.line = line_;
      add(*std::move(node), span);
    } else if (line.starts_with("ls: ") || line.starts_with("getfacl: ")) {
      reading_.add_error("the command failed here, so part of the tree is not listed", file_.text.at(span),
                         ProblemCode::kIncompleteExport);
    } else if (!is_chatter(line) && (block_ || !listing_.files.empty() || find_definition(line))) {
      reading_.add_error("this line is no output of getfacl or ls", file_.text.at(span));
      if (block_) block_->node.permissions.hides_acl = true;
    }
  }

  void finish() {
    close_block();
    reading_.facts.access.listings.push_back(std::move(listing_));
  }

 private:
  struct Block {
    Node node;
    Span span;
    /// How many of `user::`, `group::` and `other::` it has had.
    int classes = 0;
  };

  static bool read_acl_line(std::string_view line, Block& block) {
    FilePermissions& permissions = block.node.permissions;
    line = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, "# owner: ")) {
      permissions.owner = line;
    } else if (absl::ConsumePrefix(&line, "# group: ")) {
      permissions.group = line;
    } else if (line.starts_with("default:")) {
      block.node.file.kind = ListedFile::Kind::kDirectory;
    } else if (!line.starts_with('#')) {
      return read_acl_entry(absl::StripAsciiWhitespace(line.substr(0, line.find("#effective"))), block);
    }
    return true;
  }

  static bool read_acl_entry(std::string_view entry, Block& block) {
    using Kind = catalog::Principal::Kind;
    FilePermissions& permissions = block.node.permissions;
    const std::vector<std::string_view> fields = absl::StrSplit(entry, ':');
    const std::optional<unsigned> bits = fields.size() == 3 ? bits_of(fields[2]) : std::nullopt;
    if (!bits) return false;
    const std::string_view tag = fields[0];
    if (tag == "mask") {
      permissions.mask = bits;
    } else if (tag != "user" && tag != "group" && tag != "other") {
      return false;
    } else if (!fields[1].empty()) {
      permissions.entries.push_back({{tag == "user" ? Kind::kUser : Kind::kGroup, std::string(fields[1])}, *bits});
    } else {
      ++block.classes;
      if (tag == "user") permissions.owner_bits = *bits;
      if (tag == "group") permissions.group_bits = *bits;
      if (tag == "other") permissions.other_bits = *bits;
    }
    return true;
  }

  void close_block() {
    if (!block_) return;
    if (block_->classes < 3 || block_->node.permissions.owner.empty()) {
      reading_.add_error("this entry lacks its owner, or one of user::, group:: and other::",
                         file_.text.at(block_->span));
    } else {
      add(std::move(block_->node), block_->span);
    }
    block_.reset();
  }

  void add(Node node, Span span) {
    if (std::ranges::count(node.file.path, '/') > limits::kMaxNesting) {
      return reading_.add_error(absl::StrCat("this path is more than ", limits::kMaxNesting, " levels deep"),
                                file_.text.at(span), ProblemCode::kLimitExceeded);
    }
    const auto& [owner, group, owner_bits, group_bits, other_bits, mask, entries, hides_acl] = node.permissions;
    std::string key =
        absl::StrCat(owner, ":", group, ":", owner_bits, group_bits, other_bits, mask.value_or(8), hides_acl);
    for (const auto& [principal, bits] : entries) {
      absl::StrAppend(&key, ":", static_cast<int>(principal.kind), bits, principal.name);
    }
    const auto [known, is_new] = known_.try_emplace(std::move(key), listing_.permissions.size());
    if (is_new) listing_.permissions.push_back(std::move(node.permissions));
    node.file.permissions = known->second;
    listing_.files.push_back(std::move(node.file));
  }

  const InputFile& file_;
  Reading& reading_;
  catalog::FileListing listing_;
  absl::flat_hash_map<std::string, std::uint32_t> known_;
  std::optional<Block> block_;
  std::uint32_t line_ = 0;
};

}  // namespace

bool is_file_listing(const InputFile& file) {
  int searched = 0;
  bool follows_heading = false;
  for (const std::string_view line :
       absl::StrSplit(file.text.text(), absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    if ((follows_heading && line.starts_with("# owner: ")) || read_ls_line(line)) return true;
    follows_heading = line.starts_with(kFileHeading);
    if (!is_chatter(line) && ++searched == kLinesSearched) break;
  }
  return false;
}

void read_file_listing(const InputFile& file, Reading& reading) {
  ListingReader reader(file, reading);
  for_each_line(file, [&reader](std::string_view line, Span span) { reader.read(line, span); });
  reader.finish();
}

}  // namespace viewshed::sources
