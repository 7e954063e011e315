#include "sources/exports/beeline.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "base/words.h"
#include "parser/parser.h"
#include "sources/exports/hive_grants.h"

namespace viewshed::sources {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
/// How far into a file its first result may stand, below Beeline's greetings.
constexpr std::size_t kPreambleBytes = 65536;
constexpr std::string_view kFraming(" \t\r|\",;\0", 8);
/// Every table that a metastore holds has this property. Only Spark prints it with spaces.
constexpr std::string_view kMetastoreProperty = "'transient_lastDdlTime'";
constexpr std::string_view kSparkProperty = "'transient_lastDdlTime' = ";

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view line, Words prefixes) {
  return std::ranges::any_of(prefixes, [line](std::string_view prefix) { return line.starts_with(prefix); });
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  absl::ConsumePrefix(&text, "\r");
  absl::ConsumePrefix(&text, "\n");
  return line;
}

std::string_view take_word(std::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n(;"));
  text.remove_prefix(word.size());
  return word;
}

std::string_view without_framing(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(kFraming)));
  return line.substr(0, line.find_last_not_of(kFraming) + 1);
}

bool is_rule(std::string_view line) { return line.starts_with("+-") && line.find_first_not_of("+- ") == kNone; }

bool is_ddl_header(std::string_view line) {
  return is_one_of(without_framing(line), {"createtab_stmt", "createdb_stmt"});
}

struct Definition {
  bool is_view = false;
  std::string_view name;
};

/// What the row starts to define, if anything. Hive 4 follows a table with an ALTER for each constraint.
std::optional<Definition> definition_in(std::string_view line) {
  std::string_view rest = without_framing(line);
  if (!is_one_of(take_word(rest), {"CREATE", "ALTER"})) return std::nullopt;
  std::string_view word = take_word(rest);
  while (is_one_of(word, {"EXTERNAL", "TEMPORARY", "TRANSACTIONAL", "MANAGED", "MATERIALIZED", "OR", "REPLACE"})) {
    word = take_word(rest);
  }
  if (!is_one_of(word, {"TABLE", "VIEW", "DATABASE"})) return std::nullopt;
  return Definition{is_one_of(word, {"VIEW"}), take_word(rest)};
}

/// What was typed, if the line is a prompt.
std::optional<std::string_view> command_in(std::string_view line) {
  const std::size_t end = line.find('>');
  if (end == kNone) return std::nullopt;
  const std::string_view prompt = line.substr(0, end);
  const std::string_view command = line.substr(end + 1);
  std::string_view rest = command;
  const bool is_connection = !prompt.empty() && absl::ascii_isdigit(static_cast<unsigned char>(prompt[0])) &&
                             absl::StrContains(prompt.substr(0, 12), ": jdbc:");
  // The other prompts could also be the start of a comparison.
  const bool is_plain = (is_one_of(prompt, {"", "hive", "beeline", "spark-sql"}) || prompt.starts_with("hive (")) &&
                        is_one_of(take_word(rest), {"SHOW", "USE", "SET"});
  return is_connection || is_plain || prompt.starts_with(". . ") ? std::optional(command) : std::nullopt;
}

bool starts_change(std::string_view text) {
  return is_one_of(take_word(text), {"CREATE", "ALTER", "DROP", "GRANT", "REVOKE", "DENY"});
}

bool is_failure(std::string_view line) { return starts_with_any(line, {"Error: ", "FAILED: "}); }

bool is_log_line(std::string_view line) {
  std::string_view after_count = line.substr(std::min(line.size(), line.find_first_not_of("0123456789,")));
  absl::ConsumePrefix(&after_count, "No");
  return line == "OK" ||
         starts_with_any(after_count, {" row selected", " rows selected", " row affected", " rows affected"}) ||
         starts_with_any(line,
                         {"INFO  : ", "WARN  : ", "DEBUG : ", "ERROR : ", "WARNING: ", "SLF4J: ", "Connecting to ",
                          "Connected to: ", "Driver: ", "Transaction isolation: ", "Beeline version ",
                          "Closing: ", "Time taken: "});
}

/// Whether the text is several printed statements with nothing between them.
bool lacks_semicolons(const InputFile& file) {
  const std::string_view text = file.text.text();
  std::string_view rest = absl::StripLeadingAsciiWhitespace(text);
  const std::optional<Definition> first = definition_in(take_line(rest));
  if (!first || (!first->name.starts_with('`') && !absl::StrContains(text, kMetastoreProperty))) return false;
  if (!absl::StrContains(rest, "\nCREATE ")) return false;
  parser::StatementSplitter splitter(file.text);
  std::uint32_t end = file.text.span.begin;
  for (;;) {
    const auto piece = splitter.next({file.dialect});
    if (absl::StrContains(file.text.at({end, piece ? piece->span.begin : file.text.span.end}).text(), ';'))
      return false;
    if (!piece) return true;
    end = piece->span.end;
  }
}

/// Spark's statement is one cell, whose line breaks `tsv2` and `csv2` delete: `USING parquetLOCATION 's3://…'`.
void separate_fused_clauses(std::string& statement) {
  for (const std::string_view before : {")USING ", " BUCKETS"}) {
    const std::size_t found = statement.find(before);
    if (found == kNone) continue;
    const std::size_t end = statement.find_first_of(" (", found + before.size());
    const std::string_view head = std::string_view(statement).substr(0, end);
    for (const std::string_view clause :
         {"OPTIONS", "PARTITIONED", "CLUSTERED", "CLUSTER", "COMMENT", "LOCATION", "TBLPROPERTIES", "ROW", "STORED"}) {
      if (!head.ends_with(clause)) continue;
      statement.insert(head.size() - clause.size(), " ");
      break;
    }
  }
}

bool has_line_comment(const Script& script) {
  const std::vector<parser::Lexeme> lexemes = parser::lex(script.text, {script.dialect});
  return !lexemes.empty() &&
         absl::StrContains(script.text.at({lexemes.back().span.end, script.text.span.end}).text(), "--");
}

void warn_of_losses(const InputFile& file, bool has_views, Reading& reading) {
  reading.report.warnings.push_back(
      {ProblemCode::kIncompleteExport,
       absl::StrCat("SHOW CREATE TABLE prints no owners and no partition locations",
                    has_views ? ", nor the database that was current when a Spark view was made; a view's bare names "
                                "are taken from its own database"
                              : ""),
       file.text.at({})});
}

/// Cuts the output into results. What is no row ends a result, and text that then belongs to none is an error, so no
/// line of a view can pass for a log line and hide the rest.
class OutputReader {
 public:
  OutputReader(const InputFile& file, Reading& reading)
      : file_(file),
        reading_(reading),
        rest_(file.text.text()),
        is_quoted_(absl::StrContains(rest_, "\n\"CREATE ") || absl::StrContains(rest_, "\n\"  `") ||
                   rest_.starts_with("\"CREATE ")),
        database_(file.database) {}

  void read() {
    while (!rest_.empty()) read_line(next_line());
    if (is_in_table_) {
      reading_.add_error("this table of Beeline's is never closed; the file may have been cut short", place_of(start_),
                         ProblemCode::kIncompleteExport);
    }
    finish_result();
    if (!reading_.scripts.empty()) warn_of_losses(file_, has_views_, reading_);
    if (has_flattened_views_) {
      reading_.report.warnings.push_back(
          {ProblemCode::kIncompleteExport,
           "Spark's views have lost their line breaks here, so words may have fused; export with --outputformat=table",
           file_.text.at({})});
    }
  }

 private:
  enum class State : std::uint8_t { kPreamble, kBetweenResults, kStatement, kGrants, kNames, kUnusedResult };

  std::string_view next_line() {
    ++line_number_;
    return take_line(rest_);
  }

  [[nodiscard]] Place place_of(std::string_view line) const {
    const auto begin = static_cast<std::uint32_t>(line.data() - file_.text.source->text().data());
    return file_.text.at({begin, begin + static_cast<std::uint32_t>(line.size())});
  }

  void read_line(std::string_view line) {
    if (absl::StripAsciiWhitespace(line).empty()) {
      text_ += '\n';
      return;
    }
    const bool is_ddl_row = state_ == State::kStatement && line.starts_with('|') && start_.starts_with('|');
    const bool follows_rule = std::exchange(follows_rule_, is_rule(line));
    if (is_rule(line)) {
      // Between two rules with no row between them, one table ends and the next starts.
      if (follows_rule) start(State::kBetweenResults, line);
      is_in_table_ = false;
      text_ += '\n';
    } else if (is_ddl_header(line) && line.starts_with('|')) {
      // A table repeats its header every 100 rows, even within a statement.
      text_ += '\n';
    } else if (const std::optional<Definition> definition = definition_in(line)) {
      start(State::kStatement, line);
      definition_ = *definition;
      append_row(line);
    } else if (!is_ddl_row && read_other_than_row(line)) {
      is_in_table_ = false;
    } else if (const bool is_stray = follows_rule && !line.starts_with('|') && state_ != State::kUnusedResult;
               !is_stray && state_ == State::kStatement) {
      append_row(line);
    } else if (!is_stray && state_ == State::kGrants) {
      append_cells(line);
    } else if (is_stray || !is_harmless(line, follows_rule)) {
      reject(line);
    }
  }

  /// Whether a line outside any statement or list of grants is a greeting, a name, or the rest of a known error.
  [[nodiscard]] bool is_harmless(std::string_view line, bool follows_rule) const {
    if (state_ == State::kNames) return without_framing(line).find_first_of(" \t,;:{<") == kNone;
    return state_ == State::kUnusedResult || (state_ == State::kPreamble && !follows_rule && !starts_change(line));
  }

  void reject(std::string_view line) {
    start(State::kUnusedResult, line);
    reading_.add_error("this line belongs to no result that viewshed reads", place_of(line));
  }

  bool read_other_than_row(std::string_view line) {
    if (const std::optional<std::string_view> command = command_in(line)) {
      start(State::kBetweenResults, line);
      command_ = line.starts_with(". . ") ? absl::StrCat(command_, " ", *command) : std::string(*command);
      if (!line.starts_with(". . ") && starts_change(*command)) {
        reading_.add_error("a statement that was typed at a prompt is not applied; export again, or put it in a script",
                           place_of(line), ProblemCode::kUnsupported);
      }
      std::string_view words = command_;
      if (is_one_of(take_word(words), {"USE"})) database_ = absl::StrReplaceAll(take_word(words), {{"`", ""}});
    } else if (is_failure(line)) {
      start(State::kUnusedResult, line);
      reading_.add_error("a statement of the export failed, so what it would have printed is missing", place_of(line),
                         ProblemCode::kIncompleteExport);
    } else if (is_log_line(line) || is_ddl_header(line)) {
      start(state_ == State::kPreamble ? State::kPreamble : State::kBetweenResults, line);
    } else if (is_hive_grants_header(line) || is_lone_header(line, {"role"})) {
      start(State::kGrants, line);
      append_cells(line);
    } else if (is_lone_header(line, {"tab_name", "database_name"})) {
      start(State::kNames, line);
    } else {
      return false;
    }
    return true;
  }

  /// A header of one word could also be a line of a view.
  [[nodiscard]] bool is_lone_header(std::string_view line, Words columns) const {
    return state_ != State::kStatement && is_one_of(without_framing(line), columns);
  }

  void start(State state, std::string_view line) {
    finish_result();
    state_ = state;
    start_ = line;
    first_line_ = line_number_;
  }

  void append_cells(std::string_view line) {
    is_in_table_ = line.starts_with('|');
    absl::StrAppend(&text_, absl::StrReplaceAll(line, {{std::string_view("\0", 1), "\""}}), "\n");
  }

  /// Framing becomes spaces, so that lines and columns stay those of the file.
  void append_row(std::string_view line) {
    if (start_.starts_with('|') && line.starts_with('|')) {
      append_table_cell(line);
    } else if (is_quoted_ && line.starts_with('"')) {
      append_quoted_cell(line);
    } else {
      absl::StrAppend(&text_, absl::StrReplaceAll(line, {{std::string_view("\0", 1), " "}}), "\n");
    }
  }

  /// Spark's cell has many lines, any of which may start or end with a bar of its own.
  void append_table_cell(std::string_view line) {
    is_in_table_ = true;
    text_ += ' ';
    for (line.remove_prefix(1);; line = next_line()) {
      std::string_view cell = absl::StripTrailingAsciiWhitespace(line);
      std::string_view after = cell.ends_with('|') ? absl::StripLeadingAsciiWhitespace(rest_) : rest_;
      const bool is_last = after.empty();
      const std::string_view next = take_line(after);
      const bool ends = is_last || is_rule(next);
      const bool closes = (ends || next.starts_with("| ")) && !cell.ends_with("||") && absl::ConsumeSuffix(&cell, "|");
      absl::StrAppend(&text_, absl::StripTrailingAsciiWhitespace(cell), "\n");
      if (closes || ends) return;
    }
  }

  void append_quoted_cell(std::string_view line) {
    text_ += ' ';
    std::ptrdiff_t quotes = 1;
    for (line.remove_prefix(1);; line = next_line()) {
      quotes += std::ranges::count(line, '"');
      const bool closes = quotes % 2 == 0;
      absl::StrAppend(&text_, absl::StrReplaceAll(closes ? line.substr(0, line.rfind('"')) : line, {{"\"\"", "\""}}),
                      "\n");
      if (closes) return;
      if (rest_.empty()) break;
    }
    reading_.add_error("a quote in this statement is never closed; the file may have been cut short", place_of(start_),
                       ProblemCode::kIncompleteExport);
  }

  Place take_text() {
    const Span whole = Span::whole(text_);
    const LineColumn start{first_line_, 1};
    return {std::make_shared<const SourceText>(file_.text.source->name(), std::exchange(text_, {}), start), whole};
  }

  void finish_result() {
    if (state_ == State::kStatement) finish_statement();
    if (state_ == State::kGrants) read_hive_grants(take_text(), command_, reading_);
    text_.clear();
  }

  /// For a name that was printed without its database.
  [[nodiscard]] std::string database_asked_for() const {
    std::string_view words = command_;
    const bool asks = is_one_of(take_word(words), {"SHOW"}) && is_one_of(take_word(words), {"CREATE"});
    take_word(words);
    const std::vector<std::string> parts = absl::StrSplit(absl::StrReplaceAll(take_word(words), {{"`", ""}}), '.');
    return asks && parts.size() > 1 ? parts[parts.size() - 2] : database_;
  }

  void finish_statement() {
    absl::StripTrailingAsciiWhitespace(&text_);
    const bool is_one_line = !absl::StrContains(text_, '\n');
    const bool is_of_spark =
        absl::StrContains(text_, kSparkProperty) ||
        (!definition_.is_view && (absl::StrContains(text_, "\nUSING ") || absl::StrContains(text_, ")USING ")));
    if (is_one_line && !definition_.is_view) separate_fused_clauses(text_);
    const Script& script = reading_.scripts.emplace_back(
        Script{.text = take_text(),
               .dialect = is_of_spark ? Dialect::kSpark : file_.dialect,
               .database = absl::StrContains(definition_.name, '.') ? file_.database : database_asked_for(),
               .is_printed = true});
    has_views_ |= definition_.is_view;
    if (!definition_.is_view || !is_one_line || start_.starts_with('|')) return;
    has_flattened_views_ |= is_of_spark;
    if (!has_line_comment(script)) return;
    (script.dialect == Dialect::kSpark ? reading_.report.errors : reading_.report.warnings)
        .push_back({ProblemCode::kIncompleteExport,
                    "this view is one line with a -- comment; if Spark printed it, its line breaks are lost and the "
                    "comment hides the rest. Export with --outputformat=table",
                    place_of(start_)});
  }

  const InputFile& file_;
  Reading& reading_;
  std::string_view rest_;
  std::uint32_t line_number_ = 0;
  /// Whether cells are wrapped in `"`, not in NUL bytes. Otherwise a line in quotes is a string.
  bool is_quoted_;
  /// From the prompts, if there are any.
  std::string command_;
  std::string database_;
  bool has_views_ = false;
  bool has_flattened_views_ = false;

  /// The result being read.
  State state_ = State::kPreamble;
  std::string_view start_;
  std::uint32_t first_line_ = 1;
  std::string text_;
  Definition definition_;
  bool is_in_table_ = false;
  bool follows_rule_ = false;
};

}  // namespace

bool is_beeline_output(const InputFile& file) {
  bool has_prompts = false;
  for (std::string_view rest = file.text.text().substr(0, kPreambleBytes); !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (is_ddl_header(line) || is_hive_grants_header(line)) return true;
    has_prompts |= command_in(line).has_value() || is_log_line(line);
    if (!definition_in(line)) continue;
    return has_prompts || absl::StrContains(std::string_view("|\"\0", 3), line.front()) ||
           absl::StrContains(rest, std::string_view("\n\0", 2)) || lacks_semicolons(file);
  }
  return false;
}

void read_beeline_output(const InputFile& file, Reading& reading) { OutputReader(file, reading).read(); }

void warn_if_printed(const InputFile& script, Reading& reading) {
  const std::string_view text = script.text.text();
  if (absl::StrContains(text, kMetastoreProperty)) {
    warn_of_losses(script, absl::StrContains(text, "CREATE VIEW "), reading);
  }
}

}  // namespace viewshed::sources
