#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/access/matching.h"
#include "analyzer/access/models/models.h"
#include "base/wording.h"
#include "catalog/warehouse.h"

// AWS Lake Formation. Beneath a view the reader is checked on everything. IAM, the other gate, is in no export.
namespace viewshed::analyzer::access {
namespace {

using catalog::LakePermission;

class LakeFormationGate final : public Gate {
 public:
  LakeFormationGate(const Evidence& evidence, const GateOptions& options)
      : Gate(Model::kLakeFormation, evidence, options) {
    const catalog::AccessFacts& access = evidence.facts.access;
    for (const LakePermission& permission : access.lake_permissions) {
      if (permission.on == On::kLocation) {
        on_locations_.add(resolve(permission.uri), &permission);
      } else if (permission.on == On::kTagged) {
        for (const std::string& given : permission.permissions) on_tags_[given] |= holders_of(permission);
      } else if (permission.on != On::kCatalog) {
        (permission.on == On::kDatabase ? on_databases_ : on_tables_)[permission.object].push_back(&permission);
      }
      const bool creates = (permission.on == On::kDatabase && gives(permission, "CREATE_TABLE")) ||
                           (permission.on == On::kCatalog && gives(permission, "CREATE_DATABASE"));
      if (creates) creators_ |= holders_of(permission);
    }
    creators_ |= by_tags("CREATE_TABLE");
    for (const catalog::LakeLocation& location : access.lake_locations)
      registered_.add(resolve(location.uri), &location);
    for (const catalog::LakeSettings& settings : access.lake_settings) {
      for (const std::string& admin : settings.admins) admins_ |= people().user(admin);
    }
  }

  [[nodiscard]] bool has_grants() const override { return evidence().facts.access.given.lake_permissions; }

  Audience permits(Action action, const Object& object, Why* why) override {
    const auto database = [&] { return Object::database(object.name.database, evidence().facts); };
    switch (action) {
      case Action::kSelect: return object.function != nullptr ? everyone() : holds("SELECT", object, {}, why);
      case Action::kRepublish: return selects(object, std::nullopt, why);
      case Action::kDescribe:
      case Action::kShowCreate:
      case Action::kSee:
        if (why != nullptr && admins_.sure().contains(why->person)) {
          why->add("a data lake administrator may describe anything");
          why = nullptr;
        }
        return holds(kAnyPermission, object, {}, why) | admins_;
      case Action::kInsert:
      case Action::kUpdate: return holds("INSERT", object, {}, why);
      case Action::kDelete: return holds("DELETE", object, {}, why);
      case Action::kAlter: return holds("ALTER", object, {}, why);
      case Action::kDrop: return holds("DROP", object, {}, why);
      case Action::kCreateTable:
      case Action::kCreateView: return holds("CREATE_TABLE", database(), {}, why);
      case Action::kList:
      case Action::kUse: break;
    }
    return everyone();
  }

  std::vector<std::string> guarded_columns(const Object& object) override {
    std::set<std::string> named;
    for (const LakePermission* permission : permissions_on(object)) {
      named.insert(permission->columns.begin(), permission->columns.end());
      named.insert(permission->excluded_columns.begin(), permission->excluded_columns.end());
    }
    if (named.empty()) return {};
    if (std::vector<std::string> columns = object.columns(); !columns.empty()) return columns;
    named.emplace(kOtherColumns);
    return {named.begin(), named.end()};
  }

  Audience selects_column(const Object& object, std::string_view column, Why* why) override {
    return holds("SELECT", object, column, why);
  }

  Audience filtered(const Object& object) override {
    Crowd some_rows;
    Crowd all_rows = people().members(object.owner).sure();
    for (const LakePermission* permission : permissions_on(object)) {
      if (gives(*permission, "SELECT"))
        (permission->on == On::kFilteredTable ? some_rows : all_rows) |= holders_of(*permission).sure();
    }
    return Audience(some_rows - all_rows);
  }

  Audience reads_path(const resolver::PathRead& read, const resolver::Summary* /*view*/, Why* /*why*/) override {
    return everyone().in_doubt(
        absl::StrCat("the reader's own S3 rights decide on ", read.uri, ", and no export shows them"));
  }

  Audience may_locate(std::string_view written, const catalog::ResolvedPath& path, Why* why) override {
    if (registration_of(path) == nullptr) {
      return everyone().in_doubt(
          absl::StrCat(written, " is not known to be registered, so the caller's S3 rights decide"));
    }
    Audience audience;
    for (const auto* entry : on_locations_.near(path)) {
      const auto& [prefix, permission] = *entry;
      if (relate(path, prefix) < catalog::Overlap::kInside || !gives(*permission, "DATA_LOCATION_ACCESS")) continue;
      audience |= holders_of(*permission);
      if (why != nullptr && holders_of(*permission).possible().contains(why->person))
        explain(*permission, permission->uri, *why);
    }
    if (why != nullptr && !audience.possible().contains(why->person)) {
      why->add(
          absl::StrCat("no permission gives ", people().name_of(why->person), " DATA_LOCATION_ACCESS on ", written));
    }
    return audience;
  }

  std::vector<Opening> openings(const catalog::Table& table, const TableFiles& files, bool is_foreign) override {
    std::vector<Opening> found;
    for (const auto* entry : on_locations_.near(files.path)) {
      const auto& [prefix, permission] = *entry;
      if (relate(files.path, prefix) < catalog::Overlap::kContains || !gives(*permission, "DATA_LOCATION_ACCESS"))
        continue;
      found.push_back({Opening::Kind::kClaim, "DATA_LOCATION_ACCESS on " + permission->uri, permission->uri,
                       permission->place, holders_of(*permission) & creators_});
    }
    if (is_foreign) return found;
    found.push_back({.kind = Opening::Kind::kControl, .cause = "being a data lake administrator", .who = admins_});
    // While it stands, the finer permissions restrict nobody.
    const std::vector<const LakePermission*> permissions = permissions_on(Object::of(table));
    const auto open = std::ranges::find_if(permissions, is_iam_only);
    Audience chosen;
    bool has_finer = false;
    for (const LakePermission* permission : permissions) {
      if (is_iam_only(permission) || !gives(*permission, "SELECT")) continue;
      has_finer = true;
      const bool is_whole =
          permission->on == On::kTable && permission->columns.empty() && permission->excluded_columns.empty();
      if (is_whole) chosen |= holders_of(*permission);
    }
    if (open != permissions.end() && has_finer) {
      found.push_back({.cause = "the permission of IAMAllowedPrincipals",
                       .object = std::string(catalog::kIamAllowedPrincipals),
                       .place = (*open)->place,
                       .who = Audience(everyone().sure() - chosen.sure()),
                       .voids_grants = true});
    }
    return found;
  }

  std::string means_of(const resolver::PathRead& /*read*/, const resolver::Summary& /*view*/) override {
    return "S3 rights of the reader's own on the path";
  }

  [[nodiscard]] std::vector<std::string> assumptions() const override { return {"IAM must also admit the request"}; }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = {
        "who reads S3 directly, around Lake Formation: IAM and bucket policies are not examined"};
    const auto* estate = dynamic_cast<const catalog::Estate*>(&evidence().catalog);
    if (estate == nullptr) return gaps;
    std::set<std::string> buckets;
    for (const catalog::Table* table : estate->tables()) {
      for (const TableFiles& files : files_of(*table, *estate)) {
        const catalog::Location& location = files.path.targets[0].location;
        if (location.store.starts_with("s3:") && registration_of(files.path) == nullptr) buckets.insert(location.str());
      }
    }
    if (!evidence().facts.access.given.lake_locations) {
      gaps.emplace_back("which locations are registered with Lake Formation: no source gives list-resources");
    } else if (!buckets.empty()) {
      gaps.push_back(absl::StrCat("who can read or claim ",
                                  list_of(std::vector(buckets.begin(), buckets.end()), buckets.size()),
                                  ": not registered with Lake Formation, so S3 rights alone decide"));
    }
    std::vector<std::string> gone;
    for (const auto& [name, permissions] : on_tables_) {
      const catalog::RelationLookup found = estate->find_relation(name);
      if (!name.name.empty() && found.table == nullptr && found.view == nullptr) gone.push_back(name.str());
    }
    std::ranges::sort(gone);
    if (!gone.empty()) {
      gaps.push_back(absl::StrCat("the permissions on ", list_of(gone, gone.size()),
                                  ": no source has such a table, and they may cover a new one of that name"));
    }
    return gaps;
  }

 private:
  using On = LakePermission::On;
  static constexpr std::string_view kAnyPermission = "any permission";

  bool checks_beneath(const resolver::Summary& /*view*/) override { return true; }

  // A Data Catalog view has its definer for an owner.
  std::string may_skip_checks(const resolver::Summary& view) override {
    const std::string& owner = view.view->owner.name;
    return owner.starts_with("arn:") ? absl::StrCat(view.view->name.str(), " may run as its definer, ", owner) : "";
  }

  [[nodiscard]] catalog::ResolvedPath resolve(const std::string& uri) const {
    return evidence().catalog.file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral);
  }

  static bool serves_for(std::string_view given, std::string_view wanted) {
    return given == wanted || given == "ALL" || wanted == kAnyPermission;
  }

  static bool gives(const LakePermission& permission, std::string_view wanted) {
    return std::ranges::any_of(permission.permissions,
                               [wanted](const std::string& given) { return serves_for(given, wanted); });
  }

  static bool is_iam_only(const LakePermission* permission) {
    return permission->principal == catalog::kIamAllowedPrincipals && gives(*permission, "SELECT");
  }

  static bool covers(const LakePermission& permission, std::string_view column) {
    if (column.empty()) return true;
    return permission.columns.empty() ? std::ranges::count(permission.excluded_columns, column) == 0
                                      : std::ranges::count(permission.columns, column) > 0;
  }

  [[nodiscard]] const catalog::LakeLocation* registration_of(const catalog::ResolvedPath& path) const {
    for (const auto* entry : registered_.near(path)) {
      if (relate(path, entry->path) >= catalog::Overlap::kInside) return entry->item;
    }
    return nullptr;
  }

  Audience holders_of(const LakePermission& permission) {
    const Audience& holders = acting_as(permission.principal);
    return permission.doubt.empty() ? holders : holders.in_doubt(permission.doubt);
  }

  const Audience& acting_as(const std::string& principal) {
    const auto [entry, is_new] = holders_.try_emplace(principal);
    Audience& holders = entry->second;
    if (!is_new) return holders;
    holders = people().user(principal);
    if (principal.starts_with("arn:") || principal == catalog::kIamAllowedPrincipals) return holders;
    // An account id, or `id:IAMPrincipals`.
    const std::string account = principal.substr(0, principal.find(':'));
    Audience inside;
    Audience unplaced;
    for (const std::string& name : people().users()) {
      if (absl::StrContains(name, absl::StrCat(":", account, ":"))) inside |= people().user(name);
      if (!name.starts_with("arn:") && !absl::ascii_isdigit(name.front())) unplaced |= people().user(name);
    }
    holders |= unplaced.in_doubt("only a whole ARN says whether this principal is in the account " + account);
    return holders |= principal.ends_with(":IAMPrincipals")
                          ? inside
                          : inside.in_doubt("the account " + principal + " may pass its permission on");
  }

  [[nodiscard]] Audience by_tags(std::string_view wanted) const {
    Audience holders;
    for (const auto& [given, audience] : on_tags_) {
      if (serves_for(given, wanted)) holders |= audience;
    }
    return holders.in_doubt("a permission goes by LF-Tags, and no export says what carries them");
  }

  [[nodiscard]] std::vector<const LakePermission*> permissions_on(const Object& object) const {
    std::vector<const LakePermission*> found;
    const auto add = [&found](const auto& index, const ObjectName& name) {
      if (const auto entry = index.find(name); entry != index.end())
        found.insert(found.end(), entry->second.begin(), entry->second.end());
    };
    add(object.is_database() ? on_databases_ : on_tables_, object.name);
    if (object.is_database()) return found;
    add(on_tables_, {object.name.database, ""});
    add(on_tables_, {});
    return found;
  }

  static void explain(const LakePermission& permission, std::string_view title, Why& why) {
    std::string text = absl::StrCat(absl::StrJoin(permission.permissions, ", "), " on ", title);
    if (!permission.columns.empty()) absl::StrAppend(&text, " (", absl::StrJoin(permission.columns, ", "), ")");
    if (!permission.excluded_columns.empty())
      absl::StrAppend(&text, " except ", absl::StrJoin(permission.excluded_columns, ", "));
    why.add(absl::StrCat(text, " is granted to ", permission.principal), permission.place, title);
  }

  Audience holds(std::string_view wanted, const Object& object, std::string_view column, Why* why) {
    if (!has_grants()) return everyone().in_doubt("no source gives Lake Formation's list-permissions");
    Audience audience = object.owner.name.starts_with("arn:") ? people().user(object.owner.name) : Audience();
    if (why != nullptr && audience.sure().contains(why->person))
      why->add(absl::StrCat(object.owner.name, " created ", object.str()));
    for (const LakePermission* permission : permissions_on(object)) {
      if (!gives(*permission, wanted) || !covers(*permission, column)) continue;
      Audience holders = holders_of(*permission);
      if (permission->on == On::kFilteredTable && wanted == "SELECT") {
        holders = holders.in_doubt("a data filter may leave out columns, and no export shows which");
      } else if (is_iam_only(permission) && object.table != nullptr) {
        holders = unless_opted_in(holders, *object.table);
      }
      if (why != nullptr && holders.possible().contains(why->person)) {
        explain(*permission,
                permission->object.name.empty() && !object.is_database() ? object.name.database + ".*" : object.str(),
                *why);
      }
      audience |= holders;
    }
    audience |= by_tags(wanted);
    if (why != nullptr && !audience.possible().contains(why->person)) {
      why->add(absl::StrCat("no permission gives ", people().name_of(why->person), " ", wanted, " on ", object.str(),
                            column.empty() ? "" : ".", column));
      if (admins_.sure().contains(why->person)) why->add("a data lake administrator may grant itself any permission");
    }
    return audience;
  }

  /// In hybrid mode, those who are opted in get only what Lake Formation grants them.
  Audience unless_opted_in(const Audience& holders, const catalog::Table& table) {
    const catalog::LakeLocation* location =
        table.location.uri.empty() ? nullptr : registration_of(resolve(table.location.uri));
    if (location == nullptr || !location->hybrid) return holders;
    Audience granted;
    for (const LakePermission* permission : permissions_on(Object::of(table))) {
      if (!is_iam_only(permission)) granted |= holders_of(*permission);
    }
    return (holders - granted) | granted.in_doubt("the location is in hybrid mode, and no export says who is opted in");
  }

  /// Permissions on all the tables of a database are under its name alone.
  absl::flat_hash_map<ObjectName, std::vector<const LakePermission*>> on_tables_;
  absl::flat_hash_map<ObjectName, std::vector<const LakePermission*>> on_databases_;
  /// By the permission's name.
  std::map<std::string, Audience> on_tags_;
  CloudPaths<const LakePermission*> on_locations_;
  CloudPaths<const catalog::LakeLocation*> registered_;
  absl::node_hash_map<std::string, Audience> holders_;
  Audience creators_;
  Audience admins_;
};

}  // namespace

std::unique_ptr<Gate> lake_formation_gate(const Evidence& evidence, const GateOptions& options) {
  return std::make_unique<LakeFormationGate>(evidence, options);
}

}  // namespace viewshed::analyzer::access
