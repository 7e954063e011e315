#include "host_catalog.h"

#include <algorithm>
#include <array>
#include <ostream>

struct viewshed_lookup {  // NOLINT(readability-identifier-naming): C's spelling.
  int status = VIEWSHED_LOOKUP_FAILED;
  std::string text;
  unsigned answers = 0;
};

void viewshed_answer(viewshed_lookup* lookup, int status, const char* text) {
  if (lookup == nullptr) return;
  ++lookup->answers;
  lookup->status = VIEWSHED_LOOKUP_FAILED;
  try {
    lookup->text = text != nullptr ? text : "";
    lookup->status = status;
  } catch (const std::bad_alloc&) {
    lookup->text.clear();
  }
}

namespace viewshed::capi {
namespace {

constexpr const char* kFindFunction = "find_function";
constexpr const char* kTablesNear = "tables_near";
constexpr const char* kMayRead = "may_read";

std::map<std::string, std::string> map_of(Request& answer, const char* key) {
  const auto pairs = answer.text_pairs(key);
  return {pairs.begin(), pairs.end()};
}

std::vector<Column> columns_of(Request& answer, const char* key) {
  std::vector<Column> columns;
  for (Request& each : answer.objects(key)) {
    columns.push_back({each.required_text("name"), each.required_text("type")});
    each.finish();
  }
  return columns;
}

CatalogObject object_of(Request& answer) {
  CatalogObject object{.columns = columns_of(answer, "columns"),
                       .partition_columns = columns_of(answer, "partition_columns"),
                       .location = answer.text("location").value_or(""),
                       .view_text = answer.text("view_text"),
                       .view_database = answer.text("view_database").value_or(""),
                       .parameters = map_of(answer, "parameters"),
                       .serde = answer.text("serde").value_or(""),
                       .serde_parameters = map_of(answer, "serde_parameters"),
                       .input_format = answer.text("input_format").value_or("")};
  if (answer.has("view_dialect")) object.view_dialect = answer.dialect(Dialect::kHive, "view_dialect");
  // Taken for a table, a view that lost its text would hide all that it reads.
  if (!object.view_text && (answer.has("view_dialect") || answer.has("view_database"))) {
    throw std::invalid_argument(R"(a view needs "view_text")");
  }
  for (Request& each : answer.objects("partitions")) {
    object.partitions.push_back({each.texts("values"), each.required_text("location")});
    each.finish();
  }
  return object;
}

CatalogFunction function_of(Request& answer) {
  return {answer.text("implementation").value_or(""), answer.texts("resources"), answer.flag("trusted")};
}

std::vector<Name> names_of(Request& answer) {
  if (!answer.has("tables")) throw std::invalid_argument(R"("tables" must be given)");
  std::vector<Name> names;
  for (Request& each : answer.objects("tables")) {
    const Name& name = names.emplace_back(each.required_text("database"), each.required_text("name"));
    if (name.database.empty() || name.name.empty()) throw std::invalid_argument("a table needs a database and a name");
    each.finish();
  }
  return names;
}

Verdict verdict_of(Request& answer) {
  const std::string verdict = answer.choice("verdict", {"unknown", "allow", "deny"});
  if (verdict == "allow") return Verdict::kAllow;
  return verdict == "deny" ? Verdict::kDeny : Verdict::kUnknown;
}

/// Whatever is not one well-formed answer is a failed look-up.
class CallbackCatalog final : public Catalog {
 public:
  CallbackCatalog(viewshed_catalog callback, void* context, std::vector<std::string> answered)
      : callback_(callback), context_(context), answered_(std::move(answered)) {
    const auto known = std::to_array<std::string_view>({"find", kFindFunction, kTablesNear, kMayRead});
    for (const std::string& question : answered_) {
      if (std::ranges::count(known, question) != 0) continue;
      throw std::invalid_argument("there is no question " + question +
                                  "; there are find, find_function, tables_near and may_read");
    }
  }

  Lookup<CatalogObject> find(const Name& name) override { return ask("find", about(name), object_of); }

  Lookup<CatalogFunction> find_function(const Name& name) override {
    return answers(kFindFunction) ? ask(kFindFunction, about(name), function_of) : Catalog::find_function(name);
  }

  Lookup<std::vector<Name>> tables_near(std::string_view location) override {
    return answers(kTablesNear) ? ask(kTablesNear, {{"location", location}}, names_of) : Catalog::tables_near(location);
  }

  Verdict may_read(std::string_view user, const Name& name, bool directly) override {
    if (!answers(kMayRead)) return Verdict::kUnknown;
    nlohmann::json request = about(name);
    request.update({{"user", user}, {"directly", directly}});
    const Lookup<Verdict> answer = ask(kMayRead, request, verdict_of);
    if (answer.status == LookupStatus::kFailed) throw std::runtime_error(answer.failure);
    return answer.status == LookupStatus::kFound ? answer.value : Verdict::kUnknown;
  }

 private:
  static nlohmann::json about(const Name& name) { return {{"database", name.database}, {"name", name.name}}; }

  [[nodiscard]] bool answers(std::string_view question) const { return std::ranges::count(answered_, question) != 0; }

  template <typename Value>
  Lookup<Value> ask(const char* question, const nlohmann::json& request, Value (*read)(Request&)) const {
    const auto wrong = [&](const std::string& why) {
      return Lookup<Value>::failed(std::string("the catalog's answer to ") + question + " is wrong: " + why);
    };
    viewshed_lookup lookup;
    callback_(context_, question, request.dump().c_str(), &lookup);
    if (lookup.answers != 1) return wrong(lookup.answers == 0 ? "it gave none" : "it gave several");
    switch (lookup.status) {
      case VIEWSHED_LOOKUP_FOUND: break;
      case VIEWSHED_LOOKUP_NOT_FOUND: return Lookup<Value>::not_found();
      case VIEWSHED_LOOKUP_UNKNOWN: return Lookup<Value>::unknown();
      case VIEWSHED_LOOKUP_FAILED: return Lookup<Value>::failed(std::move(lookup.text));
      default: return wrong("there is no status " + std::to_string(lookup.status));
    }
    const auto json = nlohmann::json::parse(lookup.text, nullptr, /*allow_exceptions=*/false);
    if (!json.is_object()) return wrong("it is not a JSON object in UTF-8");
    try {
      Request answer(json, "it");
      Value value = read(answer);
      answer.finish();
      return Lookup<Value>::found(std::move(value));
    } catch (const std::invalid_argument& fault) {
      return wrong(fault.what());
    }
  }

  viewshed_catalog callback_;
  void* context_;
  std::vector<std::string> answered_;
};

}  // namespace

std::unique_ptr<viewshed_warehouse> open(Request request, viewshed_catalog catalog, void* context) {
  HostOptions host{.settings = request.text_pairs("settings")};
  host.database = request.text("database").value_or(host.database);
  if (host.database.empty()) throw std::invalid_argument(R"("database" must be a name)");
  if (request.has("mounts")) host.mounts = request.text_pairs("mounts");
  const Dialect dialect = request.dialect(Dialect::kHive);
  const std::optional<std::string> metastore = request.text("metastore");
  if (metastore.has_value() == (catalog != nullptr)) throw std::invalid_argument(R"(give a catalog or a "metastore")");
  std::vector<std::string> answered = metastore ? std::vector<std::string>() : request.texts("answers");
  request.finish();
  std::shared_ptr<Catalog> live = metastore ? value_of(connect_to_metastore(*metastore, host.settings))
                                            : std::make_shared<CallbackCatalog>(catalog, context, std::move(answered));
  return std::make_unique<viewshed_warehouse>(std::move(live), std::move(host), dialect);
}

void invalidate(viewshed_warehouse& handle, Request& request, std::ostream& out) {
  const std::optional<std::string> name = request.text("name");
  if (name.has_value() == request.flag("all")) throw std::invalid_argument(R"(give "name" or "all")");
  request.finish();
  out << nlohmann::json{{"views", handle.invalidate(name)}} << '\n';
}

}  // namespace viewshed::capi
