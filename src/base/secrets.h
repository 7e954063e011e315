#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"

/// Recognises secrets by what stands around them, or by their shape. `KnownSecrets` finds the same values elsewhere.
namespace viewshed {

/// What stands for a secret in every output. It counts as a secret itself, so masked text gives the same findings.
inline constexpr std::string_view kSecretMask = "<redacted>";

/// For secrets that no key names. Their mask is described in the same words, so that it gives the same finding.
inline constexpr std::string_view kUnnamedSecret = "a key or token";

/// What to do about SQL that is not handed out.
inline constexpr std::string_view kSecretAdvice = "move the secret to a secret store, and run this again";

struct Secret {
  enum class Form : std::uint8_t {
    kValue,
    /// `user:password`.
    kUserAndPassword,
    /// A literal that a column is compared with. It may be an ordinary word.
    kCompared,
  };

  /// The bytes to hide.
  Span span;
  /// What it is, in words that are safe to print: "a credential in a URI", "the value of password".
  std::string what;
  Form form = Form::kValue;
};

/// How a text writes its values. A bare word is a column in SQL and a variable in Python, but a value in YAML or a
/// shell.
enum class Quoting : std::uint8_t { kQuoted, kBare };

Quoting quoting_of(std::string_view file_name, std::string_view text);

/// The keys, tokens and passwords in any text (SQL, a URI, a message), in order and without overlap.
std::vector<Secret> find_secrets(std::string_view text, Quoting quoting = Quoting::kQuoted);

/// Sorts them, and joins those that overlap.
std::vector<Secret> without_overlaps(std::vector<Secret> secrets);

/// `text` with `kSecretMask` in the place of each of `secrets`, which must be in order.
std::string with_masks(std::string_view text, std::span<const Secret> secrets);

/// `text` with a mask for each secret that it shows to be one.
std::string mask_secrets(std::string_view text);

/// Whether the property, option or setting `key` holds a literal secret, as opposed to a reference to a secret store.
bool is_secret_setting(std::string_view key, std::string_view value);

/// The value of `key` as it may be shown: masked whole if it is a secret, and otherwise wherever it holds one.
std::string mask_setting(std::string_view key, std::string_view value);

}  // namespace viewshed
