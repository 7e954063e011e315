#include "base/known_secrets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <optional>

#include "base/secrets/decoded_text.h"
#include "base/secrets/scan.h"

namespace viewshed {
namespace {

using Rarity = KnownSecrets::Rarity;

constexpr std::size_t kShortestValue = sizeof(std::uint32_t);
/// From these lengths on, a value is unlikely to be a word of ordinary text.
constexpr std::size_t kShortestMixed = 6;
constexpr std::size_t kShortestRandom = 8;
constexpr std::size_t kShortestLongWord = 12;
constexpr std::size_t kShortestLongName = 16;
/// A longer value is kept as overlapping pieces, which bounds the work at each position of a text.
constexpr std::size_t kPieceBytes = 64;
constexpr std::size_t kPieceStep = 48;
/// A text is folded in parts. They overlap by more than a piece can take in any encoding.
constexpr std::size_t kWindowBytes = 64U << 10U;
constexpr std::size_t kWindowOverlap = 8 * kPieceBytes;
constexpr std::string_view kEllipsis = "...";

/// The passwords of tutorials, and the words of SQL and of viewshed's own results.
bool is_common_word(std::string_view value) {
  using secrets::is_any;
  return is_any(value, {"admin", "root", "user", "guest", "test", "demo", "example", "default", "changeme", "password",
                        "secret", "token", "123456", "12345678"}) ||
         is_any(value, {"hive", "spark", "hadoop", "trino", "presto", "drill", "impala", "cloudera", "databricks",
                        "airflow", "mysql", "postgres", "oracle", "metastore", "hive_metastore", "spark_catalog"}) ||
         is_any(value, {"parquet", "delta", "iceberg", "json", "text", "textfile", "avro", "base64", "sha256", "string",
                        "bigint", "double", "boolean", "binary", "date", "timestamp", "interval"}) ||
         is_any(value, {"table", "view", "database", "function", "column", "location", "external", "analyzed",
                        "declined", "possible", "contains", "identity", "unknown", "name", "type", "path"});
}

/// Nothing for a value that is too short or too common to look for.
std::optional<Rarity> rarity_of(std::string_view value, Secret::Form form) {
  const Rarity plain = form == Secret::Form::kCompared ? Rarity::kComparedWord : Rarity::kPlainWord;
  if (value.size() < kShortestValue || is_common_word(value)) return std::nullopt;
  if (secrets::is_digits(value)) {
    if (value.size() < kShortestMixed) return std::nullopt;
    return value.size() < kShortestLongWord ? plain : Rarity::kWord;
  }
  const auto is_wordy = [](char c) { return absl::ascii_isalpha(c) || secrets::is_one_of(c, " _-."); };
  const bool is_one_case =
      std::ranges::none_of(value.substr(1), absl::ascii_isupper) || std::ranges::none_of(value, absl::ascii_islower);
  const bool is_words = is_one_case && std::ranges::all_of(value, is_wordy);
  if (!is_words && !secrets::is_like_a_name(value) && value.size() >= kShortestRandom) return Rarity::kRandom;
  if (value.size() >= kShortestLongName) return Rarity::kLongName;
  return value.size() >= (is_words ? kShortestLongWord : kShortestMixed) ? Rarity::kWord : plain;
}

/// The part of `value`'s base64 that is the same whatever surrounds it, when `offset` bytes of a group precede it.
std::string base64_at(std::string_view value, std::size_t offset) {
  const std::string encoded = absl::Base64Escape(absl::StrCat(std::string(offset, ' '), value));
  const std::size_t begin = ((offset * 8) + 5) / 6;
  return encoded.substr(begin, ((offset + value.size()) * 8 / 6) - begin);
}

std::uint32_t start_of(std::string_view folded) {
  std::uint32_t start = 0;
  std::memcpy(&start, folded.data(), sizeof start);
  return start;
}

bool continues_word(std::string_view text, std::size_t at) {
  return at < text.size() && (absl::ascii_isalnum(text[at]) || text[at] == '_');
}

/// Whether `before` ends inside a single-quoted string that `after` closes on the same line.
bool is_inside_string(std::string_view before, std::string_view after) {
  before = before.substr(before.rfind('\n') + 1);
  const std::size_t quote = before.rfind('\'');
  return std::ranges::count(before, '\'') % 2 == 1 && (quote == 0 || !continues_word(before, quote - 1)) &&
         absl::StrContains(after.substr(0, after.find('\n')), '\'');
}

/// Whether a word that may be an ordinary one stands where only a value can.
bool stands_as_value(std::string_view text, Span span, Rarity rarity) {
  const secrets::Scan scan(text, Quoting::kQuoted);
  const std::string_view before = scan.behind(span.begin);
  const std::string_view after = scan.ahead(span.end);
  if (secrets::ends_with_any(before, {"(", ", ", "=", "= ", "> "}) && secrets::starts_with_any(after, {")", ","}) &&
      before.rfind('(') + 1 > before.rfind('\n') + 1) {
    return true;
  }
  if (rarity == Rarity::kComparedWord) return false;
  if (before.ends_with('\'') && after.starts_with('\'')) return true;
  if (before.ends_with('"') && after.starts_with('"')) return !after.starts_with("\":");
  return span.size() >= kShortestRandom && (span.size() == text.size() || is_inside_string(before, after));
}

}  // namespace

KnownSecrets::KnownSecrets(std::span<const std::pair<std::string, std::string>> settings) { learn_settings(settings); }

const KnownSecrets& KnownSecrets::none() {
  static const KnownSecrets none;
  return none;
}

void KnownSecrets::learn_from(std::string_view text, Quoting quoting) { learn(text, find_secrets(text, quoting)); }

void KnownSecrets::learn(std::string_view text, std::span<const Secret> secrets) {
  for (const Secret& secret : secrets) learn_value(secret.span.in(text), secret.form);
}

void KnownSecrets::learn_setting(std::string_view key, std::string_view value) {
  is_secret_setting(key, value) ? learn_value(secrets::unquoted(value), Secret::Form::kValue) : learn_from(value);
}

void KnownSecrets::learn_settings(std::span<const std::pair<std::string, std::string>> settings) {
  for (const auto& [key, value] : settings) learn_setting(key, value);
}

void KnownSecrets::learn_value(std::string_view value, Secret::Form form) {
  if (absl::StrContains(value, kSecretMask)) return;
  value = absl::StripAsciiWhitespace(value);
  if (form == Secret::Form::kUserAndPassword) value.remove_prefix(value.find(':') + 1);
  if (value.starts_with('{') && value.ends_with('}')) value = value.substr(1, value.size() - 2);
  add_spellings(value, form);
  // What separates the items of a list may have been taken for the end of the value.
  if (const std::size_t size = value.find_last_not_of(",)]") + 1; size < value.size())
    add_spellings(value.substr(0, size), form);
  if (value.size() <= kShortestLongName) return;
  // Parts of it are secrets on their own: the signature of an access token, the lines of a private key.
  for (const Secret& inner : find_secrets(value)) add_spellings(inner.span.in(value), inner.form);
  const std::string lines = absl::StrReplaceAll(value, {{"\\n", "\n"}});
  for (const std::string_view line : absl::StrSplit(lines, absl::ByAnyChar("\r\n"))) {
    if (line.size() >= kShortestLongName && line.size() < lines.size() && !absl::StrContains(line, "-----"))
      add_spellings(absl::StripAsciiWhitespace(line), form);
  }
}

void KnownSecrets::add_spellings(std::string_view value, Secret::Form form) {
  const std::optional<Rarity> rarity = rarity_of(value, form);
  if (!rarity) return;
  add_folded(secrets::folded(value, false).text(), *rarity);
  add_folded(secrets::folded(value, true).text(), *rarity);
  if (value.size() < kShortestMixed) return;
  for (std::size_t offset = 0; offset < 3; ++offset) {
    add_folded(secrets::folded(base64_at(value, offset), false).text(), Rarity::kRandom);
  }
}

void KnownSecrets::add_folded(std::string_view value, Rarity rarity) {
  if (value.size() < kShortestValue) return;
  // Little may be left of a value that is mostly quotes.
  if (value.size() < kShortestMixed) rarity = std::min(rarity, Rarity::kPlainWord);
  const std::size_t last = value.size() - std::min(value.size(), kPieceBytes);
  for (std::size_t at = 0; at < last + kPieceStep; at += kPieceStep) {
    const std::string_view piece = value.substr(std::min(at, last), kPieceBytes);
    Rarity& known = values_.try_emplace(std::string(piece), rarity).first->second;
    known = std::max(known, last > 0 ? Rarity::kRandom : rarity);
    starts_.insert(start_of(piece));
  }
}

void KnownSecrets::spare(std::string_view name, Rarity rarest) {
  std::vector<std::string> spared;
  for_each_value(name, [&](const Values::value_type& value, Span /*span*/, bool is_word) {
    if (value.second <= rarest && (is_word || value.second >= Rarity::kLongName)) spared.push_back(value.first);
  });
  for (const std::string& value : spared) values_.erase(value);
}

bool KnownSecrets::mentions(std::string_view text) const {
  bool is_mentioned = false;
  for_each_value(text,
                 [&](const Values::value_type& /*value*/, Span /*span*/, bool /*is_word*/) { is_mentioned = true; });
  return is_mentioned;
}

std::vector<Secret> KnownSecrets::find_values(std::string_view text) const {
  std::vector<Secret> found;
  for (const KnownSecrets* layer = this; layer != nullptr; layer = layer->base_) {
    layer->for_each_value(text, [&](const Values::value_type& value, Span span, bool is_word) {
      const Rarity rarity = value.second;
      if (rarity >= Rarity::kLongName || (is_word && (rarity == Rarity::kWord || stands_as_value(text, span, rarity))))
        found.push_back({span, std::string(kUnnamedSecret)});
    });
  }
  return without_overlaps(std::move(found));
}

std::vector<Secret> KnownSecrets::find(std::string_view text, Quoting quoting) const {
  return with_values(text, find_secrets(text, quoting));
}

std::vector<Secret> KnownSecrets::find(const SourceText& text) const {
  return with_values(text.text(), text.secrets());
}

std::vector<Secret> KnownSecrets::with_values(std::string_view text, std::vector<Secret> shown) const {
  const KnownSecrets* layer = this;
  while (layer != nullptr && layer->empty()) layer = layer->base_;
  if (layer == nullptr) return shown;
  std::ranges::move(find_values(text), std::back_inserter(shown));
  return without_overlaps(std::move(shown));
}

void KnownSecrets::for_each_value(std::string_view text, Visit visit) const {
  if (values_.empty() || text.size() < kShortestValue) return;
  for (std::size_t begin = 0; begin < text.size(); begin += kWindowBytes) {
    const std::size_t end = std::min(text.size(), begin + kWindowBytes + kWindowOverlap);
    const Span window{static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
    // A `%` may start an encoded byte, or be the wildcard before a value.
    for_each_value_in(text, window, false, visit);
    const std::string_view part = window.in(text);
    if (absl::StrContains(part, '%') || absl::StrContains(part, '&') || absl::StrContains(part, "\\u"))
      for_each_value_in(text, window, true, visit);
  }
}

void KnownSecrets::for_each_value_in(std::string_view text, Span window, bool decodes, Visit visit) const {
  const secrets::DecodedText decoded = secrets::folded(window.in(text), decodes);
  const std::string_view folded = decoded.text();
  for (std::uint32_t at = 0; at + kShortestValue <= folded.size(); ++at) {
    if (!starts_.contains(start_of(folded.substr(at)))) continue;
    for_each_prefix(folded.substr(at, kPieceBytes), [&](const Values::value_type& value, std::size_t size) {
      const Span inside = decoded.original({at, at + static_cast<std::uint32_t>(size)});
      const Span span{window.begin + inside.begin, window.begin + inside.end};
      const bool starts_word = span.begin == 0 || !continues_word(text, span.begin - 1) ||
                               (at > 0 && !continues_word(folded, at - 1)) ||
                               secrets::ends_with_any(text.substr(0, span.begin), {"\\n", "\\t"});
      visit(value, span, starts_word && !continues_word(text, span.end));
    });
  }
}

void KnownSecrets::for_each_prefix(std::string_view folded,
                                   absl::FunctionRef<void(const Values::value_type&, std::size_t)> visit) const {
  // A message may quote only the start of a value.
  if (const std::size_t cut = folded.find(kEllipsis); cut != std::string_view::npos && cut >= kShortestMixed) {
    const auto whole = values_.lower_bound(folded.substr(0, cut));
    if (whole != values_.end() && whole->first.starts_with(folded.substr(0, cut)) && whole->second == Rarity::kRandom)
      visit(*whole, cut);
  }
  // The greatest value that is no greater than the text is a prefix of it, or shows how long one can be.
  while (folded.size() >= kShortestValue) {
    const auto next = values_.upper_bound(folded);
    if (next == values_.begin()) return;
    const Values::value_type& value = *std::prev(next);
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(folded, value.first).in1 - folded.begin());
    if (shared == value.first.size()) visit(value, shared);
    folded = folded.substr(0, shared == value.first.size() ? shared - 1 : shared);
  }
}

}  // namespace viewshed
