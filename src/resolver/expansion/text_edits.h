#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"
#include "catalog/objects.h"

namespace viewshed::resolver {

/// Text with holes where views go. Holes keep a view's text out of memory until the size of the whole is known.
struct Template {
  struct Piece {
    std::string text;
    /// Follows the text.
    const catalog::View* view = nullptr;
    /// The text was generated, so it has no line break inside a string and may be indented.
    bool is_generated = false;
  };
  std::vector<Piece> pieces;

  void append(std::string_view text);
  void append(const catalog::View& view);
  void append(const Template& other);

  /// Fills each hole, and the holes of what fills it. Generated text is indented as far as its hole is.
  [[nodiscard]] std::string fill(absl::FunctionRef<const Template&(const catalog::View&)> text_of) const;
};

/// Changes to one text, by span. A change inside a replaced span is dropped; insertions at one offset keep their order.
class TextEdits {
 public:
  explicit TextEdits(std::string_view text) : text_(text) {}

  void insert(std::uint32_t offset, std::string text) { replace({offset, offset}, std::move(text)); }
  void replace(Span span, std::string text) { edits_.push_back({span, {{{std::move(text)}}}}); }
  void replace(Span span, Template text) { edits_.push_back({span, std::move(text)}); }

  /// The text of `range`, changed.
  [[nodiscard]] Template apply(Span range);

 private:
  struct Edit {
    Span span;
    Template replacement;
  };
  std::string_view text_;
  std::vector<Edit> edits_;
};

}  // namespace viewshed::resolver
