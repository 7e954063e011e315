#include "sources/embedded/programs.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

enum class OptionRole : std::uint8_t { kSql, kFile, kDatabase, kCatalog, kUrl, kServer, kContext, kVariable, kSetting };

struct ClientOption {
  Program program;
  std::string_view name;
  OptionRole role;
};

/// Spark takes those of Hive too.
constexpr auto kClientOptions = std::to_array<ClientOption>({
    {Program::kHive, "-e", OptionRole::kSql},
    {Program::kHive, "--execute", OptionRole::kSql},
    {Program::kHive, "-f", OptionRole::kFile},
    {Program::kHive, "--database", OptionRole::kDatabase},
    {Program::kHive, "-database", OptionRole::kDatabase},
    {Program::kHive, "-u", OptionRole::kUrl},
    {Program::kHive, "-d", OptionRole::kVariable},
    {Program::kHive, "--define", OptionRole::kVariable},
    {Program::kHive, "-define", OptionRole::kVariable},
    {Program::kHive, "--hivevar", OptionRole::kVariable},
    {Program::kHive, "-hivevar", OptionRole::kVariable},
    {Program::kHive, "--hiveconf", OptionRole::kSetting},
    {Program::kHive, "-hiveconf", OptionRole::kSetting},
    {Program::kSpark, "--conf", OptionRole::kSetting},
    {Program::kImpala, "-q", OptionRole::kSql},
    {Program::kImpala, "--query", OptionRole::kSql},
    {Program::kImpala, "-f", OptionRole::kFile},
    {Program::kImpala, "--query_file", OptionRole::kFile},
    {Program::kImpala, "-d", OptionRole::kDatabase},
    {Program::kImpala, "--database", OptionRole::kDatabase},
    {Program::kImpala, "--var", OptionRole::kVariable},
    {Program::kImpala, "-i", OptionRole::kServer},
    {Program::kImpala, "--impalad", OptionRole::kServer},
    {Program::kTrino, "--server", OptionRole::kServer},
    {Program::kTrino, "--execute", OptionRole::kSql},
    {Program::kTrino, "-f", OptionRole::kFile},
    {Program::kTrino, "--file", OptionRole::kFile},
    {Program::kTrino, "--schema", OptionRole::kDatabase},
    {Program::kTrino, "--catalog", OptionRole::kCatalog},
    {Program::kAthena, "--query-string", OptionRole::kSql},
    {Program::kAthena, "--database", OptionRole::kDatabase},
    {Program::kAthena, "--query-execution-context", OptionRole::kContext},
});

const ClientOption* find_option(Program program, std::string_view name) {
  const auto* found = std::ranges::find_if(kClientOptions, [&](const ClientOption& option) {
    return option.name == name &&
           (option.program == program || (program == Program::kSpark && option.program == Program::kHive));
  });
  return found == kClientOptions.end() ? nullptr : found;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

Program program_of_variable(std::string_view name) {
  if (mentions(name, {"mysql", "psql", "sqlplus", "sqlite", "sqlcmd", "clickhouse"})) return Program::kOtherDatabase;
  if (mentions(name, {"spark_sql", "sparksql"})) return Program::kSpark;
  if (mentions(name, {"impala"})) return Program::kImpala;
  if (mentions(name, {"trino", "presto"})) return Program::kTrino;
  return mentions(name, {"hive", "beeline"}) && !mentions(name, {"archive"}) ? Program::kHive : Program::kOther;
}

bool runs_another_program(std::string_view word) {
  return is_one_of(base_name(word), {"sudo", "doas", "nohup", "exec", "env", "command", "time", "timeout", "nice",
                                     "docker", "docker-compose", "podman", "kubectl", "oc", "gcloud", "aws"});
}

/// `jdbc:hive2://host:10000/sales;ssl=true`
void take_url(std::string_view url, ClientCall& call) {
  call.goes_to_other_database =
      url.starts_with("jdbc:") &&
      mentions(url.substr(0, url.find('/')),
               {":mysql:", ":mariadb:", ":postgresql:", ":oracle:", ":sqlserver:", ":derby:", ":db2:", ":sqlite:"});
  const std::size_t hosts = url.find("://");
  call.session.server = url;
  if (hosts == std::string_view::npos) return;
  url = url.substr(hosts + 3);
  url = url.substr(0, url.find_first_of(";?#"));
  call.session.server = url.substr(0, url.find('/'));
  if (absl::StrContains(url, '/')) call.session.database = base_name(url);
}

/// `Database=sales,Catalog=AwsDataCatalog`, or the same in JSON.
void take_context(std::string_view context, ClientCall& call) {
  const bool is_json = context.starts_with('{');
  const std::vector<std::string_view> words =
      absl::StrSplit(context, absl::ByAnyChar(is_json ? "\":, \n" : "=,"), absl::SkipEmpty());
  const auto key = std::ranges::find(words, "Database");
  if (key != words.end() && key + 1 != words.end()) call.session.database = key[1];
}

void take_setting(std::string_view prefix, std::string_view pair, ClientCall& call) {
  if (!absl::StrContains(pair, '=')) return;
  const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(pair, absl::MaxSplits('=', 1));
  // `db=$db` says nothing, and would hide the value that the user gives.
  if (parts.second == absl::StrCat("${", parts.first, "}")) return;
  call.session.settings.emplace_back(absl::StrCat(prefix, parts.first), parts.second);
}

void take_option(OptionRole role, TracedText value, ClientCall& call, std::string& catalog) {
  switch (role) {
    case OptionRole::kSql: return call.statements.push_back(std::move(value));
    case OptionRole::kFile: call.files.emplace_back(value.text()); return;
    case OptionRole::kDatabase: call.session.database = value.text(); return;
    case OptionRole::kCatalog: catalog = value.text(); return;
    case OptionRole::kUrl: return take_url(value.text(), call);
    case OptionRole::kServer: call.session.server = value.text(); return;
    case OptionRole::kContext: return take_context(value.text(), call);
    case OptionRole::kVariable: return take_setting("hivevar:", value.text(), call);
    case OptionRole::kSetting: return take_setting("", value.text(), call);
  }
}

Dialect dialect_of(Program program) {
  if (program == Program::kSpark) return Dialect::kSpark;
  return program == Program::kTrino || program == Program::kAthena ? Dialect::kTrino : Dialect::kHive;
}

std::span<const TracedText> after_ssh_host(std::span<const TracedText> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i].text();
    if (!word.starts_with('-')) return arguments.subspan(i + 1);
    const bool takes_value = word.size() == 2 && absl::StrContains("BbcDEeFIiJLlmOopQRSWw", word[1]);
    if (takes_value) ++i;
  }
  return {};
}

}  // namespace

Program program_named(std::string_view word) {
  std::string_view name = base_name(word);
  if (name.starts_with("${") && name.ends_with('}')) return program_of_variable(name);
  absl::ConsumeSuffix(&name, ".sh");
  if (is_one_of(name, {"hive", "beeline"})) return Program::kHive;
  if (is_one_of(name, {"spark-sql", "spark2-sql", "spark3-sql"})) return Program::kSpark;
  if (is_one_of(name, {"impala-shell"})) return Program::kImpala;
  if (is_one_of(name, {"trino", "trino-cli", "presto", "presto-cli"})) return Program::kTrino;
  if (is_one_of(name, {"athena"})) return Program::kAthena;
  if (is_one_of(name, {"sh", "bash", "ksh", "zsh", "dash"})) return Program::kShell;
  if (is_one_of(name, {"su", "runuser"})) return Program::kSwitchUser;
  if (is_one_of(name, {"ssh"})) return Program::kSsh;
  return is_one_of(name, {"mysql", "mariadb", "psql", "sqlplus", "sqlite3", "sqlcmd", "clickhouse-client", "clickhouse",
                          "bq", "snowsql", "cqlsh", "vsql", "db2", "bteq", "duckdb", "cockroach", "nzsql", "rds-data",
                          "redshift-data"})
             ? Program::kOtherDatabase
             : Program::kOther;
}

bool mentions_client(std::string_view text) {
  return mentions(text, {"hive", "beeline", "-sql", "spark_sql", "sparksql", "impala", "trino", "presto", "athena"});
}

Invocation find_invocation(std::span<const TracedText> words) {
  const Program first = program_named(words[0].text());
  if (!runs_another_program(words[0].text()) && first != Program::kShell) return {first, words.subspan(1)};
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Program program = program_named(words[i].text());
    if (program == Program::kOther) continue;
    if (program == Program::kSwitchUser || program == Program::kSsh) return {program, words.subspan(i + 1)};
    // Users and containers are often called `hive`, too.
    const std::string_view next = i + 1 < words.size() ? words[i + 1].text() : "";
    const bool is_program_next = next == "--" || (!next.starts_with('$') && !absl::StrContains(next, ' ') &&
                                                  program_named(next) != Program::kOther);
    const bool is_user = i > 0 && is_one_of(words[i - 1].text(), {"-u", "--user", "-n", "--namespace", "--name"});
    if (!is_program_next && !is_user) return {program, words.subspan(i + 1)};
  }
  return {};
}

ClientCall read_client_options(const Invocation& invocation) {
  ClientCall call{.session = {dialect_of(invocation.program)}};
  std::string catalog;
  const std::span<const TracedText> arguments = invocation.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i].text();
    const bool is_long = word.starts_with("--");
    const std::string_view head = word.substr(0, is_long ? word.find('=') : 2);
    if (const ClientOption* option = find_option(invocation.program, word)) {
      if (++i < arguments.size()) take_option(option->role, arguments[i], call, catalog);
    } else if (const ClientOption* joined = find_option(invocation.program, head)) {
      take_option(joined->role, arguments[i].slice(head.size() + (is_long ? 1 : 0)), call, catalog);
    }
  }
  std::string& database = call.session.database;
  if (!catalog.empty()) database = absl::StrCat(catalog, ".", database.empty() ? "default" : database);
  return call;
}

std::span<const TracedText> command_arguments(const Invocation& invocation) {
  const std::span<const TracedText> arguments = invocation.arguments;
  if (invocation.program == Program::kSsh) return after_ssh_host(arguments);
  for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
    const std::string_view word = arguments[i].text();
    if (word == "--command" || (word.starts_with('-') && !word.starts_with("--") && word.ends_with('c'))) {
      return arguments.subspan(i + 1, 1);
    }
  }
  return {};
}

}  // namespace viewshed::sources::embedded
