#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/source_text.h"

namespace viewshed::sources::jinja {

/// Each kind's comment gives its `text`, then its children.
struct Node {
  enum class Kind : std::uint8_t {
    /// ; statements.
    kBlock,
    /// The text.
    kText,
    /// ; an expression.
    kOutput,
    kDo,
    /// ; conditions, each followed by its block, then perhaps the block of `else`.
    kIf,
    /// ; the names as a tuple, the items, perhaps a condition, the block.
    kFor,
    /// The name; an expression or a block.
    kSet,
    /// The name; the parameters as names or keywords, then the block.
    kMacro,
    /// The first word of a tag that is not understood.
    kOtherTag,
    /// As written.
    kString,
    kNumber,
    kName,
    /// ; items.
    kList,
    kTuple,
    /// ; keys, each followed by its value.
    kDict,
    /// ; the object, the key.
    kItem,
    /// ; the object, the start, the end.
    kSlice,
    /// ; the function, then arguments.
    kCall,
    /// The name; the value.
    kKeyword,
    /// The name; the value, then arguments.
    kFilter,
    kTest,
    /// The symbol; one or two operands.
    kOperator,
    /// ; the value, the condition, the other value.
    kConditional,
  };

  Kind kind = Kind::kBlock;
  std::string text;
  std::vector<Node> children;
  Span span;
  /// Levels of nodes below it.
  int height = 0;
};

struct Template {
  Place text;
  Node root;
  /// Where it stops being Jinja that can be read. `root` is then of no use.
  std::optional<Span> error;
};

/// Needs a deep stack.
Template parse_template(const Place& text);

}  // namespace viewshed::sources::jinja
