#pragma once

#include <algorithm>
#include <vector>

namespace viewshed {

template <typename Item>
void sort_unique(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace viewshed
