#include "sources/exports/mounts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <filesystem>

#include "sources/definitions.h"
#include "sources/exports/records.h"

namespace viewshed::sources {
namespace {

constexpr std::string_view kPrinted = "MountInfo(";

bool is_printed_list(const InputFile& file) {
  // A notebook puts at most a short label, such as `Out[1]:`, before the list.
  const std::size_t first = file.text.text().substr(0, 256).find(kPrinted);
  return file.json.is_null() && file.extension != ".sql" && first != std::string_view::npos &&
         !find_definition(file.text.text().substr(0, first));
}

/// The first line after an entry's own that is more than brackets, the label of the next list, or a notebook's footer.
std::string_view stray_line(std::string_view after_source, bool is_last) {
  std::vector<std::string_view> lines = absl::StrSplit(after_source, '\n');
  if (!is_last) lines.pop_back();
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::string_view line = absl::StripAsciiWhitespace(lines[i]);
    const bool is_framing = line.find_first_not_of("[](),` ") == std::string_view::npos ||
                            line.starts_with("encryptionType") || line.starts_with("Command took ");
    if (!is_framing) return line;
  }
  return {};
}

bool is_called_mounts(const InputFile& file) {
  return absl::StrContainsIgnoreCase(std::filesystem::path(file.text.source->name()).filename().string(), "mount");
}

/// UCX calls the mount point `name`. Too many other files have those two columns, so it must show a path.
bool is_ucx_mounts(const InputFile& file) {
  if (!file.has_records({"name", "source"})) return false;
  bool has_path = false;
  std::vector<Problem> ignored;
  file.for_each_record({"name", "source"}, ignored, [&](const Value& row) {
    has_path |= row["name"].text.starts_with('/') || row["name"].text.starts_with("dbfs:");
  });
  return has_path || is_called_mounts(file);
}

void add_mount(std::string_view point, std::string_view source, Place place, Reading& reading) {
  point = absl::StripPrefix(absl::StripAsciiWhitespace(point), "dbfs:");
  source = absl::StripAsciiWhitespace(source);
  if (!point.starts_with('/') || source.empty()) {
    reading.add_error("a mount needs a mount point that starts with `/`, and a source", std::move(place));
  } else if (source.ends_with("...")) {
    reading.add_error("this mount's source was shortened for display; export it in full", std::move(place));
  } else {
    if (point.starts_with("/dbfs/mnt/")) point.remove_prefix(std::string_view("/dbfs").size());
    reading.facts.mounts.push_back({std::string(point), std::string(source), std::move(place)});
  }
}

/// Takes Python's `name='value',` or Scala's `value,`. Empty if the text ends within it.
std::string_view take_argument(std::string_view& text, std::string_view name) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (absl::ConsumePrefix(&text, name)) text.remove_prefix(std::min(text.find_first_of("'\""), text.size()));
  const bool is_quoted = text.starts_with('\'') || text.starts_with('"');
  const std::size_t end = is_quoted ? text.find(text.front(), 1) : text.find_first_of(",)");
  if (end == std::string_view::npos) return {};
  const std::string_view value = is_quoted ? text.substr(1, end - 1) : text.substr(0, end);
  text.remove_prefix(end + (is_quoted ? 1 : 0));
  text = absl::StripPrefix(absl::StripLeadingAsciiWhitespace(text), ",");
  return value;
}

void read_printed_list(const InputFile& file, Reading& reading) {
  const std::string_view text = file.text.text();
  const auto place_of = [&](std::string_view part) {
    const auto begin = static_cast<std::uint32_t>(part.data() - file.text.source->text().data());
    return file.text.at({begin, begin + static_cast<std::uint32_t>(part.size())});
  };
  const std::size_t first = text.find(kPrinted);
  for (std::size_t at = first, next = 0; at != std::string_view::npos; at = next) {
    next = text.find(kPrinted, at + 1);
    std::string_view arguments = text.substr(at, next - at).substr(kPrinted.size());
    const std::string_view point = take_argument(arguments, "mountPoint");
    const std::string_view source = take_argument(arguments, "source");
    add_mount(point, source, place_of(source.empty() ? text.substr(at, kPrinted.size()) : source), reading);
    const bool is_unclosed = next == std::string_view::npos &&
                             absl::StripTrailingAsciiWhitespace(text.substr(0, first)).ends_with('[') &&
                             !absl::StrContains(arguments, ']');
    if (is_unclosed || absl::StrContains(arguments, "...") || absl::StrContains(arguments, "*** WARNING")) {
      reading.add_error("the printed list of mounts was cut short here; download it as CSV instead",
                        place_of(text.substr(at, kPrinted.size())), ProblemCode::kIncompleteExport);
    } else if (const std::string_view line = stray_line(arguments, next == std::string_view::npos); !line.empty()) {
      reading.leave_unread("this line is no part of the printed list of mounts; move it out of the file",
                           place_of(line));
    }
  }
}

}  // namespace

bool is_mounts(const InputFile& file) {
  const bool is_empty_list = file.json.is_array() && file.json.children.empty();
  return file.has_records({"mountPoint", "source"}) || is_printed_list(file) || is_ucx_mounts(file) ||
         (is_empty_list && is_called_mounts(file));
}

void read_mounts(const InputFile& file, Reading& reading) {
  const bool is_ucx = !file.has_records({"mountPoint", "source"}) && file.has_records({"name", "source"});
  if (is_printed_list(file)) {
    read_printed_list(file, reading);
  } else {
    const std::string_view point = is_ucx ? "name" : "mountPoint";
    read_records(file, {point, "source"}, reading, [&](const Value& row) {
      row.ignore({"encryptionType"});
      const Value& source = row["source"];
      add_mount(row[point].text, source.text, file.place_of(source.text.empty() ? row : source), reading);
    });
  }
  reading.facts.is_databricks = true;
  reading.facts.has_mount_table |= !is_ucx || !reading.facts.mounts.empty();
  if (!reading.facts.has_mount_table) {
    reading.report.warnings.push_back({ProblemCode::kIncompleteExport,
                                       "UCX lists no mounts, as it also does when it is not allowed to see them",
                                       file.text.at({})});
  }
}

}  // namespace viewshed::sources
