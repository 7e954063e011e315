#include <absl/hash/hash.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <set>

#include "analyzer/access/audience.h"

namespace viewshed::analyzer::access {
namespace {

using PlainSet = std::set<PrincipalId>;

PlainSet plain_form_of(const PrincipalSet& set) {
  PlainSet plain;
  set.for_each([&](PrincipalId person) { plain.insert(person); });
  return plain;
}

PlainSet common_to(const PlainSet& a, const PlainSet& b) {
  PlainSet both;
  std::ranges::set_intersection(a, b, std::inserter(both, both.end()));
  return both;
}

// Sets share memory, so each step is followed by a look at all of them.
TEST(PrincipalSet, BehavesAsAPlainSetAndChangesNoCopy) {
  constexpr std::size_t kSets = 4;
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed)
  std::array<PrincipalSet, kSets> sets;
  std::array<PlainSet, kSets> plain;
  for (int step = 0; step < 5000; ++step) {
    const std::size_t a = chance() % kSets;
    const std::size_t b = chance() % kSets;
    const auto person = static_cast<PrincipalId>(chance() % 300);
    const PlainSet other = plain[b];
    switch (chance() % 8) {
      case 0:
        sets[a] = sets[b];
        plain[a] = other;
        break;
      case 1:
        sets[a] |= sets[b];
        plain[a].insert(other.begin(), other.end());
        break;
      case 2:
        sets[a] &= sets[b];
        plain[a] = common_to(plain[a], other);
        break;
      case 3:
        sets[a] -= sets[b];
        for (const PrincipalId each : other) plain[a].erase(each);
        break;
      default: sets[a].insert(person); plain[a].insert(person);
    }
    for (std::size_t i = 0; i < kSets; ++i) {
      ASSERT_EQ(plain_form_of(sets[i]), plain[i]) << "step " << step;
      ASSERT_EQ(sets[i].size(), plain[i].size());
      ASSERT_EQ(sets[i].empty(), plain[i].empty());
      ASSERT_EQ(sets[i].contains(person), plain[i].contains(person));
      ASSERT_TRUE(plain[i].empty() || sets[i].first() == *plain[i].begin());
      ASSERT_EQ(sets[i].meets(sets[a]), !common_to(plain[i], plain[a]).empty());
      ASSERT_EQ(sets[i].is_within(sets[a]), std::ranges::includes(plain[a], plain[i]));
      ASSERT_EQ(sets[i] == sets[a], plain[i] == plain[a]);
      ASSERT_TRUE(plain[i] != plain[a] || absl::HashOf(sets[i]) == absl::HashOf(sets[a]));
    }
  }
}

}  // namespace
}  // namespace viewshed::analyzer::access
