#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/secrets/scan.h"

namespace viewshed::secrets {
namespace {

/// The argument that follows the one at `at`; empty if there is none.
std::string_view next_argument(const Scan& scan, std::size_t at) {
  const std::size_t comma = scan.end_of_argument(at, ",)", at + kReach);
  if (scan.char_at(comma) != ',') return {};
  return scan.text().substr(comma + 1, scan.end_of_argument(comma + 1, ",)", comma + kReach) - comma - 1);
}

std::vector<std::string_view> strings_in(const Scan& scan, std::string_view part) {
  return part.empty() ? std::vector<std::string_view>() : scan.strings_between(scan.begin_of(part), scan.end_of(part));
}

/// The key is the second argument. It may be wrapped, as in `unbase64('…')`, or be named.
void examine_cipher(Scan& scan, std::size_t open) {
  constexpr std::size_t kLongerThanAFormatsName = 11;
  std::string_view key = next_argument(scan, open + 1);
  const std::string_view all = scan.text().substr(open, scan.end_of_argument(open + 1, ")", open + kReach) - open);
  for (const std::string_view name : {"key =>", "key=>", "KEY =>"}) {
    const std::size_t at = all.find(name);
    if (at != kNone) key = all.substr(at, scan.end_of_argument(open + at, ",)", scan.end_of(all)) - open - at);
  }
  if (contains_any(key, {"secret(", "secret (", "select "})) return;
  const bool is_wrapped = key.substr(0, key.find_first_of("'\"")).find_first_of("([") != kNone;
  for (const std::string_view value : strings_in(scan, key)) {
    if (value.size() >= (is_wrapped ? kLongerThanAFormatsName : kShortestPassword) && is_literal_value(value))
      scan.add(value, std::string(kUnnamedSecret));
  }
}

void examine_regular_expression(Scan& scan, std::size_t open) {
  const std::string_view pattern = next_argument(scan, open + 1);
  if (pattern.empty()) return;
  for (const std::string_view each : strings_in(scan, pattern)) scan.add_pattern(each, open);
  // A replacement mostly blanks a value out with a word, but it may also put a real one in.
  for (const std::string_view each : strings_in(scan, next_argument(scan, scan.begin_of(pattern)))) {
    const std::string_view value = each.substr(each.rfind('=') + 1);
    if (value == kSecretMask) continue;
    if (value.size() < kShortestPassword || std::ranges::none_of(value, absl::ascii_isdigit))
      scan.add_pattern(each, open);
  }
}

/// The string at `at`, or those of the list that starts there.
std::vector<std::string_view> operands_at(const Scan& scan, std::size_t at) {
  if (scan.char_at(at) == '(') return scan.strings_between(at, scan.end_of_argument(at + 1, ")", at + kReach));
  const auto value = scan.string_at(at);
  return value ? std::vector{*value} : std::vector<std::string_view>();
}

void examine_like(Scan& scan, std::string_view word, std::size_t at) {
  if (starts_with_any(scan.ahead(at), {"any", "all"})) at = scan.skip_space(at + 3);
  const bool is_regular = starts_with_any(word, {"r"});
  for (const std::string_view pattern : operands_at(scan, at)) {
    if (is_regular || absl::StrContains(pattern, '%')) scan.add_pattern(pattern, at);
  }
}

void examine_list(Scan& scan, std::string_view key, std::size_t open) {
  if (classify_key(key) == KeyKind::kOrdinary || starts_with_any(scan.ahead(scan.skip_space(open + 1)), {"select"}))
    return;
  for (const std::string_view value : operands_at(scan, open)) scan.add_compared(key, value);
}

void examine_call(Scan& scan, std::string_view name, std::size_t open) {
  if (ends_with_any(name, {"aes_encrypt", "aes_decrypt"}) || starts_with_any(name, {"hmac_"})) {
    examine_cipher(scan, open);
  } else if (starts_with_any(name, {"regexp_"}) || is_any(name, {"split", "regexp", "rlike", "like", "ilike"})) {
    examine_regular_expression(scan, open);
  } else if (is_any(name, {"options", "credential"}) || ends_with_any(name, {"properties"})) {
    scan.enter_options(open);
  }
}

}  // namespace

void examine_sql(Scan& scan, std::string_view previous, std::string_view word) {
  const std::size_t next = scan.skip_space(scan.end_of(word));
  if (scan.char_at(next) == '(') examine_call(scan, word, next);
  if (word.size() == 2) {
    if (scan.char_at(next) == '(' && is_any(word, {"in"})) examine_list(scan, previous, next);
    if (!is_any(word, {"by"}) || !is_any(previous, {"identified"})) return;
    if (const auto value = scan.string_at(next)) scan.add_value("password", *value);
  } else if (is_one_of(word.back(), "eEpP") && is_any(word, {"like", "ilike", "rlike", "regexp"})) {
    examine_like(scan, word, next);
  }
}

}  // namespace viewshed::secrets
