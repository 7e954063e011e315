#include "resolver/translation/translation.h"

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "support/golden.h"

namespace viewshed::resolver {
namespace {

std::string paragraph_of(const std::vector<std::string>& names) {
  constexpr std::size_t kWidth = 116;
  std::string text;
  std::size_t line_start = 0;
  for (const std::string& name : names) {
    const bool is_full = text.size() - line_start + name.size() > kWidth;
    if (!text.empty()) text += is_full ? '\n' : ' ';
    if (is_full) line_start = text.size();
    absl::StrAppend(&text, "`", name, "`");
  }
  return text;
}

// The integration tests read this page, and see that each of Hive's functions on it is run in the real engines.
TEST(Translation, ThePageOfFunctionsIsCurrent) {
  std::string page =
      "# Functions that are translated\n\n"
      "Each of these has a rule for at least some arguments. Operators, casts and generators are not listed.\n"
      "[Translation](translation.md) is the guide.\n";
  for (const auto& [dialect, name] :
       {std::pair(Dialect::kHive, "Hive"), std::pair(Dialect::kSpark, "Spark"), std::pair(Dialect::kTrino, "Trino")}) {
    for (const Language language : {Language::kSpark, Language::kTrino, Language::kAnsi}) {
      if (to_string(language) == name) continue;
      const std::vector<std::string> names = translated_functions(dialect, language);
      absl::StrAppend(&page, "\n## From ", name, " to ", to_string(language), " (", names.size(), ")\n\n",
                      paragraph_of(names), "\n");
    }
  }
  test::expect_golden("docs/translated-functions.md", page);
}

}  // namespace
}  // namespace viewshed::resolver
