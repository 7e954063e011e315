#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>

#include "analyzer/access/models/compute.h"
#include "analyzer/access/models/dynamic_views.h"
#include "analyzer/access/models/grant_index.h"
#include "analyzer/access/models/models.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "catalog/storage.h"
#include "catalog/stores.h"

// Databricks' table ACLs on the Hive metastore. Beneath a view the reader is checked wherever the owner changes.
namespace viewshed::analyzer::access {
namespace {

class DatabricksGate final : public Gate {
 public:
  DatabricksGate(const Evidence& evidence, const GateOptions& options)
      : Gate(Model::kDatabricks, evidence, options), fleet_(evidence), admins_(people().group("admins").sure()) {
    grants_.add(evidence.grants);
    const auto gives_usage = [](const catalog::Grant& grant) {
      return grant.privilege == "USAGE" || (grant.privilege == "ALL" && grant.on.object.name.empty());
    };
    lacks_usage_ = std::ranges::none_of(evidence.grants, gives_usage);
    assumes_usage_ = options.assume_usage && lacks_usage_;
    for (const Machine& machine : fleet_.machines()) {
      if (options.compute.empty() || machine.name == options.compute) machines_.push_back(&machine);
    }
    acls_bind_ = !options.acls_may_lapse ||
                 std::ranges::any_of(machines_, [](const Machine* machine) { return enforces(*machine); });
  }

  [[nodiscard]] bool has_grants() const override { return !evidence().grants.empty(); }

  Audience permits(Action action, const Object& object, Why* why) override {
    if (acls_bind_) return by_grants(action, object, why);
    Audience audience;
    for (const Machine* machine : machines_) {
      Audience there = attaches_to(*machine);
      if (object.table != nullptr && action == Action::kSelect) {
        for (const TableFiles& files : files_of(*object.table, evidence().catalog)) {
          there = with(fleet_.reach(*machine, files.path), there);
        }
      }
      if (machine->table_acls == Acls::kUnstated) {
        there = (there & by_grants(action, object, why)) | there.in_doubt(mode_is_unstated(*machine));
      } else if (why != nullptr) {
        const bool passes = there.possible().contains(why->person);
        why->add(machine->title + (passes ? " enforces no table ACL"
                                          : " is dedicated to someone else, or has no credential for the files"),
                 machine->place, machine->name);
      }
      audience |= there;
    }
    return audience;
  }

  Audience reads_path(const resolver::PathRead& read, const resolver::Summary* view, Why* why) override {
    Audience any_file = has("SELECT", kAnyFile, nullptr);
    if (why != nullptr && acls_bind_ && (view == nullptr || any_file.possible().contains(why->person)))
      has("SELECT", kAnyFile, why);
    if (view != nullptr) any_file |= everyone().in_doubt(kMayNeedAnyFile);
    Audience audience;
    for (const Machine* machine : machines_) {
      // A statement's own path is judged where the ACLs bind. A view's is a bypass wherever it works.
      if (view == nullptr && acls_bind_ && !enforces(*machine)) continue;
      const Fleet::Reach reach = reach_of(*machine, read);
      const Audience there = with(reach, machine->table_acls == Acls::kIgnored ? attaches_to(*machine) : any_file);
      if (why != nullptr && reach.verdict == Verdict::kAllow && there.possible().contains(why->person)) {
        why->add(absl::StrCat(machine->title, " reads ", read.uri, " with ", reach.how));
      }
      audience |= there;
    }
    const auto reaches = [&](const Machine* machine) { return reach_of(*machine, read).verdict != Verdict::kDeny; };
    if (why != nullptr && !audience.possible().contains(why->person) &&
        (any_file.possible().contains(why->person) || std::ranges::none_of(machines_, reaches))) {
      why->reasons = {
          absl::StrCat("no compute open to ", people().name_of(why->person), " has a credential for ", read.uri)};
    }
    return audience;
  }

  Audience may_locate(std::string_view written, const catalog::ResolvedPath& path, Why* why) override {
    return reads_path({.uri = std::string(written), .location = path}, nullptr, why);
  }

  Audience may_connect(Why* why) override { return acls_bind_ ? has("SELECT", kAnyFile, why) : everyone(); }

  Audience masked(const Object& object, std::string_view column) override {
    if (object.view == nullptr) return {};
    const DynamicView& dynamic = dynamic_view(*object.view);
    const auto found = dynamic.masked.find(column);
    return found == dynamic.masked.end() ? Audience() : Audience(found->second);
  }

  Audience filtered(const Object& object) override {
    return object.view != nullptr ? Audience(dynamic_view(*object.view).filtered) : Audience();
  }

  Crowd denied(const Object& object) override { return holders("SELECT", scope_of(object)).denied.sure(); }

  std::vector<Opening> openings(const catalog::Table& table, const TableFiles& files, bool is_foreign) override {
    if (files.path.targets.empty()) return is_foreign ? std::vector<Opening>() : openings_by_name(table);
    const catalog::FileSystems& file_systems = evidence().catalog.file_systems();
    std::string mount = !is_foreign && file_systems.in_dbfs_root(files.path) ? "dbfs:/" : "";
    if (const auto mounts = file_systems.mounts_overlapping(files.path);
        !mounts.empty() && mounts[0].relation != catalog::Overlap::kPossible) {
      mount = mounts[0].mount->mount_point;
    }
    const auto reach_from = [&](const Machine& machine) {
      if (!mount.empty())
        return Fleet::Reach{Verdict::kAllow, mount == "dbfs:/" ? "the DBFS root" : "the mount " + mount};
      const bool is_elsewhere = files.path.has_unknown_mount || is_on_cluster(files.path.targets[0].location.store);
      if (is_elsewhere && !is_foreign) return fleet_.reach(machine, files.path);
      return fleet_.reach_by_uri(machine, files.path);
    };

    std::vector<Opening> found;
    Fleet::Reach best;
    for (const Machine* machine : machines_) {
      Fleet::Reach reach = reach_from(*machine);
      // Every bucket on earth is one that an unexported cluster might reach.
      if (reach.verdict == Verdict::kDeny || (is_foreign && reach.verdict == Verdict::kUnknown)) continue;
      if (!enforces(*machine)) found.push_back(open_compute(*machine, reach, mount));
      if (reach.verdict == Verdict::kAllow && mount.empty()) absl::StrAppend(&reach.how, " on ", machine->title);
      if (machine->table_acls != Acls::kIgnored && reach.verdict > best.verdict) best = std::move(reach);
    }
    if (best.verdict == Verdict::kDeny) return found;
    const std::string means = best.verdict == Verdict::kAllow ? best.how : "";
    const Audience any_file = with(best, has("SELECT", kAnyFile, nullptr) - Audience(admins_));
    if (any_file.possible().empty() || !has_grants()) return found;
    const Place place = grants_.on(Kind::kAnyFile).empty() ? Place() : grants_.on(Kind::kAnyFile).front()->place;
    found.push_back({Opening::Kind::kPermission, "SELECT on ANY FILE", "ANY FILE", place, any_file, mount, means});
    found.push_back({Opening::Kind::kClaim, "ANY FILE", "ANY FILE", place, any_file & creators(), mount, means});
    return found;
  }

  std::string means_of(const resolver::PathRead& read, const resolver::Summary& /*view*/) override {
    std::map<std::string, std::vector<std::string>> by_credential;
    for (const Machine* machine : machines_) {
      const Fleet::Reach reach = reach_of(*machine, read);
      if (reach.verdict == Verdict::kUnknown) by_credential.try_emplace("");
      if (reach.verdict != Verdict::kAllow) continue;
      // Two exports may give one cluster, and the machines are in the order of their titles.
      std::vector<std::string>& titles = by_credential[reach.how];
      if (titles.empty() || titles.back() != machine->title) titles.push_back(machine->title);
    }
    if (by_credential.empty()) return "a credential for the URI, which no exported compute has";
    std::vector<std::string> parts;
    for (const auto& [credential, titles] : by_credential) {
      if (titles.empty()) continue;
      parts.push_back(read.location.is_cloud_uri ? absl::StrCat(credential, ", on ", list_of(titles, titles.size()))
                                                 : credential);
    }
    return parts.empty() ? "compute with a credential of its own for the path" : absl::StrJoin(parts, "; or ");
  }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    if (!evidence().facts.access.given.clusters && machines_.back()->name.empty()) {
      return {"assumes compute that enforces table ACLs: no source gives the clusters"};
    }
    std::vector<std::string> open;
    for (const Machine* machine : machines_) {
      if (!enforces(*machine)) open.push_back(machine->title);
    }
    if (!acls_bind_ || open.empty()) return {};
    return {absl::StrCat("holds on compute that enforces table ACLs, unlike ", list_of(open, open.size()))};
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps;
    const catalog::AccessFacts& access = evidence().facts.access;
    if (lacks_usage_ && has_grants()) {
      gaps.push_back(absl::StrCat("who has USAGE: no source grants it, so ",
                                  assumes_usage_ ? "everyone is" : "only admins and schemas' owners are", " taken to"));
    }
    const auto has_owner = [](const auto& entry) { return !entry.second.owner.name.empty(); };
    const catalog::EstateFacts& facts = evidence().facts;
    const bool names_owners =
        std::ranges::any_of(facts.views, has_owner) && std::ranges::any_of(facts.tables, has_owner);
    if (has_grants() && !facts.views.empty() && !facts.tables.empty() && !names_owners) {
      gaps.emplace_back("who reads a table through a view of the same owner: no source names the owners");
    }
    if (!access.given.clusters) {
      gaps.emplace_back("compute that enforces no table ACL, and its credentials: no source gives the clusters");
    } else if (!std::ranges::all_of(machines_, [](const Machine* machine) {
                 return enforces(*machine) || !machine->single_user.empty();
               })) {
      gaps.emplace_back("who may attach to a cluster: no export says, so everyone is taken to");
    }
    gaps.emplace_back("who reads cloud storage from outside Databricks: IAM and bucket policies are not examined");
    return gaps;
  }

 private:
  using Kind = GrantIndex::Kind;
  using Machine = Fleet::Machine;
  using Acls = catalog::Compute::TableAcls;

  struct Scope {
    Kind kind = Kind::kCatalog;
    std::string_view database;
    std::string_view name;
  };
  static constexpr Scope kAnyFile{Kind::kAnyFile, "", ""};
  static constexpr std::string_view kMayNeedAnyFile =
      "where table ACLs are enforced, the reader of a view may also need SELECT on ANY FILE for its path";

  struct Holders {
    Audience granted;
    Audience denied;
  };

  static bool enforces(const Machine& machine) { return machine.table_acls == Acls::kEnforced; }
  static bool is_on_cluster(std::string_view store) {
    return catalog::is_hdfs_store(store) || catalog::is_viewfs_store(store);
  }
  static std::string mode_is_unstated(const Machine& machine) {
    return absl::StrCat("the access mode of ", machine.title, " does not say whether it enforces table ACLs");
  }

  static Audience with(const Fleet::Reach& reach, const Audience& audience) {
    if (reach.verdict == Verdict::kDeny) return {};
    return reach.verdict == Verdict::kAllow ? audience : audience.in_doubt(reach.how);
  }

  [[nodiscard]] Fleet::Reach reach_of(const Machine& machine, const resolver::PathRead& read) const {
    if (!find_secrets(read.uri).empty()) return {Verdict::kAllow, "the credential in the URI"};
    return fleet_.reach(machine, read.location);
  }

  [[nodiscard]] Audience attaches_to(const Machine& machine) const {
    return machine.single_user.empty() ? everyone() : people().members({.name = machine.single_user});
  }

  [[nodiscard]] Opening open_compute(const Machine& machine, const Fleet::Reach& reach,
                                     const std::string& mount) const {
    Audience who = with(reach, attaches_to(machine));
    if (machine.table_acls == Acls::kUnstated) who = who.in_doubt(mode_is_unstated(machine));
    if (machine.single_user.empty()) who = who.in_doubt("no export says who may attach to " + machine.title);
    return {.kind = Opening::Kind::kCompute,
            .cause = machine.title,
            .object = machine.name,
            .place = machine.place,
            .who = std::move(who),
            .mount = mount,
            .means = reach.verdict == Verdict::kAllow ? reach.how : "",
            .may_enforce = machine.table_acls == Acls::kUnstated};
  }

  /// With no files to open, a table is still selected wherever no ACL is enforced.
  [[nodiscard]] std::vector<Opening> openings_by_name(const catalog::Table& table) const {
    const Fleet::Reach reach = catalog::has_files(table.storage)
                                   ? Fleet::Reach{Verdict::kUnknown, "no source gives the table's location"}
                                   : Fleet::Reach{Verdict::kAllow, "the table's own connection"};
    std::vector<Opening> found;
    for (const Machine* machine : machines_) {
      if (!enforces(*machine)) found.push_back(open_compute(*machine, reach, ""));
    }
    return found;
  }

  static Scope scope_of(const Object& object) {
    if (object.is_database()) return {Kind::kDatabase, object.name.database, ""};
    return {object.function != nullptr ? Kind::kFunction : Kind::kTable, object.name.database, object.name.name};
  }

  static std::optional<Scope> parent_of(const Scope& scope) {
    if (scope.kind == Kind::kCatalog || scope.kind == Kind::kAnyFile) return std::nullopt;
    return scope.kind == Kind::kDatabase ? Scope{} : Scope{Kind::kDatabase, scope.database, ""};
  }

  static bool gives(const catalog::Grant& grant, std::string_view privilege) {
    return grant.privilege == privilege || grant.privilege == "ALL";
  }

  /// On the securable and all above it.
  Holders holders(std::string_view privilege, const Scope& scope) {
    const bool is_shared = scope.name.empty();
    const auto key = std::tuple(scope.kind, std::string(is_shared ? scope.database : ""), privilege);
    if (const auto known = is_shared ? inherited_.find(key) : inherited_.end(); known != inherited_.end())
      return known->second;
    const std::optional<Scope> parent = parent_of(scope);
    Holders found = parent ? holders(privilege, *parent) : Holders();
    for (const catalog::Grant* grant : grants_.on(scope.kind, scope.database, scope.name)) {
      if (gives(*grant, privilege))
        people().add_members(grant->principal, grant->denied ? found.denied : found.granted);
    }
    if (is_shared) inherited_.emplace(key, found);
    return found;
  }

  /// An OWN grant may be all that is known of a schema.
  [[nodiscard]] catalog::Principal owner_of(const Object& object) const {
    if (!object.owner.name.empty()) return object.owner;
    const Scope scope = scope_of(object);
    for (const catalog::Grant* grant : grants_.on(scope.kind, scope.database, scope.name)) {
      if (grant->privilege == "OWN" && !grant->denied) return grant->principal;
    }
    return {};
  }

  const Audience& schema_owners(const std::string& database) {
    const auto [entry, is_new] = schema_owners_.try_emplace(database);
    if (is_new) entry->second = people().members(owner_of(Object::database(database, evidence().facts)));
    return entry->second;
  }

  void explain(std::string_view privilege, const Scope& start, bool is_denied, Why& why) const {
    for (std::optional<Scope> scope = start; scope; scope = parent_of(*scope)) {
      for (const catalog::Grant* grant : grants_.on(scope->kind, scope->database, scope->name)) {
        if (!gives(*grant, privilege) || grant->denied != is_denied) continue;
        if (people().members(grant->principal).possible().contains(why.person)) {
          why.add(describe(*grant), grant->place, name_of(grant->on));
        }
      }
    }
  }

  Audience has(std::string_view privilege, const Scope& scope, Why* why, const Audience& owners = {}) {
    const Holders found = holders(privilege, scope);
    const Audience above_grants = owners | Audience(admins_);
    Audience audience = (found.granted | above_grants) - found.denied;
    if (!found.denied.possible().empty()) {
      const Audience contested = above_grants & Audience(found.denied.sure());
      audience |= contested.in_doubt("it is not documented whether a DENY binds an owner or an admin");
      // Nobody denies an owner on purpose, so a group that they are not known to be in does not count against them.
      audience |= above_grants - Audience(found.denied.sure());
    }
    if (!has_grants()) audience |= everyone().in_doubt("no source gives the grants");
    if (why == nullptr) return audience;

    const std::string& name = people().name_of(why->person);
    const std::string title = name_of({scope.kind, {std::string(scope.database), std::string(scope.name)}});
    const std::size_t before = why->reasons.size();
    if (admins_.contains(why->person)) why->add(name + " is a workspace admin");
    if (owners.sure().contains(why->person)) why->add(absl::StrCat(name, " owns ", title));
    if (audience.verdict(why->person) != Verdict::kAllow) explain(privilege, scope, true, *why);
    if (audience.verdict(why->person) != Verdict::kDeny && !above_grants.sure().contains(why->person))
      explain(privilege, scope, false, *why);
    if (why->reasons.size() == before && has_grants()) {
      why->add(absl::StrCat("no grant gives ", name, " ", privilege, " on ",
                            scope.kind == Kind::kDatabase ? "schema " : "", title));
    }
    return audience;
  }

  Audience usage(const std::string& database, Why* why) {
    return assumes_usage_ ? everyone() : has("USAGE", {Kind::kDatabase, database, ""}, why, schema_owners(database));
  }

  /// `own` and USAGE on the schema. A refusal is explained only by the half that fails.
  Audience with_usage(const Audience& own, const std::string& database, std::size_t reasons_before, Why* why) {
    const Audience used = usage(database, nullptr);
    if (why == nullptr) return own & used;
    if (used.verdict(why->person) < own.verdict(why->person)) why->reasons.resize(reasons_before);
    if (used.verdict(why->person) <= own.verdict(why->person)) usage(database, why);
    return own & used;
  }

  Audience privileged(std::string_view privilege, const Object& object, Why* why) {
    const std::size_t before = why != nullptr ? why->reasons.size() : 0;
    const Scope scope = scope_of(object);
    Audience own = has(privilege, scope, why, people().members(owner_of(object)));
    if (const Audience& above = schema_owners(object.name.database); !(above.sure() - own.sure()).empty()) {
      own |= (Audience(above.sure()) - holders(privilege, scope).denied)
                 .in_doubt("it is not documented whether a schema's owner has rights on another owner's objects in it");
    }
    return with_usage(own, object.name.database, before, why);
  }

  Audience owned(const Object& object, Why* why) {
    const std::size_t before = why != nullptr ? why->reasons.size() : 0;
    const catalog::Principal owner = owner_of(object);
    if (why != nullptr) {
      why->add(admins_.contains(why->person)
                   ? people().name_of(why->person) + " is a workspace admin"
                   : absl::StrCat(object.str(), owner.name.empty() ? " has no owner" : " is owned by ", owner.name));
    }
    Audience owners = people().members(owner) | Audience(admins_);
    if (!has_grants()) owners |= everyone().in_doubt("no source gives the grants");
    return with_usage(owners, object.name.database, before, why);
  }

  Audience by_grants(Action action, const Object& object, Why* why) {
    const std::string& database = object.name.database;
    switch (action) {
      case Action::kSelect: return privileged("SELECT", object, why);
      case Action::kDescribe:
      case Action::kShowCreate: return privileged("READ_METADATA", object, why);
      case Action::kSee: return everyone() - (holders("SELECT", scope_of(object)).denied - Audience(admins_));
      case Action::kRepublish:
        return privileged("SELECT", object, why) |
               everyone().in_doubt("it is not documented whether a view's maker needs SELECT on what it names");
      case Action::kInsert:
      case Action::kUpdate:
      case Action::kDelete: return privileged("MODIFY", object, why);
      case Action::kAlter:
      case Action::kDrop: return owned(object, why);
      case Action::kCreateTable:
      case Action::kCreateView: return privileged("CREATE", Object::database(database, evidence().facts), why);
      case Action::kList:
      case Action::kUse:
        return usage(database, why) |
               everyone().in_doubt("it is not documented whether this needs USAGE on the schema");
    }
    return {};
  }

  /// Those who may create a table in some schema.
  const Audience& creators() {
    if (creators_) return *creators_;
    creators_ = has("CREATE", {}, nullptr) & has("USAGE", {}, nullptr);
    for (const auto& [name, database] : evidence().facts.databases) {
      *creators_ |= privileged("CREATE", Object::database(name, evidence().facts), nullptr);
    }
    return *creators_;
  }

  bool checks_beneath(const resolver::Summary& /*view*/) override { return true; }

  std::optional<Audience> spared(const resolver::Summary& view, const Object& input, Why* why) override {
    const catalog::Principal owner = owner_of(input);
    if (!acls_bind_ || owner.name.empty() || !absl::EqualsIgnoreCase(owner.name, owner_of(Object::of(view)).name))
      return std::nullopt;
    if (why != nullptr) {
      why->add(absl::StrCat(input.str(), " has the view's owner, ", owner.name, ", so it is not checked"));
      if (!usage(input.name.database, nullptr).sure().contains(why->person)) {
        why->add(
            absl::StrCat("this assumes that USAGE on schema ", input.name.database, " is then not checked either"));
      }
    }
    const Crowd refused = denied(input);
    if (refused.empty()) return everyone();
    return (everyone() - Audience(refused)) |
           Audience(refused).in_doubt(absl::StrCat("it is not documented whether the DENY on ", input.str(),
                                                   " holds beneath a view of the same owner"));
  }

  const DynamicView& dynamic_view(const resolver::Summary& view) {
    const auto [entry, is_new] = dynamic_views_.try_emplace(&view);
    if (is_new) entry->second = examine_dynamic_view(view, people());
    return entry->second;
  }

  GrantIndex grants_;
  Fleet fleet_;
  Crowd admins_;
  /// Those that a statement may run on.
  std::vector<const Machine*> machines_;
  bool acls_bind_ = true;
  bool lacks_usage_ = false;
  bool assumes_usage_ = false;
  absl::flat_hash_map<std::tuple<Kind, std::string, std::string_view>, Holders> inherited_;
  absl::node_hash_map<std::string, Audience> schema_owners_;
  absl::node_hash_map<const resolver::Summary*, DynamicView> dynamic_views_;
  std::optional<Audience> creators_;
};

}  // namespace

std::unique_ptr<Gate> databricks_gate(const Evidence& evidence, const GateOptions& options) {
  return std::make_unique<DatabricksGate>(evidence, options);
}

}  // namespace viewshed::analyzer::access
