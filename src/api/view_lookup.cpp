#include "api/view_lookup.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "base/wording.h"
#include "parser/parser.h"
#include "resolver/binding/inputs.h"

namespace viewshed::api {
namespace {

using catalog::Estate;

/// What `parts` may name, most likely first.
std::vector<ObjectName> candidates_for(const std::vector<std::string>& parts, std::string_view database) {
  if (parts.size() == 2) return {ObjectName::of(parts[0], parts[1])};
  // A view of another catalog, or of a Drill workspace.
  if (parts.size() == 3) return {ObjectName::of(absl::StrCat(parts[0], ".", parts[1]), parts[2])};
  if (parts.size() != 1) return {};
  return {ObjectName::of(catalog::kTemporaryDatabase, parts[0]), ObjectName::of(database, parts[0])};
}

std::vector<ViewName> matches_in(const Estate& estate, const std::vector<ObjectName>& candidates, bool is_bare,
                                 bool with_tables) {
  const auto name_of = [&estate](const auto& view) {
    return ViewName{std::string(estate.estate_name()), view.name.database, view.name.name};
  };
  for (const ObjectName& candidate : candidates) {
    const catalog::RelationLookup found = estate.find_relation(candidate);
    if (&candidate != &candidates.back() && !resolver::may_be_temporary(found)) continue;
    if (found.view != nullptr) return {name_of(*found.view)};
    if (found.table != nullptr) return with_tables ? std::vector{name_of(*found.table)} : std::vector<ViewName>();
  }
  std::vector<ViewName> matches;
  for (const catalog::View* view : estate.views()) {
    if (is_bare && view->name.name == candidates.front().name) matches.push_back(name_of(*view));
  }
  for (const catalog::Table* table : estate.tables()) {
    if (is_bare && with_tables && table->name.name == candidates.front().name) matches.push_back(name_of(*table));
  }
  return matches;
}

std::string why_ambiguous(std::string_view name, const std::vector<ViewName>& matches, bool with_tables) {
  std::vector<std::string> names;
  names.reserve(matches.size());
  for (const ViewName& match : matches) {
    names.push_back(absl::StrCat(match.database, ".", match.name, match.estate.empty() ? "" : " in ", match.estate));
  }
  return absl::StrCat(name, " names several ",
                      with_tables ? "tables or views: " : "views: ", list_of(names, names.size()));
}

std::string why_missing(const catalog::Warehouse& warehouse, std::string_view name,
                        const std::vector<ObjectName>& candidates, bool with_tables) {
  std::string missing = absl::StrCat("there is no ", with_tables ? "table or view " : "view ", name);
  if (candidates.empty()) return missing;
  const ObjectName& meant = candidates.back();
  for (const auto& estate : warehouse.estates()) {
    if (estate->find_relation(meant).table != nullptr) return meant.str() + " is a table, not a view";
  }
  for (const auto& estate : warehouse.estates()) {
    for (const ObjectName& similar : estate->similar_relations(meant)) {
      if (with_tables || estate->find_relation(similar).view != nullptr)
        return absl::StrCat(missing, "; did you mean ", similar.str(), "?");
    }
  }
  return missing;
}

}  // namespace

std::vector<std::string> parts_of(std::string_view name) {
  const Dialect quoting =
      absl::StrContains(name, '"') && !absl::StrContains(name, '`') ? Dialect::kTrino : Dialect::kSpark;
  std::vector<std::string> parts = parser::parse_name(name, {.dialect = quoting});
  if (parts.empty()) parts = absl::StrSplit(absl::StripAsciiWhitespace(name), '.');
  if (parts.size() == 3 && names_metastore(parts.front(), Dialect::kHive)) parts.erase(parts.begin());
  return parts;
}

static Result<ViewName> find_named(const catalog::Warehouse& warehouse, std::string_view name,
                                   std::string_view database, std::string_view estate, bool with_tables) {
  const std::vector<std::string> parts = parts_of(name);
  const std::vector<ObjectName> candidates = candidates_for(parts, database);
  std::vector<ViewName> matches;
  for (const auto& each : warehouse.estates()) {
    std::vector<ViewName> here = matches_in(*each, candidates, parts.size() == 1, with_tables);
    if (here.size() == 1 && each->estate_name() == estate) return {std::move(here.front())};
    matches.insert(matches.end(), here.begin(), here.end());
  }
  if (matches.size() == 1) return {std::move(matches.front())};
  return {.error = matches.empty() ? why_missing(warehouse, name, candidates, with_tables)
                                   : why_ambiguous(name, matches, with_tables)};
}

Result<ViewName> find_view(const catalog::Warehouse& warehouse, std::string_view name, std::string_view database,
                           std::string_view estate) {
  return find_named(warehouse, name, database, estate, /*with_tables=*/false);
}

Result<ViewName> find_relation(const catalog::Warehouse& warehouse, std::string_view name, std::string_view database,
                               std::string_view estate) {
  return find_named(warehouse, name, database, estate, /*with_tables=*/true);
}

}  // namespace viewshed::api
