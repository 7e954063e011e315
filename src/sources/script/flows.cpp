#include "sources/script/flows.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <utility>

#include "sources/placed_text.h"
#include "sources/script/views.h"

namespace viewshed::sources::script {
namespace {

/// The rows of all `feeds`, with any of the table's declared `columns` that none of them gives.
Place union_of(std::span<const catalog::View* const> feeds, std::span<const catalog::Field> columns) {
  if (feeds.size() == 1 && columns.empty()) return feeds[0]->body;
  PlacedText text(feeds[0]->body);
  std::string_view separator;
  for (const catalog::View* feed : feeds) {
    text.add(absl::StrCat(std::exchange(separator, " UNION ALL BY NAME "), "("));
    text.add(feed->body.text(), feed->body);
    text.add(")");
  }
  if (!columns.empty()) {
    const auto as_null = [&](std::string* out, const catalog::Field& column) {
      absl::StrAppend(out, "NULL AS ", quote_name(column.name, feeds[0]->syntax));
    };
    text.add(absl::StrCat(separator, "SELECT ", absl::StrJoin(columns, ", ", as_null)));
  }
  return std::move(text).finish();
}

/// Why one query cannot stand for both `first` and `other`, or nothing.
std::string obstacle(const catalog::View& first, const catalog::View& other) {
  if (!other.declined.empty()) return other.declined;
  const bool is_alike =
      first.default_database == other.default_database && first.default_catalog == other.default_catalog;
  return is_alike ? "" : "its flows were made in different databases; start each with the same USE";
}

}  // namespace

void Flows::add(const Step& step) {
  const ast::Insert::Target& target = std::get<ast::Insert>(step.parsed.statement->node).targets[0];
  std::vector<std::string> parts = step.parts(target.table);
  if (parts.size() == 2 && absl::EqualsIgnoreCase(parts[0], "live")) parts.erase(parts.begin());
  const ObjectName name = step.object_name(parts);
  flows_[name].push_back({view_of(name, target.table.span, target.query->span, step), step});
}

std::vector<Flows::FedTable> Flows::finish(const catalog::EstateFacts& estate) const {
  std::vector<FedTable> fed;
  for (const auto& [name, flows] : flows_) {
    std::vector<const catalog::View*> feeds;
    if (const auto own = estate.views.find(name); own != estate.views.end()) feeds.push_back(&own->second);
    for (const Flow& flow : flows) feeds.push_back(&flow.view);
    catalog::View view = *feeds[0];
    std::span<const catalog::Field> columns;
    if (const auto table = estate.tables.find(name); table != estate.tables.end()) {
      const catalog::StoredPath& location = table->second.location;
      if (location.derived || location.uri.empty()) {
        columns = table->second.columns;
        view.owner = table->second.owner;
        view.properties = table->second.properties;
      } else {
        // A view has no files, so a table whose place is known stays beside it.
        view.name.name += "$flows";
      }
    }
    view.materialized = true;
    view.body = union_of(feeds, columns);
    for (const catalog::View* feed : feeds) {
      if (view.declined.empty()) view.declined = obstacle(view, *feed);
    }
    fed.push_back({std::move(view), flows[0].step});
  }
  return fed;
}

}  // namespace viewshed::sources::script
