#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/problem.h"
#include "catalog/catalog.h"

namespace viewshed::resolver {

struct Summary;

/// Files that a statement's own text reads by path.
struct PathRead {
  /// As written, without SQL quoting. May hold a secret.
  std::string uri;
  /// In lower case: `parquet`, `binaryfile`, `read_files`, `in_file`.
  std::string format;
  /// For `read_files`: the format that it is told, in lower case.
  std::string given_format;
  /// The reader is known to descend into every subdirectory.
  bool recursive = false;
  /// Not parsed, only found by scanning text that did not parse.
  bool scanned = false;
  /// The reader is given options, which may change the columns that it finds.
  bool has_options = false;
  /// `uri` ends in a version or a metadata table, which is no part of the location.
  bool has_selector = false;
  catalog::ResolvedPath location;
  /// Nothing if the catalog cannot tell.
  std::optional<std::vector<catalog::TableOverlap>> tables;
};

/// One table, view, SQL function or path that a statement's own text reads, however often.
struct Input {
  const catalog::Table* table = nullptr;
  /// A view, or the definition of a SQL function.
  const Summary* view = nullptr;
  /// Few inputs have one, so it is kept apart.
  std::shared_ptr<PathRead> path;
  /// With none of the three: the name that the catalog does not have.
  ObjectName missing;
  /// Where it is first named, in the summary's text.
  Span span;
  /// How many of the table's or view's own columns `Origin::column` counts.
  std::uint32_t known_columns = 0;
  /// A path's columns; or the columns that the text takes from a relation whose schema is not known.
  std::vector<catalog::Field> assumed_columns;
  /// Every column that the text names, returns or compares, as `Origin::column`, in order.
  std::vector<std::uint32_t> used_columns;
};

/// What a column of an input does for an output.
enum class Role : std::uint8_t {
  // It makes the value: a source.
  kIdentity,
  kTransformation,
  kAggregation,
  kConditional,
  kWindow,
  // It only picks or orders rows: an influence.
  kJoin,
  kFilter,
  kGroupBy,
  kSort,
};

constexpr bool is_source(Role role) { return role < Role::kJoin; }

/// A column of one of a summary's own inputs. Lineage joins on these, never on names.
struct Origin {
  /// Every column of the input, known or not.
  static constexpr std::uint32_t kAllColumns = std::numeric_limits<std::uint32_t>::max();
  /// Whatever picks the rows of an input that is a view.
  static constexpr std::uint32_t kRows = kAllColumns - 1;

  /// As `input`: nothing is known of where the value comes from.
  static constexpr std::uint32_t kNoInput = kAllColumns;

  std::uint32_t input = 0;
  /// An index into the input's `known_columns`, followed by its `assumed_columns`.
  std::uint32_t column = 0;
  Role role = Role::kIdentity;
  /// Only a hash, a mask or a count of its values arrives.
  bool is_hidden = false;

  friend auto operator<=>(const Origin&, const Origin&) = default;
};

/// Sorted, without repeats.
using Origins = std::vector<Origin>;

struct OutputColumn {
  std::string name;
  catalog::Type type;
  Origins origins;
};

/// A call to code whose reads cannot be seen.
struct CodeCall {
  /// `TRANSFORM`, `reflect`, or a function's name.
  std::string name;
  /// The script or class, if known.
  std::string implementation;
  Span span;
};

/// What one view or statement reads and returns, in terms of its own inputs. Its size follows its own text, however
/// much lies beneath, so an audit stays linear. `lineage.h` sees through to the base tables.
struct Summary {
  enum class Status : std::uint8_t {
    kAnalyzed,
    /// Its engine would refuse it: a missing table or column, or a cycle. What it reads is still listed.
    kBroken,
    /// It may read more than is listed.
    kDeclined,
  };

  /// Null for a statement.
  const catalog::View* view = nullptr;
  /// Set if `view` is the definition of this SQL function.
  const catalog::Function* function = nullptr;
  /// What the spans point into.
  Place text;
  /// In the order of the text.
  std::vector<Input> inputs;
  /// For each input of which it reads only one partition: the input's index, and `key=value/key=value`.
  std::vector<std::pair<std::uint32_t, std::string>> partitions_read;
  /// The resource links through which it names some of them. A link to a database has no `name`.
  std::vector<ObjectName> links;
  std::vector<OutputColumn> columns;
  /// Not empty if a `*` stands for further columns that are not known: where they come from.
  Origins unknown_columns;
  /// The `*` is over a path, and `columns` has those of the path's tables: further ones are possible, but not expected.
  bool schema_is_borrowed = false;
  /// What picks, joins, groups or sorts the rows of every column.
  Origins row_origins;
  std::vector<CodeCall> code;
  /// Functions that it calls and that neither an engine nor a source defines, in lower case.
  std::vector<std::string> unknown_functions;
  /// The tables that an INSERT, MERGE, UPDATE, DELETE or CREATE … AS writes.
  std::vector<ObjectName> targets;
  /// What is wrong with its own text.
  std::vector<Problem> problems;
  Status status = Status::kAnalyzed;
  /// False if it, or any view beneath it, has a problem.
  bool complete = true;
  /// Its rows come in an order that a query over it may rely on.
  bool is_ordered = false;

  void report(ProblemCode code, Span span, std::string message) {
    problems.push_back({code, std::move(message), text.at(span)});
  }
};

}  // namespace viewshed::resolver
