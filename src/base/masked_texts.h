#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/known_secrets.h"
#include "base/problem.h"

namespace viewshed {

/// Quotes users' text without its secrets. A piece of a line may not show that it holds one, so secrets are looked for
/// in the whole of each text, once. Not for sharing between threads.
class MaskedTexts {
 public:
  /// `known` must outlive it.
  explicit MaskedTexts(const KnownSecrets& known = KnownSecrets::none()) : known_(&known) {}

  [[nodiscard]] const KnownSecrets& known() const { return *known_; }

  /// The secrets that overlap `place`.
  [[nodiscard]] std::span<const Secret> secrets_in(const Place& place);

  [[nodiscard]] std::string masked(const Place& place);

  /// The problem's message, without any part of a secret that it quotes.
  [[nodiscard]] std::string message_of(const Problem& problem);

  /// Lets go of a text that will not be quoted again.
  void forget(const Place& text) { secrets_.erase(text.source); }

 private:
  const KnownSecrets* known_;
  absl::flat_hash_map<std::shared_ptr<const SourceText>, std::vector<Secret>> secrets_;
};

/// Moves `offset` back to the start of its UTF-8 character, but not before `floor`.
std::uint32_t character_start(std::string_view text, std::uint32_t offset, std::uint32_t floor);

}  // namespace viewshed
