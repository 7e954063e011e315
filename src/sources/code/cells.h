#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sources/reader.h"

/// Notebooks and Spark jobs: their cells, and what their Python, Scala and R give to Spark. Nothing is run.
namespace viewshed::sources::code {

/// `kProse` is never run. `kOther`, such as a shell, is run and is not read.
enum class Language : std::uint8_t { kPython, kScala, kR, kSql, kProse, kOther };

struct Cell {
  Language language = Language::kPython;
  /// Without its magic.
  Place code;
  /// The blanks at the start of each line that stand for the export's own marks.
  std::size_t margin = 0;
  /// What it assigns are defaults, which the caller of the notebook overrides.
  bool holds_parameters = false;
};

struct Notebook {
  /// A job is a plain source file, and has one cell.
  enum class Kind : std::uint8_t { kJob, kDatabricks, kOther };
  Kind kind = Kind::kJob;
  std::vector<Cell> cells;
};

/// Whether the file is a source file, or a notebook that was exported as one.
bool is_source_file(const InputFile& file);
Notebook split_source_file(const InputFile& file);

/// Whether the file is a notebook in Jupyter's JSON, or in Synapse's wrapping of it.
bool is_jupyter(const InputFile& file);
Notebook split_jupyter(const InputFile& file);

/// By the name that a magic or a kernel has for it, in any case.
std::optional<Language> language_named(std::string_view name);

/// `cell` is in its notebook's language. If it starts with a magic such as `%sql`, the result is what follows that.
Cell apply_magic(Cell cell);

}  // namespace viewshed::sources::code
