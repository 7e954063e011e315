#include "analyzer/access/audience.h"

#include <algorithm>

namespace viewshed::analyzer::access {

std::span<std::uint64_t> PrincipalSet::own_words(std::size_t count) {
  if (words_.use_count() != 1) {
    const std::span<const std::uint64_t> kept = words().first(std::min(count, words().size()));
    auto own = std::make_shared<Words>();
    own->all.reserve(count);
    own->all.assign(kept.begin(), kept.end());
    own->lowest = empty() ? count : words_->lowest;
    words_ = std::move(own);
  }
  words_->all.resize(count);
  return words_->all;
}

void PrincipalSet::insert(PrincipalId person) {
  if (contains(person)) return;
  const std::size_t index = person / kBits;
  own_words(std::max(words().size(), index + 1))[index] |= std::uint64_t{1} << (person % kBits);
  words_->lowest = std::min(words_->lowest, index);
}

std::size_t PrincipalSet::size() const {
  std::size_t count = 0;
  for (const std::uint64_t word : words()) count += word == 0 ? 0 : std::popcount(word);
  return count;
}

bool PrincipalSet::is_within(const PrincipalSet& other) const {
  if (empty() || words_ == other.words_) return true;
  if (other.empty() || words_->all.size() > other.words_->all.size()) return false;
  for (std::size_t i = words_->all.size(); i-- > words_->lowest;) {
    if ((words_->all[i] & ~other.words_->all[i]) != 0) return false;
  }
  return true;
}

bool PrincipalSet::meets(const PrincipalSet& other) const {
  if (empty() || other.empty()) return false;
  const std::size_t lowest = std::max(words_->lowest, other.words_->lowest);
  for (std::size_t i = std::min(words_->all.size(), other.words_->all.size()); i-- > lowest;) {
    if ((words_->all[i] & other.words_->all[i]) != 0) return true;
  }
  return false;
}

PrincipalId PrincipalSet::first() const {
  return static_cast<PrincipalId>((words_->lowest * kBits) + std::countr_zero(words_->all[words_->lowest]));
}

void PrincipalSet::trim() {
  auto& [all, lowest] = *words_;
  while (!all.empty() && all.back() == 0) all.pop_back();
  if (all.empty()) return words_.reset();
  while (all[lowest] == 0) ++lowest;
}

PrincipalSet& PrincipalSet::operator|=(const PrincipalSet& other) {
  if (other.is_within(*this)) return *this;
  if (is_within(other)) return *this = other;
  const std::span<const std::uint64_t> theirs = other.words();
  const std::span<std::uint64_t> ours = own_words(std::max(words().size(), theirs.size()));
  for (std::size_t i = other.words_->lowest; i < theirs.size(); ++i) ours[i] |= theirs[i];
  words_->lowest = std::min(words_->lowest, other.words_->lowest);
  return *this;
}

PrincipalSet& PrincipalSet::operator&=(const PrincipalSet& other) {
  if (is_within(other)) return *this;
  if (other.is_within(*this)) return *this = other;
  const std::span<const std::uint64_t> theirs = other.words();
  const std::span<std::uint64_t> ours = own_words(std::min(words().size(), theirs.size()));
  for (std::size_t i = words_->lowest; i < ours.size(); ++i) ours[i] &= theirs[i];
  trim();
  return *this;
}

PrincipalSet& PrincipalSet::operator-=(const PrincipalSet& other) {
  if (is_within(other)) return *this = {};
  if (!meets(other)) return *this;
  const std::span<const std::uint64_t> theirs = other.words();
  const std::span<std::uint64_t> ours = own_words(words().size());
  for (std::size_t i = words_->lowest; i < std::min(ours.size(), theirs.size()); ++i) ours[i] &= ~theirs[i];
  trim();
  return *this;
}

std::vector<std::string> Audience::conditions(const PrincipalSet& principals) const {
  std::vector<std::string> texts;
  for (const Doubt& doubt : doubts_) {
    if (doubt.about.meets(principals)) texts.push_back(doubt.text);
  }
  return texts;
}

std::vector<std::string> Audience::conditions(PrincipalId person) const {
  std::vector<std::string> texts;
  for (const Doubt& doubt : doubts_) {
    if (doubt.about.contains(person)) texts.push_back(doubt.text);
  }
  return texts;
}

void Audience::insert(PrincipalId person) {
  sure_.insert(person);
  possible_.insert(person);
  if (!doubts_.empty()) merge_doubts({});
}

Audience Audience::in_doubt(std::string_view doubt) const {
  Audience doubted;
  if (possible_.empty()) return doubted;
  doubted.possible_ = possible_;
  doubted.doubts_.push_back({std::string(doubt), possible_});
  doubted.merge_doubts(*this);
  return doubted;
}

void Audience::merge_doubts(const Audience& other) {
  // A view over thousands of unlisted directories has as many doubts, and a few tell the story. Everybody keeps one.
  constexpr std::size_t kDoubtsKept = 8;
  if (doubts_.empty() && other.doubts_.empty()) return;
  const PrincipalSet open = possible_ - sure_;
  for (Doubt& doubt : doubts_) doubt.about &= open;
  std::erase_if(doubts_, [](const Doubt& doubt) { return doubt.about.empty(); });
  for (const Doubt& doubt : other.doubts_) {
    PrincipalSet about = doubt.about & open;
    if (about.empty()) continue;
    if (const auto known = std::ranges::find(doubts_, doubt.text, &Doubt::text); known != doubts_.end()) {
      known->about |= about;
      continue;
    }
    for (std::size_t i = 0; doubts_.size() >= kDoubtsKept && i < doubts_.size(); ++i) about -= doubts_[i].about;
    if (!about.empty()) doubts_.push_back({doubt.text, std::move(about)});
  }
}

void Audience::share_equal_sets() {
  if (sure_ == possible_) sure_ = possible_;
  for (Doubt& doubt : doubts_) {
    if (doubt.about == possible_) doubt.about = possible_;
  }
}

Audience& Audience::operator|=(const Audience& other) {
  sure_ |= other.sure_;
  possible_ |= other.possible_;
  merge_doubts(other);
  share_equal_sets();
  return *this;
}

Audience& Audience::operator&=(const Audience& other) {
  sure_ &= other.sure_;
  possible_ &= other.possible_;
  merge_doubts(other);
  share_equal_sets();
  return *this;
}

Audience& Audience::operator-=(const Audience& other) {
  sure_ -= other.possible_;
  possible_ -= other.sure_;
  merge_doubts(other);
  share_equal_sets();
  return *this;
}

}  // namespace viewshed::analyzer::access
