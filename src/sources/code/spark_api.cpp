#include "sources/code/spark_api.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <string>
#include <utility>

namespace viewshed::sources::code {
namespace {

bool is_file_format(std::string_view name) {
  return is_any_of(name, {"parquet", "csv", "json", "orc", "text", "textFile", "avro", "delta", "xml"});
}

bool is_on_pipeline(const Call& call) { return call.is_on("dlt") || call.is_on("dp") || call.is_on("pipelines"); }

/// The items of a list, or else the value itself.
std::span<const Term> one_or_many(const Term& value) {
  return value.is(Term::Kind::kList) ? value.items() : std::span(&value, 1);
}

class SparkCall {
 public:
  SparkCall(const Call& call, const UserValues& user, Recorder& recorder)
      : call_(call), name_(call.name), user_(user), recorder_(recorder) {}

  Term on_access(DataAccess access) {
    take_options(access);
    const bool writes = access.kind == DataAccess::Kind::kWriter;
    if (access.kind == DataAccess::Kind::kTableBuilder) return on_table_builder(std::move(access));
    if (is_any_of(name_, {"saveAsTable", "toTable"}) || (writes && name_ == "table")) {
      access.table = string_at(0, {"name", "tableName"});
      add_table(access);
    } else if (is_file_format(name_)) {
      access.format = name_ == "textFile" ? "text" : name_;
      use_paths(access, writes);
    } else if (is_any_of(name_, {"load", "save", "start"})) {
      use_paths(access, name_ != "load");
    } else if (is_any_of(name_, {"table", "insertInto"})) {
      uses_path_as_table(writes);
    } else if (name_ != "jdbc") {
      return Term::of(std::move(access));
    }
    return Term::unknown();
  }

  /// A reader, a writer or a builder that the call starts, or goes on with although it came from elsewhere.
  std::optional<Term> start_access() {
    if (!call_.receiver || !call_.receiver->is(Term::Kind::kUnknown)) return std::nullopt;
    if (name_ == "writeTo") return Term::of(DataAccess{.kind = DataAccess::Kind::kTableBuilder, .table = string_at(0)});
    if (call_.is_on("DeltaTable") && is_any_of(name_, {"create", "createIfNotExists", "createOrReplace", "replace"})) {
      return Term::of(DataAccess{.kind = DataAccess::Kind::kTableBuilder, .format = "delta"});
    }
    const bool names_format = name_ == "format" && call_.arguments.size() == 1 && is_file_format(string_at(0));
    if (name_ == "saveAsTable" || (recorder_.engines().spark && (names_format || name_ == "option")))
      return on_access({});
    return std::nullopt;
  }

  bool runs_sql(Language language) {
    const bool is_method = name_ == "sql" && call_.receiver;
    const bool is_function = !call_.receiver && is_any_of(name_, {"sql", "sdf_sql"}) && recorder_.engines().spark;
    if (!is_method && !is_function) return false;
    // R may give the session first.
    const std::size_t position = language == Language::kR && call_.arguments.size() == 2 ? 1 : 0;
    const Argument* sql = call_.argument(position, {"sqlQuery", "sqlText", "query"});
    if (sql == nullptr && !call_.has_unknown_arguments) return true;
    const Text text = user_.text_of(sql != nullptr ? sql->value : Term::unknown());
    if (is_method && is_on_other_database()) {
      recorder_.dismiss(text);
    } else if (sql != nullptr && sql->value.choices && size_of_placeholder(text.view()) > 0) {
      recorder_.run_one_in_spark(*sql->value.choices, name_);
    } else {
      recorder_.run_in_spark(text, name_);
    }
    return true;
  }

  bool runs_in_client() {
    const bool is_client = is_any_of(
        name_, {"execute", "executemany", "executescript", "executeUpdate", "executeQuery", "exec_driver_sql",
                "execute_statement", "start_query_execution", "read_sql", "read_sql_query", "run_cli", "query",
                "run_query", "execute_query", "run_sql", "execute_sql", "dbExecute", "dbSendQuery", "dbGetQuery"});
    if (!is_client && !name_.ends_with("Operator")) return false;
    const Argument* sql = call_.argument(name_.starts_with("db") ? 1 : 0,
                                         {"sql", "hql", "query", "QueryString", "statement", "operation"});
    if (sql == nullptr) return true;
    std::string database = user_.string_of(call_.keyword({"database", "schema"}));
    if (const Argument* context = call_.keyword({"QueryExecutionContext"})) {
      const Term* named = context->value.find("Database");
      database = user_.text_of(named != nullptr ? *named : context->value.member("Database")).view();
    }
    for (const Term& statement : one_or_many(sql->value)) {
      if (statement.is(Term::Kind::kText)) recorder_.run_in_client(statement.text, database, name_);
    }
    return true;
  }

  bool changes_workspace() {
    const bool is_on_files = call_.is_on("dbutils.fs") || (!call_.receiver && name_.starts_with("dbutils.fs."));
    if (is_on_files && is_any_of(absl::StripPrefix(name_, "dbutils.fs."), {"mount", "updateMount"})) {
      recorder_.add_mount(string_at(1, {"mount_point", "mountPoint"}), string_at(0, {"source"}), name_);
    } else if (name_ == "setCurrentDatabase" && !call_.arguments.empty()) {
      recorder_.use_database(string_at(0, {"dbName"}), name_);
    } else if (name_ == "setCurrentCatalog" && !call_.arguments.empty()) {
      recorder_.use_catalog(string_at(0, {"catalogName"}), name_);
    } else if ((name_ == "set" && call_.is_on("conf")) || (name_ == "config" && call_.arguments.size() == 2)) {
      recorder_.set(string_at(0, {"key"}), string_at(1, {"value"}), name_);
    } else {
      return false;
    }
    return true;
  }

  bool makes_relation(Language language) {
    const std::size_t position = language == Language::kR && call_.arguments.size() > 1 ? 1 : 0;
    const auto name = [&] { return string_at(position, {"name", "viewName", "tableName"}); };
    if (is_any_of(name_, {"createOrReplaceTempView", "createTempView", "registerTempTable"})) {
      recorder_.add_relation({.name = name(), .temporary = true}, call_.code);
    } else if (is_any_of(name_, {"createOrReplaceGlobalTempView", "createGlobalTempView"})) {
      const CodeRelation view{.name = "global_temp." + name(), .temporary = true};
      recorder_.add_relation(view, call_.code);
      if (call_.receiver) recorder_.add_view_of_reads(view, call_.receiver->reads, name_);
    } else if (is_any_of(name_, {"saveAsTable", "spark_write_table"})) {
      add_table({.table = name()});
    } else if (is_any_of(name_, {"createTable", "createExternalTable"}) && call_.is_on("catalog")) {
      // Scala has a form with the format in the place of the path.
      std::string path = string_at(1, {"path"});
      add_table(is_file_format(path) ? DataAccess{.format = path, .table = name()}
                                     : DataAccess{.format = string_at(2, {"source"}), .table = name(), .path = path});
    } else if (is_on_pipeline(call_) && name_.starts_with("create_") && name_.ends_with("_table")) {
      add_table({.format = "delta", .table = name(), .path = user_.string_of(call_.keyword({"path"}))});
    } else {
      return false;
    }
    return true;
  }

  bool uses_path() {
    if (is_any_of(name_, {"table", "forName"})) return uses_path_as_table(false);
    if (name_ == "forPath") {
      use_path(call_.argument(call_.arguments.size() > 1 ? 1 : 0, {"path"}), "delta", false);
    } else if (is_any_of(name_, {"textFile", "wholeTextFiles", "saveAsTextFile"})) {
      use_path(call_.argument(0, {"name", "path"}), "text", name_.starts_with("save"));
    } else if (is_any_of(name_, {"read.df", "write.df"})) {
      const bool writes = name_ == "write.df";
      use_path(call_.argument(writes ? 1 : 0, {"path"}), user_.string_of(call_.keyword({"source"})), writes);
    } else if (name_ == "from_options") {
      const Argument* options = call_.keyword({"connection_options"});
      for (const std::string_view key : {"path", "paths"}) {
        const Term* paths = options != nullptr ? options->value.find(key) : nullptr;
        if (paths == nullptr) continue;
        const Argument argument{.value = *paths, .code = name_};
        use_path(&argument, user_.string_of(call_.keyword({"format"})), call_.keyword({"frame"}) != nullptr);
      }
    } else if (const std::size_t end = name_.find_last_of("._");
               end != std::string_view::npos && is_file_format(name_.substr(end + 1))) {
      return uses_path_by_function(name_.substr(0, end), name_.substr(end + 1));
    } else {
      return false;
    }
    return true;
  }

 private:
  [[nodiscard]] std::string string_at(std::size_t position, Words keywords = {}) const {
    return user_.string_of(call_.argument(position, keywords));
  }

  /// DuckDB and Snowpark have a method `sql` too.
  [[nodiscard]] bool is_on_other_database() const {
    const std::string session = absl::AsciiStrToLower(call_.receiver.value_or(Term()).name);
    const bool is_named_so = absl::StrContains(session, "duck") || absl::StrContains(session, "snow") ||
                             is_any_of(session, {"con", "conn", "connection"});
    return recorder_.engines().is_unrelated() || (recorder_.engines().other && is_named_so);
  }

  /// pandas' `read_parquet`, SparkR's `read.parquet`, sparklyr's `spark_read_parquet`, and those that write.
  bool uses_path_by_function(std::string_view verb, std::string_view format) {
    const bool writes = is_any_of(verb, {"to", "write", "spark_write"});
    if (!writes && !is_any_of(verb, {"read", "spark_read"})) return false;
    const std::size_t position = verb == "spark_read" ? 2 : (writes && !call_.receiver ? 1 : 0);
    const Argument* path = call_.argument(position, {"path", "path_or_buf", "filepath_or_buffer"});
    std::string uri = user_.string_of(path);
    // These read the local disk, unless the path says otherwise.
    if (uri.starts_with("/dbfs/")) uri.replace(0, std::string_view("/dbfs").size(), "dbfs:");
    if (absl::StrContains(uri, ":/") && !uri.starts_with("http")) {
      recorder_.add_path_use({std::move(uri), std::string(format), writes}, code_of(*path));
    }
    return true;
  }

  /// A table's name may be ``delta.`path` ``.
  bool uses_path_as_table(bool writes) {
    const Argument* argument = call_.argument(name_ == "forName" && call_.arguments.size() > 1 ? 1 : 0);
    const std::string name = user_.string_of(argument);
    const std::size_t dot = name.find(".`");
    const std::string format = absl::AsciiStrToLower(name.substr(0, dot));
    if (dot == std::string::npos || !is_file_format(format)) return false;
    const std::string_view path = absl::StripSuffix(std::string_view(name).substr(dot + 2), "`");
    recorder_.add_path_use({std::string(path), format, writes}, code_of(*argument));
    return true;
  }

  /// Further arguments may hold a secret.
  [[nodiscard]] std::string_view code_of(const Argument& argument) const {
    return call_.arguments.size() == 1 ? call_.code : argument.code;
  }

  void use_path(const Argument* argument, std::string_view format, bool writes) {
    if (argument == nullptr) return;
    const std::span<const Term> given = one_or_many(argument->value);
    std::vector<Term> paths(given.begin(), given.end());
    if (const auto& choices = argument->value.choices; choices && !user_.fill(argument->value).is(Term::Kind::kText)) {
      for (const Text& choice : *choices) paths.push_back(Term::of(choice));
    }
    for (const Term& path : paths) {
      const Argument one{.value = path};
      recorder_.add_path_use({user_.string_of(&one), absl::AsciiStrToLower(format), writes}, code_of(*argument));
    }
  }

  void use_paths(const DataAccess& access, bool writes) {
    const Argument* first = call_.argument(0, {"path", "paths"});
    if (first == nullptr) return recorder_.add_path_use({access.path, access.format, writes}, access.path_code);
    use_path(first, access.format, writes);
    // Further ones may be paths, a format or a schema.
    for (std::size_t i = 1; !writes && call_.argument(i) != nullptr; ++i) {
      if (absl::StrContains(string_at(i), '/')) use_path(call_.argument(i), access.format, writes);
    }
  }

  void add_table(const DataAccess& access) {
    if (absl::StrContains(access.table, "${")) {
      recorder_.add_path_use({access.path, access.format, true}, access.path_code.empty() ? name_ : access.path_code);
    }
    recorder_.add_relation({.name = access.table, .format = access.format, .location = access.path},
                           call_.arguments.size() == 1 ? call_.code : name_);
  }

  void take_option(std::string_view key, const Argument& value, std::string_view code, DataAccess& access) const {
    if (absl::EqualsIgnoreCase(key, "path")) {
      access.path = user_.string_of(&value);
      access.path_code = code;
    } else if (is_any_of(key, {"format", "cloudFiles.format"})) {
      access.format = value.value.is_constant_text() ? absl::AsciiStrToLower(value.value.text.view()) : "";
    }
  }

  void take_options(DataAccess& access) const {
    for (const Argument& argument : call_.arguments) take_option(argument.keyword, argument, code_of(argument), access);
    const Argument* first = call_.argument(0, {"source"});
    if (first == nullptr) return;
    if (is_any_of(name_, {"format", "using"})) take_option("format", *first, call_.code, access);
    if (name_ == "location") take_option("path", *first, call_.code, access);
    if (const Argument* value = call_.argument(1, {"value"}); name_ == "option" && value != nullptr) {
      take_option(string_at(0), *value, call_.code, access);
    }
    if (const Term* path = first->value.find("path"); name_ == "options" && path != nullptr) {
      take_option("path", {.value = *path}, name_, access);
    }
    if (name_ == "tableProperty" && string_at(0) == "location" && call_.arguments.size() == 2) {
      take_option("path", call_.arguments[1], call_.code, access);
    }
  }

  Term on_table_builder(DataAccess access) {
    if (name_ == "tableName") access.table = string_at(0, {"identifier"});
    if (!is_any_of(name_, {"execute", "create", "replace", "createOrReplace"})) return Term::of(std::move(access));
    if (access.table.empty()) recorder_.add_path_use({access.path, access.format, true}, access.path_code);
    add_table(access);
    return Term::unknown();
  }

  const Call& call_;
  std::string_view name_;
  const UserValues& user_;
  Recorder& recorder_;
};

}  // namespace

std::optional<Term> spark_attribute(std::string_view name) {
  if (is_any_of(name, {"read", "readStream"})) return Term::of(DataAccess{.kind = DataAccess::Kind::kReader});
  if (is_any_of(name, {"write", "writeStream"})) return Term::of(DataAccess{.kind = DataAccess::Kind::kWriter});
  return std::nullopt;
}

std::optional<Term> call_spark(const Call& call, Language language, const UserValues& user, Recorder& recorder) {
  SparkCall spark(call, user, recorder);
  if (call.receiver && call.receiver->is(Term::Kind::kDataAccess)) return spark.on_access(call.receiver->access);
  if (std::optional<Term> access = spark.start_access()) return access;
  if (call.name == "currentCatalog" && !recorder.current_catalog().empty())
    return Term::of(Text(recorder.current_catalog()));
  const bool is_known = spark.runs_sql(language) || spark.runs_in_client() || spark.changes_workspace() ||
                        spark.makes_relation(language) || spark.uses_path();
  return is_known ? std::optional(Term::unknown(call.name)) : std::nullopt;
}

std::optional<CodeRelation> apply_decorator(const Call& decorator, std::string_view function, const UserValues& user,
                                            Recorder& recorder) {
  const bool is_view = is_any_of(decorator.name, {"view", "create_view", "temporary_view"});
  const bool is_table = is_any_of(decorator.name, {"table", "create_table", "materialized_view"});
  const bool is_flow = decorator.name == "append_flow";
  if (!is_on_pipeline(decorator) || !(is_view || is_table || is_flow)) return std::nullopt;
  const std::string name = user.string_of(is_flow ? decorator.keyword({"name"}) : decorator.argument(0, {"name"}));
  CodeRelation dataset{.name = name.empty() ? std::string(function) : name,
                       .temporary = is_view,
                       .format = "delta",
                       .location = user.string_of(decorator.keyword({"path"}))};
  if (!is_flow) recorder.add_relation(dataset, function);
  return dataset;
}

bool only_shows_arguments(const Call& call) {
  const std::string lower = absl::AsciiStrToLower(call.name);
  const std::string_view level = absl::StripPrefix(absl::StripPrefix(lower, "log"), "_");
  return is_any_of(level,
                   {"", "trace", "debug", "info", "warn", "warning", "error", "critical", "exception", "message"}) ||
         call.name.ends_with("Error") || call.name.ends_with("Exception") || lower.starts_with("assert") ||
         call.is_on("re") ||
         is_any_of(lower, {"print", "println", "printf", "pprint", "display", "displayhtml", "echo", "cat", "exit",
                           "startswith", "endswith", "contains", "find", "add_argument", "test", "it", "describe"});
}

}  // namespace viewshed::sources::code
