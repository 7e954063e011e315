#include "sources/metastore/crawl_tables.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/overloaded.h"
#include "base/parallel.h"
#include "resolver/view_graph.h"

namespace viewshed::sources::metastore {
namespace {

using NamesByDatabase = std::map<std::string, std::vector<std::string>>;

class TableCrawl {
 public:
  TableCrawl(Crawl& crawl, const std::vector<std::string>& databases) : crawl_(crawl), databases_(databases) {}

  absl::StatusOr<std::vector<ObjectName>> run() && {
    std::vector<std::string> selected;
    std::ranges::copy_if(databases_, std::back_inserter(selected),
                         [&](const std::string& name) { return crawl_.selection().reaches(name); });
    read_databases(selected);
    if (absl::Status status = check_patterns(); !status.ok()) return status;

    NamesByDatabase wanted = take_selected();
    while (!wanted.empty()) {
      read_tables(wanted);
      wanted = anything_left_out() ? take_named_by_new_views() : NamesByDatabase();
    }
    if (anything_left_out()) {
      crawl_.warn({ProblemCode::kIncompleteExport,
                   "--include or --exclude left tables out, so a view that reads their files by path is not tied to "
                   "them, nor is a table that shares their files"});
    }
    std::ranges::sort(partitioned_);
    return std::move(partitioned_);
  }

 private:
  void read_databases(const std::vector<std::string>& names) {
    crawl_.run("databases", names.size(), names.size(), [&](std::size_t index) {
      const std::string& name = names[index];
      const auto database = crawl_.client().database(name);
      const auto tables = crawl_.client().table_names(name);
      if (!database.ok()) crawl_.lose(absl::StrCat("database ", name), database.status());
      if (!tables.ok()) crawl_.lose(absl::StrCat("the tables of ", name), tables.status());

      const auto held = crawl_.lock();
      crawl_.facts().databases[name] = decode_database(database.value_or(StoredDatabase{name}));
      std::set<std::string>& unread = unread_[name];
      if (tables.ok()) {
        for (const std::string& table : *tables) unread.insert(absl::AsciiStrToLower(table));
      }
      return 1;
    });
  }

  absl::Status check_patterns() {
    const auto matches_something = [&](const std::string& pattern) {
      return std::ranges::any_of(unread_, [&](const auto& entry) {
        return matches(pattern, {entry.first, ""}) || std::ranges::any_of(entry.second, [&](const std::string& name) {
                 return matches(pattern, {entry.first, name});
               });
      });
    };
    std::vector<std::string> idle;
    std::ranges::remove_copy_if(crawl_.selection().include, std::back_inserter(idle), matches_something);
    const std::string message = absl::StrCat("nothing matches --include ", absl::StrJoin(idle, " or "));
    if (!idle.empty() && idle.size() == crawl_.selection().include.size()) return absl::InvalidArgumentError(message);
    if (unread_.empty()) return absl::InvalidArgumentError("--exclude leaves no database to read");
    if (!idle.empty()) crawl_.warn({ProblemCode::kInvalidInput, message});
    return absl::OkStatus();
  }

  NamesByDatabase take_selected() {
    NamesByDatabase selected;
    for (auto& [database, names] : unread_) {
      std::erase_if(names, [&](const std::string& name) {
        if (!crawl_.selection().selects({database, name})) return false;
        selected[database].push_back(name);
        return true;
      });
    }
    return selected;
  }

  [[nodiscard]] bool anything_left_out() const {
    return unread_.size() < databases_.size() ||
           std::ranges::any_of(unread_, [](const auto& entry) { return !entry.second.empty(); });
  }

  NamesByDatabase take_named_by_new_views() {
    const std::vector<const catalog::View*> views = std::exchange(new_views_, {});
    std::vector<std::vector<ObjectName>> named(views.size());
    parallel_for(views.size(), 0,
                 [&](std::size_t index) { named[index] = resolver::relations_named_by(*views[index]); });
    std::set<ObjectName> relations;
    for (const std::vector<ObjectName>& names : named) relations.insert(names.begin(), names.end());

    std::vector<std::string> unlisted;
    for (const auto& [database, name] : relations) {
      const bool repeated = !unlisted.empty() && unlisted.back() == database;
      if (!repeated && !unread_.contains(database) && std::ranges::binary_search(databases_, database)) {
        unlisted.push_back(database);
      }
    }
    read_databases(unlisted);

    NamesByDatabase wanted;
    for (const auto& [database, name] : relations) {
      const auto unread = unread_.find(database);
      if (unread != unread_.end() && unread->second.erase(name) > 0) wanted[database].push_back(name);
    }
    return wanted;
  }

  void read_tables(const NamesByDatabase& wanted) {
    std::vector<std::pair<const std::string*, NameSpan>> batches;
    std::size_t total = 0;
    for (const auto& [database, names] : wanted) {
      for (NameSpan batch : in_batches(names, crawl_.settings().tables_per_call))
        batches.emplace_back(&database, batch);
      total += names.size();
    }
    crawl_.run("tables", batches.size(), total, [&](std::size_t index) {
      const auto [database, batch] = batches[index];
      fetch_or_split(
          batch, [&](NameSpan names) { return fetch(*database, names); },
          [&](const std::string& name, const absl::Status& why) { crawl_.lose(*database + '.' + name, why); });
      return batch.size();
    });
  }

  absl::Status fetch(const std::string& database, NameSpan names) {
    auto tables = crawl_.client().tables(database, names);
    if (!tables.ok()) return tables.status();
    std::set<std::string> missing(names.begin(), names.end());
    for (StoredTable& table : *tables) {
      const ObjectName name = ObjectName::of(table.database, table.name);
      if (name.database == database && missing.erase(name.name) > 0) add(std::move(table));
    }
    if (!missing.empty()) account_for(database, missing);
    return absl::OkStatus();
  }

  /// The server is as silent about a table that it hides as about one that was just dropped. A second list tells.
  void account_for(const std::string& database, const std::set<std::string>& missing) {
    const auto listed = crawl_.client().table_names(database);
    absl::flat_hash_set<std::string> remaining;
    if (listed.ok()) {
      for (const std::string& name : *listed) remaining.insert(absl::AsciiStrToLower(name));
    }
    for (const std::string& name : missing) {
      const std::string full_name = absl::StrCat(database, ".", name);
      if (remaining.empty() || remaining.contains(name)) {
        crawl_.lose(full_name, absl::NotFoundError("the metastore listed it, but did not return it"));
      } else {
        crawl_.warn({ProblemCode::kLookupFailed, absl::StrCat(full_name, " was dropped while it was being read")});
      }
    }
  }

  void add(StoredTable stored) {
    std::vector<Problem> warnings;
    Relation relation = decode_table(stored, crawl_.uri(), warnings);
    if (const auto* table = std::get_if<catalog::Table>(&relation); table && columns_are_the_serdes(stored, *table)) {
      if (auto columns = crawl_.client().serde_columns(table->name); columns.ok() && !columns->empty()) {
        stored.columns = *std::move(columns);
        warnings.clear();
        relation = decode_table(stored, crawl_.uri(), warnings);
      }
    }
    for (Problem& warning : warnings) crawl_.warn(std::move(warning));
    if (!is_known_table_type(stored.type)) {
      crawl_.lose(absl::StrCat("part of ", stored.database, ".", stored.name),
                  absl::UnimplementedError(absl::StrCat("its type, ", stored.type, ", is not known to viewshed")));
    }

    const auto held = crawl_.lock();
    const ObjectName name = ObjectName::of(stored.database, stored.name);
    std::visit(
        Overloaded{[&](catalog::Table& table) {
                     if (!stored.partition_keys.empty()) partitioned_.push_back(name);
                     crawl_.facts().tables[name] = std::move(table);
                   },
                   [&](catalog::View& view) { new_views_.push_back(&(crawl_.facts().views[name] = std::move(view))); }},
        relation);
  }

  Crawl& crawl_;
  const std::vector<std::string>& databases_;
  /// For each database that has been listed, the names that have not been asked for.
  std::map<std::string, std::set<std::string>> unread_;
  std::vector<const catalog::View*> new_views_;
  std::vector<ObjectName> partitioned_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> list_databases(Crawl& crawl) {
  auto names = crawl.client().database_names();
  if (!names.ok()) {
    return absl::PermissionDeniedError(absl::StrCat("the databases could not be listed: ", names.status().message()));
  }
  if (names->empty()) {
    return absl::PermissionDeniedError("it lists no database, not even default. This user probably may see none");
  }
  std::ranges::for_each(*names, [](std::string& name) { absl::AsciiStrToLower(&name); });
  std::ranges::sort(*names);
  names->erase(std::ranges::unique(*names).begin(), names->end());
  return names;
}

bool columns_are_the_serdes(const StoredTable& stored, const catalog::Table& table) {
  if (table.storage.serde.empty() || stored.parameters.contains("avro.schema.literal")) return false;
  return table.columns.empty() || stored.parameters.contains("avro.schema.url") ||
         stored.serde_parameters.contains("avro.schema.url");
}

absl::StatusOr<std::vector<ObjectName>> crawl_tables(Crawl& crawl, const std::vector<std::string>& databases) {
  return TableCrawl(crawl, databases).run();
}

}  // namespace viewshed::sources::metastore
