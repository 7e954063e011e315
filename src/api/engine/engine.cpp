#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "analyzer/access/authorizer.h"
#include "analyzer/verdict.h"
#include "api/engine/analyst.h"
#include "api/engine/commands.h"
#include "api/engine/host_access.h"
#include "api/engine/host_objects.h"
#include "api/engine/indexed_catalog.h"
#include "api/engine/policies.h"
#include "api/engine/state.h"
#include "api/masking.h"
#include "api/view_lookup.h"
#include "base/known_secrets.h"
#include "base/parallel.h"

namespace viewshed {
namespace {

using engine::KeyKind;

/// A name that cannot be understood might be any.
std::vector<std::string> prefixes_for(std::string_view name, std::string_view database) {
  const std::vector<std::string> parts = api::parts_of(name);
  if (parts.empty() || std::ranges::any_of(parts, &std::string::empty)) return {""};
  std::vector<std::string> prefixes = {engine::key_prefix(KeyKind::kPath)};
  for (const KeyKind kind : {KeyKind::kRelation, KeyKind::kFunction}) {
    const std::string above = absl::StrJoin(parts.begin(), parts.end() - 1, ".");
    prefixes.push_back(engine::key_of(kind, ObjectName::of(parts.size() == 1 ? database : above, parts.back())));
    engine::append_key_part(prefixes.emplace_back(engine::key_prefix(kind)),
                            absl::AsciiStrToLower(absl::StrJoin(parts, ".")));
    // The first of three parts may be an alias of this catalog.
    if (parts.size() == 3) prefixes.push_back(engine::key_of(kind, ObjectName::of(parts[1], parts[2])));
  }
  return prefixes;
}

/// Nothing if `name` may stand for several.
std::optional<ObjectName> one_table(std::string_view name) {
  const std::vector<std::string> parts = api::parts_of(name);
  if (parts.size() != 2 || std::ranges::any_of(parts, &std::string::empty)) return std::nullopt;
  return ObjectName::of(parts.front(), parts.back());
}

void forget_paths_of_earlier_periods(engine::Backend& backend) {
  if (backend.index == nullptr) return;
  const std::int64_t period = backend.index->period();
  if (period <= backend.index_period) return;
  backend.cache.drop(std::array{engine::key_prefix(KeyKind::kPath)});
  backend.index_period = period;
}

/// The caller gets back the secrets that it wrote itself, and no others.
bool variables_add_secret(std::string_view written, std::string_view substituted, const KnownSecrets& known) {
  if (written == substituted) return false;
  const auto is_new = [&](const Secret& secret) { return !absl::StrContains(written, secret.span.in(substituted)); };
  return std::ranges::any_of(known.find(substituted), is_new);
}

Analysis unanswered(Error error) { return {.reasons = {error.message}, .errors = {std::move(error)}}; }

}  // namespace

struct Engine::State::Session {
  /// An authorizer remembers what it has worked out, and so cannot be shared.
  struct Checks {
    Checks(const catalog::Warehouse& warehouse, const catalog::Estate& estate, const CheckOptions& options)
        : graph(estate),
          authorizer(graph, estate.facts(),
                     {options.model, options.filter_listings, options.compute, {warehouse, estate}}) {}

    resolver::ViewGraph graph;
    analyzer::access::Authorizer authorizer;
  };

  DeepStack stack;
  std::map<const catalog::Estate*, Checks> checks;
};

Engine::State::State(std::shared_ptr<Catalog> host, const HostOptions& host_options, EngineOptions options)
    : database_(absl::AsciiStrToLower(host_options.database)),
      options_(std::move(options)),
      host_facts_(engine::facts_of(host_options)) {
  if (host == nullptr) return;
  for (const catalog::Property& setting : host_facts_.settings) host_secrets_.learn_setting(setting.key, setting.value);
  engine::Backend& backend = backends_.emplace_back(host_facts_, database_, options_.cache_bytes);
  backend.language = options_.to;
  backend.host = host.get();
  backend.index = engine::IndexedCatalog::index_of(host);
  backend.secrets = secrets_;
  backend.file_systems = catalog::FileSystems(host_facts_);
  owner_ = std::move(host);
}

Engine::State::State(std::shared_ptr<const void> owner, const catalog::Warehouse& warehouse, std::string database,
                     EngineOptions options)
    : owner_(std::move(owner)),
      database_(std::move(database)),
      options_(std::move(options)),
      secrets_(&warehouse.secrets()),
      warehouse_(&warehouse),
      doubt_(analyzer::access::LoadGaps::first_in(warehouse)) {
  for (const auto& estate : warehouse.estates()) {
    engine::Backend& backend = backends_.emplace_back(estate->facts(), database_, options_.cache_bytes, estate.get());
    backend.secrets = secrets_;
    backend.file_systems = estate->file_systems();
    backend.language = options_.to;
  }
}

Engine::State::~State() {
  free_on_deep_stack([this] {
    free_sessions_.clear();
    backends_.clear();
  });
}

void Engine::State::in_session(absl::FunctionRef<void(Session&)> work) {
  std::unique_ptr<Session> session;
  if (const std::scoped_lock lock(sessions_mutex_); !free_sessions_.empty()) {
    session = std::move(free_sessions_.back());
    free_sessions_.pop_back();
  }
  if (session == nullptr) session = std::make_unique<Session>();
  session->stack.run([&] { work(*session); });
  const std::scoped_lock lock(sessions_mutex_);
  free_sessions_.push_back(std::move(session));
}

engine::Backend& Engine::State::backend_of(const std::string& estate) {
  if (backends_.empty()) throw std::invalid_argument("the engine was given no catalog");
  if (estate.empty() && backends_.size() == 1) return backends_.front();
  const auto found = std::ranges::find_if(backends_, [&](const auto& backend) { return backend.facts.name == estate; });
  if (found != backends_.end()) return *found;
  throw std::invalid_argument(estate.empty() ? "there are several estates; name one"
                                             : "no source is in the estate " + estate);
}

Decision Engine::State::check_user(Session& session, const engine::Backend& backend, const Question& question,
                                   const resolver::Statement& statement, const resolver::BoundText& resolved,
                                   analyzer::access::Enforcement& enforcement) const {
  if (!options_.check) return {.reasons = {"the engine was given no access model to check a user by"}};
  Session::Checks& checks =
      session.checks.try_emplace(backend.estate, *warehouse_, *backend.estate, *options_.check).first->second;
  return checks.authorizer.decide({question.user, question.role}, statement, &enforcement, &resolved);
}

Analysis Engine::State::analyze(const Question& question, KnownSecrets& known) {
  if (question.query.error) return unanswered(*question.query.error);
  engine::Backend& backend = backend_of(question.query.estate);
  std::optional<Analysis> analysis;
  in_session([&](Session& session) {
    forget_paths_of_earlier_periods(backend);
    resolver::Statement statement = backend.queries.statement_of(question.query);
    if (!question.database.empty()) statement.database = absl::AsciiStrToLower(question.database);
    known.learn_from(statement.text.text());
    analyzer::access::Enforcement enforcement;
    const auto check = [&](const resolver::BoundText& text, const engine::Lookups& lookups) {
      Decision decision{.verdict = Verdict::kAllow};
      if (!question.user.empty()) {
        decision = backend.host != nullptr ? engine::ask_host_about(question.user, text, lookups)
                                           : check_user(session, backend, question, statement, text, enforcement);
      } else if (!question.role.empty()) {
        decision = {.reasons = {"a role is checked only for a user"}};
      }
      if (!doubt_.empty() && decision.verdict == Verdict::kAllow) analyzer::hold(decision, Verdict::kUnknown, doubt_);
      return engine::Analyst::UserAnswer{std::move(decision), engine::is_personal(enforcement)};
    };
    analysis =
        engine::Analyst(backend, session.stack, cache_is_sound_).analyze(statement, options_.style, check, known);
    if (!analysis)
      analysis = engine::Analyst(backend, session.stack, false).analyze(statement, options_.style, check, known);
    if (analysis && engine::is_personal(enforcement))
      engine::enforce(std::move(enforcement), options_, known, *analysis);
    if (analysis && analysis->verdict != Verdict::kAllow) {
      const bool may_allow = question.user.empty() && question.role.empty() && doubt_.empty();
      judge_command(statement, engine::Lookups(backend, session.stack, cache_is_sound_), may_allow, *analysis);
    }
    if (analysis && !doubt_.empty()) analysis->complete = false;
    if (analysis && !(analysis->sql.empty() && analysis->plan.empty()) &&
        variables_add_secret(question.query.sql, statement.text.text(), known)) {
      analysis->sql.clear();
      analysis->plan.clear();
      analysis->errors.push_back(
          {std::string(to_string(ProblemCode::kUnsupported)),
           absl::StrCat("a variable holds a secret, so the text is not handed out; ", kSecretAdvice)});
    }
  });
  return std::move(analysis).value();
}

std::size_t Engine::State::invalidate(std::optional<std::string_view> name) noexcept {
  std::size_t views = 0;
  try {
    // Freeing a type recurses as deep as the type is nested.
    in_session([&](Session& /*session*/) {
      const std::vector<std::string> prefixes = name ? prefixes_for(*name, database_) : std::vector<std::string>{""};
      for (engine::Backend& backend : backends_) {
        // The index goes first, or the cache could be filled again from the old one.
        if (backend.index != nullptr) backend.index->forget(name ? one_table(*name) : std::nullopt);
        for (const engine::EntryPtr& entry : backend.cache.drop(prefixes)) {
          if (entry->key.starts_with(static_cast<char>(KeyKind::kView))) ++views;
        }
      }
    });
  } catch (...) {
    cache_is_sound_ = false;
  }
  return views;
}

Engine::Engine(std::shared_ptr<Catalog> catalog, const HostOptions& host, const EngineOptions& options)
    : state_(std::make_unique<State>(std::move(catalog), host, options)) {}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Analysis Engine::analyze(const Question& question) const noexcept {
  try {
    KnownSecrets known(&state_->secrets());
    Analysis analysis;
    try {
      analysis = state_->analyze(question, known);
    } catch (const std::invalid_argument& wrong) {
      analysis = unanswered({std::string(to_string(ProblemCode::kInvalidInput)), wrong.what()});
    } catch (const std::exception& failure) {
      analysis = unanswered({"internal-error", failure.what()});
    }
    analysis.id = question.query.id;
    api::mask(analysis, known);
    return analysis;
  } catch (...) {
    // There is no memory even for a reason. The verdict is unknown.
    return {};
  }
}

std::size_t Engine::invalidate(std::string_view name) noexcept { return state_->invalidate(name); }

std::size_t Engine::invalidate_all() noexcept { return state_->invalidate(std::nullopt); }

}  // namespace viewshed
