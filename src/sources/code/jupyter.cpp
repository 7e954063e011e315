#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "sources/code/cells.h"

namespace viewshed::sources::code {
namespace {

constexpr std::string_view kDatabricksMetadata = "application/vnd.databricks.v1+notebook";
constexpr std::size_t kWidestMargin = 40;

const Value& notebook_in(const InputFile& file) {
  return file.json["properties"].has("nbformat") ? file.json["properties"] : file.json;
}

Language language_of_notebook(const Value& metadata) {
  for (const Value* name : {&metadata[kDatabricksMetadata]["language"], &metadata["language_info"]["name"],
                            &metadata["kernelspec"]["language"]}) {
    if (const std::optional<Language> language = language_named(name->text)) return *language;
  }
  return Language::kPython;
}

/// Jupyter saves each line of a cell on a line of the file. A margin then keeps the file's lines and columns.
Cell joined_cell(const InputFile& file, std::span<const Value> lines, Language language) {
  const SourceText& source = *file.text.source;
  LineColumn start = source.position(lines.front().span.begin);
  const bool is_laid_out =
      start.column <= kWidestMargin && source.position(lines.back().span.begin).line + 1 == start.line + lines.size();
  const std::size_t margin = is_laid_out ? std::exchange(start.column, 1) - 1 : 0;
  std::string text;
  for (const Value& line : lines) {
    for (const char c : line.text) {
      if (text.empty() || text.back() == '\n') text.append(margin, ' ');
      text += c;
    }
  }
  const Span whole = Span::whole(text);
  return {language, {std::make_shared<const SourceText>(source.name(), std::move(text), start), whole}, margin};
}

void add_cells(const InputFile& file, const Value& cells, Language language, Notebook& notebook) {
  for (const Value& each : cells.children) {
    if (each["metadata"].has("application/vnd.databricks.v1+cell")) notebook.kind = Notebook::Kind::kDatabricks;
    const Value& source = each[each.has("source") ? "source" : "input"];
    const std::span<const Value> lines = source.is_array() ? std::span(source.children) : std::span(&source, 1);
    const std::string& type = each["cell_type"].text;
    if (type == "markdown" || type == "raw" || type == "heading" || source.is_null() || lines.empty()) continue;
    const Language own = language_named(each["metadata"]["microsoft"]["language"].text).value_or(language);
    Cell& cell = notebook.cells.emplace_back(apply_magic(joined_cell(file, lines, own)));
    cell.holds_parameters = std::ranges::count(each["metadata"]["tags"].children, "parameters", &Value::text) > 0;
  }
}

}  // namespace

bool is_jupyter(const InputFile& file) {
  const Value& notebook = notebook_in(file);
  return (notebook["cells"].is_array() || notebook["worksheets"].is_array()) &&
         (notebook.has("nbformat") || file.extension == ".ipynb");
}

Notebook split_jupyter(const InputFile& file) {
  const Value& json = notebook_in(file);
  const Language language = language_of_notebook(json["metadata"]);
  Notebook notebook{json["metadata"].has(kDatabricksMetadata) ? Notebook::Kind::kDatabricks : Notebook::Kind::kOther};
  add_cells(file, json["cells"], language, notebook);
  for (const Value& sheet : json["worksheets"].children) add_cells(file, sheet["cells"], language, notebook);
  return notebook;
}

}  // namespace viewshed::sources::code
