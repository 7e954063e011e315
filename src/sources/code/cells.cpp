#include "sources/code/cells.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <string>
#include <utility>

#include "parser/boundaries.h"
#include "sources/code/tokens.h"

namespace viewshed::sources::code {
namespace {

constexpr std::string_view kDatabricksHeader = "Databricks notebook source";
constexpr std::string_view kFabricHeader = "Fabric notebook source";
constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr std::string_view kDivider = "COMMAND ----------";

std::string_view comment_mark(Language language) {
  if (language == Language::kSql) return "--";
  return language == Language::kScala ? "//" : "#";
}

/// What follows the comment mark that `line` starts with. Empty if it starts with none.
std::string_view comment_in(std::string_view line, Language language) {
  line = absl::StripLeadingAsciiWhitespace(line);
  if (!absl::ConsumePrefix(&line, comment_mark(language))) return "";
  do {
    line = absl::StripLeadingAsciiWhitespace(line);
  } while (absl::ConsumePrefix(&line, kNoBreakSpace));
  return line;
}

std::string_view first_line_of(std::string_view text) { return text.substr(0, text.find_first_of("\r\n")); }

struct Export {
  Language language;
  Notebook::Kind kind;
};

std::optional<Export> export_of(const InputFile& file) {
  const std::string_view text = file.text.text();
  const std::string_view first = first_line_of(absl::StripLeadingAsciiWhitespace(text));
  for (const Language language :
       {Language::kSql, Language::kScala, file.extension == ".r" ? Language::kR : Language::kPython}) {
    if (comment_in(first, language).starts_with(kDatabricksHeader)) return {{language, Notebook::Kind::kDatabricks}};
    if (comment_in(first, language).starts_with(kFabricHeader)) return {{language, Notebook::Kind::kOther}};
  }
  if (!is_any_of(file.extension, {".py", ".scala", ".r", ".sql"})) return std::nullopt;
  const Language language = language_named(std::string_view(file.extension).substr(1)).value_or(Language::kSql);
  // A licence above the header, or a formatter, can hide that it is a notebook.
  const std::string plain = absl::StrReplaceAll(text, {{kNoBreakSpace, " "}});
  const auto has_line = [&](std::string_view words) {
    const std::string line = absl::StrCat("\n", comment_mark(language), " ", words);
    return absl::StrContains(plain, line) || plain.starts_with(std::string_view(line).substr(1));
  };
  if (has_line(kDivider) || has_line("MAGIC %") || has_line(kDatabricksHeader)) {
    return {{language, Notebook::Kind::kDatabricks}};
  }
  return language == Language::kSql ? std::nullopt : std::optional<Export>({language, Notebook::Kind::kJob});
}

bool divides_cells(std::string_view comment) {
  return std::ranges::any_of(Words{kDivider, "CELL ****", "PARAMETERS CELL ****", "MARKDOWN ****", "METADATA ****"},
                             [comment](std::string_view mark) { return comment.starts_with(mark); });
}

/// Without the empty lines and the comments, such as a title, at its start.
std::string_view from_first_code(std::string_view text, Language language) {
  text = absl::StripLeadingAsciiWhitespace(text);
  while (text.starts_with(comment_mark(language))) {
    text = absl::StripLeadingAsciiWhitespace(text.substr(first_line_of(text).size()));
  }
  return text;
}

/// Whether what follows `%%sql` on its line is options or a connection, and not the start of a statement.
bool is_magic_options(std::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  const std::string_view word = line.substr(0, line.find(' '));
  return word.starts_with('-') || absl::StrContains(word, "://") || line.ends_with("<<");
}

/// In Jupyter, `%sql` with a statement on its line takes only that line, and Python may follow.
bool is_line_magic(std::string_view rest) {
  const std::string_view line = first_line_of(rest);
  if (absl::StripAsciiWhitespace(line).empty()) return false;
  return is_magic_options(line) || absl::StrContains(rest, "%sql");
}

}  // namespace

std::optional<Language> language_named(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (is_any_of(lower, {"sql", "sparksql", "spark_sql", "hive"})) return Language::kSql;
  if (is_any_of(lower, {"python", "python3", "py", "pyspark"})) return Language::kPython;
  if (is_any_of(lower, {"scala", "spark"})) return Language::kScala;
  if (is_any_of(lower, {"r", "sparkr"})) return Language::kR;
  if (is_any_of(lower, {"md", "md-sandbox", "markdown", "html", "latex", "skip"})) return Language::kProse;
  // These send their cell to another engine.
  if (is_any_of(lower, {"bigquery", "tsql"})) return Language::kProse;
  if (is_any_of(lower, {"sh", "bash", "fs"})) return Language::kOther;
  return std::nullopt;
}

Cell apply_magic(Cell cell) {
  std::string_view rest = from_first_code(cell.code.text(), cell.language);
  if (!absl::ConsumePrefix(&rest, "%")) {
    if (parser::starts_with_definition(rest)) cell.language = Language::kSql;
    return cell;
  }
  const bool is_cell_magic = absl::ConsumePrefix(&rest, "%");
  const auto is_in_name = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
  rest.remove_prefix(name.size());
  std::optional<Language> language = language_named(name);
  const std::string_view options = first_line_of(rest);
  if (!is_cell_magic &&
      (!language || (language == Language::kSql && cell.language == Language::kPython && is_line_magic(rest)))) {
    // `%run`, `%pip` and their like are lines of IPython.
    cell.language = Language::kPython;
    return cell;
  }
  if (is_cell_magic && is_any_of(name, {"time", "timeit", "capture", "local"})) language = cell.language;
  if (is_cell_magic && name == "spark" && absl::StrContains(options, "-c sql")) language = Language::kSql;
  if (is_cell_magic && is_magic_options(options)) rest.remove_prefix(options.size());
  cell.language = language.value_or(Language::kOther);
  cell.code.span.begin = cell.code.span.end - static_cast<std::uint32_t>(rest.size());
  return cell;
}

bool is_source_file(const InputFile& file) { return export_of(file).has_value(); }

Notebook split_source_file(const InputFile& file) {
  const auto [language, kind] = export_of(file).value_or(Export{Language::kOther, Notebook::Kind::kJob});
  if (kind == Notebook::Kind::kJob) return {kind, {{language, file.text}}};

  // The marks are blanked out, so that positions stay.
  std::string text(file.text.source->text());
  std::vector<Cell> cells = {{language, file.text}};
  bool is_empty = true;
  const auto start_cell = [&](std::uint32_t end_of_last, std::uint32_t begin) {
    cells.back().code.span.end = end_of_last;
    cells.push_back({language, file.text.at({begin, file.text.span.end})});
    is_empty = true;
  };
  for_each_line(file, [&](std::string_view line, Span span) {
    std::string_view comment = comment_in(line, language);
    if (divides_cells(comment)) {
      start_cell(span.begin, span.end);
      cells.back().holds_parameters = comment.starts_with("PARAMETERS");
      return;
    }
    const bool is_marked =
        absl::ConsumePrefix(&comment, "MAGIC") && (comment.empty() || !absl::ascii_isalnum(comment[0]));
    if (!is_marked && from_first_code(line, language).empty()) return;
    // Someone who edits an export by hand may leave out the divider.
    if (!is_empty && is_marked != (cells.back().margin > 0)) start_cell(span.begin, span.begin);
    is_empty = false;
    if (!is_marked) return;
    const bool is_wide = absl::ConsumePrefix(&comment, kNoBreakSpace);
    const std::size_t mark = line.size() - comment.size();
    std::fill_n(text.begin() + span.begin, mark, ' ');
    if (cells.back().margin == 0) cells.back().code.span.begin = span.begin;
    cells.back().margin = is_wide ? mark : mark + 1;
  });
  const Place unmarked = Place::whole(file.text.source->name(), std::move(text));
  for (Cell& cell : cells) {
    cell.code.source = unmarked.source;
    const bool lacks_magic = cell.margin > 0 && !from_first_code(cell.code.text(), language).starts_with('%');
    cell = apply_magic(std::move(cell));
    if (lacks_magic && !parser::starts_with_definition(from_first_code(cell.code.text(), language))) {
      cell.language = Language::kOther;
    }
  }
  return {kind, std::move(cells)};
}

}  // namespace viewshed::sources::code
