#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/source_text.h"

namespace viewshed::sources::code {

/// A string that code builds. What is not constant in it stands as `${name}`.
class Text {
 public:
  Text() = default;
  /// Bytes that stand nowhere in the code.
  explicit Text(std::string_view bytes);

  /// `code` is a part of a cell's text.
  void append_code(std::string_view code);
  void append(char byte, const char* origin);
  void append(const Text& other, std::size_t begin = 0, std::size_t size = std::string_view::npos);

  [[nodiscard]] Text part(std::size_t begin, std::size_t size) const;
  [[nodiscard]] std::string_view view() const { return bytes_; }
  /// Where the byte is written in a cell. Null if nowhere.
  [[nodiscard]] const char* origin(std::size_t index) const { return origins_[index]; }
  /// Whether it reached `limits::kMaxCodeStringBytes`, and so lacks its end.
  [[nodiscard]] bool is_cut() const;

 private:
  std::string bytes_;
  std::vector<const char*> origins_;
};

/// The size of the `${name}` that `text` starts with, or 0.
std::size_t size_of_placeholder(std::string_view text);

/// Leads from bytes of cells back to files.
class Origins {
 public:
  void add(const Place& cell);

  /// `code` is a part of a cell that was added.
  [[nodiscard]] Place place_of(std::string_view code) const;

  /// The same, in a text of its own. Reports and snapshots then show nothing else of its line, which may hold a secret.
  [[nodiscard]] Place excerpt_of(std::string_view code) const;

  /// `sql` with its white space changed so that each word has the line and column at which it is written, as far as can
  /// be. If none of it is written anywhere, it stands at `call`.
  [[nodiscard]] Place lay_out(const Text& sql, std::string_view call) const;

 private:
  std::map<const char*, std::shared_ptr<const SourceText>> by_start_;
};

}  // namespace viewshed::sources::code
