#pragma once

#include <string>
#include <string_view>

#include "analyzer/access/principals.h"
#include "resolver/binding/bound_text.h"
#include "resolver/expansion/text_edits.h"

namespace viewshed::analyzer::access {

/// The user on whose behalf a statement runs.
struct Asker {
  const Principals& principals;
  Principals::Match match;
};

/// False only if the text calls no function whose value depends on who runs it.
bool may_ask_who_reads(std::string_view text);

struct IdentityAnswers {
  bool any = false;
  /// Why one of the calls has no known value.
  std::string obstacle;
};

/// Resolves `text`, and puts the asker's values in the place of `current_user`, `is_member` and their like.
IdentityAnswers answer_identity_calls(resolver::BoundText& text, const resolver::ViewGraph& graph, const Asker& asker,
                                      resolver::TextEdits& edits);

}  // namespace viewshed::analyzer::access
