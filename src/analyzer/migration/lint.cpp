#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/coverage.h"
#include "analyzer/migration/destination.h"
#include "analyzer/migration/lake_formation/federation.h"
#include "analyzer/migration/migration.h"
#include "analyzer/rule.h"
#include "base/parallel.h"

namespace viewshed::analyzer::migration {
namespace {

std::vector<const Checks*> checks_of(Target target) {
  std::vector<const Checks*> checks = {&kSchemaLocationChecks, &kLocalDiskChecks};
  std::ranges::copy(destination_of(target).checks, std::back_inserter(checks));
  return checks;
}

void check_in_parallel(std::size_t count, unsigned threads, Faults& faults,
                       absl::FunctionRef<void(std::size_t, Faults&)> check) {
  // An empty deque takes memory, so objects share a slot.
  constexpr std::size_t kBatch = 64;
  std::vector<Faults> slots((count + kBatch - 1) / kBatch);
  parallel_for(slots.size(), threads, [&](std::size_t slot) {
    for (std::size_t i = slot * kBatch; i < std::min(count, (slot + 1) * kBatch); ++i) check(i, slots[slot]);
  });
  for (Faults& slot : slots) faults.append(std::move(slot));
}

void check_move(const auto& object, const Move& move, const KnownSecrets& secrets, Faults& faults) {
  const auto block = [&](const Rule& rule, const std::string& predicate, std::string_view help) {
    Fault& fault = faults.add(rule.info, object, predicate);
    fault.effect = Effect::kBlocks;
    fault.help = help;
  };
  // With the secret masked, the statement would not do what it says.
  if (secrets.occur_in(move.text))
    block(kSecretInMetadata, "holds a secret, so its statement is not written", kSecretAdvice);
  if (!move.failure.empty()) block(kViewNotAnalyzed, "could not be rewritten: " + move.failure, "rewrite it by hand");
}

bool matches_anything(const std::string& pattern, const catalog::Warehouse& warehouse) {
  return std::ranges::any_of(warehouse.estates(), [&](const auto& estate) {
    const auto is_match = [&](const auto* object) { return matches(pattern, object->name); };
    return std::ranges::any_of(estate->tables(), is_match) || std::ranges::any_of(estate->views(), is_match) ||
           std::ranges::any_of(estate->facts().databases,
                               [&](const auto& entry) { return matches(pattern, {entry.first, ""}); });
  });
}

}  // namespace

const Destination& destination_of(Target target) {
  switch (target) {
    case Target::kUnityCatalog: return kUnityCatalog;
    case Target::kTrino: return kTrino;
    case Target::kLakeFormation: return kLakeFormation;
    case Target::kDirectRead: return kDirectRead;
    case Target::kDrill: break;
  }
  return kDrill;
}

std::vector<RuleInfo> rules_of(Target target) {
  std::vector<RuleInfo> rules;
  for (const Checks* checks : checks_of(target)) {
    rules.insert(rules.end(), checks->rules.begin(), checks->rules.end());
    if (checks == &kLocalDiskChecks)
      rules.insert(rules.end(), {kViewBroken.info, kViewNotAnalyzed.info, kSecretInMetadata.info});
  }
  return rules;
}

Assessment assess(const Inventory& inventory, const KnownSecrets& secrets) {
  const std::vector<const Checks*> all = checks_of(inventory.migration().target);
  const Destination& destination = destination_of(inventory.migration().target);
  Assessment result{.table_moves = std::vector<Move>(inventory.tables().size()),
                    .view_moves = std::vector<Move>(inventory.views().size())};
  check_in_parallel(inventory.tables().size(), inventory.threads(), result.faults, [&](std::size_t i, Faults& slot) {
    const EstateTable& table = inventory.tables()[i];
    for (const Checks* checks : all) {
      if (checks->check_table != nullptr) checks->check_table(table, inventory, slot);
    }
    if (inventory.moves(table.table.name))
      check_move(table, result.table_moves[i] = destination.move_table(table, inventory), secrets, slot);
  });
  check_in_parallel(inventory.views().size(), inventory.threads(), result.faults, [&](std::size_t i, Faults& slot) {
    const ResolvedView& view = inventory.views()[i];
    if (!is_stored(view) || inventory.is_there_already(name_of(view.summary))) return;
    const auto earlier = std::ssize(slot.all());
    for (const Checks* checks : all) {
      if (checks->check_view != nullptr) checks->check_view(view, inventory, slot);
    }
    if (!inventory.moves(name_of(view.summary))) return;
    const bool is_blocked = !view.summary.complete || std::ranges::count(slot.all().begin() + earlier, slot.all().end(),
                                                                         Effect::kBlocks, &Fault::effect) > 0;
    check_move(view, result.view_moves[i] = destination.move_view(view, inventory, is_blocked), secrets, slot);
  });
  for (const Checks* checks : all) {
    if (checks->check_warehouse != nullptr) checks->check_warehouse(inventory, result.faults);
  }
  return result;
}

Coverage lint_coverage(const Inventory& inventory, Excerpts& excerpts) {
  std::vector<ResolvedView> selected;
  std::size_t views = 0;
  for (const ResolvedView& view : inventory.views()) {
    if (!inventory.selects(name_of(view.summary))) continue;
    selected.push_back(view);
    views += view.function == nullptr ? 1 : 0;
  }
  Coverage coverage = coverage_of(inventory.warehouse(), selected, excerpts);
  coverage.views = views;
  coverage.tables = 0;
  bool has_listing = false;
  for (const auto& estate : inventory.warehouse().estates()) {
    coverage.tables += static_cast<std::size_t>(std::ranges::count_if(
        estate->tables(), [&](const catalog::Table* table) { return inventory.selects(table->name); }));
    has_listing = has_listing || !estate->facts().access.listings.empty();
    if (inventory.migration().target == Target::kLakeFormation && metastore_version(estate->facts()) == nullptr) {
      coverage.notes.push_back(
          absl::StrCat("whether the metastore ", estate->estate_name(), estate->estate_name().empty() ? "" : " ",
                       "is Hive 3 or later: its version was not given, so the rule lf-hive-version is skipped. Add "
                       "--set hive.metastore.version=VERSION (docs/lint-rules.md)"));
    }
    if (inventory.migration().target != Target::kDirectRead || estate->tables().empty()) continue;
    if (const std::string_view gap = inventory.facts().access_of(*estate).gap_in_rules(); !gap.empty()) {
      coverage.notes.push_back(absl::StrCat("which access rules a direct reader would bypass",
                                            estate->estate_name().empty() ? "" : " in ", estate->estate_name(), ": ",
                                            gap));
    }
  }
  for (const std::string& pattern : inventory.migration().exclude) {
    if (matches_anything(pattern, inventory.warehouse())) continue;
    coverage.notes.push_back(absl::StrCat("the pattern --exclude ", pattern,
                                          ": no database, table or view matches it, so it excludes nothing. Correct "
                                          "the pattern, or add the source that defines those objects"));
  }
  if (!has_listing)
    coverage.notes.emplace_back(
        "files in a schema's location that belong to no table: no file listing was given, so viewshed cannot warn that "
        "dropping the schema would delete them. Add the output of `hdfs dfs -ls -R PATH` (docs/exports.md#access)");
  return coverage;
}

std::string file_name(std::string_view name) {
  std::string safe;
  for (const char c : name) {
    if (absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '-') {
      safe += c;
    } else {
      absl::StrAppend(&safe, "%", absl::Hex(static_cast<unsigned char>(c), absl::kZeroPad2));
    }
  }
  return safe;
}

std::string fault_in(const Migration& migration, const catalog::Warehouse& warehouse) {
  for (const std::string& pattern : migration.include) {
    if (!matches_anything(pattern, warehouse)) return absl::StrCat("nothing matches the pattern ", pattern);
  }
  if ((migration.target == Target::kUnityCatalog && absl::EqualsIgnoreCase(migration.catalog, "hive_metastore")) ||
      (migration.target == Target::kDrill && absl::EqualsIgnoreCase(migration.catalog, "hive"))) {
    return absl::StrCat(migration.catalog,
                        " is the catalog that the warehouse is in now; give the destination catalog instead");
  }
  constexpr std::size_t kAccountDigits = 12;
  const std::string& account = migration.catalog;
  if (migration.target == Target::kLakeFormation && !account.empty() &&
      (account.size() != kAccountDigits || account.find_first_not_of("0123456789") != std::string::npos)) {
    return absl::StrCat("Lake Formation's catalog is an AWS account id of 12 digits, not ", account);
  }
  return {};
}

Audit lint(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
           const Migration& migration, unsigned threads) {
  const Inventory inventory(warehouse, graphs, migration, threads);
  Excerpts excerpts(warehouse.secrets());
  Findings findings = assess(inventory, excerpts.known()).faults.findings(inventory);
  for (const ResolvedView& view : inventory.views()) {
    if (!inventory.selects(name_of(view.summary))) continue;
    kViewBroken.check_view(view, findings);
    kViewNotAnalyzed.check_view(view, findings);
  }
  return {std::move(findings).finish(inventory.views(), excerpts), lint_coverage(inventory, excerpts)};
}

}  // namespace viewshed::analyzer::migration
