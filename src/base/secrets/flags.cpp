#include <absl/strings/match.h>

#include "base/secrets/scan.h"

namespace viewshed::secrets {
namespace {

/// The command up to `at`, over continued lines.
std::string_view command_before(const Scan& scan, std::size_t at) {
  const std::string_view before = scan.behind(at);
  for (std::size_t i = before.size(); i > 0; --i) {
    const std::string_view head = before.substr(0, i);
    const bool is_line_end = head.ends_with('\n') && !head.ends_with("\\\n") && !head.ends_with("\\\r\n");
    if (is_line_end || head.ends_with("&&") || head.ends_with("| ") || head.ends_with("; ")) return before.substr(i);
  }
  return before;
}

/// The word of a shell that starts at or after `at`, or the next item of a list such as `["-p", "x"]`.
std::string_view argument_at(const Scan& scan, std::size_t at) {
  if (is_one_of(scan.char_at(at), "'\"") && scan.char_at(at + 1) == ',') {
    return scan.string_at(scan.skip_space(at + 2)).value_or(std::string_view());
  }
  const std::string_view rest = scan.ahead(at);
  std::size_t start = rest.find_first_not_of(" \t");
  if (start != kNone && (rest.substr(start).starts_with("\\\n") || rest.substr(start).starts_with("\\\r\n")))
    start = rest.find_first_not_of(" \t\r\n", start + 1);
  if (start == kNone || rest[start] == '-' || rest[start] == '\\') return {};
  if (is_one_of(rest[start], "'\"")) {
    const bool closes = scan.is_in_string(at, rest.substr(start, 1));
    return closes ? std::string_view() : scan.string_at(at + start).value_or(std::string_view());
  }
  std::string_view value = rest.substr(start, rest.find_first_of(kEndsUri, start) - start);
  value = value.substr(0, value.find("\\n"));
  return value.substr(0, value.find_last_not_of(";\\") + 1);
}

void examine_short_flag(Scan& scan, std::string_view flag) {
  const std::string_view command = command_before(scan, scan.begin_of(flag));
  if (flag.starts_with("-p") && contains_any(command, {"mysql ", "mysqldump "})) {
    // Here the password follows with no space.
    if (scan.char_at(scan.begin_of(flag) + 2) != ' ')
      scan.add_value("password", argument_at(scan, scan.begin_of(flag) + 2));
  } else if (flag == "-p" && contains_any(command, {"beeline", "jdbc:hive2", "sshpass"})) {
    scan.add_value("password", argument_at(scan, scan.end_of(flag)));
  } else if (flag == "-u" && contains_any(command, {"curl "})) {
    const std::string_view pair = argument_at(scan, scan.end_of(flag));
    if (absl::StrContains(pair, ':')) scan.add_value("password", pair.substr(pair.find(':') + 1));
  }
}

}  // namespace

void examine_flag(Scan& scan, std::string_view word) {
  if (!word.starts_with('-')) return;
  if (word.starts_with("-p") || word == "-u") return examine_short_flag(scan, word);
  if (!word.starts_with("--") || !is_one_of(scan.char_at(scan.end_of(word)), " '\"")) return;
  if (classify_key(word) < KeyKind::kSecretAsOption) return;
  // In SQL, outside a string, it would be a comment.
  const std::size_t begin = scan.begin_of(word);
  const bool is_command = scan.has_bare_values() || scan.is_in_string(begin) ||
                          contains_any(command_before(scan, begin), {"sqoop", "beeline", "# MAGIC"});
  const std::string_view value = argument_at(scan, scan.end_of(word));
  if (is_command && (classify_key(word) == KeyKind::kSecret || value == kSecretMask || !is_like_a_name(value)))
    scan.add_value(word, value);
}

}  // namespace viewshed::secrets
