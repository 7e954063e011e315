#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "analyzer/access/applied/enforcement.h"
#include "api/engine/backend.h"
#include "base/deep_stack.h"
#include "base/known_secrets.h"
#include "resolver/view_graph.h"
#include "viewshed/engine.h"

namespace viewshed {

class Engine::State {
 public:
  State(std::shared_ptr<Catalog> host, const HostOptions& host_options, EngineOptions options);
  /// `owner` keeps `warehouse` alive.
  State(std::shared_ptr<const void> owner, const catalog::Warehouse& warehouse, std::string database,
        EngineOptions options);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  [[nodiscard]] const KnownSecrets& secrets() const { return *secrets_; }

  /// Adds the secrets of the query to `known`. The answer is not masked yet.
  Analysis analyze(const Question& question, KnownSecrets& known);

  /// Nothing means everything.
  std::size_t invalidate(std::optional<std::string_view> name) noexcept;

 private:
  /// What one call at a time has to itself.
  struct Session;

  /// Runs `work` in a free session, on its stack.
  void in_session(absl::FunctionRef<void(Session&)> work);

  engine::Backend& backend_of(const std::string& estate);
  Decision check_user(Session& session, const engine::Backend& backend, const Question& question,
                      const resolver::Statement& statement, const resolver::BoundText& resolved,
                      analyzer::access::Enforcement& enforcement) const;

  std::shared_ptr<const void> owner_;
  std::string database_;
  EngineOptions options_;
  catalog::EstateFacts host_facts_;
  KnownSecrets host_secrets_;
  const KnownSecrets* secrets_ = &host_secrets_;
  const catalog::Warehouse* warehouse_ = nullptr;
  /// Why no answer about a warehouse can be sure. Empty if it was read whole.
  std::string doubt_;
  std::deque<engine::Backend> backends_;
  /// Cleared for good if an invalidation runs out of memory.
  std::atomic<bool> cache_is_sound_ = true;
  std::mutex sessions_mutex_;
  std::vector<std::unique_ptr<Session>> free_sessions_;
};

}  // namespace viewshed
