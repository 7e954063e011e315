#include "analyzer/access/gate.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/models/models.h"
#include "analyzer/access/post_order.h"
#include "analyzer/excerpts.h"
#include "catalog/warehouse.h"

namespace viewshed::analyzer::access {

using resolver::Input;
using resolver::Summary;

Object Object::of(const catalog::Table& table) { return {.name = table.name, .table = &table, .owner = table.owner}; }

Object Object::of(const catalog::Function& function) {
  return {.name = function.name, .function = &function, .owner = function.owner};
}

Object Object::of(const Summary& view) {
  Object object =
      view.function != nullptr ? of(*view.function) : Object{.name = view.view->name, .owner = view.view->owner};
  object.view = &view;
  return object;
}

Object Object::of(const Input& input) { return input.table != nullptr ? of(*input.table) : of(*input.view); }

Object Object::database(const std::string& name, const catalog::EstateFacts& facts) {
  const auto found = facts.databases.find(name);
  return {.name = {name, ""}, .owner = found == facts.databases.end() ? catalog::Principal() : found->second.owner};
}

std::vector<std::string> Object::columns() const {
  std::vector<std::string> names;
  const auto add_all = [&names](const auto& all) {
    for (const auto& column : all) names.push_back(absl::AsciiStrToLower(column.name));
  };
  if (table != nullptr) add_all(table->columns);
  if (view != nullptr) add_all(view->columns);
  return names;
}

std::optional<std::vector<std::string>> columns_used(const Summary& summary, const Input& input) {
  if (summary.status != Summary::Status::kAnalyzed) return std::nullopt;
  std::vector<std::string> names;
  for (const std::uint32_t column : input.used_columns) {
    if (column == resolver::Origin::kAllColumns) return std::nullopt;
    if (column >= input.known_columns) {
      names.push_back(input.assumed_columns[column - input.known_columns].name);
    } else {
      names.push_back(input.table != nullptr ? input.table->columns[column].name : input.view->columns[column].name);
    }
  }
  for (std::string& name : names) absl::AsciiStrToLower(&name);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

void Why::add(std::string_view reason, const Place& stated, std::string_view about) {
  const std::string position = stated.source ? where(stated) : "";
  reasons.push_back(position.empty() ? std::string(reason) : absl::StrCat(reason, " (", position, ")"));
  if (!object.empty()) return;
  place = stated;
  object = about;
}

std::vector<TableFiles> files_of(const catalog::Table& table, const catalog::Catalog& catalog) {
  const auto resolve = [&catalog](const catalog::StoredPath& stored) {
    return TableFiles{&stored, catalog.file_systems().resolve(stored.uri, catalog::FileSystems::Globs::kLiteral)};
  };
  std::vector<TableFiles> files;
  if (const auto* estate = dynamic_cast<const catalog::Estate*>(&catalog)) {
    files.push_back({&table.location, estate->location_of(table)});
    for (const auto& stray : estate->partitions_outside(table)) files.push_back(resolve(stray.partition->location));
  } else {
    files.push_back(resolve(table.location));
    for (const catalog::Partition& partition : table.partitions) {
      TableFiles own = resolve(partition.location);
      if (relate(own.path, files.front().path) < catalog::Overlap::kInside) files.push_back(std::move(own));
    }
  }
  std::erase_if(files, [](const TableFiles& each) { return each.path.targets.empty(); });
  return files;
}

std::vector<TableFiles> files_or_none(const catalog::Table& table, const catalog::Catalog& catalog) {
  std::vector<TableFiles> files = files_of(table, catalog);
  if (files.empty()) files.push_back({&table.location, {}});
  return files;
}

std::unique_ptr<Gate> Gate::make(Model model, const Evidence& evidence, const GateOptions& options) {
  switch (model) {
    case Model::kDatabricks: return databricks_gate(evidence, options);
    case Model::kSqlStandard: return sql_standard_gate(evidence, options);
    case Model::kStorage: return storage_gate(evidence, options);
    case Model::kRanger: return ranger_gate(evidence, options);
    case Model::kLakeFormation: return lake_formation_gate(evidence, options);
  }
  return nullptr;
}

Gate::Gate(Model model, const Evidence& evidence, const GateOptions& options)
    : model_(model), evidence_(evidence), people_(model, evidence, options.askers) {}

Audience Gate::selects_column(const Object& object, std::string_view /*column*/, Why* why) {
  return permits(Action::kSelect, object, why);
}

Audience Gate::selects(const Object& object, const std::optional<std::vector<std::string>>& columns, Why* why) {
  if (object.view != nullptr && object.view->view->temporary) return everyone();
  const std::vector<std::string> guarded = guarded_columns(object);
  if (guarded.empty()) return permits(Action::kSelect, object, why);

  const bool needs_any = columns && columns->empty();
  const std::vector<std::string>& asked = columns && !needs_any ? *columns : guarded;
  Audience audience = needs_any ? Audience() : everyone();
  for (const std::string& column : asked) {
    const Audience of_column = selects_column(object, column, nullptr);
    needs_any ? audience |= of_column : audience &= of_column;
  }
  if (why == nullptr) return audience;
  for (const std::string& column : asked) {
    const bool decides = selects_column(object, column, nullptr).verdict(why->person) == audience.verdict(why->person);
    if (decides) selects_column(object, column, why);
  }
  return audience;
}

// A temporary view or a macro is only a way to write the reader's own query.
bool Gate::checks_inputs_of(const Summary& view) { return view.view->temporary || checks_beneath(view); }

Audience Gate::passes_input(const Summary& view, const Input& input, Why* why) {
  const bool is_temporary = view.view->temporary;
  if (input.path) return reads_path(*input.path, is_temporary ? nullptr : &view, why);
  if (!checks_inputs_of(view)) return everyone();
  if (input.table == nullptr && input.view == nullptr) {
    return everyone().in_doubt(
        absl::StrCat(view.view->name.str(), " names ", input.missing.str(), ", which no source defines"));
  }
  const Object object = Object::of(input);
  if (std::optional<Audience> audience = is_temporary ? std::nullopt : spared(view, object, why))
    return *std::move(audience);
  return selects(object, columns_used(view, input), why);
}

Audience Gate::for_readers(const Summary& view, const Audience& for_runner) {
  const std::optional<Runner> runner = runner_of(view);
  if (!runner) {
    const std::string doubt = may_skip_checks(view);
    return doubt.empty() ? for_runner : for_runner | everyone().in_doubt(doubt);
  }
  if (!runner->person) return everyone().in_doubt(runner->description);
  const Verdict verdict = for_runner.verdict(*runner->person);
  if (verdict != Verdict::kUnknown) return verdict == Verdict::kAllow ? everyone() : Audience();
  const std::vector<std::string> conditions = for_runner.conditions(*runner->person);
  return everyone().in_doubt(absl::StrCat(runner->description, ", and ",
                                          conditions.empty() ? "no source gives that user's groups" : conditions[0]));
}

Audience Gate::judge(const Summary& view) {
  Audience audience = everyone();
  for (const Input& input : view.inputs) {
    audience &= passes_input(view, input, nullptr);
    if (input.view == nullptr) continue;
    const std::optional<Audience>& lower = beneath_.at(input.view);
    audience &= lower ? *lower : everyone().in_doubt(view.view->name.str() + " is part of a cycle");
  }
  if (view.status == Summary::Status::kDeclined && checks_inputs_of(view)) {
    audience = audience.in_doubt(view.view->name.str() + " was not analysed, and may read more");
  }
  return for_readers(view, audience);
}

const Audience& Gate::beneath(const Summary& root) {
  in_post_order(
      root, views_beneath, [this](const Summary& view) { return beneath_.try_emplace(&view).second; },
      [this](const Summary& view) { beneath_.at(&view) = judge(view); });
  return *beneath_.at(&root);
}

Audience Gate::runs(const Summary& view) { return within_hops(view, nullptr) & beneath(view); }

std::vector<std::string> Gate::explain_run(const Summary& root, PersonId person, Verdict verdict) {
  constexpr std::size_t kReasonsGiven = 20;
  Why hops{person};
  std::vector<std::string> reasons;
  if (within_hops(root, &hops).verdict(person) == verdict) reasons = std::move(hops.reasons);
  std::vector<std::pair<const Summary*, PersonId>> pending = {{&root, person}};
  absl::flat_hash_set<std::pair<const Summary*, PersonId>> seen(pending.begin(), pending.end());
  for (std::size_t i = 0; i < pending.size() && reasons.size() < kReasonsGiven; ++i) {
    auto [view, reader] = pending[i];
    if (beneath(*view).verdict(reader) != verdict) continue;
    if (const std::optional<Runner> runner = runner_of(*view)) {
      if (!runner->person) continue;
      reader = *runner->person;
      reasons.push_back(runner->description);
    } else if (i == 0 && !checks_inputs_of(*view) && verdict == Verdict::kAllow) {
      reasons.push_back("no privilege is checked beneath " + view->view->name.str());
    }
    for (const Input& input : view->inputs) {
      Why why{reader};
      if (passes_input(*view, input, &why).verdict(reader) == verdict) {
        for (const std::string& reason : why.reasons) {
          reasons.push_back(absl::StrCat("beneath ", view->view->name.str(), ": ", reason));
        }
      }
      if (input.view != nullptr && seen.emplace(input.view, reader).second) pending.emplace_back(input.view, reader);
    }
  }
  return reasons;
}

Audience Gate::reads(const Object& object) {
  Audience audience = selects(object, std::vector<std::string>());
  if (object.view != nullptr && !audience.possible().empty()) audience &= runs(*object.view);
  return audience;
}

Audience Gate::would_pass(const Summary& view, const catalog::Table& table) {
  if (!checks_inputs_of(view)) return everyone();
  const Object object = Object::of(table);
  const std::optional<Audience> audience = view.view->temporary ? std::nullopt : spared(view, object, nullptr);
  return for_readers(view, audience ? *audience : selects(object, std::nullopt));
}

}  // namespace viewshed::analyzer::access
