#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/sorting.h"
#include "catalog/glob.h"
#include "catalog/location.h"

namespace viewshed::analyzer::access {

/// As in Ranger and IAM: `*` is any run, `/` included, and `?` one character.
inline bool wildcard_matches(std::string_view pattern, std::string_view text) {
  std::size_t at = 0;
  std::size_t star = std::string_view::npos;
  std::size_t resume = 0;
  for (std::size_t next = 0; next < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      resume = next;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[next])) {
      ++at;
      ++next;
    } else if (star == std::string_view::npos) {
      return false;
    } else {
      at = star + 1;
      next = ++resume;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

/// Items by the literal text that their patterns start with, so that a name meets only those that can match it.
template <typename Item>
class PrefixIndex {
 public:
  void add(std::string_view key, Item item) {
    std::vector<Item>& items = items_[key];
    if (items.empty() || items.back() != item) items.push_back(std::move(item));
  }

  [[nodiscard]] bool empty() const { return items_.empty(); }

  /// Appends those whose key `text` starts with, longest key first.
  void find_above(std::string_view text, std::vector<Item>& found) const {
    for (auto entry = items_.upper_bound(text); entry != items_.begin(); entry = items_.upper_bound(text)) {
      const auto& [key, items] = *--entry;
      auto shared = static_cast<std::size_t>(std::ranges::mismatch(key, text).in1 - key.begin());
      if (shared == key.size()) {
        found.insert(found.end(), items.begin(), items.end());
        if (key.empty()) return;
        --shared;
      }
      text = text.substr(0, shared);
    }
  }

  /// Appends those whose key starts with `text` and is longer.
  void find_beneath(std::string_view text, std::vector<Item>& found) const {
    for (auto entry = items_.upper_bound(text); entry != items_.end() && entry->first.starts_with(text); ++entry) {
      found.insert(found.end(), entry->second.begin(), entry->second.end());
    }
  }

 private:
  absl::btree_map<std::string, std::vector<Item>> items_;
};

/// Items by patterns with wildcards, so that a name meets few that cannot match it. Keys are compared as they are.
template <typename Item>
class PatternIndex {
 public:
  /// `head` and `tail` are the literal text before the pattern's first wildcard and after its last.
  void add(std::string_view head, std::string_view tail, Item item) {
    tail.size() > head.size() ? by_tail_.add(reversed(tail), std::move(item)) : by_head_.add(head, std::move(item));
  }
  /// For a path whose pattern has, after its first wildcard, a whole `segment` with none.
  void add_path(std::string_view head, std::string_view segment, Item item) {
    by_segment_[segment].add(head, std::move(item));
  }
  void add_name(std::string_view name, Item item) { by_name_[name].push_back(std::move(item)); }

  void find(std::string_view name, std::vector<Item>& found) const {
    if (const auto named = by_name_.find(name); named != by_name_.end())
      found.insert(found.end(), named->second.begin(), named->second.end());
    by_head_.find_above(name, found);
    if (!by_tail_.empty()) by_tail_.find_above(reversed(name), found);
    if (by_segment_.empty()) return;
    for (const std::string_view segment : absl::StrSplit(name, '/', absl::SkipEmpty())) {
      if (const auto heads = by_segment_.find(segment); heads != by_segment_.end())
        heads->second.find_above(name, found);
    }
  }

 private:
  static std::string reversed(std::string_view text) { return {text.rbegin(), text.rend()}; }

  absl::flat_hash_map<std::string, std::vector<Item>> by_name_;
  PrefixIndex<Item> by_head_;
  PrefixIndex<Item> by_tail_;
  absl::flat_hash_map<std::string, PrefixIndex<Item>> by_segment_;
};

/// Items by the cloud path that each is on.
template <typename Item>
class CloudPaths {
 public:
  struct Entry {
    catalog::ResolvedPath path;
    Item item;
  };

  void add(catalog::ResolvedPath path, Item item) {
    for (const catalog::ResolvedPath::Target& target : path.targets) index_.add(key_of(target), entries_.size());
    entries_.push_back({std::move(path), std::move(item)});
  }

  /// All that may overlap `path`, in the order in which they were added.
  [[nodiscard]] std::vector<const Entry*> near(const catalog::ResolvedPath& path) const {
    std::vector<std::size_t> numbers;
    for (const catalog::ResolvedPath::Target& target : path.targets) {
      const std::string key = key_of(target);
      index_.find_above(key, numbers);
      index_.find_beneath(key, numbers);
    }
    sort_unique(numbers);
    std::vector<const Entry*> found;
    found.reserve(numbers.size());
    for (const std::size_t number : numbers) found.push_back(&entries_[number]);
    return found;
  }

 private:
  static std::string key_of(const catalog::ResolvedPath::Target& target) {
    std::string key = target.location.store + "/";
    for (const std::string& segment : target.location.segments) {
      if (target.is_pattern && !catalog::glob::is_literal(segment)) break;
      key.append(target.is_pattern ? catalog::glob::literal_prefix(segment) : segment).push_back('/');
    }
    return key;
  }

  PrefixIndex<std::size_t> index_;
  std::vector<Entry> entries_;
};

}  // namespace viewshed::analyzer::access
