#include "analyzer/access/ranger/hdfs_plugin.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <limits>
#include <map>

#include "analyzer/access/ranger/ranger.h"
#include "catalog/storage.h"
#include "catalog/stores.h"

// The requests that Ranger's HDFS plugin makes, and those that its Hive plugin makes for a location.
namespace viewshed::analyzer::access::ranger {
namespace {

using Ruling = PolicyEngine::Ruling;

constexpr std::string_view kFallbackSetting = "xasecure.add-hadoop-authorization";

std::string guess_at(std::string_view directory) {
  return absl::StrCat("a Ranger policy with a wildcard may match some of the files in ", directory);
}

std::string bare_path(const catalog::Location& location) {
  return location.segments.empty() ? "" : "/" + absl::StrJoin(location.segments, "/");
}

std::string cause_of(std::string_view policy) { return absl::StrCat("the Ranger policy \"", policy, "\""); }

/// What a value with a wildcard above or in the directory's own name singles out beneath it: the rest of its
/// segments, or files by their extension. Empty if nothing.
std::string rest_beneath(std::string_view value, std::string_view directory) {
  const std::vector<std::string> pattern = absl::StrSplit(widest_form(value), '/', absl::SkipEmpty());
  const std::vector<std::string_view> names = absl::StrSplit(directory, '/', absl::SkipEmpty());
  if (pattern.empty() || (pattern.size() <= names.size() && !pattern.back().starts_with("*."))) return {};
  const auto above = static_cast<std::ptrdiff_t>(std::min(pattern.size() - 1, names.size()));
  if (!std::equal(pattern.begin(), pattern.begin() + above, names.begin(), wildcard_matches)) return {};
  return absl::StrJoin(pattern.begin() + above, pattern.end(), "/");
}

/// `rest_beneath` is empty for every directory that is at least this deep.
std::size_t depth_of(std::string_view value) {
  const std::vector<std::string> pattern = absl::StrSplit(widest_form(value), '/', absl::SkipEmpty());
  return !pattern.empty() && pattern.back().starts_with("*.") ? std::numeric_limits<std::size_t>::max()
                                                              : pattern.size();
}

class HdfsPlugin : public Hdfs {
 public:
  explicit HdfsPlugin(const Context& context)
      : Hdfs(context), engine_(context, Service::kHdfs), falls_back_(switch_of(facts(), kFallbackSetting)) {
    const auto index = [this](const Policy::Resource& resource) {
      const Policy::Level* level = level_of(resource, "path");
      for (const std::string& value : level != nullptr ? std::span(level->values) : std::span<const std::string>()) {
        values_.add(value, value);
        const std::size_t wildcard = value.find_first_of("*?{$");
        if (wildcard != std::string::npos) patterns_by_depth_[depth_of(value)].add(value.substr(0, wildcard), value);
      }
    };
    for (const Policy* policy : engine_.repository().policies()) std::ranges::for_each(policy->resources, index);
    for (const Policy::Resource* resource : engine_.repository().other_resources()) index(*resource);
  }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    std::vector<std::string> all = engine_.repository().assumptions();
    if (falls_back_ == false && !engine_.has_markers() && !engine_.repository().policies().empty())
      all.emplace_back(
          "assumes that this version of Ranger needs no policy to traverse a directory; add the plugin's policy cache "
          "to confirm it");
    return all;
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = Hdfs::gaps();
    if (!engine_.repository().policies().empty())
      std::ranges::move(engine_.repository().gaps(), std::back_inserter(gaps));
    return gaps;
  }

 private:
  struct Sample {
    std::string path;
    /// The value has a wildcard above, so no such path need exist.
    bool is_guess = false;
  };

  [[nodiscard]] bool has_policies_for(const Node& path) const override {
    return !engine_.repository().policies().empty() && is_on_hdfs(path);
  }
  [[nodiscard]] bool ignores_modes_of(const Node& path) const override {
    return falls_back_ == false && has_policies_for(path);
  }

  /// One path for each value that singles out something beneath the directory, and one that no value names.
  [[nodiscard]] std::vector<Sample> samples_beneath(const std::string& directory) const {
    const std::string prefix = directory + "/";
    const auto sample_of = [](std::string_view pattern) {
      return absl::StrReplaceAll(pattern, {{"*", kUnnamed}, {"?", kUnnamed}});
    };
    std::vector<std::string_view> values;
    values_.find_beneath(prefix, values);
    std::vector<Sample> samples;
    samples.reserve(values.size() + 1);
    for (const std::string_view value : values)
      samples.push_back({absl::StrCat(sample_of(value), value.ends_with('/') ? kUnnamed : "")});
    samples.push_back({absl::StrCat(prefix, kUnnamed)});
    values.clear();
    const auto depth = static_cast<std::size_t>(std::ranges::count(directory, '/'));
    for (auto deeper = patterns_by_depth_.upper_bound(depth); deeper != patterns_by_depth_.end(); ++deeper)
      deeper->second.find_above(prefix, values);
    for (const std::string_view value : values) {
      const std::string rest = value.starts_with(prefix) ? "" : rest_beneath(value, directory);
      if (!rest.empty() && rest != "*") samples.push_back({prefix + sample_of(rest), true});
    }
    return samples;
  }

  Ruling rule(std::string_view path, std::string_view owner, std::string_view access, Explanation* why) const {
    return engine_.rule({.path = path.empty() ? "/" : path, .owner = owner}, access, why);
  }

  /// The plugin asks for `execute` to see whether it is denied. A recent one that does not fall back on the modes
  /// takes silence for a deny.
  Audience stopped_at(std::string_view directory, std::string_view owner, Explanation* why) const {
    const Ruling ruling = rule(directory, owner, "execute", nullptr);
    if (concerns(why, ruling.denied)) rule(directory, owner, "execute", why);
    if (!engine_.has_markers() || falls_back_ != false) return ruling.denied;
    if (leaves_out(why, ruling.allowed) && !concerns(why, ruling.denied))
      why->add(
          absl::StrCat("no Ranger policy allows ", name_of(*why), " execute on ", Resource{.path = directory}.str()));
    return everyone() - ruling.allowed;
  }

  Ruling rule_on_node(FileUse use, std::string_view path, std::string_view owner, Explanation* why) const {
    Ruling ruling = rule(path, owner, use == FileUse::kChange ? "write" : "read", why);
    if (use != FileUse::kClaim) return ruling;
    const Ruling writing = rule(path, owner, "write", why);
    return {ruling.allowed & writing.allowed, ruling.denied | writing.denied};
  }

  /// One open file is enough for a peek, and one closed file stops any other use.
  Ruling rule_beneath(FileUse use, const std::string& directory, std::string_view owner, Explanation* why) const {
    const bool peeks = use == FileUse::kPeek;
    Ruling ruling = peeks ? Ruling{{}, everyone()} : Ruling{everyone(), {}};
    for (const auto& [at, is_guess] : samples_beneath(directory)) {
      Ruling one = rule_on_node(use, at, owner, is_guess ? nullptr : why);
      if (!peeks)
        one.denied |= stopped_at(at, owner, nullptr)
                          .in_doubt("a Ranger policy denies access to any subdirectory of " + directory);
      if (is_guess) {
        // If there is no such file, it neither opens nor stops anything.
        Audience& decisive = peeks ? one.allowed : one.denied;
        decisive = decisive.in_doubt(guess_at(directory));
        (peeks ? one.denied : one.allowed) |= everyone().in_doubt(guess_at(directory));
      }
      peeks ? ruling.allowed |= one.allowed : ruling.allowed &= one.allowed;
      peeks ? ruling.denied &= one.denied : ruling.denied |= one.denied;
    }
    return ruling;
  }

  /// By a listing; or else a name with a data file's extension is a file if it lies within a table.
  Verdict is_file(const Node& path) {
    using Kind = catalog::ListedFile::Kind;
    if (const Kind kind = modes().kind_of(path); kind != Kind::kUnstated)
      return kind == Kind::kFile ? Verdict::kAllow : Verdict::kDeny;
    if (path.location.segments.empty() || !catalog::has_data_extension(path.location.segments.back()))
      return Verdict::kDeny;
    const auto tables = estate().tables_overlapping({.targets = {path}}).value_or(std::vector<catalog::TableOverlap>());
    if (std::ranges::count(tables, catalog::Overlap::kSame, &catalog::TableOverlap::relation) > 0)
      return Verdict::kDeny;
    return std::ranges::count(tables, catalog::Overlap::kInside, &catalog::TableOverlap::relation) > 0
               ? Verdict::kAllow
               : Verdict::kUnknown;
  }

  /// Where no policy speaks, the modes do, if the plugin falls back on them.
  Audience with_modes(const Ruling& ruling, FileUse use, const Node& path, Explanation* why) {
    const bool is_silent = why != nullptr && !ruling.allowed.sure().contains(why->principal) &&
                           !ruling.denied.sure().contains(why->principal);
    Audience by_modes;
    if (falls_back_.value_or(true)) by_modes = modes().allows(use, path, is_silent ? why : nullptr);
    if (!falls_back_) {
      by_modes = by_modes.in_doubt(
          absl::StrCat("no source says whether Ranger falls back to file permissions (", kFallbackSetting, ")"));
    } else if (is_silent && !*falls_back_ && leaves_out(why, ruling.allowed)) {
      why->add(absl::StrCat("no Ranger policy opens ", path.location.str(), ", and ", kFallbackSetting, " is false"));
    }
    return ((ruling.allowed | by_modes) - ruling.denied) | Audience(modes().superusers());
  }

  Audience on_file(FileUse use, const Node& path, Explanation* why) {
    const std::string file = bare_path(path.location);
    const std::string owner = modes().owner_of(path);
    Ruling ruling = rule_on_node(use, file, owner, why);
    // A reader first asks for the file's status, which passes through its directory.
    if (use == FileUse::kScan)
      ruling.denied |= stopped_at(std::string_view(file).substr(0, file.rfind('/')), owner, why);
    return with_modes(ruling, use, path, why);
  }

  Audience on_directory(FileUse use, const Node& path, Explanation* why) {
    const std::string directory = bare_path(path.location);
    const std::string owner = modes().owner_of(path);
    const Ruling files = rule_beneath(use, directory, owner, why);
    if (use == FileUse::kPeek) return with_modes(files, use, path, why);
    const Ruling own = rule_on_node(use, directory, owner, why);
    const Ruling both{own.allowed & files.allowed, own.denied | files.denied | stopped_at(directory, owner, why)};
    Audience whole = with_modes(both, use, path, why);
    if (falls_back_ == false) return whole;
    // Each request falls back by itself.
    const Audience mixed = (files.allowed & modes().allows(FileUse::kInspect, path, nullptr)) |
                           (own.allowed & modes().allows(FileUse::kPeek, path, nullptr));
    return whole | (mixed - both.denied)
                       .in_doubt("Ranger allows access to only part of " + directory +
                                 ", and file permissions may allow the rest");
  }

  Audience decide(FileUse use, const Node& path, Explanation* why) override {
    if (!has_policies_for(path)) return modes().allows(use, path, why);
    const Verdict file = use == FileUse::kInspect || use == FileUse::kChange ? Verdict::kAllow : is_file(path);
    if (file != Verdict::kUnknown)
      return file == Verdict::kAllow ? on_file(use, path, why) : on_directory(use, path, why);
    return Audience::either(on_file(use, path, why), on_directory(use, path, nullptr),
                            absl::StrCat("no listing says whether ", path.location.str(), " is a file or a directory"));
  }

  std::vector<StorageRoute> routes_by_policy(const Node& path, Audience& readers) override {
    std::vector<StorageRoute> found;
    if (!has_policies_for(path)) return found;
    const std::string directory = bare_path(path.location);
    const std::string owner = modes().owner_of(path);
    const auto take = [&](const Audience& allowed, StorageRoute route) {
      route.who = readers & allowed;
      if (route.who.possible().empty()) return;
      readers -= Audience(route.who.sure() | (route.who.possible() - readers.sure()));
      found.push_back(std::move(route));
    };
    for (const auto& [at, is_guess] : samples_beneath(directory)) {
      for (const auto& [policy, allowed] : engine_.allowances({.path = at, .owner = owner}, "read")) {
        take(is_guess ? allowed.in_doubt(guess_at(directory)) : allowed,
             {.cause = cause_of(policy->name), .object = policy->name, .place = policy->place});
      }
    }
    take(engine_.superusers(), {.cause = "being a superuser of Ranger's HDFS plugin"});
    return found;
  }

  PolicyEngine engine_;
  std::optional<bool> falls_back_;
  /// The values of paths.
  PrefixIndex<std::string_view> values_;
  /// Those with a wildcard, by `depth_of`, and then by the literal text that they start with.
  std::map<std::size_t, PrefixIndex<std::string_view>> patterns_by_depth_;
};

class HdfsAndUrls final : public HdfsPlugin {
 public:
  HdfsAndUrls(const Context& context, std::shared_ptr<const PolicyEngine> hive)
      : HdfsPlugin(context),
        hive_(std::move(hive)),
        schemes_(list_setting_of(facts(), "ranger.plugin.hive.urlauth.filesystem.schemes")) {
    if (schemes_.empty()) schemes_ = {"hdfs:", "file:", "viewfs:"};
  }

  Audience permits(const PathRequest& request, Explanation* why) override {
    using Use = PathRequest::Use;
    if (request.use == Use::kRead || !goes_by_url(request.path.uri, request.path.location))
      return Hdfs::permits(request, why);
    // Hive passes a new table's or partition's location as an input, and a changed one as an output.
    return allows(request.use == Use::kLocate || request.use == Use::kLoad ? "read" : "write", request.path.uri, why);
  }

  std::vector<StorageRoute> routes_to(const Target& target) override {
    std::vector<StorageRoute> found = Hdfs::routes_to(target);
    const catalog::ResolvedPath& path = target.files.path;
    if (path.targets.empty() || !catalog::is_cloud_store(path.targets[0].location.store) ||
        target.creators().possible().empty())
      return found;
    // A `url` policy matches text, so the claimant picks the spelling that it allows.
    std::vector<std::string> spellings = {target.files.stored->uri};
    if (const std::string canonical = path.targets[0].location.str(); canonical.starts_with("s3:")) {
      for (const std::string_view scheme : {"s3", "s3a", "s3n"})
        spellings.push_back(absl::StrCat(scheme, canonical.substr(2)));
    }
    PrincipalSet taken = services();
    for (const std::string& spelling : spellings) {
      for (const std::string_view access : {"read", "write"}) {
        const Audience who = (target.creators() & allows(access, spelling, nullptr)) - Audience(taken);
        const PrincipalSet listed = (who.possible() & principals().listed()) - hive_->superusers().sure();
        if (listed.empty()) continue;
        taken |= who.possible();
        Explanation why{listed.first()};
        allows(access, spelling, &why);
        found.push_back({StorageRoute::Kind::kClaim, cause_of(why.object), why.object, why.place, who});
      }
    }
    return found;
  }

 private:
  [[nodiscard]] bool goes_by_url(std::string_view written, const catalog::ResolvedPath& path) const {
    if (path.mount() != nullptr && written.starts_with("s3")) return true;
    return !path.scheme.empty() && std::ranges::count(schemes_, path.scheme + ":") == 0;
  }

  Audience allows(std::string_view access, std::string_view written, Explanation* why) const {
    if (hive_->repository().policies().empty()) return everyone().in_doubt("no source gives Ranger's Hive policies");
    const std::string_view url = absl::StripSuffix(written, "/");
    const Ruling ruling = hive_->rule({.url = url}, access, why);
    if (leaves_out(why, ruling.allowed) && !ruling.denied.sure().contains(why->principal)) {
      why->add(absl::StrCat("no Ranger policy allows ", name_of(*why), " ", access, " on ", url));
    }
    return ruling.allowed;
  }

  std::shared_ptr<const PolicyEngine> hive_;
  std::vector<std::string> schemes_;
};

}  // namespace

std::unique_ptr<Hdfs> make_hdfs(const Context& context) { return std::make_unique<HdfsPlugin>(context); }

std::unique_ptr<Hdfs> make_hdfs_with_urls(const Context& context, std::shared_ptr<const PolicyEngine> hive) {
  return std::make_unique<HdfsAndUrls>(context, std::move(hive));
}

}  // namespace viewshed::analyzer::access::ranger
