#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sources/code/engines.h"
#include "sources/code/term.h"
#include "sources/code/text.h"
#include "sources/reader.h"

namespace viewshed::sources::code {

/// Collects what one file's code does to the warehouse, and what of it could not be read. Every `code` is a part of the
/// text of a cell that was entered.
class Recorder {
 public:
  /// How the code that is being followed is reached.
  struct Context {
    /// It may not run at all.
    bool is_conditional = false;
    /// It belongs to a notebook that this one runs, and which is read on its own. Only its session counts.
    bool is_included = false;
    /// The function at hand may have returned before it.
    bool follows_return = false;
    /// The program may have ended before it.
    bool follows_exit = false;
  };

  Recorder(const InputFile& file, const Notebook& notebook, Reading& reading);

  [[nodiscard]] const Engines& engines() const { return engines_; }
  [[nodiscard]] const Origins& origins() const { return origins_; }
  Context& context() { return context_; }

  void enter(const Cell& cell) { origins_.add(cell.code); }

  void run_cell(const Place& sql);
  /// `sql` is given to Spark by the call `code`.
  void run_in_spark(const Text& sql, std::string_view code);
  void run_one_in_spark(std::span<const Text> choices, std::string_view code);
  /// `sql` is given to a cursor, an operator or a service. Only a definition counts.
  void run_in_client(const Text& sql, std::string_view database, std::string_view code);
  void use_database(std::string_view database, std::string_view code);
  void use_catalog(std::string_view catalog, std::string_view code);
  /// Empty unless it is certain.
  [[nodiscard]] const std::string& current_catalog() const { return current_catalog_; }
  void set(std::string_view key, std::string_view value, std::string_view code);

  void add_relation(CodeRelation relation, std::string_view code);
  void add_path_use(catalog::PathUse use, std::string_view code);
  void add_mount(std::string point, std::string source, std::string_view code);

  /// The reads by path are kept in a row, so that a value can take those that were met while it was worked out.
  [[nodiscard]] std::size_t count_reads() const { return reads_.size(); }
  Reads reads_since(std::size_t first);
  void drop_reads_since(std::size_t first) { reads_.resize(first); }
  /// Gives their number.
  std::size_t read_again(const Reads& reads);
  /// Others can query `relation`, so its reads are audited as a view's. That view stands beside it, as `name$reads`,
  /// since the relation's own columns are not known.
  void add_view_of_reads(const CodeRelation& relation, const Reads& reads, std::string_view code);

  void add_query_variable(std::string_view name) { script_.query_variables.emplace(name); }
  [[nodiscard]] bool is_query_variable(std::string_view name) const { return script_.may_be_query(name); }

  /// The code builds `text`. If it holds a definition or a read by path, that is a gap unless it is run or dismissed.
  void note_string(const Text& text);
  void dismiss(const Text& text);

  /// `code` is not read, which is a gap if it holds a definition.
  void pass_over(const Place& code, std::string_view reason);
  void add_gap(std::string reason, std::string_view code);

  void finish() &&;

 private:
  void add_piece(Place sql);
  void add_read(const catalog::PathUse& use);
  void drop_unused_settings();
  void report_strings();

  const InputFile& file_;
  Notebook::Kind kind_;
  Reading& reading_;
  Engines engines_;
  Origins origins_;
  Context context_;
  Script script_;
  std::vector<Place> pieces_;
  /// The pieces that stand for `spark.conf.set`, with their keys.
  std::vector<std::pair<std::size_t, std::string>> settings_;
  bool runs_in_spark_ = false;
  bool defines_ = false;
  /// The first words of definitions in strings, and all words that were run or dismissed.
  std::map<const char*, Place> definitions_;
  absl::flat_hash_set<const char*> accounted_for_;
  /// Those of `definitions_` that are only a read by path.
  absl::flat_hash_set<const char*> path_queries_;
  std::vector<Reads> reads_;
  /// The mount points that are given a source which is not known.
  absl::flat_hash_set<std::string> unknown_mounts_;
  absl::flat_hash_set<std::string> statements_run_;
  std::optional<Problem> unknown_statement_;
  std::string current_catalog_;
  /// Loops and calls pass the same code again.
  absl::flat_hash_set<std::pair<const char*, std::string>> seen_;
};

}  // namespace viewshed::sources::code
