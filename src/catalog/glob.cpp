#include "catalog/glob.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <utility>

#include "base/limits.h"

namespace viewshed::catalog::glob {
namespace {

constexpr std::string_view kSpecial = "*?[]{}\\";
constexpr std::size_t kNone = std::string_view::npos;

/// The UTF-8 character at `at`. Such sequences sort as their code points do.
std::string_view character_at(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;
  return text.substr(at, end - at);
}

bool is_negated(std::string_view members) { return members.starts_with('^') || members.starts_with('!'); }

/// The end of the character, escape or class that starts at `at`; `kNone` if it has none.
std::size_t element_end(std::string_view pattern, std::size_t at) {
  if (pattern[at] == '\\') return at + 1 < pattern.size() ? at + 1 + character_at(pattern, at + 1).size() : kNone;
  if (pattern[at] != '[') return at + character_at(pattern, at).size();
  // A `]` that comes first is a member.
  const std::size_t first = at + (is_negated(pattern.substr(at + 1)) ? 2 : 1);
  for (std::size_t i = first; i < pattern.size(); ++i) {
    if (pattern[i] == ']' && i > first) return i + 1;
    if (pattern[i] == '\\') ++i;
  }
  return kNone;
}

/// Splitting at `/` can cut a class or an escape in two; what is left of it is then an ordinary character.
std::string_view element_at(std::string_view segment, std::size_t at) {
  const std::size_t end = element_end(segment, at);
  return segment.substr(at, end == kNone ? 1 : end - at);
}

bool is_class(std::string_view element) { return element.size() > 1 && element.front() == '['; }

/// Hadoop hands escapes on to a regular expression, where `\d`, `\s`, `\w` and their capitals are classes.
bool is_named_class(std::string_view element) {
  return element.size() == 2 && element.front() == '\\' && absl::StrContains("dDsSwW", element.back());
}

bool is_wildcard(std::string_view element) {
  return element == "*" || element == "?" || is_class(element) || is_named_class(element);
}

bool named_class_holds(char name, std::string_view character) {
  const char first = character.front();
  const char kind = absl::ascii_tolower(name);
  const bool is_member = kind == 'd'   ? absl::ascii_isdigit(first)
                         : kind == 's' ? absl::ascii_isspace(first)
                                       : absl::ascii_isalnum(first) || first == '_';
  return is_member == (kind == name);
}

std::string_view unescaped(std::string_view element) {
  return element.size() > 1 && element.front() == '\\' ? element.substr(1) : element;
}

bool class_holds(std::string_view members, std::string_view character) {
  const bool negated = is_negated(members);
  std::size_t at = negated ? 1 : 0;
  const auto take = [&] {
    if (members[at] == '\\' && at + 1 < members.size()) ++at;
    const std::string_view member = character_at(members, at);
    at += member.size();
    return member;
  };
  while (at < members.size()) {
    if (const std::string_view escape = members.substr(at, 2); is_named_class(escape)) {
      if (named_class_holds(escape.back(), character)) return !negated;
      at += escape.size();
      continue;
    }
    // Hadoop writes `?` as `.` and `*` as `.*`, even in a set.
    if (!negated && character == "." && (members[at] == '?' || members[at] == '*')) return true;
    const std::string_view low = take();
    std::string_view high = low;
    if (at + 1 < members.size() && members[at] == '-') {
      ++at;
      high = take();
    }
    if (low <= character && character <= high) return !negated;
  }
  return negated;
}

bool element_matches(std::string_view element, std::string_view character) {
  if (is_class(element)) return class_holds(element.substr(1, element.size() - 2), character);
  // In a segment with no other wildcard, Hadoop takes the letter itself.
  if (is_named_class(element) && named_class_holds(element.back(), character)) return true;
  return element == "?" || unescaped(element) == character;
}

std::string literal_suffix(std::string_view segment) {
  std::string suffix;
  for (std::size_t at = 0; at < segment.size();) {
    const std::string_view element = element_at(segment, at);
    if (is_wildcard(element)) {
      suffix.clear();
    } else {
      suffix += unescaped(element);
    }
    at += element.size();
  }
  return suffix;
}

/// The positions of the first `{`, of its own commas, and of its `}`. Empty if there are no braces.
std::vector<std::size_t> first_alternation(std::string_view pattern) {
  std::vector<std::size_t> marks;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < pattern.size(); at = element_end(pattern, at)) {
    const char c = pattern[at];
    if (c == '{') ++depth;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) marks.push_back(at);
    if (c != '}' || depth == 0) continue;
    if (--depth == 0) break;
  }
  return marks;
}

}  // namespace

bool is_glob(std::string_view path) { return path.find_first_of(kSpecial) != kNone; }

bool is_well_formed(std::string_view pattern) {
  std::size_t depth = 0;
  std::size_t at = 0;
  for (; at < pattern.size(); at = element_end(pattern, at)) {
    if (pattern[at] == '{') ++depth;
    if (pattern[at] == '}' && depth > 0) --depth;
  }
  return at != kNone && depth == 0;
}

std::optional<std::vector<std::string>> expand_braces(std::string_view pattern) {
  std::vector<std::string> expanded;
  std::vector<std::string> pending{std::string(pattern)};
  std::size_t bytes = pattern.size();
  while (!pending.empty()) {
    std::string next = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::size_t> marks = first_alternation(next);
    if (marks.empty()) {
      expanded.push_back(std::move(next));
      continue;
    }
    const std::string_view text = next;
    for (std::size_t i = marks.size() - 1; i > 0; --i) {
      const std::string_view choice = text.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1);
      pending.push_back(absl::StrCat(text.substr(0, marks.front()), choice, text.substr(marks.back() + 1)));
      bytes += pending.back().size();
      if (bytes > limits::kMaxGlobBytes || expanded.size() + pending.size() > limits::kMaxGlobAlternatives) {
        return std::nullopt;
      }
    }
  }
  return expanded;
}

std::string escape(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    if (kSpecial.find(c) != kNone) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

std::string literal_prefix(std::string_view segment) {
  std::string prefix;
  for (std::size_t at = 0; at < segment.size();) {
    const std::string_view element = element_at(segment, at);
    if (is_wildcard(element)) break;
    prefix += unescaped(element);
    at += element.size();
  }
  return prefix;
}

bool is_literal(std::string_view segment) {
  for (std::size_t at = 0; at < segment.size();) {
    const std::string_view element = element_at(segment, at);
    if (is_wildcard(element)) return false;
    at += element.size();
  }
  return true;
}

bool matches(std::string_view segment, std::string_view name) {
  // Only the latest `*` is ever retried, which keeps the work to the product of the two lengths.
  std::size_t after_star = kNone;
  std::size_t star_end = 0;
  std::size_t at = 0;
  for (std::size_t matched = 0; matched < name.size();) {
    const std::string_view element = at < segment.size() ? element_at(segment, at) : std::string_view();
    const std::string_view character = character_at(name, matched);
    if (element == "*") {
      after_star = ++at;
      star_end = matched;
    } else if (!element.empty() && element_matches(element, character)) {
      at += element.size();
      matched += character.size();
    } else if (after_star != kNone) {
      at = after_star;
      star_end += character_at(name, star_end).size();
      matched = star_end;
    } else {
      return false;
    }
  }
  return segment.find_first_not_of('*', at) == kNone;
}

bool may_intersect(std::string_view a, std::string_view b) {
  const std::string a_prefix = literal_prefix(a);
  const std::string b_prefix = literal_prefix(b);
  if (is_literal(a)) return matches(b, a_prefix);
  if (is_literal(b)) return matches(a, b_prefix);
  const std::string a_suffix = literal_suffix(a);
  const std::string b_suffix = literal_suffix(b);
  return (a_prefix.starts_with(b_prefix) || b_prefix.starts_with(a_prefix)) &&
         (a_suffix.ends_with(b_suffix) || b_suffix.ends_with(a_suffix));
}

}  // namespace viewshed::catalog::glob
