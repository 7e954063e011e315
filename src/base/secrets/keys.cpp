#include "base/secrets/keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/secrets.h"

namespace viewshed::secrets {
namespace {

/// In lower case, if it is a letter.
unsigned char folded_letter(char c) { return static_cast<unsigned char>(c) | 0x20U; }

/// Most texts differ in their last byte, which spares the call.
bool is_same_word(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         (a.empty() || (folded_letter(a.back()) == folded_letter(b.back()) && absl::EqualsIgnoreCase(a, b)));
}

/// These keys end in the name of a storage account.
bool is_azure_secret(std::string_view key) {
  constexpr std::size_t kShortest = std::string_view("fs.azure.sas.blob.").size();
  if (key.size() < kShortest || !(absl::StrContains(key, 'z') || absl::StrContains(key, 'Z')) ||
      !absl::StrContainsIgnoreCase(key, "fs.azure."))
    return false;
  const auto has = [key](std::string_view part) { return absl::StrContainsIgnoreCase(key, part); };
  if (has("fs.azure.sas.")) return has(".fixed.token") || (has(".blob.") && !has(".provider"));
  if (has(".oauth2.refresh.token")) return !has(".token.endpoint");
  return has(".account.key.") || has(".oauth2.client.secret") || has(".oauth2.user.password");
}

constexpr std::uint32_t packed(std::string_view letters) {
  std::uint32_t number = 0;
  for (const char c : letters) number = number << 8U | static_cast<unsigned char>(c);
  return number;
}

/// Nearly every word of a text is turned away here, by its last three letters.
bool may_end_like_a_secret(std::string_view key) {
  std::uint32_t ending = 0;
  for (std::size_t at = key.size(), shift = 0; at-- > 0 && shift < 24;) {
    if (!absl::ascii_isalnum(key[at])) continue;
    ending |= static_cast<std::uint32_t>(folded_letter(key[at])) << shift;
    shift += 8;
  }
  switch (ending) {
    case packed("ord"):
    case packed("swd"):
    case packed("pwd"):
    case packed("ase"):
    case packed("ass"):
    case packed("ret"):
    case packed("ial"):
    case packed("als"):
    case packed("nfo"):
    case packed("ure"):
    case packed("key"):
    case packed("ken"):
    case packed("sig"): return absl::ascii_isalpha(key.back());
    default: return (ending & 0xFFFFU) == packed("pw");
  }
}

/// These end in the name of a column, or of a flag.
bool is_about_something_else(std::string_view key) {
  return starts_with_any(key.substr(key.rfind('.') + 1), {"is_", "has_"}) ||
         starts_with_any(key, {"mapping.", "delta.constraints."}) || contains_any(key, {".column.", ".columns.", "#"});
}

/// `pass` ends `DB_PASS` and `dbPass`, but not `bypass`.
bool ends_in_word(std::string_view key, std::string_view word) {
  if (!absl::EndsWithIgnoreCase(key, word)) return false;
  const std::size_t start = key.size() - word.size();
  return start == 0 || !absl::ascii_isalpha(key[start - 1]) ||
         (absl::ascii_islower(key[start - 1]) && absl::ascii_isupper(key[start]));
}

bool is_variable_name(std::string_view name) {
  const auto is_constant = [](char c) { return absl::ascii_isupper(c) || absl::ascii_isdigit(c) || c == '_'; };
  const auto is_wordy = [](char c) { return absl::ascii_isalpha(c) || c == '_' || c == '.'; };
  return (is_like_a_name(name) && std::ranges::all_of(name, is_constant)) || std::ranges::all_of(name, is_wordy);
}

/// A variable of a script, a shell, a template or a format string.
bool is_placeholder(std::string_view value) {
  const auto enclosed = [value](std::string_view open, std::string_view close) {
    return value.starts_with(open) && value.ends_with(close);
  };
  if (enclosed("${", "}") || enclosed("<", ">") || enclosed("%(", ")s") || starts_with_any(value, {"$(", "`", "{{"}))
    return true;
  if (value.starts_with('$')) return is_variable_name(value.substr(1));
  return value.starts_with('{') && is_variable_name(value.substr(1, value.find_first_of("}([") - 1));
}

}  // namespace

bool is_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [text](std::string_view word) { return is_same_word(text, word); });
}

bool starts_with_any(std::string_view text, Words starts) {
  return std::ranges::any_of(starts,
                             [text](std::string_view each) { return is_same_word(text.substr(0, each.size()), each); });
}

bool ends_with_any(std::string_view text, Words endings) {
  return std::ranges::any_of(endings, [text](std::string_view each) {
    return text.size() >= each.size() && is_same_word(text.substr(text.size() - each.size()), each);
  });
}

bool contains_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [text](std::string_view each) { return absl::StrContainsIgnoreCase(text, each); });
}

[[gnu::noinline]] static KeyKind classify_by_ending(std::string_view key) {
  if (is_about_something_else(key)) return KeyKind::kOrdinary;
  std::string letters(key);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalnum(c); });
  if (ends_with_any(letters, {"password", "passwd", "pwd", "passphrase", "authpass", "dbpass", "storepass", "keypass",
                              "clientsecret", "oauth2credential", "basicauthuserinfo", "sharedaccesssignature"}) ||
      ends_with_any(letters,
                    {"secretkey", "secretaccesskey", "accountkey", "accountaccesskey", "sharedaccesskey", "privatekey",
                     "apikey", "encryptionkey", "masterkey", "aeskey", "signingkey", "saskey"}) ||
      ends_with_any(letters,
                    {"sessiontoken", "accesstoken", "authtoken", "refreshtoken", "sastoken", "securitytoken"})) {
    return KeyKind::kSecret;
  }
  if (ends_with_any(letters, {"pagetoken", "nexttoken", "continuationtoken"})) return KeyKind::kOrdinary;
  if (ends_with_any(letters, {"token", "secret", "storagekey", "storageaccesskey"}) || ends_in_word(key, "pass") ||
      ends_in_word(key, "pw") || is_any(key, {"credentials"})) {
    return KeyKind::kSecretAsOption;
  }
  return is_any(letters, {"sig"}) || ends_with_any(letters, {"signature"}) ? KeyKind::kSecretInQuery
                                                                           : KeyKind::kOrdinary;
}

KeyKind classify_key(std::string_view key) {
  if (is_azure_secret(key) || key.starts_with("DBT_ENV_SECRET")) return KeyKind::kSecret;
  while (!key.empty() && ((key.back() >= '0' && key.back() <= '9') || key.back() == '_' || key.back() == '-'))
    key.remove_suffix(1);
  return may_end_like_a_secret(key) ? classify_by_ending(key) : KeyKind::kOrdinary;
}

bool is_configuration_key(std::string_view key) {
  return std::ranges::count(key, '.') >= 2 &&
         starts_with_any(key, {"fs.", "dfs.", "spark.", "hive.", "javax.", "hadoop.", "mapred", "metastore.", "kafka.",
                               "ssl.", "google.", "drill."});
}

std::string_view unquoted(std::string_view value) {
  value = absl::StripAsciiWhitespace(value);
  const bool is_quoted = value.size() >= 2 && absl::StrContains("'\"", value.front()) && value.front() == value.back();
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

bool is_literal_value(std::string_view value) {
  value = unquoted(value);
  if (value == kSecretMask) return true;
  const bool is_blanked = value.size() >= 3 && value.find_first_not_of("xX#.") == std::string_view::npos;
  if (is_blanked || value.find_first_not_of("*?% ") == std::string_view::npos || is_placeholder(value)) return false;
  if (value.starts_with('*') && value.ends_with("(redacted)")) return false;
  if (starts_with_any(value, {"arn:", "jceks:", "localjceks:", "secret(", "try_secret(", "dbutils."})) return false;
  return !is_any(value, {"true", "false", "none", "null", "%s", "redacted", "[redacted]", "masked", "hidden"});
}

bool is_like_a_name(std::string_view value) {
  constexpr std::size_t kMostDigits = 4;
  constexpr std::size_t kMostTurns = 3;
  std::size_t digits = 0;
  std::size_t turns = 0;
  char last = '_';
  for (const char c : value) {
    if (!absl::ascii_isalnum(c) && !absl::StrContains("_-.", c)) return false;
    if (absl::ascii_isdigit(c)) ++digits;
    if (absl::ascii_isdigit(c) ? !absl::ascii_isdigit(last) : absl::ascii_isupper(c) && absl::ascii_islower(last))
      ++turns;
    last = c;
  }
  return digits <= kMostDigits && turns <= kMostTurns;
}

}  // namespace viewshed::secrets

bool viewshed::is_secret_setting(std::string_view key, std::string_view value) {
  using secrets::KeyKind;
  const KeyKind kind = secrets::classify_key(key);
  // `'secret' = 'Y'` is a label.
  if (kind == KeyKind::kSecretAsOption && secrets::is_any(value, {"yes", "no", "y", "n", "0", "1"})) return false;
  return kind >= KeyKind::kSecretAsOption && secrets::is_literal_value(value);
}

std::string viewshed::mask_setting(std::string_view key, std::string_view value) {
  return is_secret_setting(key, value) ? std::string(kSecretMask) : mask_secrets(value);
}
