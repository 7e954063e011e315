#include "analyzer/access/copies.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "analyzer/access/copy_statement.h"
#include "analyzer/excerpts.h"
#include "base/secrets.h"

namespace viewshed::analyzer::access {
namespace {

using Links = std::set<ColumnLink>;

/// From the start of `first` to the end of `second`.
Links joined(const Links& first, const Links& second) {
  Links links;
  for (const ColumnLink& a : first) {
    const auto add = [&](const ColumnLink& b) {
      links.insert(
          {a.to == kOtherColumns ? b.from : a.from, b.to == kOtherColumns ? a.to : b.to, a.is_hidden || b.is_hidden});
    };
    if (a.to.empty() || a.to == kOtherColumns) {
      std::ranges::for_each(second, add);
      continue;
    }
    for (const std::string& from : {a.to, std::string(kOtherColumns)}) {
      for (auto b = second.lower_bound({from}); b != second.end() && b->from == from; ++b) add(*b);
    }
  }
  return links;
}

/// For each output of a statement or a copy's query: the index of its target, and its column there. None if that is
/// not known.
std::vector<std::pair<std::size_t, std::string>> places_of_outputs(const resolver::Summary& summary,
                                                                   const catalog::View* query,
                                                                   const catalog::Estate& estate) {
  std::vector<std::pair<std::size_t, std::string>> places;
  if (query != nullptr) {
    const bool is_renamed = !query->columns.empty();
    for (std::size_t i = 0; i < (is_renamed ? query->columns.size() : summary.columns.size()); ++i)
      places.emplace_back(0, absl::AsciiStrToLower(is_renamed ? query->columns[i].name : summary.columns[i].name));
    return places.size() == summary.columns.size() ? places : decltype(places)();
  }
  for (std::size_t i = 0; i < summary.targets.size(); ++i) {
    const catalog::Table* table = estate.find_relation(summary.targets[i]).table;
    if (table == nullptr || table->columns.size() <= table->partition_column_count) return {};
    for (std::string& column : Object::of(*table).columns()) places.emplace_back(i, std::move(column));
  }
  const auto is_named_so = [](const auto& place, const resolver::OutputColumn& column) {
    return absl::EqualsIgnoreCase(place.second, column.name);
  };
  return std::ranges::equal(places, summary.columns, is_named_so) ? places : decltype(places)();
}

/// Why the text may read more than is known. Empty if it cannot.
std::string doubt_in(const resolver::Summary& summary) {
  if (summary.status == resolver::Summary::Status::kDeclined) return "the statement could not be analysed";
  return unknown_path_in(summary) ? "the statement reads a path whose real location is unknown" : "";
}

/// A temporary relation, or one that was dropped.
bool is_passing(const ObjectName& name) {
  return name.database == catalog::kTemporaryDatabase || absl::StrContains(name.name, catalog::kDefinitionMark);
}

}  // namespace

bool has_column(const catalog::Table& table, std::string_view name) {
  return std::ranges::any_of(table.columns,
                             [name](const catalog::Field& field) { return absl::EqualsIgnoreCase(field.name, name); });
}

Copies::Copies(const WarehouseAccess& access, std::span<const LoggedQuery> log)
    : access_(access),
      accepted_(access.warehouse().report().acceptances.objects),
      accepted_databases_(access.warehouse().report().acceptances.databases) {
  for (std::size_t i = 0; i < access.domains().size(); ++i) {
    const AccessDomain& domain = access.domains()[i];
    const std::vector<catalog::View>& copies = domain.estate->facts().copies;
    if (copies.empty() && log.empty()) continue;
    const ViewGaps gaps(*domain.estate);
    for (const catalog::View& copy : copies) {
      if (!copy.body.source) add_change(*domain.estate, copy);
    }
    for (const catalog::View& copy : copies) {
      if (!copy.body.source) continue;
      follow(domain, {.text = copy.body, .syntax = copy.syntax, .database = copy.default_database, .as_run = &copy},
             gaps, {});
    }
    absl::flat_hash_set<std::pair<std::string_view, std::string_view>> seen;
    for (const auto& [user, estate, statement, title] : log) {
      if (estate == i && seen.emplace(statement.database, statement.text.text()).second && may_write_rows(statement))
        follow(domain, statement, gaps, title);
    }
  }
}

void Copies::leave(std::string object, std::string reason) {
  if (!reason.empty() && accepted_.reason_for(object) == nullptr)
    unfollowed_.push_back({std::move(object), std::move(reason)});
}

void Copies::add_change(const catalog::Estate& estate, const catalog::View& change) {
  if (!change.declined.empty())
    return leave(change.name.name.empty() ? where(change.place) : change.name.str(), change.declined);
  const std::size_t node = node_of(estate, change.name);
  if (change.data_source) {
    nodes_[node].columns = change.columns;
    for (const catalog::Property& path : change.data_source->options) fill_tables_at(node, path.value, change.place);
  } else if (change.query_outputs.size() == 1 && change.columns.size() == 1) {
    Edge& edge = nodes_[node].fills.try_emplace(node, Edge{.place = change.place}).first->second;
    edge.links.insert({change.query_outputs[0], change.columns[0].name});
  } else {
    nodes_[node].is_reshaped = true;
  }
}

void Copies::follow(const AccessDomain& domain, const resolver::Statement& statement, const ViewGaps& gaps,
                    const std::string& title) {
  const catalog::Estate& estate = *domain.estate;
  const catalog::View* copy = statement.as_run;
  const catalog::View* query = copy != nullptr && !copy->name.name.empty() ? copy : nullptr;
  const Place place = copy != nullptr ? copy->place : Place();
  const CopyStatement written = query != nullptr ? CopyStatement() : read_copy_statement(statement);
  resolver::Statement meant = statement;
  if (!written.cloned.empty()) meant.text = Place::whole("clone", written.cloned);
  const resolver::Summary summary = domain.resolve(meant);
  const std::vector<ObjectName> names = query != nullptr ? std::vector{query->name} : summary.targets;
  std::vector<std::size_t> targets;
  for (const ObjectName& name : names) {
    Node& node = nodes_[targets.emplace_back(node_of(estate, name))];
    if (node.table == nullptr && !is_passing(name) && estate.find_relation(name).view == nullptr &&
        accepted_.reason_for(name.str()) == nullptr && accepted_databases_.reason_for(name.database) == nullptr)
      node.lost_in = name.str();
  }
  for (const std::string& uri : written.paths) targets.push_back(node_of_files(estate, uri, place));
  add(estate, summary, query, targets, place);

  std::string doubt = copy != nullptr && !copy->declined.empty() ? copy->declined : doubt_in(summary);
  for (const resolver::Input* input : gaps.of(summary).missing) {
    if (doubt.empty() && !is_passing(input->missing) &&
        accepted_databases_.reason_for(input->missing.database) == nullptr)
      doubt = "the statement reads from a database that no source defines";
  }
  const bool is_logged = copy == nullptr;
  if (is_logged && doubt.empty() && written.is_opaque)
    doubt = "viewshed does not know where this kind of statement puts rows";
  leave(!names.empty() ? names[0].str() : (is_logged ? title : where(place)), std::move(doubt));
}

std::size_t Copies::node_of_files(const catalog::Estate& estate, const std::string& uri, const Place& place) {
  const auto [entry, is_new] = indexes_.try_emplace({&estate, {"", uri}}, nodes_.size());
  const std::size_t node = entry->second;
  if (!is_new) return node;
  nodes_.push_back({&estate});
  fill_tables_at(node, uri, place);
  return node;
}

void Copies::fill_tables_at(std::size_t node, const std::string& uri, const Place& place) {
  const catalog::Estate& estate = *nodes_[node].estate;
  const catalog::ResolvedPath path = estate.file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral);
  Node& files = nodes_[node];
  files.twins = estate.tables_overlapping(path).value_or(files.twins);
  if (files.twins.empty() && accepted_.reason_for(uri) == nullptr)
    files.lost_in = uri.empty() ? "a directory" : mask_secrets(uri);
  for (const catalog::TableOverlap& twin : files.twins) {
    const auto is_there = [&twin](const catalog::Field& field) { return has_column(*twin.table, field.name); };
    const bool keeps_names = !files.columns.empty() && std::ranges::all_of(files.columns, is_there);
    files.fills.try_emplace(node_of(*access_.domain_of(*twin.catalog).estate, twin.table->name),
                            Edge{{{std::string(kOtherColumns), std::string(keeps_names ? kOtherColumns : "")}}, place});
  }
}

std::size_t Copies::node_of(const catalog::Estate& estate, const ObjectName& name) {
  const auto [entry, is_new] = indexes_.try_emplace({&estate, name}, nodes_.size());
  if (!is_new) return entry->second;
  const catalog::Table* table = estate.find_relation(name).table;
  nodes_.push_back({&estate, name.database == catalog::kTemporaryDatabase ? nullptr : table});
  const ObjectName declared{name.database, name.name.substr(0, name.name.rfind(catalog::kDefinitionMark))};
  if (const catalog::Table* namesake = table != nullptr ? table : estate.find_relation(declared).table)
    starts_[namesake].push_back(entry->second);
  return entry->second;
}

std::span<const catalog::TableOverlap> Copies::twins_of(const catalog::Table& table, const catalog::Estate& estate) {
  const auto [entry, is_new] = twins_.try_emplace(&table);
  if (is_new && !estate.location_of(table).targets.empty()) {
    entry->second = estate.tables_overlapping(estate.location_of(table)).value_or(entry->second);
    std::erase_if(entry->second, [&table](const catalog::TableOverlap& each) { return each.table == &table; });
  }
  return entry->second;
}

void Copies::link(const catalog::Estate& estate, const resolver::Use& use, std::size_t target,
                  const std::string& column, const Place& place) {
  if (use.path != nullptr || !is_source(use.role)) return;
  const auto add_link = [&](const catalog::Estate& home, const ObjectName& source, const std::string& from) {
    const std::size_t node = node_of(home, source);
    const bool keeps_names = from == kOtherColumns || column != kOtherColumns;
    nodes_[node]
        .fills.try_emplace(target, Edge{.place = place})
        .first->second.links.insert({from, keeps_names ? column : "", use.is_hidden});
  };
  const std::string from = absl::AsciiStrToLower(use.column);
  const catalog::Estate& home = use.catalog != nullptr ? *access_.domain_of(*use.catalog).estate : estate;
  const ObjectName& name = use.table != nullptr ? use.table->name : *use.missing;
  add_link(home, name, from);
  if (use.catalog != nullptr) return;
  for (const catalog::TableOverlap& twin :
       use.table != nullptr ? twins_of(*use.table, home) : nodes_[node_of(home, name)].twins) {
    add_link(*access_.domain_of(*twin.catalog).estate, twin.table->name,
             has_column(*twin.table, from) ? from : std::string(kOtherColumns));
  }
}

void Copies::add(const catalog::Estate& estate, const resolver::Summary& summary, const catalog::View* query,
                 std::span<const std::size_t> targets, const Place& place) {
  if (targets.empty()) return;
  auto places = places_of_outputs(summary, query, estate);
  const auto is_unsure = [this](std::size_t node) { return nodes_[node].is_reshaped || nodes_[node].table == nullptr; };
  if (query == nullptr && std::ranges::any_of(targets, is_unsure)) places.clear();
  const resolver::Lineage relations = resolver::trace_relations(summary);
  for (const ObjectName& view : relations.views) {
    for (const std::size_t target : targets)
      nodes_[node_of(estate, view)].fills.try_emplace(target, Edge{{{std::string(kOtherColumns), ""}}, place});
  }
  const resolver::Uses uses = resolver::trace_uses(summary);
  // Only a query that makes its table also names the columns that its `*` stands for.
  const std::string rest(query != nullptr && query->columns.empty() ? kOtherColumns : "");
  for (std::size_t i = 0; i < uses.columns.size(); ++i) {
    for (const resolver::Use& use : uses.columns[i]) {
      if (i < places.size()) {
        link(estate, use, targets[places[i].first], places[i].second, place);
        continue;
      }
      for (const std::size_t target : targets)
        link(estate, use, target, i == summary.columns.size() ? rest : "", place);
    }
  }
  // A column that has since been renamed or dropped could have been any.
  const auto is_about_column = [](const Problem& problem) { return problem.code != ProblemCode::kUnknownTable; };
  if (std::ranges::none_of(summary.problems, is_about_column)) return;
  for (const ObjectName& name : relations.reads) {
    const resolver::Use all{.table = estate.find_relation(name).table, .column = std::string(kOtherColumns)};
    for (const std::size_t target : targets) link(estate, all, target, "", place);
  }
}

std::vector<Copy> Copies::of(const catalog::Table& table, Depth depth) const {
  const auto starts = starts_.find(&table);
  if (starts == starts_.end()) return {};
  std::vector<Copy> copies = reached_from(starts->second, depth, false);
  std::erase_if(copies, [&table](const Copy& copy) { return copy.table == &table; });
  return copies;
}

std::vector<Copy> Copies::of(const catalog::View& view, const catalog::Estate& estate) const {
  const auto start = indexes_.find(std::pair(&estate, view.name));
  return start == indexes_.end() ? std::vector<Copy>() : reached_from({&start->second, 1}, Depth::kAll, false);
}

std::vector<Copy> Copies::lost_from(const catalog::Table& table) const {
  const auto starts = starts_.find(&table);
  return starts == starts_.end() ? std::vector<Copy>() : reached_from(starts->second, Depth::kAll, true);
}

std::vector<Copy> Copies::reached_from(std::span<const std::size_t> starts, Depth depth, bool lost) const {
  absl::node_hash_map<std::size_t, Copy> reached;
  std::vector<std::size_t> order;
  std::deque<std::size_t> pending(starts.begin(), starts.end());
  for (const std::size_t start : pending)
    reached[start].links = {{std::string(kOtherColumns), std::string(kOtherColumns)}};
  for (; !pending.empty(); pending.pop_front()) {
    const Copy& source = reached.at(pending.front());
    for (const auto& [target, edge] : nodes_[pending.front()].fills) {
      Links links = joined(source.links, edge.links);
      if (links.empty()) continue;
      const Node& node = nodes_[target];
      const auto [entry, is_new] =
          reached.try_emplace(target, node.table, node.estate, source.via, Links(), edge.place);
      Copy& copy = entry->second;
      if (is_new && (lost ? !node.lost_in.empty() : node.table != nullptr)) {
        copy.via.insert(copy.via.begin(), lost ? node.lost_in : node.table->name.str());
        order.push_back(target);
      }
      const std::size_t before = copy.links.size();
      copy.links.merge(links);
      if (copy.links.size() > before && (depth == Depth::kAll || copy.table == nullptr)) pending.push_back(target);
    }
  }
  std::vector<Copy> copies;
  copies.reserve(order.size());
  for (const std::size_t node : order) copies.push_back(std::move(reached.at(node)));
  return copies;
}

std::map<std::string, bool> columns_copied(const catalog::Table& original, const Copy& copy,
                                           std::span<const std::string> columns, std::span<const std::string> masked) {
  std::map<std::string, bool> arriving;
  const std::vector<std::string> all = Object::of(original).columns();
  const auto add = [&](const std::string& from, bool is_raw) {
    for (const std::string& column : from == kOtherColumns && !all.empty() ? all : std::vector{from})
      arriving[column] |= is_raw;
  };
  const auto is_clear = [&masked](std::string_view column) { return !std::ranges::binary_search(masked, column); };
  for (const auto& [from, to, is_hidden] : copy.links) {
    if (to == kOtherColumns) {
      for (const std::string& column : columns) add(column, !is_hidden && is_clear(column));
    } else if (to.empty()) {
      if (!columns.empty()) add(from, !is_hidden && masked.size() < columns.size());
    } else if (std::ranges::binary_search(columns, to)) {
      add(from, !is_hidden && is_clear(to));
    } else if (std::ranges::binary_search(columns, kOtherColumns)) {
      add(from, !is_hidden && is_clear(kOtherColumns));
    }
  }
  return arriving;
}

}  // namespace viewshed::analyzer::access
