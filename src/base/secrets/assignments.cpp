#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/secrets/scan.h"

// `key=value` with no quotes: in a URL's query, a connection string, a command line or a setting. In SQL the same
// text compares two columns.
namespace viewshed::secrets {
namespace {

std::string_view last_token(std::string_view before) {
  before = absl::StripTrailingAsciiWhitespace(before);
  return before.substr(before.find_last_of(" \t\r\n") + 1);
}

/// An UPDATE's SET does not start a statement.
bool follows_set(std::string_view before) {
  if (ends_with_any(before, {"hivevar:", "hiveconf:", "var:", "env:", "system:"})) return true;
  const std::string_view words = absl::StripTrailingAsciiWhitespace(before);
  if (words.size() == before.size() || !absl::EndsWithIgnoreCase(words, "set")) return false;
  before = absl::StripTrailingAsciiWhitespace(words.substr(0, words.size() - 3));
  return before.empty() || is_one_of(before.back(), ";\"") ||
         starts_with_any(before.substr(before.rfind('\n') + 1), {"--", "%sql", "# MAGIC"});
}

/// Whether the key at `at` is in a list of pairs, such as `host=db password=x`.
bool is_in_pairs(const Scan& scan, std::size_t at) {
  const std::string_view line = scan.line_before(at);
  if (line.empty()) return false;
  if (is_one_of(line.back(), ";['\"")) return true;
  const std::string_view token = last_token(line);
  if (!is_one_of(line.back(), " ,") || !absl::StrContains(token, '=') || is_one_of(token.back(), "=(|+-*<>"))
    return false;
  if (token.back() != ',') return true;
  // With commas it is a select list, unless it lies in a string or in brackets, or is all that the text holds.
  const bool starts_with_pair = at == line.size() && line.find('=') < line.find_first_of(" (");
  return starts_with_pair || scan.is_in_string(at, "'") || line.rfind('[') + 1 > line.rfind(']') + 1;
}

/// Teradata, Db2 and MySQL put a URL's pairs after `,`, `:`, `/` or `(`.
bool is_in_jdbc_url(std::string_view before) {
  return before.substr(before.find_last_of(kEndsUri) + 1).starts_with("jdbc:");
}

bool is_environment_variable(const Scan& scan, std::string_view key) {
  if (key.starts_with("AWS_") || key.starts_with("AZURE_") || key == "PGPASSWORD" || key == "MYSQL_PWD") return true;
  const std::string_view line = absl::StripAsciiWhitespace(scan.line_before(scan.begin_of(key)));
  return scan.has_bare_values() && (line.empty() || line == "-" || line == "#" || line.ends_with("&&"));
}

/// Whether the value ends at `rest`, other than by a separator: at a closing quote, a tag or an escape.
bool ends_its_text(std::string_view rest) {
  const char next = rest.size() > 1 ? rest[1] : '\0';
  switch (rest.front()) {
    case '\'':
    case '"':
    case '`': return !absl::ascii_isalnum(next);
    case '<': return next == '/';
    case ']': return rest.starts_with("]]>");
    case '\\': return is_one_of(next, "\"nrt\r\n") || rest.starts_with("\\u0026");
    default: return false;
  }
}

std::string_view value_until(std::string_view text, std::string_view separators) {
  std::size_t size = 0;
  while (size < text.size() && !is_one_of(text[size], separators)) {
    const std::string_view rest = text.substr(size);
    const bool is_escape = rest.starts_with("\\\\") || rest.starts_with("\\'") || rest.starts_with("''");
    if (!is_escape && ends_its_text(rest)) break;
    size += is_escape ? 2 : 1;
  }
  return text.substr(0, size);
}

/// Between semicolons, a value may hold spaces.
std::string_view value_in_connection_string(std::string_view text) {
  const std::string_view word = value_until(text, "; \t\r\n");
  const std::string_view words = value_until(text.substr(0, kReach), ";\t\r\n");
  if (words.size() <= word.size()) return word;
  const bool is_closed = words.size() == text.size() || is_one_of(text[words.size()], ";'\"<");
  return is_closed && !contains_any(words.substr(word.size()), {"=", " -"}) ? absl::StripTrailingAsciiWhitespace(words)
                                                                            : word;
}

std::string_view value_of_set(std::string_view text) {
  for (std::size_t size = 0; size < text.size(); ++size) {
    if (starts_with_any(text.substr(size), {";", "\r", "\n", " --", "\")", "\",", "\\n", "\\\""}))
      text = text.substr(0, size);
  }
  return absl::StripTrailingAsciiWhitespace(text);
}

std::string_view value_at(std::string_view text, std::string_view before, bool in_query) {
  if (text.starts_with(kSecretMask)) return text.substr(0, kSecretMask.size());
  if (text.starts_with('{') && !text.starts_with("{{")) {
    const std::size_t end = std::min(text.substr(0, kReach).find_first_of("}'\""), std::min(text.size(), kReach));
    return text.substr(0, text.substr(end).starts_with('}') ? end + 1 : end);
  }
  if (follows_set(before.ends_with(':') ? before.substr(0, before.rfind(' ') + 1) : before)) return value_of_set(text);
  if (in_query) return value_until(text, "&; \t\r\n");
  return before.ends_with(';') ? value_in_connection_string(text) : value_until(text, "; \t\r\n");
}

/// An engine names a column after its expression, without the quotes: `concat(url, &token=, token)`.
bool is_in_column_name(std::string_view line) {
  line.remove_prefix(line.find_last_of("'\"`") + 1);
  const std::size_t open = line.find('(');
  return open != kNone && open > 0 && in_word(line[open - 1]) &&
         std::ranges::count(line, '(') > std::ranges::count(line, ')') && !contains_any(line, {"://", "jdbc:"});
}

/// For a pattern that stands outside its statement, as in the name that an engine gives a column.
bool reads_like_pattern(std::string_view value, std::string_view before) {
  if (is_in_jdbc_url(before) && !contains_any(value, {"[^", ".*"})) return false;
  return starts_with_any(value, {"[^", "([", "(.", "(?", "(\\", ".*", ".+", "\\\\w", "\\w", "\\\\s", "\\s"}) ||
         (value.starts_with('[') && contains_any(value, {"]+", "]*", "]{"})) ||
         (contains_any(before, {"like %", "like(%", ", %"}) && absl::StrContains(value, '%'));
}

}  // namespace

bool is_setting_key(std::string_view key, std::string_view before) {
  return is_configuration_key(key) &&
         !is_any(last_token(before), {"on", "and", "or", "where", "when", "select", "not"});
}

bool is_being_set(std::string_view before) {
  return follows_set(before) ||
         (before.ends_with(' ') && is_any(last_token(before), {"export", "readonly", "--hivevar", "-hivevar", "-d",
                                                               "--hiveconf", "-hiveconf", "--define", "--conf"}));
}

bool examine_assignment(Scan& scan, std::string_view key, KeyKind kind, std::size_t equals) {
  const std::string_view before = scan.behind(scan.begin_of(key));
  const bool in_query =
      ends_with_any(before, {"?", "&", "&amp;"}) || (key == "sig" && ends_with_any(before, {"'", "\""}));
  const bool is_setting = is_setting_key(key, before) || is_being_set(before) ||
                          (kind == KeyKind::kSecret && ends_with_any(before, {";", "; "}));
  const bool is_listed =
      kind != KeyKind::kSecretInQuery && (starts_with_any(key, {"--", "-D"}) || is_in_jdbc_url(before) ||
                                          is_in_pairs(scan, scan.begin_of(key)) || is_environment_variable(scan, key));
  if (!is_setting && (equals != scan.end_of(key) || (!in_query && !is_listed))) return false;
  const std::string_view line = scan.line_before(scan.begin_of(key));
  if ((in_query || before.ends_with(';')) && is_in_column_name(line)) return true;
  const std::size_t begin = is_setting ? scan.text().find_first_not_of(" \t", equals + 1) : equals + 1;
  if (begin >= scan.text().size()) return false;
  // In `'password=x'`, the letter is the value and no prefix of a string.
  if (scan.string_at(begin) && !(in_word(scan.char_at(begin)) && scan.is_in_string(begin))) return false;
  const std::string_view text = scan.text().substr(begin);
  const bool is_in_escaped_quotes = text.starts_with("\\\"") || text.starts_with("\\'");
  const std::string_view inner = scan.ahead(begin + 2);
  const std::string_view value = is_in_escaped_quotes
                                     ? inner.substr(0, std::min(inner.find(text.substr(0, 2)), inner.find('\n')))
                                     : value_at(text, before, in_query);
  if (!reads_like_pattern(value, line)) scan.add_value(key, value);
  scan.cover(value);
  return true;
}

}  // namespace viewshed::secrets
