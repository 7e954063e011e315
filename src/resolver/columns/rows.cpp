#include "resolver/columns/rows.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <iterator>

namespace viewshed::resolver {
namespace {

// Up to here a scan that compares lengths first is faster than building an index.
constexpr std::size_t kMostColumnsScanned = 256;

/// Most names of one length differ in their first or their last letter.
bool is_same_name(std::string_view a, std::string_view b) {
  constexpr int kCaseBit = 'a' ^ 'A';
  if (a.size() != b.size()) return false;
  if (a.empty()) return true;
  return (((a.front() ^ b.front()) | (a.back() ^ b.back())) & ~kCaseBit) == 0 &&
         (a == b || absl::EqualsIgnoreCase(a, b));
}

}  // namespace

std::vector<Column>& Rows::edit() {
  if (indexed_ != 0) index_.clear();
  indexed_ = 0;
  return columns_;
}

void Rows::append(Rows other) {
  columns_.insert(columns_.end(), std::make_move_iterator(other.columns_.begin()),
                  std::make_move_iterator(other.columns_.end()));
  std::ranges::move(other.unknown, std::back_inserter(unknown));
}

Rows::Matches Rows::named(std::string_view name) const {
  Matches matches;
  if (columns_.size() <= kMostColumnsScanned) {
    for (const Column& column : columns_) {
      if (is_same_name(column.name, name)) matches.push_back(&column);
    }
    return matches;
  }
  for (; indexed_ < columns_.size(); ++indexed_) {
    index_[absl::AsciiStrToLower(columns_[indexed_].name)].push_back(static_cast<std::uint32_t>(indexed_));
  }
  if (const auto entry = index_.find(absl::AsciiStrToLower(name)); entry != index_.end()) {
    for (const std::uint32_t position : entry->second) matches.push_back(&columns_[position]);
  }
  return matches;
}

bool Rows::is_open() const {
  return std::ranges::any_of(unknown, [](const UnknownColumns& rest) { return !rest.unlikely; });
}

tree::ColumnIds Rows::ids() const {
  tree::ColumnIds all;
  for (const Column& column : columns_) all.push_back(column.id);
  for (const UnknownColumns& rest : unknown) {
    if (!rest.unlikely) all.push_back(rest.id);
  }
  return all;
}

tree::Outputs Rows::outputs() const {
  tree::Outputs all;
  all.reserve(columns_.size() + unknown.size());
  for (const Column& column : columns_) all.push_back({column.id, column.name, column.type});
  for (const UnknownColumns& rest : unknown) {
    if (!rest.unlikely) all.push_back({.id = rest.id, .is_rest = true});
  }
  return all;
}

bool qualifies(std::span<const ast::Name> parts, const Qualifier* qualifier, Dialect dialect) {
  if (qualifier == nullptr || parts.empty() || !absl::EqualsIgnoreCase(parts.back().text, qualifier->name))
    return false;
  const auto same = [](const ast::Name& a, const ast::Name& b) { return absl::EqualsIgnoreCase(a.text, b.text); };
  if (parts.size() == 1 || std::ranges::equal(parts, qualifier->written, same)) return true;
  // An object of another catalog is kept under the database `catalog.database`.
  const std::size_t dot = qualifier->database.rfind('.');
  const bool is_foreign = dot != std::string_view::npos;
  if (!absl::EqualsIgnoreCase(parts[parts.size() - 2].text, qualifier->database.substr(is_foreign ? dot + 1 : 0))) {
    return false;
  }
  if (parts.size() == 2) return true;
  return parts.size() == 3 && (is_foreign ? absl::EqualsIgnoreCase(parts[0].text, qualifier->database.substr(0, dot))
                                          : names_metastore(parts[0].text, dialect));
}

}  // namespace viewshed::resolver
