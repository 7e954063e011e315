#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <stdexcept>

#include "analyzer/audit.h"
#include "analyzer/excerpts.h"
#include "analyzer/migration/migration.h"
#include "api/access_service.h"
#include "api/background.h"
#include "api/brief.h"
#include "api/diff.h"
#include "api/engine/state.h"
#include "api/lineages.h"
#include "api/masking.h"
#include "api/printing.h"
#include "api/query_context.h"
#include "api/view_lookup.h"
#include "base/parallel.h"
#include "report/plan_sheets.h"
#include "review/changes.h"
#include "review/fix/fix.h"
#include "sources/load.h"
#include "sources/snapshot/snapshot.h"
#include "viewshed/viewshed.h"

namespace viewshed {
namespace {

/// A subject, as the resolver takes it: a view or a statement of one graph; or else the error.
struct Bound {
  std::optional<Id> id;
  std::string estate;
  resolver::ViewGraph* graph = nullptr;
  const catalog::View* view = nullptr;
  resolver::Statement statement;
  std::optional<Error> error;
};

Error error_of(ProblemCode code, std::string message) { return {std::string(to_string(code)), std::move(message)}; }

std::string day_of(const std::string& written) {
  absl::CivilDay day = absl::ToCivilDay(absl::Now(), absl::UTCTimeZone());
  if (!written.empty() && (!absl::ParseCivilTime(written, &day) || absl::FormatCivilTime(day) != written)) {
    throw std::invalid_argument(absl::StrCat("the date ", written, " is not a day in the form YYYY-MM-DD"));
  }
  return absl::FormatCivilTime(day);
}

sources::LoadOptions load_options_of(const Options& options) {
  sources::LoadOptions load{
      .database = absl::AsciiStrToLower(options.database),
      .settings = options.settings,
      .threads = options.threads,
      .metastore = {.selection = {options.include, options.exclude}, .progress = options.progress},
      .encoding = options.encoding,
      .as_of = day_of(options.as_of),
  };
  for (const auto& [path, reason] : options.skips) {
    if (path.empty() || reason.empty()) throw std::invalid_argument("a skip needs a path and a reason");
    load.skips.push_back({path, reason});
  }
  for (const auto& [object, database, path, reason] : options.acceptances) {
    if (reason.empty()) throw std::invalid_argument("a gap is accepted only with a reason");
    if (!object.empty()) load.acceptances.objects.push_back({object, reason});
    if (!database.empty()) load.acceptances.databases.push_back({database, reason});
    if (!path.empty()) load.accepted_files.push_back({path, reason});
  }
  return load;
}

}  // namespace

struct Warehouse::State {
  Options options;
  std::unique_ptr<const catalog::Warehouse> catalog;
  /// One for each estate, in order.
  std::deque<api::QueryContext> query_contexts;
  /// Guards all below.
  std::mutex mutex;
  /// One for each estate, in order.
  std::vector<std::unique_ptr<resolver::ViewGraph>> graphs;
  analyzer::Excerpts excerpts;
  analyzer::Brief brief;
  std::optional<api::AccessService> access;

  /// Puts `bound` in the estate, and returns that one's index; or gives it an error.
  std::optional<std::size_t> enter(const std::string& estate, Bound& bound) const;
  [[nodiscard]] Bound bind(const ViewName& view) const;
  [[nodiscard]] Bound bind(const Query& query) const;

  /// Binds the subjects, and resolves the views among them together.
  std::vector<Bound> bind_all(std::span<const Subject> subjects);

  [[nodiscard]] const KnownSecrets& secrets() const { return catalog->secrets(); }

  /// The warehouse's secrets, and those of the statements.
  [[nodiscard]] KnownSecrets secrets_with(std::span<const Bound> all) const {
    KnownSecrets known(&secrets());
    for (const Bound& bound : all) known.learn_from(bound.statement.text.text());
    return known;
  }

  template <typename Answer>
  void finish(Answer& answer, const Bound& bound, std::span<const Problem> problems) {
    answer.id = bound.id;
    answer.estate = bound.estate;
    answer.errors = bound.error ? std::vector{*bound.error} : excerpts.errors_of(problems);
    excerpts.forget(bound.statement.text);
  }

  [[nodiscard]] analyzer::access::ReaderIndex reader_index(bool assume_usage = false) const {
    analyzer::access::AccessOptions access_options = brief.access_options();
    access_options.assume_usage = assume_usage;
    return {*catalog, graphs, access_options};
  }

  void run(absl::FunctionRef<void()> work) {
    const std::scoped_lock lock(mutex);
    run_on_deep_stack(work);
  }
};

std::optional<std::size_t> Warehouse::State::enter(const std::string& estate, Bound& bound) const {
  const auto estates = catalog->estates();
  for (std::size_t i = 0; i < estates.size(); ++i) {
    if (estates[i]->estate_name() != estate && (!estate.empty() || estates.size() != 1)) continue;
    bound.estate = estates[i]->estate_name();
    bound.graph = graphs[i].get();
    return i;
  }
  bound.error = error_of(ProblemCode::kInvalidInput, estate.empty() ? "there are several estates; name one"
                                                                    : "no source is in the estate " + estate);
  return std::nullopt;
}

Bound Warehouse::State::bind(const ViewName& view) const {
  const ObjectName name = ObjectName::of(view.database, view.name);
  Bound bound{.id = Id{name.str()}};
  if (!enter(view.estate, bound)) return bound;
  bound.view = bound.graph->catalog().find_relation(name).view;
  if (bound.view == nullptr) bound.error = error_of(ProblemCode::kUnknownTable, "there is no view " + name.str());
  return bound;
}

Bound Warehouse::State::bind(const Query& query) const {
  Bound bound{.id = query.id, .error = query.error};
  if (query.error) return bound;
  if (const auto estate = enter(query.estate, bound)) bound.statement = query_contexts[*estate].statement_of(query);
  return bound;
}

std::vector<Bound> Warehouse::State::bind_all(std::span<const Subject> subjects) {
  std::vector<Bound> all;
  all.reserve(subjects.size());
  for (const Subject& subject : subjects) {
    all.push_back(std::visit([this](const auto& each) { return bind(each); }, subject));
  }
  for (const auto& graph : graphs) {
    std::vector<const catalog::View*> views;
    for (const Bound& bound : all) {
      if (bound.graph == graph.get() && bound.view != nullptr) views.push_back(bound.view);
    }
    graph->add(views);
  }
  return all;
}

Warehouse::Warehouse(std::unique_ptr<State> state) : state_(std::move(state)) {}
Warehouse::Warehouse(Warehouse&& other) noexcept = default;

Warehouse& Warehouse::operator=(Warehouse&& other) noexcept {
  Warehouse taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

Warehouse::~Warehouse() {
  if (state_) free_on_deep_stack([this] { state_.reset(); });
}

Result<Warehouse> Warehouse::load(const std::vector<Source>& sources, const Options& options) {
  for (const auto& [key, value] : options.settings) {
    const std::string_view major = std::string_view(value).substr(0, value.find('.'));
    if (key == catalog::kHiveVersion && major != "2" && major != "3" && major != "4")
      return {.error = key + " must be 2.3, 3 or 4"};
  }
  auto state = std::make_unique<State>();
  state->options = options;
  state->options.progress = nullptr;
  state->options.query_log.reset();
  absl::AsciiStrToLower(&state->options.database);

  std::vector<sources::Source> inputs;
  inputs.reserve(sources.size());
  for (const auto& [path, text, dialect, estate, settings] : sources)
    inputs.push_back({path, text, dialect, estate, settings});
  absl::StatusOr<std::unique_ptr<const catalog::Warehouse>> loaded;
  try {
    state->run([&] { loaded = sources::load(inputs, load_options_of(options)); });
  } catch (const std::exception& failure) {
    return {.error = KnownSecrets(options.settings).mask(failure.what())};
  }
  if (!loaded.ok()) return {.error = KnownSecrets(options.settings).mask(loaded.status().message())};

  state->catalog = *std::move(loaded);
  state->excerpts = analyzer::Excerpts(state->secrets());
  for (const auto& estate : state->catalog->estates()) {
    state->query_contexts.emplace_back(estate->facts(), state->options.database);
    state->graphs.push_back(std::make_unique<resolver::ViewGraph>(*estate, options.threads));
  }
  Result<analyzer::Brief> brief;
  state->run([&] { brief = api::brief_of(options, *state->catalog, state->query_contexts); });
  if (!brief.value) return {.error = state->secrets().mask(brief.error)};
  state->brief = *std::move(brief.value);
  state->access.emplace(*state->catalog, state->graphs, state->query_contexts, state->options, state->brief);
  return {Warehouse(std::move(state))};
}

Engine::Engine(std::shared_ptr<const Warehouse> warehouse, const EngineOptions& options) {
  if (warehouse == nullptr) {
    state_ = std::make_unique<State>(nullptr, HostOptions(), options);
    return;
  }
  const Warehouse::State& loaded = *warehouse->state_;
  state_ = std::make_unique<State>(std::move(warehouse), *loaded.catalog, loaded.options.database, options);
}

std::vector<Error> Warehouse::errors() const {
  return api::masked(analyzer::Excerpts(state_->secrets()).errors_of(state_->catalog->report().errors),
                     state_->secrets());
}

std::vector<Error> Warehouse::warnings() const {
  return api::masked(analyzer::Excerpts(state_->secrets()).errors_of(state_->catalog->report().warnings),
                     state_->secrets());
}

std::vector<ViewName> Warehouse::views() const {
  std::vector<ViewName> names;
  for (const auto& estate : state_->catalog->estates()) {
    for (const catalog::View* view : estate->views()) {
      names.push_back({std::string(estate->estate_name()), view->name.database, view->name.name});
    }
  }
  return names;
}

Result<ViewName> Warehouse::find_view(std::string_view name, std::string_view estate) const {
  Result<ViewName> result = api::find_view(*state_->catalog, name, state_->options.database, estate);
  api::mask(result.error, state_->secrets());
  return result;
}

Audit Warehouse::audit() const {
  Audit audit;
  state_->run(
      [&] { audit = analyzer::Auditor(*state_->catalog, state_->graphs, state_->brief).run(state_->options.threads); });
  api::mask(audit, state_->secrets());
  return audit;
}

Background Warehouse::background(const Audit& audit, bool with_readers) const {
  Background background = api::background_of(*state_->catalog, audit);
  if (!with_readers) return background;
  state_->run([&] {
    analyzer::access::ReaderIndex index = state_->reader_index();
    api::add_readers(audit, index, state_->brief.labels, background);
  });
  return background;
}

void Warehouse::identify(Background& background) const {
  state_->run([&] { api::identify(*state_->catalog, background); });
}

Remedy Warehouse::fix(const Policy& policy) const {
  Remedy remedy;
  state_->run([&] {
    remedy = review::fix({*state_->catalog, state_->graphs, state_->brief, policy, rules(), state_->options.threads});
  });
  api::mask(remedy, state_->secrets());
  return remedy;
}

Diff Warehouse::diff(const Warehouse& old, const Policy& policy) const {
  Diff changes = api::diff_of_audits(old, *this, policy);
  if (&old == this) return changes;
  const std::scoped_lock lock(old.state_->mutex, state_->mutex);
  run_on_deep_stack([&] {
    // Sources with no USAGE in them would hide every gain. But to assume it in one state alone would hide the gain of
    // the first such grant.
    const bool assume_usage =
        api::kinds_of_usage_granted(*old.state_->catalog) == api::kinds_of_usage_granted(*state_->catalog);
    analyzer::access::ReaderIndex before = old.state_->reader_index(assume_usage);
    analyzer::access::ReaderIndex after = state_->reader_index(assume_usage);
    review::compare_access(before, after, state_->brief.labels, changes);
  });
  api::mask(changes, old.state_->secrets());
  api::mask(changes, state_->secrets());
  return changes;
}

Graph Warehouse::graph(std::span<const Subject> subjects) const {
  Graph graph;
  state_->run([&] {
    api::GraphBuilder builder;
    const std::vector<Bound> all = state_->bind_all(subjects);
    for (const Bound& bound : all) {
      std::optional<resolver::Summary> statement;
      const resolver::Summary* summary = nullptr;
      if (bound.view != nullptr) {
        summary = &bound.graph->summary(*bound.view);
      } else if (!bound.error) {
        summary = &statement.emplace(bound.graph->resolve(bound.statement));
      }
      builder.add(summary, bound.estate, bound.id.value_or(Id{"query"}).text);
    }
    graph = std::move(builder).finish();
    api::mask(graph, state_->secrets_with(all));
  });
  graph.complete &= state_->catalog->report().errors.empty();
  return graph;
}

Result<std::vector<Decision>> Warehouse::check(std::span<const Question> questions, const CheckOptions& options) const {
  Result<std::vector<Decision>> decisions;
  state_->run([&] { decisions = state_->access->check(questions, options); });
  return decisions;
}

Result<Readers> Warehouse::readers(const Interest& interest) const {
  Result<Readers> readers;
  state_->run([&] { readers = state_->access->readers(interest); });
  return readers;
}

Result<Readers> Warehouse::who(std::string_view table, std::string_view estate) const {
  return readers({.table = std::string(table), .estate = std::string(estate)});
}

Result<Readers> Warehouse::read_by(std::string_view user) const {
  if (user.empty()) return {.error = "the user has no name"};
  return readers({.user = std::string(user)});
}

Result<Audit> Warehouse::lint(const Migration& migration) const {
  Result<Audit> result{.error = state_->secrets().mask(analyzer::migration::fault_in(migration, *state_->catalog))};
  if (!result.error.empty()) return result;
  state_->run([&] {
    result.value = analyzer::migration::lint(*state_->catalog, state_->graphs, migration, state_->options.threads);
  });
  api::mask(*result.value, state_->secrets());
  return result;
}

Result<Audit> Warehouse::lint(const Migration& migration, Policy policy) const {
  Result<Audit> result = lint(migration);
  if (!result.value) return result;
  if (!policy.baseline.empty() && !(migration.include.empty() && migration.exclude.empty())) {
    review::narrow_baseline(policy.baseline, *result.value, *lint({.target = migration.target}).value, every_rule());
  }
  apply_policy(policy, rules(migration.target), *result.value);
  return result;
}

Result<Plan> Warehouse::plan(const Migration& migration) const {
  Result<Plan> result{.error = state_->secrets().mask(analyzer::migration::fault_in(migration, *state_->catalog))};
  if (!result.error.empty()) return result;
  state_->run([&] {
    result.value = analyzer::migration::plan(*state_->catalog, state_->graphs, migration, state_->options.threads);
  });
  api::mask(*result.value, state_->secrets());
  report::add_sheets(*result.value);
  return result;
}

void Warehouse::snapshot(std::ostream& out) const {
  state_->run([&] { sources::write_snapshot(*state_->catalog, out); });
}

std::vector<Lineage> Warehouse::lineage(std::span<const Subject> subjects, LineageDetail detail) const {
  std::vector<Lineage> answers(subjects.size());
  state_->run([&] {
    const std::vector<Bound> all = state_->bind_all(subjects);
    // Resolving a statement may add to the graph, so it cannot run beside the tracing of views.
    std::vector<std::vector<Problem>> problems(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!all[i].error && all[i].view == nullptr)
        problems[i] = api::fill(answers[i], all[i].graph->resolve(all[i].statement), all[i].estate, detail);
    }
    parallel_for(all.size(), state_->options.threads, [&](std::size_t i) {
      if (all[i].view == nullptr) return;
      problems[i] = api::fill(answers[i], all[i].graph->summary(*all[i].view), all[i].estate, detail);
    });
    for (std::size_t i = 0; i < all.size(); ++i) {
      state_->finish(answers[i], all[i], problems[i]);
      answers[i].complete &= state_->catalog->report().errors.empty();
    }
    const KnownSecrets known = state_->secrets_with(all);
    parallel_for(all.size(), state_->options.threads, [&](std::size_t i) { api::mask(answers[i], known); });
  });
  return answers;
}

std::optional<ExpansionLanguage> expansion_language_named(std::string_view name) {
  if (name == "spark") return ExpansionLanguage::kSpark;
  if (name == "trino") return ExpansionLanguage::kTrino;
  if (name == "substrait") return ExpansionLanguage::kSubstrait;
  return name == "ansi" ? std::optional(ExpansionLanguage::kAnsi) : std::nullopt;
}

std::vector<Expansion> Warehouse::expand(std::span<const Subject> subjects, ExpansionStyle style,
                                         ExpansionLanguage to) const {
  std::vector<Expansion> answers(subjects.size());
  state_->run([&] {
    const std::vector<Bound> all = state_->bind_all(subjects);
    const KnownSecrets known = state_->secrets_with(all);
    std::vector<api::Printed> printed(all.size());
    // The views beneath a statement are not in the graph yet.
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!all[i].error && all[i].view == nullptr)
        printed[i] = api::print(*all[i].graph, all[i].statement, style, to, &known);
    }
    parallel_for(all.size(), state_->options.threads, [&](std::size_t i) {
      if (all[i].error || all[i].view == nullptr) return;
      resolver::ViewGraph graph = all[i].graph->branch();
      printed[i] = api::print(graph, *all[i].view, style, to, &known);
    });
    for (std::size_t i = 0; i < all.size(); ++i) {
      auto& [sql, plan, problems, notes] = printed[i];
      answers[i] = {.sql = std::move(sql), .notes = std::move(notes), .plan = std::move(plan)};
      state_->finish(answers[i], all[i], problems);
    }
    parallel_for(all.size(), state_->options.threads, [&](std::size_t i) { api::mask(answers[i], known); });
  });
  return answers;
}

}  // namespace viewshed
