#include "base/secrets.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/secrets/decoded_text.h"
#include "base/secrets/scan.h"

namespace viewshed {
namespace {

/// JSON in a SQL string, in a JSON export.
constexpr int kMostEscapeLevels = 2;

bool overlaps_any(Span span, std::span<const Secret> secrets) {
  const auto next = std::ranges::partition_point(secrets, [&](const Secret& s) { return s.span.end <= span.begin; });
  return next != secrets.end() && next->span.begin < span.end;
}

/// Text that is quoted within other text is read again without its escapes.
std::vector<Secret> scan_levels(std::string_view text, Quoting quoting, int levels) {
  std::vector<Secret> found = secrets::scan_words(text, quoting);
  if (levels == 0 || !absl::StrContains(text, '\\')) return found;
  const secrets::DecodedText inner = secrets::unescaped(text);
  if (inner.text().size() == text.size()) return found;
  const std::size_t outer_count = found.size();
  for (Secret& secret : scan_levels(inner.text(), quoting, levels - 1)) {
    secret.span = inner.original(secret.span);
    if (!overlaps_any(secret.span, std::span(found).first(outer_count))) found.push_back(std::move(secret));
  }
  return without_overlaps(std::move(found));
}

}  // namespace

Quoting quoting_of(std::string_view file_name, std::string_view text) {
  constexpr std::array kExtensions = {".sh",   ".bash", ".ksh", ".zsh", ".env",       ".yml",
                                      ".yaml", ".conf", ".cfg", ".ini", ".properties"};
  const auto is_its = [file_name](const char* extension) { return absl::EndsWithIgnoreCase(file_name, extension); };
  const std::string_view first_line = text.substr(0, text.substr(0, secrets::kReach).find('\n'));
  const bool is_shell = first_line.starts_with("#!") && absl::StrContains(first_line, "sh");
  return is_shell || std::ranges::any_of(kExtensions, is_its) ? Quoting::kBare : Quoting::kQuoted;
}

std::vector<Secret> find_secrets(std::string_view text, Quoting quoting) {
  // Most texts are names.
  if (std::ranges::all_of(text, [](char c) { return secrets::in_word(c); }) && !secrets::has_token_shape(text))
    return {};
  std::vector<Secret> found = scan_levels(text, quoting, kMostEscapeLevels);
  for (std::size_t at = 0; (at = text.find(kSecretMask, at)) != std::string_view::npos; at += kSecretMask.size()) {
    const auto begin = static_cast<std::uint32_t>(at);
    found.push_back({{begin, begin + static_cast<std::uint32_t>(kSecretMask.size())}, std::string(kUnnamedSecret)});
  }
  return without_overlaps(std::move(found));
}

std::vector<Secret> without_overlaps(std::vector<Secret> secrets) {
  if (secrets.size() < 2) return secrets;
  std::ranges::stable_sort(secrets, {}, [](const Secret& secret) { return secret.span.begin; });
  std::vector<Secret> merged;
  for (Secret& secret : secrets) {
    if (!merged.empty() && secret.span.begin < merged.back().span.end) {
      merged.back().span.end = std::max(merged.back().span.end, secret.span.end);
    } else {
      merged.push_back(std::move(secret));
    }
  }
  return merged;
}

std::string with_masks(std::string_view text, std::span<const Secret> secrets) {
  std::string masked;
  masked.reserve(text.size());
  std::size_t copied = 0;
  for (const Secret& secret : secrets) {
    absl::StrAppend(&masked, text.substr(copied, secret.span.begin - copied), kSecretMask);
    copied = secret.span.end;
  }
  absl::StrAppend(&masked, text.substr(copied));
  return masked;
}

std::string mask_secrets(std::string_view text) { return with_masks(text, find_secrets(text)); }

}  // namespace viewshed
