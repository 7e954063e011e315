#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viewshed/access.h"

/// Access is worked out for everybody at once, on sets. One user's verdict is one bit of the answer.
namespace viewshed::analyzer::access {

/// A number that `Principals` gives.
using PrincipalId = std::uint32_t;

/// An empty set allocates nothing. A copy shares its memory with the original, and so does a result that equals an
/// operand: most views have the same few sets, and each has a bit for every principal.
class PrincipalSet {
 public:
  void insert(PrincipalId person);
  [[nodiscard]] bool contains(PrincipalId person) const {
    return person / kBits < words().size() && ((words_->all[person / kBits] >> (person % kBits)) & 1U) != 0;
  }
  [[nodiscard]] bool empty() const { return words_ == nullptr; }
  [[nodiscard]] std::size_t size() const;

  [[nodiscard]] bool is_within(const PrincipalSet& other) const;
  [[nodiscard]] bool meets(const PrincipalSet& other) const;

  /// In rising order.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = empty() ? 0 : words_->lowest; i < words().size(); ++i) {
      for (std::uint64_t word = words()[i]; word != 0; word &= word - 1) {
        visit(static_cast<PrincipalId>((i * kBits) + std::countr_zero(word)));
      }
    }
  }
  /// The set must not be empty.
  [[nodiscard]] PrincipalId first() const;

  PrincipalSet& operator|=(const PrincipalSet& other);
  PrincipalSet& operator&=(const PrincipalSet& other);
  PrincipalSet& operator-=(const PrincipalSet& other);
  friend PrincipalSet operator|(PrincipalSet a, const PrincipalSet& b) { return std::move(a |= b); }
  friend PrincipalSet operator&(PrincipalSet a, const PrincipalSet& b) { return std::move(a &= b); }
  friend PrincipalSet operator-(PrincipalSet a, const PrincipalSet& b) { return std::move(a -= b); }
  friend bool operator==(const PrincipalSet& a, const PrincipalSet& b) {
    return a.words_ == b.words_ || std::ranges::equal(a.words(), b.words());
  }
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const PrincipalSet& set) {  // NOLINT(readability-identifier-naming)
    return set.empty() ? std::move(hash) : Hash::combine(std::move(hash), set.words_->all);
  }

 private:
  static constexpr std::size_t kBits = 64;
  struct Words {
    /// The last is not zero.
    std::vector<std::uint64_t> all;
    /// The index of the first that is not zero. So a set of one person is compared in one step.
    std::size_t lowest = 0;
  };

  [[nodiscard]] std::span<const std::uint64_t> words() const {
    if (empty()) return {};
    return words_->all;
  }
  /// Its words, `count` in all, which no other set then shares.
  std::span<std::uint64_t> own_words(std::size_t count);
  /// Follows the clearing of bits.
  void trim();

  /// Null if the set is empty.
  std::shared_ptr<Words> words_;
};

/// Those of whom something is true, in three-valued logic.
class Audience {
 public:
  Audience() = default;
  explicit Audience(const PrincipalSet& sure) : sure_(sure), possible_(sure) {}
  Audience(const PrincipalSet& sure, const PrincipalSet& also_possible)
      : sure_(sure), possible_(sure | also_possible) {}

  [[nodiscard]] const PrincipalSet& sure() const { return sure_; }
  /// Includes `sure`.
  [[nodiscard]] const PrincipalSet& possible() const { return possible_; }

  [[nodiscard]] Verdict verdict(PrincipalId person) const {
    if (sure_.contains(person)) return Verdict::kAllow;
    return possible_.contains(person) ? Verdict::kUnknown : Verdict::kDeny;
  }

  /// What keeps the verdict on any of `principals` unknown.
  [[nodiscard]] std::vector<std::string> conditions(const PrincipalSet& principals) const;
  [[nodiscard]] std::vector<std::string> conditions(PrincipalId person) const;

  void insert(PrincipalId person);

  /// The same people, none of them sure, because of `doubt`.
  [[nodiscard]] Audience in_doubt(std::string_view doubt) const;

  /// Sure of those of whom both are, when it is not known which of the two holds.
  [[nodiscard]] static Audience either(const Audience& a, const Audience& b, std::string_view doubt) {
    return (a & b) | (a | b).in_doubt(doubt);
  }

  Audience& operator|=(const Audience& other);
  Audience& operator&=(const Audience& other);
  Audience& operator-=(const Audience& other);
  friend Audience operator|(Audience a, const Audience& b) { return std::move(a |= b); }
  friend Audience operator&(Audience a, const Audience& b) { return std::move(a &= b); }
  friend Audience operator-(Audience a, const Audience& b) { return std::move(a -= b); }

 private:
  struct Doubt {
    std::string text;
    PrincipalSet about;
  };

  /// Takes on the other's doubts, and forgets those that are settled.
  void merge_doubts(const Audience& other);
  void share_equal_sets();

  PrincipalSet sure_;
  PrincipalSet possible_;
  std::vector<Doubt> doubts_;
};

}  // namespace viewshed::analyzer::access
