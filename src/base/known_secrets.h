#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/secrets.h"
#include "base/source_text.h"

namespace viewshed {

/// Values that were seen to be secret, so that they can be masked where nothing shows it. A value is also found in
/// another case, escaped, URL-encoded, in base64, or cut short. Threads may share it once nothing more is learnt.
class KnownSecrets {
 public:
  /// How unlikely a value is to turn up by chance. That decides where it is masked.
  enum class Rarity : std::uint8_t {
    /// A plain word that a column was compared with: only as an argument, as in the name of a generated column.
    kComparedWord,
    /// `swordfish`: also as a string of its own.
    kPlainWord,
    /// `hunter2`: as a whole word.
    kWord,
    /// `correct_horse_battery`: anywhere, though it could be a name.
    kLongName,
    /// `x7Kp2Qr9`: anywhere.
    kRandom,
  };

  KnownSecrets() = default;
  explicit KnownSecrets(std::span<const std::pair<std::string, std::string>> settings);
  /// Adds to what `base` knows. That must outlive this.
  explicit KnownSecrets(const KnownSecrets* base) : base_(base) {}

  /// Knows no value, and so finds only what a text shows to be secret.
  static const KnownSecrets& none();

  void learn_from(std::string_view text, Quoting quoting = Quoting::kQuoted);
  /// `secrets` are those of `text`.
  void learn(std::string_view text, std::span<const Secret> secrets);
  void learn_setting(std::string_view key, std::string_view value);
  void learn_settings(std::span<const std::pair<std::string, std::string>> settings);

  /// Forgets the values, up to that rarity, that are a word of `name` or would be masked in it.
  void spare(std::string_view name, Rarity rarest);

  /// Whether it has learnt no value of its own.
  [[nodiscard]] bool empty() const { return values_.empty(); }

  /// Whether `text` holds a value of its own as a word, even where it would not be masked.
  [[nodiscard]] bool mentions(std::string_view text) const;

  /// The secrets that `text` shows, and the known values in it; in order and without overlap.
  [[nodiscard]] std::vector<Secret> find(std::string_view text, Quoting quoting = Quoting::kQuoted) const;
  [[nodiscard]] std::vector<Secret> find(const SourceText& text) const;
  /// Only the known values.
  [[nodiscard]] std::vector<Secret> find_values(std::string_view text) const;

  [[nodiscard]] bool occur_in(std::string_view text) const { return !find(text).empty(); }
  [[nodiscard]] std::string mask(std::string_view text) const { return with_masks(text, find(text)); }

 private:
  /// By folded text.
  using Values = std::map<std::string, Rarity, std::less<>>;
  /// Is given where a value stands, and whether it is a whole word there.
  using Visit = absl::FunctionRef<void(const Values::value_type&, Span, bool)>;

  void learn_value(std::string_view value, Secret::Form form);
  void add_spellings(std::string_view value, Secret::Form form);
  void add_folded(std::string_view value, Rarity rarity);

  [[nodiscard]] std::vector<Secret> with_values(std::string_view text, std::vector<Secret> shown) const;
  void for_each_value(std::string_view text, Visit visit) const;
  void for_each_value_in(std::string_view text, Span window, bool decodes, Visit visit) const;
  void for_each_prefix(std::string_view folded,
                       absl::FunctionRef<void(const Values::value_type&, std::size_t)> visit) const;

  const KnownSecrets* base_ = nullptr;
  Values values_;
  /// The first four bytes of each value. They rule out nearly every position of a text.
  absl::flat_hash_set<std::uint32_t> starts_;
};

}  // namespace viewshed
