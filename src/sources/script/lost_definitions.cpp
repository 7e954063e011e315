#include "sources/script/lost_definitions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "base/secrets.h"
#include "catalog/warehouse.h"
#include "resolver/binding/bound_text.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

/// As `V2__views.sql` and `step3.sql` do, and `s3_views.sql` and `b2b.sql` do not.
bool carries_number(std::string_view name) {
  const auto is_number = [](std::string_view word) {
    return !word.empty() && !absl::EqualsIgnoreCase(word, "s3") &&
           (absl::ascii_isdigit(word.front()) || absl::ascii_isdigit(word.back()));
  };
  const std::vector<std::string_view> words = absl::StrSplit(name, absl::ByAnyChar("_-. "));
  return std::ranges::any_of(words, is_number);
}

/// As `2024-01`, `v2` and `release-1.4` do. The number of `emr6` or `spark-3` tells platforms apart.
bool is_numbered_folder(std::string_view name) {
  const std::size_t digit = name.find_first_of("0123456789");
  if (digit == std::string_view::npos) return false;
  const std::string_view label = name.substr(0, digit);
  return is_one_of(label.substr(0, label.find_last_not_of("_-. ") + 1),
                   {"", "v", "r", "version", "release", "step", "phase", "sprint", "migration", "patch"});
}

bool are_migrations(std::string_view first, std::string_view second) {
  const std::vector<std::string_view> a = absl::StrSplit(first, '/');
  const std::vector<std::string_view> b = absl::StrSplit(second, '/');
  if (a.back() != b.back() && carries_number(a.back()) && carries_number(b.back())) return true;
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a != a.end() && in_b != b.end() && is_numbered_folder(*in_a) && is_numbered_folder(*in_b);
}

bool holds_secret(const catalog::Properties& properties) {
  return std::ranges::any_of(properties, [](const catalog::Property& property) {
    return is_secret_setting(property.key, property.value) || mask_secrets(property.value) != property.value;
  });
}

bool holds_secret(const catalog::Table& table) {
  return holds_secret(table.properties) || holds_secret(table.storage.options) ||
         mask_secrets(table.location.uri) != table.location.uri;
}

ObjectName lost_table_name(const ObjectName& name, std::size_t index) {
  return {name.database, absl::StrCat(name.name, " ", index)};
}

/// The tables of `estate` and the lost ones side by side, so that their files can be compared.
std::unique_ptr<const catalog::Warehouse> with_lost_tables(const std::vector<LostDefinition>& lost,
                                                           const catalog::EstateFacts& estate) {
  catalog::WarehouseBuilder builder;
  catalog::EstateFacts& facts = builder.estate("");
  facts.functions = estate.functions;
  facts.mounts = estate.mounts;
  facts.is_databricks = estate.is_databricks;
  facts.has_mount_table = estate.has_mount_table;
  facts.drill_workspaces = estate.drill_workspaces;
  facts.settings = estate.settings;
  for (const auto& [name, table] : estate.tables) {
    facts.tables.emplace(name, catalog::Table{.name = name, .location = table.location});
  }
  for (std::size_t i = 0; i < lost.size(); ++i) {
    const auto* table = std::get_if<catalog::Table>(&lost[i].object);
    if (table == nullptr) continue;
    const ObjectName name = lost_table_name(table->name, i);
    facts.tables.emplace(name, *table).first->second.name = name;
  }
  return std::move(builder).build();
}

class LostFindings {
 public:
  LostFindings(const std::vector<LostDefinition>& lost, const catalog::EstateFacts& estate)
      : lost_(lost),
        estate_(estate),
        warehouse_(with_lost_tables(lost, estate)),
        both_(*warehouse_->estates().front()) {
    for (const catalog::Grant& grant : estate.grants) granted_.insert(grant.on.object);
    for (std::size_t i = 0; i < lost.size(); ++i) {
      const auto* table = std::get_if<catalog::Table>(&lost[i].object);
      if (table == nullptr) continue;
      const catalog::Table& kept = both_.facts().tables.at(lost_table_name(table->name, i));
      if (!has_successor_in_place(kept, table->name)) moved_.emplace(&kept, table->name);
    }
    if (!moved_.empty()) find_exposed_tables();
  }

  [[nodiscard]] bool has_finding(std::size_t index) const {
    const LostDefinition& definition = lost_[index];
    if (const auto* view = std::get_if<catalog::View>(&definition.object)) {
      const bool is_granted = definition.was_granted || granted_.contains(view->name);
      const catalog::View* successor = successor_of(*view, definition.is_function);
      const std::set<std::string> kept =
          successor != nullptr ? grounds(*successor, is_granted) : std::set<std::string>();
      return !std::ranges::includes(kept, grounds(*view, is_granted));
    }
    const auto& table = std::get<catalog::Table>(definition.object);
    const auto successor = estate_.tables.find(table.name);
    const catalog::Table& kept = both_.facts().tables.at(lost_table_name(table.name, index));
    return exposed_.contains(&kept) || (moved_.contains(&kept) && !both_.partitions_outside(kept).empty()) ||
           (holds_secret(table) && (successor == estate_.tables.end() || !holds_secret(successor->second)));
  }

 private:
  [[nodiscard]] bool has_successor_in_place(const catalog::Table& lost, const ObjectName& name) const {
    const catalog::Table* successor = both_.find_relation(name).table;
    return successor != nullptr &&
           relate(both_.location_of(lost), both_.location_of(*successor)) == catalog::Overlap::kSame;
  }

  [[nodiscard]] const catalog::View* successor_of(const catalog::View& view, bool is_function) const {
    if (is_function) {
      const auto function = estate_.functions.find(view.name);
      return function != estate_.functions.end() && function->second.definition ? &*function->second.definition
                                                                                : nullptr;
    }
    const auto found = estate_.views.find(view.name);
    return found == estate_.views.end() ? nullptr : &found->second;
  }

  /// What in the view's own text a rule can report. A view that is granted also opens the tables that it names.
  [[nodiscard]] std::set<std::string> grounds(const catalog::View& view, bool is_granted) const {
    const resolver::Summary summary = resolver::bind(view, both_).summary;
    std::set<std::string> found;
    for (const resolver::Input& input : summary.inputs) {
      if (input.path) {
        const auto& targets = input.path->location.targets;
        found.insert("path " + (targets.size() == 1 ? targets.front().location.str() : input.path->uri));
      } else if (is_granted) {
        found.insert("reads " + (input.table != nullptr ? input.table->name : input.missing).str());
      }
    }
    for (const resolver::CodeCall& call : summary.code) found.insert("code " + call.name);
    const auto hides_reads = [](const Problem& problem) { return problem.code != ProblemCode::kUnknownTable; };
    if (std::ranges::any_of(summary.problems, hides_reads)) found.insert("declined");
    if (holds_secret(view.properties) || mask_secrets(view.body.text()) != view.body.text()) found.insert("secret");
    return found;
  }

  void add_tables_read_by(const catalog::View& view) {
    if (!absl::StrContains(view.body.text(), '/')) return;
    const resolver::Summary summary = resolver::bind(view, both_).summary;
    for (const resolver::Input& input : summary.inputs) {
      if (!input.path || !input.path->tables) continue;
      for (const catalog::TableOverlap& overlap : *input.path->tables) {
        if (moved_.contains(overlap.table)) exposed_.insert(overlap.table);
      }
    }
  }

  void find_exposed_tables() {
    for (const auto& [name, view] : estate_.views) add_tables_read_by(view);
    for (const LostDefinition& definition : lost_) {
      if (const auto* view = std::get_if<catalog::View>(&definition.object)) add_tables_read_by(*view);
    }
    using Member = catalog::SharedLocation::Member;
    const auto name_of = [this](const Member& member) -> const ObjectName& {
      const auto moved = moved_.find(member.table);
      return moved == moved_.end() ? member.table->name : moved->second;
    };
    for (const catalog::SharedLocation& shared : warehouse_->shared_locations()) {
      for (const Member& member : shared.members) {
        const auto shares = [&](const Member& other) {
          return name_of(other) != name_of(member) &&
                 (member.relation == catalog::Overlap::kSame || other.relation == catalog::Overlap::kSame);
        };
        if (moved_.contains(member.table) && std::ranges::any_of(shared.members, shares)) exposed_.insert(member.table);
      }
    }
  }

  const std::vector<LostDefinition>& lost_;
  const catalog::EstateFacts& estate_;
  std::unique_ptr<const catalog::Warehouse> warehouse_;
  const catalog::Estate& both_;
  absl::flat_hash_set<ObjectName> granted_;
  /// The lost tables whose files are no longer those of their name, with that name.
  absl::flat_hash_map<const catalog::Table*, ObjectName> moved_;
  /// Those of them whose files a view or another table reaches.
  absl::flat_hash_set<const catalog::Table*> exposed_;
};

Problem describe_loss(const LostDefinition& definition) {
  const bool is_table = std::holds_alternative<catalog::Table>(definition.object);
  const std::string_view kind = is_table ? "table" : (definition.is_function ? "function" : "view");
  const Place& by = definition.taken_by;
  const auto describe = [&](const auto& object) {
    return Problem{ProblemCode::kConflictingDefinition,
                   absl::StrCat("this definition of ", kind, " ", object.name.str(), " may have a finding, but ",
                                by.source->name(), ":", by.source->position(by.span.begin).line,
                                " replaces or drops it, so it was not audited; audit the two files separately, or "
                                "[[skip]] the one that does not run in viewshed.toml"),
                   object.place};
  };
  return std::visit(describe, definition.object);
}

}  // namespace

bool are_in_known_order(const Script& first, const Script& second) {
  if (first.folder.empty() || first.folder != second.folder) return true;
  const std::string& a = first.text.source->name();
  const std::string& b = second.text.source->name();
  return a == b || are_migrations(a, b);
}

void report_lost_findings(const std::vector<LostDefinition>& lost, const catalog::EstateFacts& estate,
                          std::vector<Problem>& errors) {
  if (lost.empty()) return;
  const LostFindings findings(lost, estate);
  for (std::size_t i = 0; i < lost.size(); ++i) {
    if (findings.has_finding(i)) errors.push_back(describe_loss(lost[i]));
  }
}

}  // namespace viewshed::sources::script
