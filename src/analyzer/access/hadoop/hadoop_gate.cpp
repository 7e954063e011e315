#include "analyzer/access/hadoop/hadoop_gate.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/wording.h"
#include "catalog/glob.h"
#include "catalog/stores.h"
#include "catalog/warehouse.h"

namespace viewshed::analyzer::access {
namespace {

constexpr std::string_view kFallbackSetting = "xasecure.add-hadoop-authorization";
constexpr std::string_view kAuthorizerSetting = "hive.security.authorization.enabled";

/// A path with no scheme, where no default file system is known, is taken to be on it.
bool is_on_hdfs(const FileModes::Target& path) {
  return path.location.store.empty() || catalog::is_hdfs_store(path.location.store);
}

std::string guess_at(std::string_view directory) {
  return absl::StrCat("a Ranger policy with a wildcard may match some of the files in ", directory);
}

std::string bare_path(const catalog::Location& location) {
  return location.segments.empty() ? "" : "/" + absl::StrJoin(location.segments, "/");
}

/// The directory above a glob's first wildcard.
FileModes::Target literal_part(FileModes::Target path) {
  std::vector<std::string>& segments = path.location.segments;
  segments.erase(std::ranges::find_if_not(segments, catalog::glob::is_literal), segments.end());
  for (std::string& segment : segments) segment = catalog::glob::literal_prefix(segment);
  path.is_pattern = false;
  return path;
}

}  // namespace

HadoopGate::HadoopGate(Model model, const Evidence& evidence, const GateOptions& options)
    : Gate(model, evidence, options),
      modes_(evidence, people()),
      policies_(evidence, people()),
      falls_back_(switch_of(evidence.facts, kFallbackSetting)),
      impersonates_(switch_of(evidence.facts, "drill.exec.impersonation.enabled")) {
  const auto hops = setting_of(evidence.facts, "drill.exec.impersonation.max_chained_user_hops");
  if (std::size_t number = 0; hops && absl::SimpleAtoi(*hops, &number)) max_hops_ = number;
  const std::string_view checks =
      setting_of(evidence.facts, "dfs.permissions.enabled") ? "dfs.permissions.enabled" : "dfs.permissions";
  if (switch_of(evidence.facts, checks) == false) unguarded_by_ = checks;
}

bool HadoopGate::is_unguarded(const Target& path) const { return !unguarded_by_.empty() && is_on_hdfs(path); }

// HiveServer2 often has a site file of its own, so this does not settle it.
bool HadoopGate::authorizer_is_off() const {
  return model() != Model::kStorage && switch_of(evidence().facts, kAuthorizerSetting) == false;
}

bool HadoopGate::ranger_guards(const Target& path) const {
  return model() != Model::kStorage && policies_.has_file_policies() && is_on_hdfs(path);
}

Policies::Ruling HadoopGate::rule_on_files(FileUse use, const Target& path, Why* why) {
  const std::string directory = bare_path(path.location);
  const catalog::Principal owner{.name = modes_.owner_of(path)};
  const auto rule = [&](const std::string& at, std::string_view access, Why* asked) {
    return policies_.rule({.path = at.empty() ? "/" : std::string_view(at), .owner = &owner}, access, asked);
  };
  const bool is_one_node = use == FileUse::kInspect || use == FileUse::kChange;
  std::vector<Policies::Sample> samples;
  if (!is_one_node) samples = policies_.paths_beneath(directory);
  if (use != FileUse::kPeek) samples.push_back({directory});

  // One open file is enough for a peek, and one closed file stops any other use.
  Policies::Ruling ruling = use == FileUse::kPeek ? Policies::Ruling{{}, everyone()} : Policies::Ruling{everyone(), {}};
  for (const auto& [at, is_guess] : samples) {
    for (const std::string_view access : {"read", "write"}) {
      if (use != FileUse::kClaim && (access == "write") != (use == FileUse::kChange)) continue;
      Policies::Ruling one = rule(at, access, is_guess ? nullptr : why);
      if (is_guess) {
        // If there is no such file, it neither opens nor stops anything.
        Audience& decisive = use == FileUse::kPeek ? one.allowed : one.denied;
        decisive = decisive.in_doubt(guess_at(directory));
        (use == FileUse::kPeek ? one.denied : one.allowed) |= everyone().in_doubt(guess_at(directory));
      }
      use == FileUse::kPeek ? ruling.allowed |= one.allowed : ruling.allowed &= one.allowed;
      use == FileUse::kPeek ? ruling.denied &= one.denied : ruling.denied |= one.denied;
    }
  }
  const std::string way = is_one_node ? directory : directory + "/";
  for (std::size_t slash = way.find('/'); slash != std::string::npos; slash = way.find('/', slash + 1)) {
    const Audience stopped = rule(way.substr(0, slash), "execute", nullptr).denied;
    if (why != nullptr && stopped.sure().contains(why->person)) rule(way.substr(0, slash), "execute", why);
    ruling.denied |= stopped;
  }
  return ruling;
}

Audience HadoopGate::on_target(FileUse use, const Target& path, Why* why) {
  if (is_unguarded(path)) {
    if (why != nullptr) why->add(absl::StrCat(unguarded_by_, " is false, so HDFS checks nothing"));
    return everyone();
  }
  if (path.is_pattern) {
    const Target above = literal_part(path);
    return on_target(use, above, nullptr) |
           on_target(FileUse::kPeek, above, why)
               .in_doubt("the path is a glob, and only some files beneath it are open");
  }
  if (!ranger_guards(path)) return modes_.allows(use, path, why);
  const Policies::Ruling ruling = rule_on_files(use, path, why);
  const bool is_silent =
      why != nullptr && !ruling.allowed.sure().contains(why->person) && !ruling.denied.sure().contains(why->person);
  Audience by_modes;
  if (falls_back_.value_or(true)) by_modes = modes_.allows(use, path, is_silent ? why : nullptr);
  if (!falls_back_) {
    by_modes = by_modes.in_doubt(
        absl::StrCat("no source says whether Ranger falls back to file permissions (", kFallbackSetting, ")"));
  } else if (is_silent && !*falls_back_ && !ruling.allowed.possible().contains(why->person)) {
    why->add(absl::StrCat("no Ranger policy opens ", path.location.str(), ", and ", kFallbackSetting, " is false"));
  }
  return ((ruling.allowed | by_modes) - ruling.denied) | Audience(modes_.superusers());
}

Audience HadoopGate::on_files(FileUse use, const catalog::ResolvedPath& path, Why* why) {
  if (path.targets.empty()) return everyone().in_doubt("no source gives the location");
  if (!path.unknown.empty() && !modes_.lists(path.targets[0])) return everyone().in_doubt(path.unknown);
  Audience audience = everyone();
  for (const Target& target : path.targets) {
    if (!target.is_guess || &target == path.targets.data()) audience &= on_target(use, target, why);
  }
  return audience;
}

Audience HadoopGate::permits(Action action, const Object& object, Why* why) {
  if (const std::optional<Target> file = object.view != nullptr ? file_of(*object.view) : std::nullopt) {
    if (impersonates_ == false) {
      return everyone().in_doubt("Drill's impersonation is off, so it opens every file as its own user");
    }
    const bool changes = action == Action::kAlter || action == Action::kDrop;
    return on_target(changes ? FileUse::kChange : FileUse::kInspect, *file, why);
  }
  // Only an admin creates a function, and anybody calls it.
  if (object.function != nullptr && action == Action::kSelect) return everyone();
  return permits_in_hive(action, object, why);
}

bool HadoopGate::checks_beneath(const resolver::Summary& view) {
  // Hive 4 marks a view whose inputs were not authorized when it was made.
  const catalog::Property* authorized = catalog::find_property(view.view->properties, "Authorized");
  return view.function != nullptr || is_drill_file(view) ||
         (authorized != nullptr && absl::AsciiStrToLower(authorized->value) == "false");
}

Audience HadoopGate::reads_path(const resolver::PathRead& read, const resolver::Summary* view, Why* why) {
  if (view != nullptr && model() != Model::kStorage && !is_drill_file(*view)) return everyone();
  return on_files(FileUse::kScan, read.location, why);
}

Audience HadoopGate::may_locate(std::string_view /*written*/, const catalog::ResolvedPath& path, Why* why) {
  return on_files(FileUse::kClaim, path, why);
}

Audience HadoopGate::refuse_code(const resolver::CodeCall& call, std::string_view blocked_by_default, Why* why) {
  constexpr std::string_view kSetting = "hive.server2.builtin.udf.blacklist";
  const std::string blocked =
      absl::AsciiStrToLower(setting_of(evidence().facts, kSetting).value_or(blocked_by_default));
  const std::set<std::string_view> names = absl::StrSplit(blocked, absl::ByAnyChar(", "));
  if (call.name != "TRANSFORM" && !names.contains(call.name)) return everyone();
  if (why != nullptr) why->add(absl::StrCat("HiveServer2 refuses ", call.name, " under this model"));
  return {};
}

void HadoopGate::add_reading(const Target& path, std::vector<Opening>& found) {
  Audience rest = on_target(FileUse::kPeek, path, nullptr);
  if (ranger_guards(path)) {
    const std::string directory = bare_path(path.location);
    const catalog::Principal owner{.name = modes_.owner_of(path)};
    for (const auto& [at, is_guess] : policies_.paths_beneath(directory)) {
      for (const auto& [policy, allowed] : policies_.allowances({.path = at, .owner = &owner}, "read")) {
        Audience share = rest & (is_guess ? allowed.in_doubt(guess_at(directory)) : allowed);
        if (share.possible().empty()) continue;
        rest -= Audience(share.sure() | (share.possible() - rest.sure()));
        found.push_back({.cause = absl::StrCat("the Ranger policy \"", policy->name, "\""),
                         .object = policy->name,
                         .place = policy->place,
                         .who = std::move(share)});
      }
    }
  }
  if (!modes_.lists(path)) return;
  const Audience owner = people().user(modes_.owner_of(path)) - rest;
  std::ranges::move(modes_.by_entry(path, std::move(rest)), std::back_inserter(found));
  if (owner.possible().empty() || (falls_back_ == false && ranger_guards(path))) return;
  found.push_back({.kind = Opening::Kind::kControl, .cause = "owning the directory", .who = owner});
}

void HadoopGate::add_claim(const TableFiles& files, std::vector<Opening>& found) {
  if (!creators_) creators_ = creators();
  const Target& path = files.path.targets[0];
  const bool is_judged =
      modes_.lists(path) || (model() == Model::kRanger && catalog::is_cloud_store(path.location.store));
  if (creators_->possible().empty() || !is_judged) return;
  // A `url` policy matches text, so the claimant picks the spelling that it allows.
  std::vector<std::string> spellings = {files.stored->uri};
  if (const std::string canonical = path.location.str(); canonical.starts_with("s3:")) {
    for (const std::string_view scheme : {"s3", "s3a", "s3n"})
      spellings.push_back(absl::StrCat(scheme, canonical.substr(2)));
  }
  // A value that ends in `/*` matches the directory only with its slash.
  for (std::size_t i = 0, count = spellings.size(); i < count && !modes_.lists(path); ++i)
    spellings.push_back(spellings[i] + "/");
  Crowd taken = services();
  for (const std::string& spelling : spellings) {
    const Audience who = (*creators_ & may_locate(spelling, files.path, nullptr)) - Audience(taken);
    if ((who.possible() & people().listed()).empty()) continue;
    taken |= who.sure();
    Opening claim{.kind = Opening::Kind::kClaim, .cause = "read and write permission on the directory", .who = who};
    Why why{(who.possible() & people().listed()).first()};
    may_locate(spelling, files.path, &why);
    claim.place = why.place;
    if (!modes_.lists(path)) {
      claim.cause = absl::StrCat("the Ranger policy \"", why.object, "\"");
      claim.object = why.object;
    }
    found.push_back(std::move(claim));
  }
}

std::vector<Opening> HadoopGate::openings(const catalog::Table& /*table*/, const TableFiles& files, bool is_foreign) {
  std::vector<Opening> found;
  if (files.path.targets.empty()) return found;
  const Target& written = files.path.targets[0];
  const Target path = written.is_pattern ? literal_part(written) : written;
  if (is_foreign && catalog::is_local_to_estate(path.location.store)) return found;
  if (is_unguarded(path) && (!is_foreign || modes_.lists(path))) {
    const catalog::Property* setting = catalog::find_property(evidence().facts.settings, unguarded_by_);
    return {{.cause = absl::StrCat(unguarded_by_, "=false"),
             .object = std::string(unguarded_by_),
             .place = setting != nullptr ? setting->place : Place(),
             .who = everyone()}};
  }
  if (modes_.lists(path) || (!is_foreign && ranger_guards(path))) add_reading(path, found);
  add_claim(files, found);
  return found;
}

Crowd HadoopGate::services() const {
  Crowd services = modes_.superusers();
  for (const std::string& name : service_users(evidence().facts)) {
    services |= people().user(name).sure();
    if (!evidence().facts.access.given.groups) services |= people().group(name).sure();
  }
  return services;
}

std::string HadoopGate::means_of(const resolver::PathRead& /*read*/, const resolver::Summary& view) {
  if (is_drill_file(view)) {
    const std::string owner = owner_of_file(view);
    return absl::StrCat("Drill, which opens the files as the view's owner", owner.empty() ? "" : ", ", owner);
  }
  return "an engine that reads by path, such as Spark, running as someone who may open the files";
}

std::vector<std::string> HadoopGate::assumptions() const {
  if (!authorizer_is_off()) return {};
  return {absl::StrCat("assumes that HiveServer2 enforces this, though ", kAuthorizerSetting, " is false")};
}

std::vector<std::string> HadoopGate::gaps() {
  std::vector<std::string> gaps;
  if (authorizer_is_off()) {
    gaps.push_back(absl::StrCat("whether HiveServer2 enforces anything: it is taken to, though ", kAuthorizerSetting,
                                " is false"));
  }
  if (model() != Model::kStorage && policies_.has_user_resources()) {
    gaps.emplace_back("whom {USER} in a Ranger resource stands for: only users whom a source names are tried");
  }
  const auto* estate = dynamic_cast<const catalog::Estate*>(&evidence().catalog);
  std::vector<std::string> unlisted;
  for (const catalog::Table* table : estate != nullptr ? estate->tables() : std::span<const catalog::Table* const>()) {
    const auto is_unlisted = [this](const TableFiles& files) {
      const Target& path = files.path.targets[0];
      return !modes_.lists(path) && !is_unguarded(path) && !(ranger_guards(path) && falls_back_ == false);
    };
    if (std::ranges::any_of(files_of(*table, *estate), is_unlisted)) unlisted.push_back(table->name.str());
  }
  if (!unlisted.empty()) {
    gaps.push_back(absl::StrCat("who can open or claim the files of ", list_of(unlisted, unlisted.size()),
                                ": no source gives their permissions"));
  }
  return gaps;
}

}  // namespace viewshed::analyzer::access
