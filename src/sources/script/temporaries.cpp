#include "sources/script/temporaries.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/view_graph.h"

namespace viewshed::sources::script {
namespace {

/// `index` counts from 0.
ObjectName kept_name(const ObjectName& name, std::size_t index) {
  return {name.database, absl::StrCat(name.name, std::string(1, catalog::kDefinitionMark), index + 1)};
}

}  // namespace

ObjectName Temporaries::retire(const ObjectName& name) {
  std::vector<Time>& times = retired_at_[name];
  times.push_back(++now_);
  return kept_name(name, times.size() - 1);
}

void Temporaries::finish(catalog::EstateFacts& estate) const {
  if (retired_at_.empty()) return;
  absl::flat_hash_set<ObjectName> read;
  for (auto& [name, view] : estate.views) {
    const auto made = made_at_.find(&view);
    if (!view.temporary || made == made_at_.end() || made->second == now_) continue;
    for (const ObjectName& relation : resolver::relations_named_by(view)) {
      const auto retired = retired_at_.find(relation);
      if (retired == retired_at_.end()) continue;
      const std::vector<Time>& times = retired->second;
      const auto end = std::ranges::upper_bound(times, made->second);
      if (end == times.end()) continue;
      const ObjectName kept = kept_name(relation, static_cast<std::size_t>(end - times.begin()));
      view.earlier.push_back({relation, kept.name});
      read.insert(kept);
    }
  }
  for (const auto& [name, times] : retired_at_) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (const ObjectName kept = kept_name(name, i); !read.contains(kept)) estate.tables.erase(kept);
    }
  }
}

}  // namespace viewshed::sources::script
