#include "base/coverage_lines.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/wording.h"

namespace viewshed {
namespace {

/// Names up to three, and fewer if they are long.
std::string short_list_of(const std::vector<std::string>& names) {
  constexpr std::size_t kMostBytes = 120;
  std::size_t shown = 3;
  while (shown > 1 && list_of(names, names.size(), shown).size() > kMostBytes) --shown;
  return list_of(names, names.size(), shown);
}

/// What was declined for want of a variable, or of `dbt compile`: one step closes all of either kind.
class CommonCauses {
 public:
  explicit CommonCauses(const std::vector<Coverage::Declined>& declined) {
    absl::flat_hash_set<std::string_view> uncompiled_reasons;
    for (const Coverage::Declined& item : declined) {
      if (const std::string_view variable = unset_variable_of(item.reason); !variable.empty()) {
        ++uses_[variable];
      } else if (item.reason.ends_with(kCompileAdvice)) {
        uncompiled_reasons.insert(item.reason);
        uncompiled_.push_back(item.object);
      }
    }
    constexpr std::size_t kFewestReasons = 4;
    if (uses_.size() < kFewestReasons) uses_.clear();
    if (uncompiled_reasons.size() < kFewestReasons) uncompiled_.clear();
  }

  [[nodiscard]] bool covers(std::string_view reason) const {
    return uses_.contains(unset_variable_of(reason)) || (!uncompiled_.empty() && reason.ends_with(kCompileAdvice));
  }

  void append_to(std::vector<std::string>& lines) const {
    constexpr std::size_t kMostVariables = 12;
    std::vector<std::pair<std::string_view, std::size_t>> by_use(uses_.begin(), uses_.end());
    std::ranges::stable_sort(by_use, std::greater(), [](const auto& use) { return use.second; });
    std::vector<std::string> variables;
    variables.reserve(by_use.size());
    for (const auto& [variable, count] : by_use) variables.push_back(absl::StrCat(variable, " (", count, ")"));
    if (!variables.empty()) {
      lines.push_back(absl::StrCat("views and statements that need the variables ",
                                   list_of(variables, variables.size(), kMostVariables),
                                   ": the variables have no value, so these statements were not analysed; give each a "
                                   "value with --set NAME=VALUE"));
    }
    if (!uncompiled_.empty()) {
      lines.push_back(absl::StrCat(short_list_of(uncompiled_),
                                   ": viewshed cannot render their Jinja, so they were not analysed; ",
                                   kCompileAdvice));
    }
  }

 private:
  std::map<std::string_view, std::size_t> uses_;
  std::vector<std::string> uncompiled_;
};

class ReasonList {
 public:
  explicit ReasonList(Lines lines) : lines_(lines) {}

  void add(std::string_view object, std::string_view estate, const std::string& reason) {
    const auto [entry, is_new] = index_.try_emplace(reason, groups_.size());
    const bool stands_alone = is_new || lines_ == Lines::kEach;
    Group& group = stands_alone ? groups_.emplace_back(Group{reason}) : groups_[entry->second];
    group.objects.push_back(absl::StrCat(object, estate.empty() ? "" : " in ", estate));
  }

  /// Where the list is cut short, the reasons that account for most are kept.
  void append_to(std::vector<std::string>& lines) && {
    constexpr std::size_t kMostLines = 15;
    std::size_t left_out = 0;
    if (lines_ == Lines::kGrouped && groups_.size() > kMostLines + 1) {
      std::ranges::stable_sort(groups_, std::greater(), [](const Group& group) { return group.objects.size(); });
      for (const Group& group : std::span(groups_).subspan(kMostLines)) left_out += group.objects.size();
      groups_.resize(kMostLines);
    }
    for (const auto& [reason, objects] : groups_) lines.push_back(absl::StrCat(short_list_of(objects), ": ", reason));
    if (left_out > 0) lines.push_back(absl::StrCat("and ", left_out, " more, which 'audit --verbose' lists"));
  }

 private:
  struct Group {
    std::string reason;
    std::vector<std::string> objects;
  };

  Lines lines_;
  std::vector<Group> groups_;
  absl::flat_hash_map<std::string, std::size_t> index_;
};

/// `12 .md, 3 .png and 1 other`.
std::string by_extension(const std::vector<std::string>& files) {
  constexpr std::size_t kMostKinds = 6;
  std::map<std::string, std::size_t> counts;
  for (const std::string& file : files)
    ++counts[absl::AsciiStrToLower(std::filesystem::path(file).extension().string())];
  counts.erase("");
  std::vector<std::pair<std::string, std::size_t>> kinds(counts.begin(), counts.end());
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second; });
  kinds.resize(std::min(kinds.size(), kMostKinds));
  std::vector<std::string> parts;
  std::size_t others = files.size();
  for (const auto& [extension, count] : kinds) {
    parts.push_back(absl::StrCat(count, " ", extension));
    others -= count;
  }
  if (others > 0) parts.push_back(count_of(others, "other"));
  return list_of(parts, parts.size(), parts.size());
}

}  // namespace

std::vector<std::string> gap_lines(const Coverage& coverage, Lines lines) {
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> placed;
  for (const Coverage::Declined& item : coverage.declined) placed.emplace(item.position.file, item.reason);
  ReasonList unread(lines);
  for (const auto& [file, reason] : coverage.unread) {
    if (!placed.contains({file, reason})) unread.add(file, "", reason);
  }
  ReasonList missing(lines);
  for (const auto& [database, estate, tables, views_count] : coverage.missing) {
    missing.add("database " + database, estate,
                absl::StrCat(count_of(views_count, "view"), views_count == 1 ? " reads " : " read ",
                             list_of(tables, tables.size(), lines == Lines::kEach ? tables.size() : 2),
                             ", which no source defines, so those reads are not followed. Add the database's DDL or an "
                             "export of it (docs/exports.md)"));
  }
  ReasonList declined(lines);
  const std::vector<Coverage::Declined> none;
  const CommonCauses common(lines == Lines::kGrouped ? coverage.declined : none);
  for (const Coverage::Declined& item : coverage.declined) {
    if (!common.covers(item.reason)) declined.add(item.object, item.estate, item.reason);
  }

  ReasonList paths(lines);
  for (const Coverage::Declined& item : coverage.unknown_paths) paths.add(item.object, item.estate, item.reason);

  ReasonList undecided(lines);
  for (const Coverage::Declined& item : coverage.undecided)
    undecided.add(absl::StrCat("whether \"", item.object, "\" holds"), "", item.reason);

  std::vector<std::string> all;
  common.append_to(all);
  for (ReasonList* list : {&unread, &missing, &declined, &paths, &undecided}) std::move(*list).append_to(all);
  return all;
}

std::vector<std::string> accepted_lines(const Coverage& coverage, Lines lines) {
  ReasonList accepted(lines);
  for (const auto& [object, estate, reason] : coverage.accepted) accepted.add(object, estate, reason);
  std::vector<std::string> all;
  std::move(accepted).append_to(all);
  return all;
}

std::vector<std::string> file_lines(const Coverage& coverage, Lines lines) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> all = coverage.assumptions;
  std::vector<std::string> skipped = coverage.skipped_files;
  // Another engine's dump is named once, with its engine.
  std::erase_if(skipped, [&](const std::string& file) {
    return std::ranges::any_of(coverage.assumptions,
                               [&](const std::string& line) { return absl::StrContains(line, " " + file); });
  });
  if (skipped.empty()) return all;
  const bool names_each = lines == Lines::kEach || skipped.size() <= kMostNamed;
  all.push_back(absl::StrCat("Skipped ", count_of(skipped.size(), "file"), " with no DDL, grants or export: ",
                             names_each ? list_of(skipped, skipped.size(), skipped.size()) : by_extension(skipped)));
  return all;
}

}  // namespace viewshed
