#pragma once

#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "viewshed/access.h"
#include "viewshed/review.h"

/// What the writers of JSON, SARIF, OpenLineage and the HTML report's data share.
namespace viewshed::report {

using Json = nlohmann::ordered_json;

/// ASCII only, so that no control or direction character reaches a terminal.
std::string dump(const Json& json);

template <typename Value>
void set_if_any(Json& object, const char* key, const Value& value) {
  if (!value.empty()) object[key] = value;
}

Json json_of(const Position& position);
Json json_of(const Error& error);
Json json_of(const Lineage::Path& path);
Json json_of(const Admission& admission);
Json json_of(const AssertionResult& result);
Json json_of(const Remedy::Statement& statement);
Json json_of(const Finding& finding);
Json json_of(const Coverage::Declined& declined);
Json json_of(const Coverage& coverage);
Json json_of(const Reader& reader);
Json json_of(const Access& access);
Json json_of(const Diff::Break& view);
Json json_of(const Hidden::Ignored& ignored);
/// The counts.
Json json_of(const Hidden& hidden);

template <typename Item>
Json array_of(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(json_of(item));
  return array;
}

/// A further member of an object, with an item a line: a large report is never held twice, and two compare by line.
template <typename Item>
void write_array(std::ostream& out, std::string_view key, const std::vector<Item>& items) {
  out << ",\n \"" << key << "\":[";
  for (const Item& item : items) out << (&item == items.data() ? "\n  " : ",\n  ") << dump(json_of(item));
  out << ']';
}

}  // namespace viewshed::report
