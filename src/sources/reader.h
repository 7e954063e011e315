#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/warehouse_builder.h"
#include "sources/formats/csv.h"
#include "sources/formats/value.h"
#include "sources/script/script.h"

/// A kind of file is two functions, `is_…(const InputFile&)` and `read_…(const InputFile&, Reading&)`, and a row of the
/// table in `kinds.cpp`. Files are read apart from one another, on any thread, and merged afterwards.
namespace viewshed::sources {

struct InputFile {
  /// The whole file, without a byte order mark.
  Place text;
  /// In lower case, with its dot. Empty for standard input.
  std::string extension;
  /// Hive, unless the user stated another.
  Dialect dialect = Dialect::kHive;
  /// The current database at the start of a script.
  std::string database = "default";
  /// The first JSON document, if the file starts with one; else null.
  Value json;
  /// Whether the user stated `dialect`. If not, a reader goes by what the file shows.
  bool has_dialect = false;
  /// What the user set for this file: the settings of the run, then those of its source. The last of a key wins.
  std::vector<std::pair<std::string, std::string>> settings;
  /// The text of another file of the run, by its path. Nothing if it is not among the sources. May be null.
  /// `**/NAME` stands for the only source of that name.
  std::function<std::optional<Place>(const std::string& path)> open_source;
  /// Set if the file holds documents of several kinds: those after `json` that are of its kind.
  std::optional<std::vector<Span>> later_documents;

  [[nodiscard]] Place place_of(const Value& value) const { return text.at(value.span); }

  /// Whether it is a list of records with these fields: a CSV file, a JSON array of objects, or JSON Lines.
  [[nodiscard]] bool has_records(FieldNames fields) const;
  void for_each_record(FieldNames fields, std::vector<Problem>& errors,
                       absl::FunctionRef<void(const Value&)> visit) const;

  /// Visits `json` and each document after it.
  void for_each_document(std::vector<Problem>& errors, absl::FunctionRef<void(const Value&)> visit) const;
};

/// A property of a site file, before references and overrides are settled across files.
struct SiteSetting {
  catalog::Property property;
  bool is_final = false;
};

/// A call that runs another source, as `hive --hivevar db=mart -f views.hql` does.
struct SourceRun {
  std::string path;
  /// Those with a constant value that the source mentions, and that the user did not set.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// What one file states.
struct Reading {
  /// For the estate that the file was given in. A `Merger` adds to it.
  catalog::EstateFacts facts;
  /// For estates that the file itself names.
  std::vector<catalog::EstateFacts> named_estates;
  std::vector<SiteSetting> site_settings;
  /// Replayed last, in order, on top of what all other files state. The loader fills in their settings.
  std::vector<Script> scripts;
  std::vector<SourceRun> source_runs;
  /// Whether the dialect of `scripts` is only a default, which the loader may change by what their SQL shows.
  bool leaves_dialect_open = false;
  catalog::LoadReport report;
  /// Why nothing in the file can be used.
  std::optional<Problem> refusal;
  /// The errors that `mark_unknown` has given, so that each is given once.
  absl::flat_hash_set<std::string> unknowns;

  void add_error(std::string message, Place place, ProblemCode code = ProblemCode::kInvalidInput) {
    report.errors.push_back({code, std::move(message), std::move(place)});
  }

  /// The file of `place` seems to define or grant something that was not read. `reason` says how to close the gap.
  void leave_unread(std::string reason, Place place) {
    add_error(std::move(reason), std::move(place), ProblemCode::kUnreadFile);
  }
};

/// Visits each line, without its line break.
void for_each_line(const InputFile& file, absl::FunctionRef<void(std::string_view, Span)> visit);

}  // namespace viewshed::sources
