#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "viewshed/access.h"
#include "viewshed/dialect.h"
#include "viewshed/migration.h"
#include "viewshed/results.h"
#include "viewshed/review.h"

/// Loads a warehouse's metadata and answers questions about it. Bad input is reported in results, never thrown.
namespace [[gnu::visibility("default")]] viewshed {

/// A value, or why there is none.
template <typename Value>
struct Result {
  std::optional<Value> value;
  std::string error;
};

struct Source {
  /// A file, a folder, or `-` for standard input. With `text`, only a name, whose extension shows the kind.
  std::string path;
  std::optional<std::string> text;
  /// With none, a file that is plainly Spark's or Trino's SQL is read as that, and any other as Hive's.
  std::optional<Dialect> dialect;
  /// Names and grants bind within an estate; locations compare across all.
  std::string estate;
  /// Variables and settings for this source's scripts alone. They stand above `Options::settings`.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Files that are not to be read. `path` may hold `*`, `?` and `[…]`, and a folder stands for all that it holds.
struct Skip {
  std::string path;
  std::string reason;
};

/// Gaps that are not to make an answer incomplete. One of the three patterns is set.
struct Acceptance {
  /// A view or function that was declined or is broken.
  std::string object;
  /// A database that views read and no source defines.
  std::string database;
  /// A file that was not understood whole. What was understood is still analysed.
  std::string path;
  std::string reason;
};

/// One statement: a query, or an INSERT, MERGE, UPDATE, DELETE or CREATE … AS.
struct Query {
  std::optional<Id> id;
  std::string sql;
  Dialect dialect = Dialect::kHive;
  /// May be left empty if the warehouse has only one.
  std::string estate;
  /// Why the query could not be read from its file. Its answer then holds just this.
  std::optional<Error> error;
};

/// May `user` run the statement? Without group membership, `user` may also be a group.
struct Question {
  std::string user;
  /// As after SET ROLE. Empty for the user's default roles.
  std::string role;
  /// Empty for `Options::database`.
  std::string database;
  Query query;
};

struct Options {
  /// The current database at the start of each script, and of each query.
  std::string database = "default";
  /// As from a site file, and above any.
  std::vector<std::pair<std::string, std::string>> settings;
  /// 0 is one per core. Results do not depend on it.
  unsigned threads = 0;
  /// The access models that `audit` and `who` go by. Empty means each that the sources give evidence for.
  std::vector<Model> models;
  /// Which objects to read from a live metastore, as globs of `database` or `database.name`. No `include` means all.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  /// Told how far the reading of a live metastore has come. Called from any thread, one call at a time.
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> progress;
  /// Of files with no byte order mark, as `iconv` names it. Empty for UTF-8.
  std::string encoding;
  std::vector<Skip> skips;
  std::vector<Acceptance> acceptances;
  /// The day on which the validity periods of policies are judged, as `YYYY-MM-DD`. Empty for today, in UTC.
  std::string as_of;
  std::vector<DataLabel> labels;
  std::vector<Assertion> assertions;
  /// Statements that were run. They tell who used each route, and which tables are copies.
  std::optional<std::vector<Question>> query_log;
};

struct CheckOptions {
  Model model = Model::kSqlStandard;
  /// Under `kStorage`, a listing holds only the tables that the user can read, and all views.
  bool filter_listings = false;
  /// Under `kDatabricks`, the cluster or warehouse that runs the statement.
  std::string compute;
};

struct ViewName {
  std::string estate;
  std::string database;
  std::string name;
};

/// What a question is about.
using Subject = std::variant<ViewName, Query>;

enum class ExpansionStyle : std::uint8_t {
  /// Each mention of a view becomes a subquery. May grow exponentially, and is refused past a limit.
  kSubquery,
  /// Each view becomes one common table expression.
  kCte,
};

enum class LineageDetail : std::uint8_t {
  kNames,
  /// Also what each base column does for each result.
  kRoles,
};

enum class ExpansionLanguage : std::uint8_t {
  /// The dialect of the view or query.
  kOwn,
  /// Standard SQL, as Apache Calcite reads it. A construct with no plain equal is declined, by name.
  kAnsi,
  /// Spark SQL. What is translated gives the same rows with ANSI mode on and off.
  kSpark,
  /// Trino's SQL, which is Athena's too.
  kTrino,
  /// A plan of Substrait, and no SQL.
  kSubstrait,
};

/// As `--to` spells it: `spark`, `trino`, `ansi` or `substrait`.
std::optional<ExpansionLanguage> expansion_language_named(std::string_view name);

/// The merged metadata of some sources. A view is resolved when it is first needed, and only once.
/// Threads may share a warehouse; their calls take turns.
class Warehouse {
 public:
  /// Fails only if a source cannot be read at all. With no sources, the warehouse is empty.
  [[nodiscard]] static Result<Warehouse> load(const std::vector<Source>& sources, const Options& options = {});

  Warehouse(Warehouse&& other) noexcept;
  Warehouse& operator=(Warehouse&& other) noexcept;
  ~Warehouse();

  /// Files, statements and records that could have changed the warehouse and were not understood, unless they were
  /// accepted. While there is one, no answer is complete.
  [[nodiscard]] std::vector<Error> errors() const;
  [[nodiscard]] std::vector<Error> warnings() const;

  /// By estate, then by name.
  [[nodiscard]] std::vector<ViewName> views() const;

  /// The view that a person means by `name`: in any case, quoted or not, with or without catalog and database.
  /// `estate` is tried before the others. The error suggests near names.
  [[nodiscard]] Result<ViewName> find_view(std::string_view name, std::string_view estate = {}) const;

  [[nodiscard]] Audit audit() const;

  /// What blocks the migration, or changes in it. Both fail if a pattern of `include` matches nothing.
  [[nodiscard]] Result<Audit> lint(const Migration& migration) const;
  [[nodiscard]] Result<Plan> plan(const Migration& migration) const;

  /// `lint`, with the policy applied. A known finding that lies outside the migration's part is not called fixed.
  [[nodiscard]] Result<Audit> lint(const Migration& migration, Policy policy) const;

  /// What a report on `audit` shows beside its findings, all but the rules. Only HTML shows the readers.
  [[nodiscard]] Background background(const Audit& audit, bool with_readers = true) const;

  /// Fills the estates, the digest and the dates.
  void identify(Background& background) const;

  /// Statements that close the findings which the policy does not hide. Nothing is run.
  [[nodiscard]] Remedy fix(const Policy& policy = {.min_severity = Severity::kMedium}) const;

  /// What changes from `old` to this warehouse. The policy's baseline plays no part.
  [[nodiscard]] Diff diff(const Warehouse& old, const Policy& policy = {}) const;

  /// What reads what, from the subjects down to tables and paths.
  [[nodiscard]] Graph graph(std::span<const Subject> subjects) const;

  /// One answer for each subject, in order. A batch costs less than its subjects one by one.
  [[nodiscard]] std::vector<Lineage> lineage(std::span<const Subject> subjects,
                                             LineageDetail detail = LineageDetail::kNames) const;
  [[nodiscard]] std::vector<Expansion> expand(std::span<const Subject> subjects,
                                              ExpansionStyle style = ExpansionStyle::kSubquery,
                                              ExpansionLanguage to = ExpansionLanguage::kOwn) const;

  /// One decision for each question, in order. Each call indexes the grants, so ask many at once.
  [[nodiscard]] Result<std::vector<Decision>> check(std::span<const Question> questions,
                                                    const CheckOptions& options) const;

  /// Who reads the table or view, by any route. The name is understood as by `find_view`.
  [[nodiscard]] Result<Readers> who(std::string_view table, std::string_view estate = {}) const;

  /// The reverse of `who`: every table that the user or group reads.
  [[nodiscard]] Result<Readers> read_by(std::string_view user) const;

  /// The same for patterns, columns and labels. Fails if nothing matches.
  [[nodiscard]] Result<Readers> readers(const Interest& interest) const;

  /// Writes all that was loaded as JSON Lines, with secrets masked. Loading that text gives the same answers.
  void snapshot(std::ostream& out) const;

 private:
  friend class Engine;
  struct State;
  explicit Warehouse(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Reads JSON Lines of `{"id", "sql"}`: one query for each line that is not blank, in the source's dialect and estate.
[[nodiscard]] Result<std::vector<Query>> read_queries(const Source& source);

/// The same for lines of `{"user", "query"}`, with an optional `"role"`, `"database"` and `"id"`. `"sql"` may stand for
/// `"query"`. With a database and no query, the question is SHOW TABLES.
[[nodiscard]] Result<std::vector<Question>> read_questions(const Source& source);

/// Checks syntax alone: one answer for each query, in order.
[[nodiscard]] std::vector<Parse> parse(std::span<const Query> queries, const Options& options = {});

/// Checks the syntax of each statement of a script. The ids are `file:line`.
[[nodiscard]] Result<std::vector<Parse>> parse(const Source& script, const Options& options = {});

/// The findings of an earlier JSON report.
[[nodiscard]] Result<std::vector<Finding>> read_baseline(const Source& report);

/// The rules of `Warehouse::audit`.
[[nodiscard]] std::span<const RuleInfo> rules();

[[nodiscard]] std::string_view version();

}  // namespace viewshed
