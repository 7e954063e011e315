#include "sources/embedded/runs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "parser/parser.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

std::vector<Span> statements_of(const SqlRun& run) {
  std::vector<Span> spans;
  parser::StatementSplitter splitter(Place::whole("", std::string(run.sql.text())));
  while (const auto statement = splitter.next({run.session.dialect})) {
    spans.push_back(statement->span);
    // It takes the rest along, so that the replay finds the damage again.
    if (statement->error) break;
  }
  return spans;
}

/// Whether it is nothing but a placeholder, to which the user gave no value.
bool is_all_unknown(std::string_view statement, const InputFile& file) {
  if (!statement.starts_with("${")) return false;
  const std::string_view name = leading_name(statement.substr(2));
  return statement.substr(2 + name.size()) == "}" &&
         std::ranges::none_of(file.settings, [name](const auto& setting) { return setting.first == name; });
}

Script script_of(const SqlRun& run, const Place& text, const InputFile& file) {
  // Beeline is also the client of Spark's Thrift server.
  const bool is_spark = run.session.dialect == Dialect::kHive && file.dialect == Dialect::kSpark;
  return {.text = text,
          .dialect = is_spark ? Dialect::kSpark : run.session.dialect,
          .database = file.database,
          .pieces = std::vector<Place>(),
          .settings = run.session.settings};
}

/// False if some of its SQL is not known.
bool add_run(const SqlRun& run, bool is_elsewhere, const Place& text, const InputFile& file, Reading& reading) {
  Script script = script_of(run, text, file);
  const std::vector<Span> spans = statements_of(run);
  bool needs_database = false;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const std::string_view statement = spans[i].in(run.sql.text());
    if (is_all_unknown(statement, file)) continue;
    needs_database |= !is_one_of(leading_name(statement), {"select", "show", "describe", "set"});
    // Each statement gets a place of its own, since they may come from different lines of the script.
    const std::size_t end = i + 1 < spans.size() ? spans[i + 1].begin : run.sql.size();
    script.pieces->push_back(run.sql.slice(i == 0 ? 0 : spans[i].begin, end).place_in(text));
  }
  const bool is_known = script.pieces->size() == spans.size();
  if (script.pieces->empty()) return is_known;
  if (needs_database) start_in_database(run.session.database, text.at({run.origin, run.origin}), script);
  if (run.may_not_run || is_elsewhere) make_conditional(script);
  reading.scripts.push_back(std::move(script));
  return is_known;
}

}  // namespace

void add_runs(std::span<const SqlRun> runs, const Place& text, const InputFile& file, Reading& reading) {
  bool has_unknown_sql = false;
  std::set<std::string_view> servers;
  for (const SqlRun& run : runs) {
    // What one server is sent takes nothing away from another.
    if (!run.session.server.empty()) servers.insert(run.session.server);
    if (add_run(run, servers.size() > 1, text, file, reading) || std::exchange(has_unknown_sql, true)) continue;
    reading.leave_unread(
        "this command runs SQL that is only known when the script runs; give an export of the warehouse, and "
        "[[skip]] the script in viewshed.toml",
        text_at(text, run.origin, " "));
  }
}

void start_in_database(std::string_view database, const Place& named_at, Script& script) {
  if (database.empty()) return;
  if (!mentions(database, {"$", "{", "."})) {
    script.database = absl::AsciiStrToLower(database);
    return;
  }
  script.pieces->insert(script.pieces->begin(), text_at(named_at, named_at.span.begin, absl::StrCat("USE ", database)));
}

void make_conditional(Script& script) {
  script.conditional_pieces.resize(script.pieces->size());
  std::iota(script.conditional_pieces.begin(), script.conditional_pieces.end(), 0);
}

}  // namespace viewshed::sources::embedded
