#include "sources/decoding.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "base/limits.h"

namespace viewshed::sources {
namespace {

class ToUtf8 {
 public:
  explicit ToUtf8(const std::string& encoding) : converter_(iconv_open("UTF-8", encoding.c_str())) {}
  ToUtf8(const ToUtf8&) = delete;
  ToUtf8& operator=(const ToUtf8&) = delete;
  ~ToUtf8() {
    if (is_open()) iconv_close(converter_);
  }

  [[nodiscard]] bool is_open() const { return reinterpret_cast<std::intptr_t>(converter_) != -1; }

  /// False at a fault, with `text` holding what came before it.
  bool convert(std::string& bytes, std::string& text) {
    char* rest = bytes.data();
    std::array<char, std::size_t{1} << 16U> block{};
    for (std::size_t left = bytes.size(); left > 0;) {
      char* end = block.data();
      std::size_t room = block.size();
      const bool is_stuck = iconv(converter_, &rest, &left, &end, &room) == SIZE_MAX && errno != E2BIG;
      text.append(block.data(), end);
      if (is_stuck) return false;
    }
    return true;
  }

 private:
  iconv_t converter_;
};

/// As `iconv` knows it. Its Shift_JIS has no backslash, which SQL needs; Windows' form of it has.
std::string iconv_name(std::string name) {
  absl::AsciiStrToUpper(&name);
  if (name == "SHIFT_JIS" || name == "SHIFT-JIS" || name == "SJIS") return "CP932";
  if (name == "LATIN-1") return "LATIN1";
  return name == "UTF8" ? "UTF-8" : name;
}

}  // namespace

bool is_known_encoding(const std::string& name) { return name.empty() || ToUtf8(iconv_name(name)).is_open(); }

absl::StatusOr<std::string> decode(std::string bytes, std::string encoding) {
  constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kUtf8Mark)) return std::move(bytes.erase(0, kUtf8Mark.size()));
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) encoding = "UTF-16";
  encoding = iconv_name(std::move(encoding));
  if (encoding.empty() || encoding == "UTF-8") return bytes;
  std::string text;
  ToUtf8 converter(encoding);
  if (!converter.is_open() || !converter.convert(bytes, text)) {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", std::ranges::count(text, '\n') + 1, " is not valid ", encoding));
  }
  if (text.size() > limits::kMaxFileBytes)
    return absl::InvalidArgumentError("as UTF-8, the file is past the limit; split it");
  return text;
}

}  // namespace viewshed::sources
