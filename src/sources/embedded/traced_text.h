#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/source_text.h"

namespace viewshed::sources::embedded {

/// Text that was put together from parts of a file, and that knows where each of its bytes stood.
class TracedText {
 public:
  /// What is known of a text that is nothing but one `${placeholder}`.
  enum class Unknown : std::uint8_t {
    kNo,
    kVariable,
    /// An argument or a command's output. It takes the name of the variable that it is assigned to.
    kUnnamed,
    /// The contents of another file.
    kFile,
  };

  /// With `\n` for each line break.
  [[nodiscard]] static TracedText of(const Place& place);
  /// Text that the file does not spell out, which stands for what is written at `origin`.
  [[nodiscard]] static TracedText made(std::string_view text, std::uint32_t origin);
  [[nodiscard]] static TracedText placeholder(std::string_view name, std::uint32_t origin, Unknown unknown);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return text_.size(); }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] Unknown unknown() const { return unknown_; }
  [[nodiscard]] const std::vector<std::uint32_t>& origins() const { return origins_; }
  /// That of the last byte if `offset` is past the end, and 0 if there is none.
  [[nodiscard]] std::uint32_t origin(std::size_t offset = 0) const;

  [[nodiscard]] TracedText slice(std::size_t begin, std::size_t end = std::string::npos) const;
  void append(const TracedText& other);
  void push_back(char byte, std::uint32_t origin);
  void drop_final_line_breaks();

  /// Without the white space around it, as `text_at` gives it.
  [[nodiscard]] Place place_in(const Place& file) const;

 private:
  std::string text_;
  std::vector<std::uint32_t> origins_;
  Unknown unknown_ = Unknown::kNo;
};

/// `text` as a place of its own, whose first byte is said to stand at `offset` in `file`. A report that quotes it
/// then shows nothing else of the line, such as the password among a client's options.
Place text_at(const Place& file, std::uint32_t offset, std::string text);

}  // namespace viewshed::sources::embedded
