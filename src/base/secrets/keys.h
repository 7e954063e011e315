#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

/// Which keys name secrets, and which values are secrets rather than references to them.
namespace viewshed::secrets {

/// Each kind names a secret wherever the one before it does.
enum class KeyKind : std::uint8_t {
  kOrdinary,
  /// `sig`: only in a URL's query.
  kSecretInQuery,
  /// `token`: as an option or a setting, but it is also a common name for a column.
  kSecretAsOption,
  kSecret,
};

KeyKind classify_key(std::string_view key);

/// Whether `key` reads as an engine's setting, such as `fs.s3a.secret.key`, and not as a qualified column.
bool is_configuration_key(std::string_view key);

/// False for what only stands in for a secret: nothing, a flag, a placeholder, a variable, a secret store's reference.
bool is_literal_value(std::string_view value);

/// Whether somebody might call a table or a column so: `pay_2024`, but not `x7Kp2Qr9`.
bool is_like_a_name(std::string_view value);

/// `value` without the white space and the pair of quotes around it.
std::string_view unquoted(std::string_view value);

using Words = std::initializer_list<std::string_view>;

// These ignore case.
bool is_any(std::string_view text, Words words);
bool starts_with_any(std::string_view text, Words starts);
bool ends_with_any(std::string_view text, Words endings);
bool contains_any(std::string_view text, Words parts);

}  // namespace viewshed::secrets
