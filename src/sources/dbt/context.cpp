#include "sources/dbt/context.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/names.h"
#include "base/secrets.h"
#include "sources/dbt/jinja/tokens.h"
#include "sources/dbt/layout.h"
#include "sources/dbt/paths.h"
#include "sources/formats/yaml.h"

namespace viewshed::sources::dbt {
namespace {

using Answer = jinja::Host::Answer;
using jinja::Datum;

/// A template within a template counts as this many levels of nesting.
constexpr int kLevelsOfTemplate = 10;

Answer lacking(std::string reason, std::string_view setting = {}) {
  return {Datum::unknown(), jinja::Need{std::move(reason), std::string(setting)}};
}

Datum placeholder(std::string_view name) { return Datum::string(absl::StrCat("${", name, "}")); }

/// dbt reads `--vars` as YAML.
Datum datum_of_setting(const std::string& text) {
  const Place place = Place::whole("", text);
  Datum datum = Datum::string(text);
  read_yaml(place, [&](const Value& value) {
    if (text.starts_with('[') || text.starts_with('{') || value.text == text) datum = datum_of(value, place);
  });
  return jinja::has_tags(text) ? Datum::string(text) : datum;
}

/// Why an argument cannot name a model, source or variable, if it cannot.
std::optional<Answer> check_names(std::string_view function, std::span<const Datum> names) {
  for (const Datum& name : names) {
    if (const std::string_view unset = name.unset_name(); !unset.empty()) {
      return lacking(absl::StrCat("it depends on ", unset, ", which has no value"), unset);
    }
    if (!name.is(Datum::Kind::kString))
      return lacking(absl::StrCat("it gives ", function, " something that is no name"));
  }
  return std::nullopt;
}

bool is_settled(const Datum& value) {
  const auto is_open = [](const Datum& item) {
    return item.is(Datum::Kind::kUnknown) || item.is(Datum::Kind::kFunction);
  };
  return !is_open(value) && std::ranges::none_of(value.items(), [&is_open](const Datum& item) {
    return is_open(item) || std::ranges::any_of(item.items(), is_open);
  });
}

Datum datum_of_node(const Resource& resource) {
  std::vector<Datum> full_name = {Datum::string(resource.package)};
  for (const std::string& folder : resource.folders) full_name.push_back(Datum::string(folder));
  full_name.push_back(Datum::string(resource.name));
  const Datum version = resource.version.empty() ? Datum() : Datum::string(resource.version);
  return Datum::collection(Datum::Kind::kDict,
                           {Datum::string(resource.name).named("name"), version.named("version"),
                            Datum::string(resource.package).named("package_name"),
                            Datum::string(std::string(resource.type())).named("resource_type"),
                            Datum::collection(Datum::Kind::kList, std::move(full_name)).named("fqn")});
}

Datum schemas_of(const Project& project) {
  std::set<std::string> names;
  for (const Resource& resource : project.resources) {
    if (resource.kind != Resource::Kind::kSource && !resource.relation.schema.empty())
      names.insert(resource.relation.schema);
  }
  std::vector<Datum> items;
  items.reserve(names.size());
  for (const std::string& name : names) items.push_back(Datum::string(name));
  return Datum::collection(Datum::Kind::kList, std::move(items));
}

}  // namespace

std::string describe(const jinja::Need& need) {
  if (need.setting.empty()) return absl::StrCat(need.reason, "; ", kCompileAdvice);
  return absl::StrCat(need.reason, "; use --set ", need.setting, "=VALUE, or ", kCompileAdvice);
}

jinja::Rendering Context::render(const Place& code) {
  Place outer = std::exchange(code_, code);
  budget_.depth += kLevelsOfTemplate;
  jinja::Rendering rendering = jinja::render(jinja::parse_template(code), *this, budget_);
  budget_.depth -= kLevelsOfTemplate;
  code_ = std::move(outer);
  for (const auto& [span, setting] : rendering.untaken) {
    if (rendering.need || options_.graph == nullptr || !may_read_by_path(code.at(span))) continue;
    rendering.need = {absl::StrCat("it holds a path that it uses only for another value of ", setting), setting, span};
  }
  return rendering;
}

Answer Context::render_value(const Datum& value) {
  if (value.is(Datum::Kind::kString) && jinja::has_tags(value.text)) {
    jinja::Rendering rendering = render(placed(value.text, code_));
    return {rendering.value.named(value.key), std::move(rendering.need)};
  }
  if (value.items().empty()) return {value};
  std::vector<Datum> items;
  for (const Datum& item : value.items()) {
    Answer rendered = render_value(item);
    if (rendered.need) return rendered;
    items.push_back(std::move(rendered.value));
  }
  return {Datum::collection(value.kind, std::move(items)).named(value.key)};
}

Config::Entry Context::render_setting(const Datum& value, const Place& at) {
  code_ = at;
  Answer answer = render_value(value);
  return {std::move(answer.value), at, std::move(answer.need)};
}

Datum Context::datum_of_relation(const Relation& relation) const {
  const Datum catalog = relation.catalog.empty() ? placeholder("target.database") : Datum::string(relation.catalog);
  const Datum name = Datum::string(relation.name);
  Datum datum = Datum::collection(Datum::Kind::kObject,
                                  {catalog.named("database"), Datum::string(relation.schema).named("schema"),
                                   name.named("identifier"), name.named("name"), name.named("table")});
  datum.text = sql_of(relation, project_.target);
  return datum;
}

std::optional<Datum> Context::variable(std::string_view name) {
  if (name == "target") return project_.target.datum();
  if (name == "execute") return Datum::boolean(options_.graph != nullptr);
  if (name == "project_name") return Datum::string(project_.name);
  if (name == "invocation_id") return placeholder(name);
  if (name == "custom_name" && options_.expands_macros) return Datum::string(std::string(options_.custom_name));
  const Resource* resource = options_.resource;
  if (resource == nullptr) return std::nullopt;
  if (resource->kind == Resource::Kind::kHook)
    return name == "schemas" ? std::optional(schemas_of(project_)) : std::nullopt;
  if (name == "this") return datum_of_relation(resource->relation);
  return name == "model" ? std::optional(datum_of_node(*resource)) : std::nullopt;
}

const jinja::Node* Context::macro(std::string_view name) {
  const Place* text = project_.macros.own_text(name);
  if (text == nullptr) return nullptr;
  // A project's own `ref` or `source` mostly picks a catalog. One that could read by path on some target is left to
  // dbt.
  const bool only_names = (name == "ref" || name == "source") && !project_.macros.reach_of(*text).reads_by_path;
  return options_.expands_macros || only_names ? project_.macros.own_definition(name) : nullptr;
}

Answer Context::call(std::string_view name, const jinja::Arguments& arguments, Span at) {
  if (absl::ConsumePrefix(&name, "builtins.") || project_.macros.own_text(name) == nullptr)
    return call_builtin(name, arguments, at);
  return lacking(absl::StrCat("it calls the macro ", name));
}

Answer Context::call_builtin(std::string_view name, const jinja::Arguments& arguments, Span at) {
  if (name == "config") return configure(arguments, at);
  if (name == "is_incremental") return {Datum::boolean(options_.is_incremental)};
  if (name == "log" || name == "print") return {Datum::string("")};
  if (name == "run_started_at.strftime") return {placeholder("run_started_at")};
  const std::span<const Datum> given = arguments.positional;
  if (!given.empty() && (name == "default__generate_schema_name" || name == "generate_schema_name_for_env")) {
    return schema_name(name, given[0]);
  }
  const bool takes_one_name = name == "var" || name == "env_var" || name == "adapter.quote";
  if (given.empty() || (!takes_one_name && name != "ref" && (name != "source" || given.size() != 2))) {
    return lacking(absl::StrCat("it calls ", name.starts_with("adapter.") ? "" : "the macro ", name));
  }
  if (std::optional<Answer> fault = check_names(name, takes_one_name ? given.first(1) : given))
    return *std::move(fault);
  const std::string& first = given[0].text;
  if (name == "ref") return ref(arguments);
  if (name == "source") return source(first, given[1].text);
  if (name == "adapter.quote") return {Datum::string(quote_name(first, {project_.target.dialect}))};
  const Datum* fallback = arguments.find(1, "default");
  // A real run may well read other files than the default names, and a secret must not reach the SQL.
  Datum open = placeholder(first);
  open.assumed_setting = first;
  if (fallback != nullptr && fallback->is(Datum::Kind::kString) &&
      (is_in_path(*fallback, at) || is_secret_setting(first, fallback->text))) {
    fallback = &open;
  }
  if (name == "var") return var(first, fallback);
  if (const auto set = project_.settings.find(first); set != project_.settings.end())
    return {Datum::string(set->second)};
  Datum value = fallback != nullptr ? *fallback : placeholder(first);
  value.assumed_setting = first;
  return {std::move(value)};
}

bool Context::is_in_path(const Datum& fallback, Span at) const {
  if (absl::StrContains(fallback.text, ":/") || (fallback.text.size() > 1 && fallback.text.starts_with('/')))
    return true;
  if (!code_.source || at.begin < code_.span.begin || at.begin > code_.span.end) return false;
  // The word of SQL that the tag is a part of, without its other tags.
  constexpr std::uint32_t kReach = 512;
  std::string_view before = code_.at({at.begin - std::min(at.begin - code_.span.begin, kReach), at.begin}).text();
  for (std::size_t tag = before.rfind("{{"); tag != std::string_view::npos; tag = before.rfind("{{")) {
    if (before.find("}}", tag) < before.size() - 2) return false;
    before = before.substr(0, tag);
    const std::string_view part = before.substr(before.find_last_of(" \t\r\n'\"`}") + 1);
    if (absl::StrContains(part, '/') && part != "/") return true;
    before.remove_suffix(part.size());
    if (!before.ends_with("}}")) return part == "/" && before.ends_with('`');
    if (part == "/") return true;
  }
  return false;
}

Answer Context::schema_name(std::string_view macro_name, const Datum& custom) const {
  const Target& target = project_.target;
  if (custom.is(Datum::Kind::kNone)) return {Datum::string(target.schema())};
  if (macro_name.starts_with("default__")) return {Datum::string(absl::StrCat(target.schema(), "_", custom.text))};
  if (target.text("name").empty()) return lacking("it depends on target.name, which has no value", "target.name");
  return {Datum::string(target.text("name") == "prod" ? custom.text : target.schema())};
}

Answer Context::var(const std::string& name, const Datum* fallback) {
  if (const auto set = project_.settings.find(name); set != project_.settings.end())
    return {datum_of_setting(set->second)};
  if (!project_.variables) return {placeholder(name)};
  const Datum* own = project_.variables->find(project_.name);
  const Datum* value = own != nullptr ? own->find(name) : nullptr;
  if (value == nullptr) value = project_.variables->find(name);
  if (value == nullptr) return {fallback != nullptr ? *fallback : placeholder(name)};
  return value->is(Datum::Kind::kString) ? render_value(*value) : Answer{*value};
}

Answer Context::ref(const jinja::Arguments& arguments) {
  const std::string& name = arguments.positional.back().text;
  const std::string package = arguments.positional.size() > 1 ? arguments.positional.front().text : "";
  const Datum* version = arguments.find(2, "version");
  if (version == nullptr) version = arguments.find(2, "v");
  const Resource* found = options_.graph == nullptr
                              ? nullptr
                              : options_.graph->index.find_ref(package, name, version != nullptr ? version->text : "");
  if (found != nullptr) {
    return found->materialization() == "ephemeral" ? inline_model(*found) : Answer{datum_of_relation(found->relation)};
  }
  Answer answer{datum_of_relation({project_.target.text("database"), project_.target.schema(), name})};
  if (options_.graph != nullptr && (project_.has_packages || (!package.empty() && package != project_.name))) {
    answer.need = jinja::Need{absl::StrCat("it reads the model ", name, ", which is not among the project's own")};
  }
  return answer;
}

Answer Context::source(const std::string& name, const std::string& table) {
  const Resource* found = options_.graph == nullptr ? nullptr : options_.graph->index.find_source(name, table);
  if (found == nullptr) return {datum_of_relation({project_.target.text("database"), name, table})};
  const jinja::Need* need = found->config.need();
  return {datum_of_relation(found->relation), need != nullptr ? std::optional(*need) : std::nullopt};
}

Answer Context::inline_model(const Resource& model) {
  auto& inlined = options_.graph->inlined;
  // This stands while the model is rendered, for a model that comes round to itself.
  const auto [known, is_new] = inlined.try_emplace(&model, lacking("its ephemeral models read each other in a cycle"));
  if (!is_new) return known->second;
  const Options outer = std::exchange(options_, {.resource = &model, .graph = options_.graph});
  jinja::Rendering rendering = model.compiled ? jinja::Rendering{.text = *model.compiled} : render(model.code);
  options_ = outer;
  Answer answer{datum_of_relation(model.relation), std::move(rendering.need)};
  answer.value.text = absl::StrCat("(", on_one_line(std::move(rendering.text), {project_.target.dialect}), ")");
  if (answer.value.text.size() > limits::kMaxSettingBytes) answer = lacking("its ephemeral models are too large");
  if (answer.need && answer.need->reason.starts_with("it ")) {
    answer.need->reason.replace(0, 2, absl::StrCat("its ephemeral model ", model.name));
  }
  return inlined[&model] = std::move(answer);
}

Answer Context::configure(const jinja::Arguments& arguments, Span at) {
  const std::span<const Datum> settings =
      arguments.positional.empty() ? std::span(arguments.named) : arguments.positional[0].items();
  Answer answer{Datum::string("")};
  for (const Datum& setting : settings) {
    std::optional<jinja::Need> need;
    if (Config::matters(setting.key) && !is_settled(setting)) {
      answer.need = need = jinja::Need{absl::StrCat("its setting ", setting.key, " is not constant")};
    }
    if (options_.config != nullptr) options_.config->set(setting.key, {setting, code_.at(at), std::move(need)});
  }
  if (!arguments.positional.empty() && !arguments.positional[0].is(Datum::Kind::kDict)) {
    answer.need = jinja::Need{"its settings are not constant"};
  }
  return answer;
}

}  // namespace viewshed::sources::dbt
