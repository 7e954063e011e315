#pragma once

#include <vector>

#include "base/problem.h"

namespace viewshed::sources::script {

/// A script with Jinja's `{% … %}` tags and `{# … #}` comments. No tag is carried out.
class JinjaBlocks {
 public:
  /// Adds an error for each tag that brings in another file.
  JinjaBlocks(const Place& script, std::vector<Problem>& errors);

  /// With blanks in the place of tags and comments, so that every branch stands in it.
  [[nodiscard]] const Place& text() const { return text_; }

  /// Whether a statement of `text` holds a tag, or lies in a block.
  [[nodiscard]] bool affect(Span statement) const;

 private:
  Place text_;
  /// The outermost blocks and tags, in order.
  std::vector<Span> blocks_;
};

}  // namespace viewshed::sources::script
