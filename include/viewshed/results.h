#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "viewshed/dialect.h"

/// What viewshed answers. Members have the names of the JSON keys; an empty string does not apply.
/// Databases are `db`, objects `db.name` and columns `db.table.column`. Lists of names are sorted. Secrets are masked.
namespace [[gnu::visibility("default")]] viewshed {

/// Lines and columns count from 1, and columns count characters. `line` is 0 for a fact that stands in no text.
struct Position {
  /// Empty within a query that was given as text.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// Something wrong with the input.
struct Error {
  /// Such as `syntax-error` or `unknown-table`.
  std::string code;
  std::string message;
  Position position;
};

/// The caller's name for a query, handed back with its answer.
struct Id {
  std::string text;
  /// `text` is a JSON value other than a string, such as a number.
  bool is_json = false;
};

/// What a view or query reaches, through every view beneath it.
struct Lineage {
  struct Path {
    /// As written.
    std::string uri;
    /// In canonical form, through mounts and the default file system.
    std::string location;
  };
  /// What a base column does for a result. The first five make a value; the others only pick or order rows.
  enum class Role : std::uint8_t {
    kIdentity,
    kTransformation,
    kAggregation,
    kConditional,
    kWindow,
    kJoin,
    kFilter,
    kGroupBy,
    kSort,
  };
  struct Use {
    std::string estate;
    /// `db.table`; or, for files that no table claims, their canonical location.
    std::string dataset;
    bool is_path = false;
    std::string column;
    Role role = Role::kIdentity;
  };
  struct Column {
    std::string name;
    /// As Hive spells it, or `unknown`.
    std::string type;
    /// The base columns that make the value.
    std::vector<std::string> sources;
    /// The base columns that only filter, join, group or sort rows.
    std::vector<std::string> influences;
    /// Only with `LineageDetail::kRoles`.
    std::vector<Use> uses;
  };

  std::optional<Id> id;
  std::string estate;
  /// Base tables.
  std::vector<std::string> reads;
  std::vector<std::string> views;
  std::vector<Path> paths;
  /// Names that no source defines. Each may be a table or a view.
  std::vector<std::string> unresolved;
  /// The tables that a statement writes.
  std::vector<std::string> writes;
  std::vector<Column> columns;
  /// False if text did not parse or a name did not resolve. There may then be more reads than are listed.
  bool complete = false;
  std::vector<Error> errors;

  /// Only with `LineageDetail::kRoles`: what picks or orders the rows of every column.
  std::vector<Use> row_uses;
  /// Not in JSON: `id` is the name of a view.
  bool is_view = false;
};

/// A view or query with every view replaced by its definition.
struct Expansion {
  std::optional<Id> id;
  std::string estate;
  /// Empty if there is no expansion; `errors` then says why.
  std::string sql;
  std::vector<Error> errors;
  /// What was assumed, such as the version of Hive.
  std::vector<std::string> notes;
  /// With `ExpansionLanguage::kSubstrait`, in the place of `sql`: the plan, in Substrait's JSON form.
  std::string plan;
};

/// Whether one statement parses.
struct Parse {
  std::optional<Id> id;
  bool ok = false;
  std::vector<Error> errors;
};

enum class Severity : std::uint8_t { kLow, kMedium, kHigh };
enum class Confidence : std::uint8_t { kLow, kMedium, kHigh };

/// How a path lies to a table's files. `kPossible` is a glob, or hosts that may be one cluster.
enum class Relation : std::uint8_t { kSame, kInside, kContains, kPossible };

std::string_view to_string(Severity severity);
std::string_view to_string(Confidence confidence);
std::string_view to_string(Relation relation);
std::optional<Severity> severity_named(std::string_view name);
std::optional<Confidence> confidence_named(std::string_view name);

/// Part of a source line, cut in three around the text that it points at.
struct Label {
  Position position;
  std::string before;
  std::string marked;
  std::string after;
  std::string message;
  /// Just past the marked text, in the same line.
  std::uint32_t end_column = 0;
};

/// Some of those who gain by a finding, and what lets them in.
struct Admission {
  /// A group, a role or a user.
  std::string principal;
  /// How many of its members gain. 0 for a user, and where the members are not known.
  std::size_t count = 0;
  /// The grant or policy. May be empty.
  std::string by;
};

/// One exposure, or one doubt.
struct Finding {
  std::string rule;
  Severity severity = Severity::kLow;
  Confidence confidence = Confidence::kHigh;
  /// Where the cause stands: the view whose own text holds a URI, a table, a mount point or a setting.
  std::string object;
  std::string estate;
  /// The table that is exposed.
  std::string target;
  std::string target_estate;
  /// As written.
  std::string uri;
  std::optional<Relation> relation;
  /// The mount point through which two spellings meet, or which is bypassed.
  std::string mount;
  /// For a cause that touches many tables: the first 100, and how many there are.
  std::vector<std::string> tables;
  std::size_t tables_count = 0;
  /// The columns of `target` whose values the view returns.
  std::vector<std::string> columns;
  /// The nearest 100 views that inherit the finding, and how many there are. No count where views cannot inherit it.
  std::vector<std::string> reached_by;
  std::optional<std::size_t> reached_by_count;
  /// Who gains data that the table's own policies keep from them: the first 100, and how many there are. No count
  /// where no source tells.
  std::vector<std::string> exposed_to;
  std::optional<std::size_t> exposed_to_count;
  std::string message;
  Position position;
  std::vector<std::string> notes;
  /// What to do, in words.
  std::string help;
  /// A statement that removes the finding, for a person to review.
  std::string fix;
  /// Who could no longer use the view after `fix`, in the form of `exposed_to`.
  std::vector<std::string> would_lose;
  std::optional<std::size_t> would_lose_count;
  /// The same in every run that has this cause, wherever its text stands.
  std::string fingerprint;

  /// Not in JSON: the cause's source line, then related ones.
  std::vector<Label> labels;
  /// One route down to what is exposed: the shortest from somebody in `exposed_to`, and only then in JSON; or else one
  /// from an inheriting view.
  std::vector<std::string> chain;

  /// Equal for the findings that one change closes, such as `view mart.pay`. Only an audit sets it.
  std::string cause;
  /// In JSON, `labels`: those of the data that it exposes raw.
  std::vector<std::string> data_labels;
  /// Whether everyone gains; and the groups and grants that admit those who do.
  bool everyone = false;
  std::vector<Admission> admitted;
  /// Set if `exposed_to` is cut short. It changes when the whole list does.
  std::string exposed_to_digest;
  /// The first 100 of those who gain and still get the data, by another route, once the finding is fixed.
  std::vector<std::string> kept_by;
  /// The first 100 users whose logged queries took this route, and how many queries did. No count without a log.
  std::vector<std::string> used_by;
  std::optional<std::size_t> uses;
  /// In a diff: the changes that made it.
  std::vector<std::string> because;
  /// Not in JSON: in a baseline, it stood among the ignored findings.
  bool was_ignored = false;
};

/// What an audit saw, and what it did not.
struct Coverage {
  struct Declined {
    /// A view or function; or, for a statement or record that could not be read, its `file:line:column`.
    std::string object;
    std::string estate;
    std::string reason;
    Position position;
  };
  /// A file that seems to define or grant something, and was not read, or not whole.
  struct Unread {
    std::string file;
    std::string reason;
  };
  /// What views read from a database that no source defines.
  struct Missing {
    std::string database;
    std::string estate;
    std::vector<std::string> tables;
    std::size_t views_count = 0;
  };
  /// A gap that the user accepted, or a file that they had skipped, with their reason.
  struct Accepted {
    /// A file, a `file:line:column`, a view or a database.
    std::string object;
    std::string estate;
    std::string reason;
  };

  std::size_t tables = 0;
  std::size_t views = 0;
  /// Views of which every read is known.
  std::size_t analyzed = 0;
  std::vector<Declined> declined;
  /// Views and functions that their engine would refuse. Their reads were still checked.
  std::vector<std::string> broken;
  /// Files in a folder that say nothing of this warehouse.
  std::vector<std::string> skipped_files;
  /// Statements that cannot change the warehouse.
  std::size_t skipped_statements = 0;
  /// What could not be checked for lack of evidence.
  std::vector<std::string> notes;
  /// Doubts about the sources, such as two definitions of one name.
  std::vector<Error> warnings;
  std::vector<Unread> unread;
  /// A view that reads from one of these is neither broken nor declined for it.
  std::vector<Missing> missing;
  /// Views that were analysed, and read a path whose files could be any table's.
  std::vector<Declined> unknown_paths;
  std::vector<Accepted> accepted;
  /// How files were taken where nothing said so, such as the dialect in which they were read.
  std::vector<std::string> assumptions;
  /// Assertions that could be neither proved nor broken, with the evidence that would decide each.
  std::vector<Declined> undecided;

  /// Whether there is no gap, but for those that were accepted.
  [[nodiscard]] bool is_complete() const {
    return declined.empty() && broken.empty() && unread.empty() && missing.empty() && unknown_paths.empty() &&
           undecided.empty();
  }
};

/// The findings that a `Policy` took out of an audit.
struct Hidden {
  struct Ignored {
    Finding finding;
    std::string reason;
    std::string expires;
  };

  std::vector<Ignored> ignored;
  /// Known to the baseline.
  std::size_t baseline = 0;
  /// Below the least severity or confidence asked for.
  std::size_t filtered = 0;
};

struct AssertionResult {
  enum class Status : std::uint8_t { kProved, kBroken, kUndecided };
  std::string name;
  Status status = Status::kUndecided;
};
std::string_view to_string(AssertionResult::Status status);

struct Audit {
  /// Gravest first.
  std::vector<Finding> findings;
  Coverage coverage;
  Hidden hidden;
  /// The baseline's findings that are gone.
  std::vector<Finding> fixed;
  /// One for each of `Options::assertions`, in order.
  std::vector<AssertionResult> assertions;
};

/// One rule of `audit` or `lint`.
struct RuleInfo {
  std::string_view id;
  Severity severity = Severity::kLow;
  std::string_view summary;
  std::string_view why;
  std::string_view remedy;
  /// The examples, in `dialect`: after `given`, and with the CSV `mounts` and the JSON `clusters`, `bad` raises the
  /// rule and `good` does not.
  std::string_view mounts;
  std::string_view clusters;
  std::string_view given;
  std::string_view bad;
  std::string_view good;
  /// For a rule of `lint`: the pattern that the examples give to `--include`.
  std::string_view include;
  Dialect dialect = Dialect::kSpark;
  /// What the examples need in `viewshed.toml`.
  std::string_view config;
};

}  // namespace viewshed
