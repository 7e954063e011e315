#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <vector>

#include "api/engine/backend.h"
#include "base/deep_stack.h"

namespace viewshed::engine {

/// The catalog as one call sees it: each name is looked up once, in the cache or else in the backend, and what was
/// found stays alive and unchanged until the call ends. For one thread.
class Lookups final : public catalog::Catalog {
 public:
  /// Without `shares`, the cache is neither read nor filled.
  Lookups(Backend& backend, DeepStack& stack, bool shares) : backend_(backend), stack_(stack), shares_(shares) {}

  [[nodiscard]] std::string_view estate_name() const override { return backend_.facts.name; }
  [[nodiscard]] std::span<const std::string> aliases() const override { return backend_.aliases; }
  [[nodiscard]] catalog::RelationLookup find_relation(const ObjectName& name) const override;
  [[nodiscard]] const catalog::Function* find_function(const ObjectName& name) const override;
  [[nodiscard]] std::vector<ObjectName> similar_relations(const ObjectName& name) const override;
  [[nodiscard]] const catalog::FileSystems& file_systems() const override { return backend_.file_systems; }
  [[nodiscard]] std::optional<std::vector<catalog::TableOverlap>> tables_overlapping(
      const catalog::ResolvedPath& path) const override;
  [[nodiscard]] const KnownSecrets& secrets() const override { return *backend_.secrets; }

  /// The entry of `key` that this call or the cache has, or null.
  [[nodiscard]] const Entry* find(std::string_view key) const;

  /// As `Cache::add`.
  const Entry& add(const EntryPtr& entry, absl::FunctionRef<bool()> fill) const;

  /// Runs `work`, and adds each entry that it finds or adds to the needs of `entry`.
  void record(Entry& entry, absl::FunctionRef<void()> work) const;

  /// Takes on all that the entries seen so far were made from, so that binding a cached view's text again gives the
  /// same objects. False if they disagree, because an object changed during this call.
  [[nodiscard]] bool adopt_needs();

  /// Look-ups of functions and paths that gave no answer, for which `Catalog` has no way to say so.
  [[nodiscard]] const std::vector<Problem>& doubts() const { return doubts_; }

  /// Calls the host on its own stack, and turns an exception into a failure.
  template <typename Value>
  Lookup<Value> ask_host(absl::FunctionRef<Lookup<Value>(viewshed::Catalog&)> ask) const {
    Lookup<Value> answer;
    try {
      stack_.run_outside([&] { answer = ask(*backend_.host); });
    } catch (const std::exception& failure) {
      return Lookup<Value>::failed(failure.what());
    } catch (...) {
      return Lookup<Value>::failed("the catalog threw an exception");
    }
    if (answer.status == LookupStatus::kFailed && answer.failure.empty()) answer.failure = "the catalog failed";
    return answer;
  }

 private:
  struct RelationEntry;
  struct FunctionEntry;
  struct PathEntry;

  template <typename Made>
  const Made& find_or_add(std::string key, absl::FunctionRef<bool(Made&)> fill) const;
  const Entry& keep(const EntryPtr& entry) const;

  bool fetch(const ObjectName& name, RelationEntry& entry) const;
  bool fetch(const ObjectName& name, FunctionEntry& entry) const;
  bool fetch(const catalog::ResolvedPath& path, PathEntry& entry) const;
  bool fetch_from_index(const catalog::ResolvedPath& path, PathEntry& entry) const;
  void doubt(std::string_view about, std::string_view why) const;

  Backend& backend_;
  DeepStack& stack_;
  bool shares_;
  mutable absl::flat_hash_map<std::string_view, EntryPtr> seen_;
  mutable Entry* recorded_ = nullptr;
  mutable std::vector<Problem> doubts_;
};

}  // namespace viewshed::engine
