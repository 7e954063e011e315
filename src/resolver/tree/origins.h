#pragma once

#include "resolver/tree/tree.h"

namespace viewshed::resolver {

/// Fills in what the tree's text returns, what picks its rows, and which columns of its inputs it uses.
void derive_origins(const tree::Tree& tree, Dialect dialect, Summary& summary);

}  // namespace viewshed::resolver
