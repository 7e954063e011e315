#include "sources/script/flows.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <utility>

#include "sources/placed_text.h"
#include "sources/script/replay.h"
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
      const bool is_simple = column.type.known() && column.type.children().empty();
      absl::StrAppend(out, is_simple ? absl::StrCat("CAST(NULL AS ", column.type.str(), ")") : "NULL", " AS ",
                      quote_name(column.name, feeds[0]->syntax));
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

/// `table` is null if no statement declares it.
catalog::View fed_view(const ObjectName& name, const catalog::Table* table,
                       std::span<const catalog::View* const> feeds) {
  catalog::View view = *feeds[0];
  view.name = name;
  view.materialized = true;
  view.temporary |= name.database == catalog::kTemporaryDatabase;
  std::span<const catalog::Field> columns;
  if (table != nullptr && !table->location.derived && !table->location.uri.empty()) {
    // A view has no files, so a table whose place is known stays beside it.
    view.name.name += "$flows";
  } else if (table != nullptr) {
    columns = table->columns;
    view.owner = table->owner;
    view.properties = table->properties;
  }
  view.body = union_of(feeds, columns);
  for (const catalog::View* feed : feeds) {
    if (view.declined.empty()) view.declined = obstacle(view, *feed);
  }
  return view;
}

}  // namespace

void Flows::add(const Step& step) {
  const ast::Insert::Target& target = std::get<ast::Insert>(step.parsed.statement->node).targets[0];
  catalog::LoadReport about_name;
  const Step naming = step.reporting_to(about_name);
  std::vector<std::string> parts = naming.parts(target.table);
  if (parts.size() == 2 && absl::EqualsIgnoreCase(parts[0], "live")) parts.erase(parts.begin());
  catalog::View view = view_of(naming.object_name(parts), target.table.span, target.query->span, step);
  if (!about_name.errors.empty()) view.declined = about_name.errors.front().message;
  flows_[view.name].push_back({view, step});
}

std::vector<Flows::Flow> Flows::finish(const catalog::EstateFacts& estate) const {
  const auto exists = [&](const ObjectName& name) {
    return estate.tables.contains(name) || estate.views.contains(name);
  };
  std::vector<Flow> fed;
  for (const auto& [written, flows] : flows_) {
    const ObjectName temporary = ObjectName::of(catalog::kTemporaryDatabase, written.name);
    const ObjectName& name = !exists(written) && estate.tables.contains(temporary) ? temporary : written;
    std::vector<const catalog::View*> feeds;
    if (const auto own = estate.views.find(name); own != estate.views.end()) feeds.push_back(&own->second);
    for (const Flow& flow : flows) feeds.push_back(&flow.view);
    const auto table = estate.tables.find(name);
    fed.push_back({fed_view(name, table == estate.tables.end() ? nullptr : &table->second, feeds), flows[0].step});
  }
  return fed;
}

void Replay::finish_flows() {
  for (auto& [view, step] : flows_.finish(estate_)) {
    if (const auto own = estate_.views.find(view.name); own != estate_.views.end()) {
      schemas_.before_change(view.name);
      own->second = std::move(view);
      continue;
    }
    if (exists(view.name)) remove(view.name, step);
    add_view(std::move(view), true, false, step);
  }
  run_ready();
}

}  // namespace viewshed::sources::script
