#include "base/masked_texts.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace viewshed {
namespace {

// A shorter piece of a secret tells nothing, and would match ordinary words.
constexpr std::size_t kShortestTellingPiece = 4;

/// The longest start of `piece` that `message` holds: a message may shorten the token that it quotes.
std::string_view quoted_start(std::string_view message, std::string_view piece) {
  std::size_t size = 0;
  while (size < piece.size() && absl::StrContains(message, piece.substr(0, size + 1))) ++size;
  return piece.substr(0, size);
}

}  // namespace

std::uint32_t character_start(std::string_view text, std::uint32_t offset, std::uint32_t floor) {
  const auto continues = [&] { return offset < text.size() && (static_cast<unsigned char>(text[offset]) >> 6U) == 2; };
  for (int steps = 0; steps < 3 && offset > floor && continues(); ++steps) --offset;
  return offset;
}

std::span<const Secret> MaskedTexts::secrets_in(const Place& place) {
  if (!place.source || place.span.empty()) return {};
  const auto [entry, is_new] = secrets_.try_emplace(place.source);
  std::vector<Secret>& secrets = entry->second;
  if (is_new) secrets = known_->find(*place.source);
  return {std::ranges::partition_point(secrets, [&](const Secret& s) { return s.span.end <= place.span.begin; }),
          std::ranges::partition_point(secrets, [&](const Secret& s) { return s.span.begin < place.span.end; })};
}

std::string MaskedTexts::masked(const Place& place) {
  std::string text;
  std::uint32_t next = place.span.begin;
  for (const Secret& secret : secrets_in(place)) {
    absl::StrAppend(&text, place.at({next, std::max(next, secret.span.begin)}).text(), kSecretMask);
    next = std::min(secret.span.end, place.span.end);
  }
  return absl::StrCat(text, place.at({next, place.span.end}).text());
}

std::string MaskedTexts::message_of(const Problem& problem) {
  std::string message = known_->mask(problem.message);
  const Place& place = problem.place;
  for (const Secret& secret : secrets_in(place)) {
    const Span inside{std::max(secret.span.begin, place.span.begin), std::min(secret.span.end, place.span.end)};
    const std::string_view quoted = quoted_start(message, place.at(inside).text());
    if (quoted.size() >= kShortestTellingPiece) message = absl::StrReplaceAll(message, {{quoted, kSecretMask}});
  }
  return message;
}

}  // namespace viewshed
