#include "sources/script/words.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <string>

namespace viewshed::sources::script {

bool mentions(std::string_view text, WordList words) {
  const std::string lower = absl::AsciiStrToLower(text);
  return std::ranges::any_of(words, [&lower](std::string_view word) { return absl::StrContains(lower, word); });
}

bool is_file_format(std::string_view word) {
  return is_one_of(word, {"avro", "binaryfile", "csv", "delta", "hudi", "iceberg", "image", "json", "libsvm", "orc",
                          "parquet", "text", "xml"});
}

std::string_view first_word(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return {text.begin(), std::ranges::find_if_not(text, absl::ascii_isalpha)};
}

}  // namespace viewshed::sources::script
