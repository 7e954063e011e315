#pragma once

#include <optional>
#include <span>
#include <string>

#include "resolver/view_graph.h"

namespace viewshed::resolver {

class Rewrite;

/// Whether the path is the table or whole partitions of it, and is read in a way that a table can stand for.
bool may_replace_path(const Summary& view, const Input& path_input, const catalog::TableOverlap& table);

/// Edits `rewrite`, which holds `view`, to read `table` by name wherever it reads `path_input`. Changes nothing, and
/// returns false, unless `may_replace_path`.
bool replace_path(Rewrite& rewrite, const Summary& view, const Input& path_input, const catalog::TableOverlap& table);

/// The statement that makes `view` read `table` by name wherever it now reads `path_input`, in the author's formatting.
/// Nothing unless the path is the table or whole partitions of it, and the rewritten view, resolved again, no longer
/// reads the path and has the same columns. The view must have been added to `graph`.
std::optional<std::string> read_table_instead(const ViewGraph& graph, const Summary& view, const Input& path_input,
                                              const catalog::TableOverlap& table);

struct PathAndTable {
  const Input* path_input = nullptr;
  const catalog::TableOverlap* table = nullptr;
};

/// The same for several paths at once, at the cost of one. Nothing unless all can be replaced.
std::optional<std::string> read_tables_instead(const ViewGraph& graph, const Summary& view,
                                               std::span<const PathAndTable> replacements);

}  // namespace viewshed::resolver
