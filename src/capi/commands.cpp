#include "commands.h"

#include <array>
#include <ostream>

#include "cli/folder.h"
#include "host_catalog.h"
#include "viewshed/write.h"

namespace viewshed::capi {
namespace {

constexpr unsigned kMaxThreads = 1024;

struct Call {
  viewshed_warehouse* loaded;
  Request request;
  std::ostream& out;

  [[nodiscard]] viewshed_warehouse& handle() const {
    if (loaded == nullptr) throw std::invalid_argument("this command needs a warehouse");
    return *loaded;
  }

  [[nodiscard]] const Warehouse& warehouse() const { return handle().warehouse(); }

  [[nodiscard]] Dialect dialect() { return request.dialect(loaded != nullptr ? loaded->dialect() : Dialect::kHive); }
};

void write_line(std::ostream& out, const nlohmann::ordered_json& json) {
  out << json.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace) << '\n';
}

nlohmann::ordered_json json_of(const std::vector<Error>& errors) {
  auto all = nlohmann::ordered_json::array();
  for (const Error& error : errors) {
    nlohmann::ordered_json json = {{"code", error.code}, {"message", error.message}};
    if (!error.position.file.empty()) json["file"] = error.position.file;
    if (error.position.line != 0) json.update({{"line", error.position.line}, {"column", error.position.column}});
    all.push_back(std::move(json));
  }
  return all;
}

std::optional<Dialect> stated_dialect(Request& request, std::optional<Dialect> otherwise = {}) {
  return request.has("dialect") ? request.dialect(Dialect::kHive) : otherwise;
}

std::vector<Source> sources_of(Request& request, std::optional<Dialect> dialect) {
  std::vector<Source> sources;
  for (Request& each : request.objects("sources")) {
    sources.push_back({each.required_text("path"), each.text("text"), stated_dialect(each, dialect),
                       each.text("estate").value_or(""), each.text_pairs("settings")});
    each.finish();
  }
  return sources;
}

Model model_of(const std::string& name) {
  if (const std::optional<Model> model = model_named(name)) return *model;
  throw std::invalid_argument("there is no model " + name +
                              "; there are databricks, sql-standard, storage, ranger and lake-formation");
}

Options options_of(Request& request) {
  Options options;
  options.database = request.text("database").value_or(options.database);
  if (options.database.empty()) throw std::invalid_argument("\"database\" must be a name");
  options.settings = request.text_pairs("settings");
  options.threads = request.number("threads", kMaxThreads);
  for (const std::string& name : request.texts("models")) options.models.push_back(model_of(name));
  options.include = request.texts("include");
  options.exclude = request.texts("exclude");
  options.encoding = request.text("encoding").value_or("");
  options.as_of = request.text("as_of").value_or("");
  for (Request& each : request.objects("skip")) {
    options.skips.push_back({each.required_text("path"), each.required_text("reason")});
    each.finish();
  }
  for (Request& each : request.objects("accept")) {
    options.acceptances.push_back({each.text("object").value_or(""), each.text("database").value_or(""),
                                   each.text("path").value_or(""), each.required_text("reason")});
    each.finish();
  }
  for (Request& each : request.objects("labels")) {
    options.labels.push_back({each.required_text("name"), each.texts("patterns")});
    each.finish();
  }
  for (Request& each : request.objects("assertions")) {
    options.assertions.push_back(
        {each.required_text("name"), each.texts("principals"), each.texts("everyone_but"), each.texts("never_read")});
    if (options.assertions.back().principals.empty() && !each.has("everyone_but"))
      throw std::invalid_argument(R"(an assertion needs "principals" or "everyone_but")");
    each.finish();
  }
  if (request.has("query_log")) options.query_log.emplace();
  for (Request& each : request.objects("query_log")) {
    options.query_log->push_back({.user = each.required_text("user"),
                                  .database = each.text("database").value_or(""),
                                  .query = {.sql = each.required_text("sql"),
                                            .dialect = request.dialect(Dialect::kHive),
                                            .estate = each.text("estate").value_or("")}});
    each.finish();
  }
  return options;
}

std::vector<Query> queries_of(Call& call) {
  const Dialect dialect = call.dialect();
  const std::string estate = call.request.text("estate").value_or("");
  std::vector<Query> queries;
  if (auto sql = call.request.text("query")) queries.push_back({Id{"query"}, *std::move(sql), dialect, estate});
  for (Request& each : call.request.objects("queries")) {
    queries.push_back({each.id(), each.required_text("sql"), dialect, estate});
    each.finish();
  }
  return queries;
}

std::vector<Subject> subjects_of(Call& call) {
  Request& request = call.request;
  const std::array given = {request.has("view"), request.has("query"), request.flag("all"), request.has("queries")};
  if (std::ranges::count(given, true) != 1) {
    throw std::invalid_argument(R"(give exactly one of "view", "query", "all" and "queries")");
  }
  std::vector<Subject> subjects;
  std::ranges::move(queries_of(call), std::back_inserter(subjects));
  if (request.flag("all")) std::ranges::move(call.warehouse().views(), std::back_inserter(subjects));
  if (const auto view = request.text("view")) {
    subjects.emplace_back(value_of(call.warehouse().find_view(*view, request.text("estate").value_or(""))));
  }
  return subjects;
}

Policy policy_of(Request& request) {
  Policy policy;
  if (auto report = request.text("baseline")) {
    policy.baseline = value_of(read_baseline({.path = "baseline.json", .text = std::move(report)}));
  }
  policy.min_severity = *severity_named(request.choice("min_severity", {"low", "medium", "high"}));
  policy.min_confidence = *confidence_named(request.choice("min_confidence", {"low", "medium", "high"}));
  return policy;
}

/// Reads the keys that `audit` and `lint` share, which must be the last.
void write_review(Call& call, const std::function<Audit(const Policy&)>& examine, std::span<const RuleInfo> applied,
                  std::string_view target = {}) {
  const std::string format = call.request.choice("format", {"json", "text", "sarif", "html", "csv"});
  const Policy policy = policy_of(call.request);
  const std::string name = call.request.text("name").value_or("");
  call.request.finish();
  const Audit audit = examine(policy);
  if (format == "json") return write_json(call.out, audit);
  if (format == "text") return write_text(call.out, audit);
  if (format == "csv") return write_csv(call.out, audit);
  Background background = call.warehouse().background(audit, format == "html" && target.empty());
  background.rules = applied;
  background.target = target;
  if (format == "sarif") return write_sarif(call.out, audit, background);
  background.name = name;
  call.warehouse().identify(background);
  write_html(call.out, audit, background);
}

void call_fix(Call& call) {
  const std::string format = call.request.choice("format", {"json", "sql"});
  Policy policy = policy_of(call.request);
  if (!call.request.has("min_severity")) policy.min_severity = Severity::kMedium;
  call.request.finish();
  const Remedy remedy = call.warehouse().fix(policy);
  format == "json" ? write_json(call.out, remedy) : write_sql(call.out, remedy);
}

void call_audit(Call& call) {
  const auto examine = [&](const Policy& policy) {
    Audit audit = call.warehouse().audit();
    apply_policy(policy, rules(), audit);
    return audit;
  };
  write_review(call, examine, rules());
}

Migration migration_of(Request& request) {
  const std::optional<Target> target = target_named(request.required_text("target"));
  if (!target)
    throw std::invalid_argument(R"("target" must be unity-catalog, trino, lake-formation, direct-read or drill)");
  return {*target, request.texts("include"), request.texts("exclude")};
}

void call_lint(Call& call) {
  const Migration migration = migration_of(call.request);
  write_review(
      call, [&](const Policy& policy) { return value_of(call.warehouse().lint(migration, policy)); },
      rules(migration.target), to_string(migration.target));
}

void call_plan(Call& call) {
  Migration migration = migration_of(call.request);
  migration.catalog = call.request.text("catalog").value_or("");
  migration.connection = call.request.text("connection").value_or("");
  const std::optional<std::string> folder = call.request.text("output");
  call.request.finish();
  const Plan plan = value_of(call.warehouse().plan(migration));
  if (folder) cli::write_folder(*folder, plan.files);
  write_json(call.out, plan);
}

void call_lineage(Call& call) {
  const std::vector<Subject> subjects = subjects_of(call);
  const std::string format = call.request.choice("format", {"jsonl", "dot", "mermaid", "openlineage"});
  call.request.finish();
  if (format == "dot") return write_dot(call.out, call.warehouse().graph(subjects));
  if (format == "mermaid") return write_mermaid(call.out, call.warehouse().graph(subjects));
  const LineageDetail detail = format == "jsonl" ? LineageDetail::kNames : LineageDetail::kRoles;
  for (const Lineage& lineage : call.warehouse().lineage(subjects, detail)) {
    format == "jsonl" ? write_json(call.out, lineage) : write_openlineage(call.out, lineage);
  }
}

ExpansionStyle style_of(Request& request) {
  return request.choice("style", {"subquery", "cte"}) == "cte" ? ExpansionStyle::kCte : ExpansionStyle::kSubquery;
}

ExpansionLanguage language_of(Request& request) {
  if (!request.has("to")) return ExpansionLanguage::kOwn;
  return expansion_language_named(request.choice("to", {"ansi", "spark", "trino", "substrait"}))
      .value_or(ExpansionLanguage::kOwn);
}

void call_expand(Call& call) {
  const std::vector<Subject> subjects = subjects_of(call);
  const ExpansionStyle style = style_of(call.request);
  const ExpansionLanguage to = language_of(call.request);
  call.request.finish();
  for (const Expansion& expansion : call.warehouse().expand(subjects, style, to)) write_json(call.out, expansion);
}

/// The request's own `user`, `role` and `database` stand for those that an item of `queries` leaves out.
std::vector<Question> questions_of(Call& call) {
  Request& request = call.request;
  if (request.has("query") == request.has("queries")) throw std::invalid_argument(R"(give "query" or "queries")");
  const auto read = [](Request& from, Question question) {
    question.user = from.text("user").value_or(question.user);
    question.role = from.text("role").value_or(question.role);
    question.database = from.text("database").value_or(question.database);
    return question;
  };
  const Question common = read(request, {.query = {.sql = request.text("query").value_or(""),
                                                   .dialect = call.dialect(),
                                                   .estate = request.text("estate").value_or("")}});
  if (request.has("query")) return {common};
  std::vector<Question> questions;
  for (Request& each : request.objects("queries")) {
    Query& query = questions.emplace_back(read(each, common)).query;
    query.id = each.id();
    query.sql = each.required_text(each.has("sql") ? "sql" : "query");
    each.finish();
  }
  return questions;
}

void call_check(Call& call) {
  const std::vector<Question> questions = questions_of(call);
  if (std::ranges::any_of(questions, &std::string::empty, &Question::user)) {
    throw std::invalid_argument(R"("user" must be given)");
  }
  const CheckOptions options{model_of(call.request.required_text("model")), call.request.flag("filter_listings"),
                             call.request.text("compute").value_or("")};
  call.request.finish();
  for (const Decision& decision : value_of(call.warehouse().check(questions, options))) write_json(call.out, decision);
}

void call_analyze(Call& call) {
  const std::vector<Question> questions = questions_of(call);
  EngineOptions options{.style = style_of(call.request), .to = language_of(call.request)};
  if (call.request.has("expand") && !call.request.flag("expand")) options.style.reset();
  if (const auto model = call.request.text("model")) {
    options.check = CheckOptions{.model = model_of(*model), .compute = call.request.text("compute").value_or("")};
  } else if (call.request.has("compute")) {
    throw std::invalid_argument(R"("compute" needs a "model")");
  }
  call.request.finish();
  const Engine& engine = call.handle().engine(options);
  for (const Question& question : questions) write_json(call.out, engine.analyze(question));
}

void call_invalidate(Call& call) { invalidate(call.handle(), call.request, call.out); }

void call_who(Call& call) {
  const auto text = [&call](const char* key) { return call.request.text(key).value_or(""); };
  const Interest interest{text("table"), text("column"), text("label"), text("user"), text("estate")};
  const std::string format = call.request.choice("format", {"json", "text", "csv"});
  call.request.finish();
  const Readers readers = value_of(call.warehouse().readers(interest));
  if (format == "json") return write_json(call.out, readers);
  format == "text" ? write_text(call.out, readers) : write_csv(call.out, readers);
}

void call_parse(Call& call) {
  const std::vector<Query> queries = queries_of(call);
  const std::vector<Source> scripts =
      sources_of(call.request, call.loaded != nullptr ? call.dialect() : stated_dialect(call.request));
  const Options options = options_of(call.request);
  call.request.finish();
  for (const Parse& answer : parse(queries, options)) write_json(call.out, answer);
  for (const Source& script : scripts) {
    for (const Parse& answer : value_of(parse(script, options))) write_json(call.out, answer);
  }
}

void call_snapshot(Call& call) {
  call.request.finish();
  call.warehouse().snapshot(call.out);
}

void call_views(Call& call) {
  call.request.finish();
  for (const ViewName& view : call.warehouse().views()) {
    nlohmann::ordered_json json = {{"database", view.database}, {"name", view.name}};
    if (!view.estate.empty()) json["estate"] = view.estate;
    write_line(call.out, json);
  }
}

void call_rules(Call& call) {
  call.request.finish();
  for (const RuleInfo& rule : every_rule()) {
    write_line(call.out, {{"id", rule.id},
                          {"severity", to_string(rule.severity)},
                          {"summary", rule.summary},
                          {"why", rule.why},
                          {"remedy", rule.remedy}});
  }
}

constexpr std::pair<std::string_view, void (*)(Call&)> kCommands[] = {
    {"audit", call_audit},            //
    {"fix", call_fix},                //
    {"lint", call_lint},              //
    {"plan", call_plan},              //
    {"lineage", call_lineage},        //
    {"expand", call_expand},          //
    {"check", call_check},            //
    {"who", call_who},                //
    {"analyze", call_analyze},        //
    {"invalidate", call_invalidate},  //
    {"parse", call_parse},            //
    {"snapshot", call_snapshot},      //
    {"views", call_views},            //
    {"rules", call_rules},            //
};

}  // namespace

std::unique_ptr<viewshed_warehouse> load(Request request, std::ostream& out) {
  const Dialect dialect = request.dialect(Dialect::kHive);
  const std::vector<Source> sources = sources_of(request, stated_dialect(request));
  const Options options = options_of(request);
  request.finish();
  Warehouse warehouse = value_of(Warehouse::load(sources, options));
  write_line(out, {{"errors", json_of(warehouse.errors())}, {"warnings", json_of(warehouse.warnings())}});
  return std::make_unique<viewshed_warehouse>(std::move(warehouse), dialect);
}

void call(viewshed_warehouse* loaded, std::string_view command, Request request, std::ostream& out) {
  std::string known;
  for (const auto& [name, run] : kCommands) {
    if (name == command) {
      Call made{loaded, std::move(request), out};
      return run(made);
    }
    known.append(known.empty() ? "" : ", ").append(name);
  }
  throw std::invalid_argument("there is no command " + std::string(command) + "; there are " + known);
}

void diff(const viewshed_warehouse* before, const viewshed_warehouse* after, Request request, std::ostream& out) {
  if (before == nullptr || after == nullptr) throw std::invalid_argument("a diff needs two warehouses");
  const std::string format = request.choice("format", {"json", "text", "markdown"});
  if (request.has("baseline")) throw std::invalid_argument("a diff takes no baseline");
  const Policy policy = policy_of(request);
  request.finish();
  const Diff changes = after->warehouse().diff(before->warehouse(), policy);
  if (format == "json") return write_json(out, changes);
  format == "text" ? write_text(out, changes) : write_markdown(out, changes);
}

}  // namespace viewshed::capi
