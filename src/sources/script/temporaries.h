#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <string>
#include <vector>

#include "catalog/warehouse_builder.h"

namespace viewshed::sources::script {

/// The format of the table that stands for a DataFrame's temporary view.
inline constexpr std::string_view kDataFrameFormat = "dataframe";

/// Remembers which definition of a temporary view stood when each view was made.
class Temporaries {
 public:
  using Time = std::size_t;

  [[nodiscard]] Time now() const { return now_; }
  void made(const catalog::View& view, Time time) { made_at_[&view] = time; }

  /// Ends the present definition of `name`, and returns the name under which it is to be kept.
  ObjectName retire(const ObjectName& name);

  /// Fills `View::earlier`, and removes the retired DataFrames that no view reads.
  void finish(catalog::EstateFacts& estate) const;

 private:
  Time now_ = 0;
  absl::flat_hash_map<const catalog::View*, Time> made_at_;
  /// When each definition ended, oldest first.
  absl::flat_hash_map<ObjectName, std::vector<Time>> retired_at_;
};

}  // namespace viewshed::sources::script
