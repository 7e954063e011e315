#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/secrets.h"
#include "base/span.h"

namespace viewshed {

/// Both count from 1. The column counts characters, not bytes.
struct LineColumn {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// A named text that spans point into: a file, a stored view's body, a query. Immutable, so threads may share it.
class SourceText {
 public:
  /// `start` is where the text stands in the file `name`, for a statement that was rewritten or cut out of it.
  SourceText(std::string name, std::string text, LineColumn start = {})
      : name_(std::move(name)), text_(std::move(text)), start_(start) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] LineColumn position(std::uint32_t offset) const;

  /// The line that holds `offset`, without its line break.
  [[nodiscard]] Span line_at(std::uint32_t offset) const;

  /// Those that the text itself shows to be secrets. They are looked for once.
  [[nodiscard]] const std::vector<Secret>& secrets() const;

 private:
  void index() const;
  [[nodiscard]] std::size_t line_index(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t characters_before(std::uint32_t offset) const;

  std::string name_;
  std::string text_;
  LineColumn start_;
  mutable std::once_flag indexed_;
  mutable std::once_flag searched_;
  mutable std::vector<Secret> secrets_;
  mutable std::vector<std::uint32_t> line_starts_;
  mutable std::vector<std::uint32_t> characters_before_block_;
};

/// A span together with its text. `source` is null for a fact that was read from no text.
struct Place {
  std::shared_ptr<const SourceText> source;
  Span span;

  [[nodiscard]] static Place whole(std::string name, std::string text);
  [[nodiscard]] std::string_view text() const { return source ? span.in(source->text()) : std::string_view(); }
  [[nodiscard]] Place at(Span other) const { return {source, other}; }
};

}  // namespace viewshed
