#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analyzer/exposure/exposure.h"
#include "analyzer/path_findings.h"
#include "analyzer/rule.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace tables_share_files {

using catalog::Overlap;
using Member = catalog::SharedLocation::Member;

constexpr RuleInfo kInfo{
    .id = "tables-share-files",
    .severity = Severity::kHigh,
    .summary = "Several tables use the same files, so a grant on one exposes the data of the others.",
    .why =
        "Each table has its own ACL, but the files are the same. Each location is one finding, however many tables "
        "share it. The message names the table with the most readers first, then the table with the fewest. The "
        "severity is low if the grants give all the tables the same readers.",
    .remedy = "Keep one table over the files, and replace the others with views of it.",
    .given = "CREATE TABLE hr.pay (id INT, salary INT) USING parquet LOCATION 's3a://lake/hr/pay';",
    .bad = "CREATE TABLE mart.pay (id INT, salary INT) USING parquet LOCATION 's3://lake/hr/pay/';",
    .good = "CREATE VIEW mart.pay AS SELECT id, salary FROM hr.pay;",
};

/// The two members that show the exposure best. Their own files overlap, not only those of a third table.
struct Pair {
  const Member* open = nullptr;
  const Member* guarded = nullptr;
};

Pair widest_gap(const WarehouseFacts& facts, const std::vector<Member>& members) {
  const auto is_certain = [](const Member& member) { return member.relation != Overlap::kPossible; };
  const bool only_certain = std::ranges::count_if(members, is_certain) > 1;
  // Among equals, the inner table is the exposed one, and the original is no clone, and is managed.
  std::vector<std::tuple<std::size_t, bool, bool, bool, const Member*>> ranked;
  for (const Member& member : members) {
    if (only_certain && !is_certain(member)) continue;
    ranked.emplace_back(access::openness_of(*member.table, facts.exposure->guards_of(*member.estate)).value_or(0),
                        member.relation == Overlap::kSame, !member.table->cloned_directories.empty(),
                        member.table->external, &member);
  }
  std::ranges::sort(ranked);
  Pair pair{.open = std::get<const Member*>(ranked.back()), .guarded = std::get<const Member*>(ranked.front())};
  if (pair.guarded->relation == Overlap::kSame) return pair;
  for (const auto& [readers, is_outer, is_clone, external, member] : ranked) {
    if (is_outer) pair.open = member;
  }
  return pair;
}

Relation relation_of(const Pair& pair) {
  if (pair.open->relation == Overlap::kPossible || pair.guarded->relation == Overlap::kPossible)
    return Relation::kPossible;
  if (pair.open->relation == Overlap::kInside) return Relation::kInside;
  return pair.guarded->relation == Overlap::kInside ? Relation::kContains : Relation::kSame;
}

bool have_equal_readers(const WarehouseFacts& facts, const std::vector<Member>& members) {
  const Member& first = members.front();
  return std::ranges::all_of(members, [&](const Member& member) {
    return member.estate == first.estate && facts.exposure->same_readers(*first.estate, *first.table, *member.table);
  });
}

const catalog::StoredPath& stored_path(const Member& member) {
  return member.partition != nullptr ? member.partition->location : member.table->location;
}

void point_at(Draft& draft, const Member& member) {
  const catalog::StoredPath& stored = stored_path(member);
  const bool is_partition = member.partition != nullptr && !member.partition->values.empty();
  const std::string owner = (is_partition ? "a partition of " : "") + member.table->name.str();
  const bool is_cloned =
      std::ranges::count(member.table->cloned_directories, stored.uri, &catalog::StoredPath::uri) > 0;
  const std::string where = stored.derived ? " is stored by default at " + stored.uri : " is stored here";
  draft.marks.push_back({stored.place, owner + (is_cloned ? " is a shallow clone, and reads these files" : where)});
  const catalog::Mount* mount =
      member.estate->file_systems().resolve(stored.uri, catalog::FileSystems::Globs::kLiteral).mount();
  if (mount == nullptr || mount->mount_point == draft.mount) return;
  draft.mount = mount->mount_point;
  draft.notes.push_back(describe(*mount));
}

std::string_view file_of(const Member& member) {
  const Place& place = member.table->location.place;
  return place.source ? std::string_view(place.source->name()) : std::string_view();
}

/// Whether every two of the tables meet only because one variable has one value in their different files.
bool meet_through_variable(const std::vector<Member>& members) {
  const std::string& variable = members.front().table->location_variable;
  std::set<std::string_view> files;
  return !variable.empty() && std::ranges::all_of(members, [&](const Member& member) {
    return member.table->location_variable == variable && files.insert(file_of(member)).second;
  });
}

/// Tables in two directories beneath the shared one do not open each other.
bool overlap(const Member& a, const Member& b) {
  if (a.relation != Overlap::kInside || b.relation != Overlap::kInside) return true;
  const auto files_of = [](const Member& member) {
    return member.estate->file_systems().resolve(stored_path(member).uri, catalog::FileSystems::Globs::kLiteral);
  };
  return relate(files_of(a), files_of(b)) != Overlap::kDisjoint;
}

/// Returns whether anybody gains from any of the tables.
bool add_gains(const WarehouseFacts& facts, const std::vector<Member>& members, const Member& guarded, Draft& draft) {
  Gains gains;
  Gains reverse;
  // Unless a policy shows which table is the guarded one, a gain in either direction counts.
  const bool is_one_way = access::refuses_some(*guarded.table, facts.exposure->guards_of(*guarded.estate));
  for (const Member& member : members) {
    if (&member == &guarded || !overlap(member, guarded)) continue;
    Gains by_member;
    facts.exposure->add_sharing(member, guarded, gains);
    facts.exposure->add_sharing(member, guarded, by_member);
    if (member.estate == guarded.estate) facts.exposure->add_sharing(guarded, member, reverse);
    if (member.estate == guarded.estate && !is_one_way) facts.exposure->add_sharing(guarded, member, gains);
    by_member.open_at({.table = member.table}, draft);
    draft.routes.push_back(member.table);
    constexpr std::size_t kTablesTold = 4;
    if (by_member.empty() || members.size() > kTablesTold) continue;
    for (const auto& [control, gain] : by_member.by_control()) {
      if (gain.possible().empty()) continue;
      draft.notes.push_back(absl::StrCat(phrase_for(control->principals(), gain.possible()), " can read the files of ",
                                         draft.target, " through ", member.table->name.str()));
    }
    if (draft.chain_is_whole && member.table->name.str() != draft.object) continue;
    const auto& [control, gain] =
        *std::ranges::find_if(by_member.by_control(), [](const auto& each) { return !each.second.possible().empty(); });
    draft.chain = facts.exposure->shortest_chain(*control, *member.estate, *member.table, gain.possible());
    draft.chain.push_back("files of " + draft.target);
    draft.chain_is_whole = true;
  }
  if (!is_one_way) reverse.open_at({.table = guarded.table}, draft);
  draft.opens_upwards = true;
  if (!reverse.empty())
    draft.notes.push_back(absl::StrCat("in the other direction, ", reverse.phrase(),
                                       " can read the other tables' files through ", draft.target));
  gains.write_to(draft);
  return !gains.empty() || !reverse.empty();
}

void add_finding(const WarehouseFacts& facts, const catalog::SharedLocation& shared, Findings& findings) {
  const Pair pair = widest_gap(facts, shared.members);
  const Relation relation = relation_of(pair);
  const auto title = [&pair](const Member& member) {
    const std::string_view estate = pair.open->estate == pair.guarded->estate ? "" : member.estate->estate_name();
    return absl::StrCat(member.table->name.str(), estate.empty() ? "" : " in ", estate);
  };
  const std::vector<std::string> titles = {title(*pair.open), title(*pair.guarded)};
  Draft& draft = findings.add(
      kInfo, pair.open->table->name.str(), pair.open->estate->estate_name(),
      absl::StrCat("tables ", list_of(titles, shared.members.size()), relation == Relation::kPossible ? " may" : "",
                   " share the files at ", shared.location.str()));
  draft.target = pair.guarded->table->name.str();
  draft.target_estate = pair.guarded->estate->estate_name();
  draft.uri = stored_path(*pair.open).uri;
  draft.relation = relation;
  draft.cause = "the files at " + shared.location.str();
  if (relation == Relation::kPossible) draft.confidence = Confidence::kMedium;
  if (meet_through_variable(shared.members)) {
    draft.confidence = Confidence::kLow;
    draft.notes.push_back(
        absl::StrCat("their locations come from the variable ${", pair.open->table->location_variable,
                     "}, which has the same value in all of their scripts here. If each script really runs with a "
                     "different value, give each script its own `settings` under `sources` in viewshed.toml"));
  }
  point_at(draft, *pair.open);
  point_at(draft, *pair.guarded);

  std::vector<std::string> names;
  for (const Member& member : shared.members) {
    names.push_back(member.table->name.str());
    draft.inherited_from_tables.push_back(member.table);
    draft.data.push_back({member.table, member.estate});
    // A table that joins the others is a new exposure, which an old baseline must not hide.
    absl::StrAppend(&draft.identity, member.estate->estate_name(), "/", names.back(), " ");
  }
  draft.set_tables(std::move(names));

  if (!add_gains(facts, shared.members, *pair.guarded, draft) && have_equal_readers(facts, shared.members)) {
    draft.severity = Severity::kLow;
    draft.notes.emplace_back("the grants currently give these tables the same readers");
  }
  draft.help = relation == Relation::kSame
                   ? "keep the table that is written to, and replace the others with views of it"
                   : "give each table a directory of its own, outside the others";
}

void check(const WarehouseFacts& facts, Findings& findings) {
  for (const catalog::SharedLocation& shared : facts.warehouse.shared_locations()) add_finding(facts, shared, findings);
}

}  // namespace tables_share_files
}  // namespace

constexpr Rule kTablesShareFiles{.info = tables_share_files::kInfo, .check_warehouse = tables_share_files::check};

}  // namespace viewshed::analyzer
