#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "base/secrets/scan.h"

// A key that names a secret, with its value in quotes or in a format's own syntax.
namespace viewshed::secrets {
namespace {

/// Strings that follow one another are one value.
void add_strings(Scan& scan, std::string_view key, std::string_view first) {
  scan.add_value(key, first);
  if (scan.covered() != scan.end_of(first)) return;
  const char quote = scan.char_at(scan.end_of(first));
  for (std::size_t at = scan.skip_space(scan.end_of(first) + 1); scan.char_at(at) == quote;) {
    const std::string_view more = scan.string_at(at).value_or(std::string_view());
    if (more.empty() || is_one_of(more.front(), " ,);\r\n") || classify_key(more) != KeyKind::kOrdinary) return;
    const std::size_t next = scan.skip_space(scan.end_of(more) + 1);
    if (scan.char_at(next) != quote && !is_one_of(scan.char_at(next), ",)")) return;
    scan.add_value(key, more);
    at = next;
  }
}

void examine_xml_property(Scan& scan, std::string_view key, std::size_t name_end) {
  constexpr std::string_view kOpen = "<value>";
  const std::string_view after = scan.ahead(name_end).substr(0, scan.ahead(name_end).find("</property>"));
  const std::string_view before = scan.behind(name_end).substr(scan.behind(name_end).rfind("property") + 1);
  const std::string_view around = absl::StrContains(after, kOpen) ? after : before;
  if (!absl::StrContains(around, kOpen)) return;
  std::string_view value =
      scan.text().substr(scan.skip_space(scan.begin_of(around) + around.find(kOpen) + kOpen.size()));
  const bool is_section = absl::ConsumePrefix(&value, "<![CDATA[");
  scan.add_value(key, absl::StripAsciiWhitespace(value.substr(0, value.find(is_section ? "]]>" : "</"))));
}

/// `key: value` in YAML.
void examine_mapping(Scan& scan, std::string_view key, std::size_t colon) {
  const std::string_view lead = absl::StripAsciiWhitespace(scan.line_before(scan.begin_of(key)));
  const bool is_flow = absl::StrContains(lead, '{') && is_one_of(lead.back(), "{,");
  if (!is_one_of(scan.char_at(colon + 1), " \t") || !(is_flow || is_any(lead, {"", "-", "#"}))) return;
  std::string_view value = scan.ahead(colon + 1);
  value = value.substr(0, value.find_first_of("\r\n"));
  if (is_any(absl::StripAsciiWhitespace(value), {"|", "|-", ">", ">-"})) {
    value = scan.ahead(scan.skip_space(scan.end_of(value)));
    return scan.add_value(key, value.substr(0, value.find_first_of("\r\n")));
  }
  value = absl::StripLeadingAsciiWhitespace(value);
  if (value.empty() || is_one_of(value.front(), "!*&[")) return;
  if (is_one_of(value.front(), "'\"")) return scan.add_value(key, scan.string_at(scan.begin_of(value)).value_or(value));
  value = value.substr(0, std::min(value.find(" #"), is_flow ? value.find_first_of(",}") : kNone));
  scan.add_value(key, absl::StripTrailingAsciiWhitespace(value));
}

bool is_in_comment(const Scan& scan, std::size_t at) {
  const std::string_view before = scan.behind(at);
  return contains_any(scan.line_before(at), {"--", "# ", "// "}) || before.rfind("/*") + 1 > before.rfind("*/") + 1;
}

/// `key: value` or `key = value` in a comment. It may as well describe a column, so the value must be no plain word.
bool examine_remark(Scan& scan, std::string_view key, std::size_t sign) {
  if (!is_one_of(scan.char_at(sign), ":=") || !is_in_comment(scan, scan.begin_of(key))) return false;
  const bool is_label = scan.char_at(sign) == ':';
  std::string_view value = scan.ahead(sign + 1);
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  if (value.empty()) return false;
  if (is_one_of(value.front(), "'\"")) {
    if (!is_label) return false;
    value = scan.string_at(scan.begin_of(value)).value_or(value);
  } else {
    value = value.substr(0, std::min(value.find_first_of(" \t\r\n'\"\\"), value.find("*/")));
    const bool mixes =
        std::ranges::any_of(value, absl::ascii_isdigit) && std::ranges::any_of(value, absl::ascii_isalpha);
    const bool describes = absl::StrContains(value, '(') || (!is_label && is_like_a_name(value)) ||
                           starts_with_any(value, {"sha1", "sha2", "sha5", "sha-", "md5", "base64", "utf", "aes"});
    if (value != kSecretMask && (!mixes || describes)) return false;
  }
  scan.add_compared(key, value);
  return scan.covered() == scan.end_of(value);
}

/// Whether `key` and the string after it are the arguments of a call that sets an option.
bool is_in_setter(const Scan& scan, std::string_view key) {
  std::string_view before = scan.behind(scan.begin_of(key) - 1);
  before = absl::StripTrailingAsciiWhitespace(before);
  return ends_with_any(before, {"option(", "set(", "put(", "setProperty(", "config(", "setdefault(", "putenv(",
                                "widgets.text(", "setConf(", "var(", "getenv(", "environ.get("});
}

/// `'key' = 'x'`, `'key' 'x'`, `"key": "x"`, `"key" -> "x"`, `name="key" value="x"`, and a setting as an argument.
void examine_string_key(Scan& scan, std::string_view key, std::size_t at) {
  const bool is_list = scan.char_at(at) == ',';
  const bool is_arrow = starts_with_any(scan.ahead(at), {"=>", "->"});
  if (is_arrow || is_one_of(scan.char_at(at), "=:,")) at = scan.skip_space_and_comments(at + (is_arrow ? 2 : 1));
  const std::string_view rest = scan.ahead(at);
  const bool is_labelled = starts_with_any(rest, {"value=", "default=", "\"value\":", "\"value\" :"});
  if (is_labelled) at = scan.skip_space(at + rest.find_first_of("=:") + 1);
  const auto value = scan.string_at(at);
  if (!value) return;
  const bool is_random = value->size() >= 2 * kShortestPassword && !is_like_a_name(*value) &&
                         !absl::StrContains(*value, ' ') && !is_one_of(value->front(), ",);:$%^");
  if (!is_list || is_labelled || (is_configuration_key(key) && !is_configuration_key(*value)) ||
      is_in_setter(scan, key) || *value == kSecretMask || (is_random && !scan.is_in_string(at))) {
    add_strings(scan, key, *value);
  }
}

/// Where the value starts, if a comparison or a declaration's `=` stands at `at`.
std::optional<std::size_t> after_comparison(const Scan& scan, std::size_t at) {
  for (const std::string_view sign : {"<=>", "===", "==", "<>", "!=", "=", ": String =", ": str =", "string default",
                                      "string =", "is distinct from", "is not distinct from"}) {
    if (absl::StartsWithIgnoreCase(scan.ahead(at), sign)) return scan.skip_space_and_comments(at + sign.size());
  }
  return std::nullopt;
}

/// `key = 'x'`, also where the string is wrapped, as in `key = md5('x')`.
void examine_comparison(Scan& scan, std::string_view key, std::size_t at) {
  for (const std::string_view wrapper : {"md5(", "sha(", "sha1(", "sha2(", "unhex(", "unbase64(", "base64(", "("}) {
    if (absl::StartsWithIgnoreCase(scan.ahead(at), wrapper)) at = scan.skip_space(at + wrapper.size());
  }
  if (const auto value = scan.string_at(at)) scan.add_compared(key, *value);
}

/// `'x' = key`.
void examine_reversed_comparison(Scan& scan, std::string_view key, std::size_t begin) {
  const std::string_view before = absl::StripTrailingAsciiWhitespace(scan.behind(begin));
  if (!ends_with_any(before, {"=", "<>"})) return;
  const std::size_t close = before.find_last_not_of("=<>! \t\r\n");
  if (close == kNone || close == 0 || before[close] != '\'' || scan.is_in_string(begin, "'")) return;
  const std::size_t open = before.rfind('\'', close - 1);
  // In `'key' = token`, the string may be an option's name.
  if (open != kNone && !scan.is_in_options(begin)) scan.add_compared(key, before.substr(open + 1, close - open - 1));
}

/// In `'password=' || x`, the quote at `at` closes a string.
bool closes_string(const Scan& scan, std::size_t at) {
  if (!is_one_of(scan.char_at(at), "'\"")) return false;
  const char next = scan.char_at(at + 1);
  if (next == '\0' || is_one_of(next, "\r\n")) return true;
  return is_one_of(next, " \t,;|)+.%") && scan.is_in_string(at, scan.text().substr(at, 1));
}

/// `key 'x'` and `key = 'x'` as an option, `key => 'x'`, and a column compared with what can only be a secret.
void examine_name_key(Scan& scan, std::string_view key, KeyKind kind, std::size_t begin, std::size_t at) {
  const std::string_view before = scan.behind(begin);
  const std::size_t lead = before.find_last_not_of(" \t");
  const bool starts_item = lead == kNone || is_one_of(before[lead], "(,\n");
  const bool is_argument = scan.ahead(at).starts_with("=>");
  const std::optional<std::size_t> compared = is_argument ? std::nullopt : after_comparison(scan, at);
  const std::size_t start = is_argument ? scan.skip_space_and_comments(at + 2) : compared.value_or(at);
  if (closes_string(scan, start)) return;
  const bool is_option = is_argument || scan.is_in_options(begin) || is_setting_key(key, before) ||
                         is_being_set(before) || (!compared && (starts_item || kind == KeyKind::kSecret));
  if (const auto value = scan.string_at(start); value && is_option) return add_strings(scan, key, *value);
  if (compared) examine_comparison(scan, key, start);
  const std::string_view word = scan.ahead(start).substr(0, scan.ahead(start).find_first_of(",) \r\n"));
  if (scan.is_in_options(begin) && (is_digits(word) || word == kSecretMask)) scan.add_value(key, word);
}

/// Azure's keys end in an account's name, which code often builds: `f"fs.azure.account.key.{account}.dfs…", "x"`.
void examine_built_key(Scan& scan, std::string_view start) {
  const std::size_t quote = scan.begin_of(start) - 1;
  if (!is_one_of(scan.char_at(quote), "'\"") || scan.char_at(scan.end_of(start)) == '=') return;
  const std::size_t end = scan.end_of_argument(quote, ",:>)=;", quote + kReach);
  const std::string_view key = scan.text().substr(quote + 1, end - quote - 1);
  if (!is_one_of(scan.char_at(end), ",:>=") || classify_key(key) != KeyKind::kSecret) return;
  const auto value = scan.string_at(scan.skip_space(end + 1));
  if (value && is_literal_value(*value) && !is_configuration_key(*value)) scan.add(*value, std::string(kUnnamedSecret));
}

}  // namespace

void examine_key(Scan& scan, std::string_view word) {
  if (word.ends_with('.') && absl::StrContains(word, "fs.azure.")) examine_built_key(scan, word);
  const KeyKind kind = classify_key(word);
  const std::size_t begin = scan.begin_of(word);
  if (kind == KeyKind::kOrdinary || begin < scan.covered()) return;
  const std::size_t end = scan.end_of(word);
  const char quote = scan.char_at(end);
  const bool is_quoted = begin > 0 && scan.char_at(begin - 1) == quote && is_one_of(quote, "'\"`");
  const std::size_t next = scan.skip_space_and_comments(is_quoted ? end + 1 : end);
  const bool has_equals = scan.char_at(next) == '=' && !is_one_of(scan.char_at(next + 1), ">=");
  if (!is_quoted && has_equals && examine_assignment(scan, word, kind, next)) return;
  if (kind == KeyKind::kSecretInQuery) return;
  const bool is_mapping = scan.has_bare_values() && is_any(absl::StripAsciiWhitespace(scan.line_before(begin)), {"#"});
  if (!is_quoted && !is_mapping && examine_remark(scan, word, next)) return;
  examine_reversed_comparison(scan, word, is_quoted ? begin - 1 : begin);
  if (scan.ahead(next).starts_with("</name>")) {
    examine_xml_property(scan, word, next);
  } else if (is_quoted && scan.char_at(next) == ']') {
    if (const auto at = after_comparison(scan, scan.skip_space(next + 1))) examine_comparison(scan, word, *at);
  } else if (is_quoted && quote != '`' && !is_one_of(scan.char_at(next), "<!")) {
    examine_string_key(scan, word, next);
  } else if (scan.has_bare_values() && quote == ':') {
    examine_mapping(scan, word, end);
  } else if (is_quoted || next > end || is_one_of(quote, "=<!:") ||
             (scan.is_in_options(begin) && !scan.is_in_string(begin))) {
    examine_name_key(scan, word, kind, is_quoted ? begin - 1 : begin, next);
  }
}

}  // namespace viewshed::secrets
