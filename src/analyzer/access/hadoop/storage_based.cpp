#include <absl/strings/str_cat.h>

#include "analyzer/access/hadoop/hadoop.h"
#include "analyzer/access/hadoop/hive_views.h"
#include "catalog/storage.h"

// Storage-based authorization. A Hive view has no files, so its base tables decide, for the reader.
namespace viewshed::analyzer::access::hadoop {
namespace {

class StorageBased final : public CatalogPolicy {
 public:
  StorageBased(const Context& context, Hdfs& files, Surroundings surroundings)
      : CatalogPolicy(context),
        files_(files),
        filters_listings_(context.options.filter_listings),
        caveat_(surroundings.caveat) {
    if (switch_of(facts(), "hive.server2.enable.doAs") == false && !surroundings.has_authorizer) {
      service_ = service_users(facts()).front();
    }
  }

  [[nodiscard]] bool has_grants() const override { return !facts().access.listings.empty(); }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    return caveat_.empty() ? std::vector<std::string>() : std::vector{std::string(caveat_)};
  }

  Audience permits(Action action, const Object& object, Explanation* why) override {
    if (object.function != nullptr && action == Action::kSelect) return everyone();
    switch (action) {
      case Action::kLend:
      case Action::kSelect: return on_object(FileUse::kScan, object, why);
      case Action::kSee:
        return filters_listings_ && !object.is_database() ? on_object(FileUse::kScan, object, why) : everyone();
      case Action::kList: return filters_listings_ ? everyone() : on_object(FileUse::kInspect, object, why);
      case Action::kDescribe:
      case Action::kShowDetails:
      case Action::kShowCreate:
      case Action::kRepublish:
      case Action::kUse: return on_object(FileUse::kInspect, object, why);
      case Action::kInsert:
      case Action::kUpdate:
      case Action::kDelete:
      case Action::kTruncate:
      case Action::kAlter:
      case Action::kDrop: return on_object(FileUse::kChange, object, why);
      case Action::kCreateTable:
      case Action::kCreateView: return on_database(FileUse::kChange, object.name.database, why);
      case Action::kFollowLink:
      case Action::kRunCode:
      case Action::kConnect: break;
    }
    return everyone();
  }

 private:
  /// With doAs off, HiveServer2 lends everybody its own rights.
  Audience on_path(FileUse use, const catalog::ResolvedPath& path, Explanation* why) {
    Audience own = files_.on_files(use, path, nullptr);
    const bool is_lent = !service_.empty() && why != nullptr && !own.sure().contains(why->principal);
    if (why != nullptr && !is_lent) files_.on_files(use, path, why);
    if (service_.empty()) return own;
    const std::string lending = absl::StrCat("doAs is off, so HiveServer2 opens files as ", service_);
    Explanation of_service{principals().identify({service_}).in_full};
    files_.on_files(use, path, &of_service);
    if (is_lent) {
      why->add(lending);
      for (const std::string& reason : of_service.reasons) why->add(reason);
    }
    const Verdict verdict = own.verdict(of_service.principal);
    if (verdict == Verdict::kDeny) return own;
    return verdict == Verdict::kAllow ? everyone()
                                      : own | everyone().in_doubt(lending + ", whose rights are not known");
  }

  Audience on_table(FileUse use, const catalog::Table& table, Explanation* why) {
    const std::vector<TableFiles> files = files_of(table, estate());
    if (files.empty()) {
      return everyone().in_doubt(catalog::has_files(table.storage)
                                     ? "no source gives the location of " + table.name.str()
                                     : "another system keeps the data of " + table.name.str());
    }
    if (use != FileUse::kScan) return on_path(use, files[0].path, why);
    Audience audience = everyone();
    for (const TableFiles& each : files) audience &= on_path(use, each.path, nullptr);
    for (const TableFiles& each : why != nullptr ? files : std::vector<TableFiles>()) {
      if (on_path(use, each.path, nullptr).verdict(why->principal) == audience.verdict(why->principal))
        on_path(use, each.path, why);
    }
    return audience;
  }

  Audience on_database(FileUse use, const std::string& name, Explanation* why) {
    const auto found = facts().databases.find(name);
    if (found == facts().databases.end() || found->second.location.uri.empty()) {
      return everyone().in_doubt("no source gives the location of the database " + name);
    }
    return on_path(use, resolve(found->second.location.uri), why);
  }

  Audience on_object(FileUse use, const Object& object, Explanation* why) {
    if (object.table != nullptr) return on_table(use, *object.table, why);
    if (object.is_database()) return on_database(use, object.name.database, why);
    if (use == FileUse::kChange)
      return everyone().in_doubt("a view has no directory, so file permissions may not stop anyone from changing it");
    if (why != nullptr && use == FileUse::kInspect)
      why->add(object.str() + " is a view, so no file permissions protect it");
    return everyone();
  }

  Hdfs& files_;
  bool filters_listings_;
  std::string_view caveat_;
  /// Empty unless queries run as this user, with no authorizer before them.
  std::string service_;
};

}  // namespace

Parts assemble_storage_based(const Context& context, Surroundings surroundings) {
  auto files = std::make_unique<Hdfs>(context);
  files->open_as_reader();
  Parts parts{.catalog = std::make_unique<StorageBased>(context, *files, surroundings),
              .views = std::make_unique<HiveViews>(context, *files, ViewSecurity::Execution::Kind::kInvoker)};
  parts.storage = std::move(files);
  return parts;
}

}  // namespace viewshed::analyzer::access::hadoop
