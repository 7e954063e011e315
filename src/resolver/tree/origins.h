#pragma once

#include "resolver/tree/tree.h"

namespace viewshed::resolver {

/// Fills in what the tree's text returns, what picks its rows, and which columns of its inputs it uses.
void derive_origins(const tree::Tree& tree, Dialect dialect, Summary& summary);

/// Whether the rows come from an ORDER BY or a SORT BY, through nothing that mixes them. `summary` is the text's.
bool is_ordered(const tree::Relation& relation, const Summary& summary);

}  // namespace viewshed::resolver
