#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "analyzer/access/readers.h"
#include "viewshed/results.h"

namespace viewshed::analyzer {

/// Lists the groups and grants that admit the people of some entry points. Each person counts once.
class Admissions {
 public:
  /// The nearest entry points come first. Returns false once the list is full.
  bool add(const access::EntryPoint& entry_point);

  std::vector<Admission> finish() && { return std::move(admissions_); }

 private:
  std::vector<Admission> admissions_;
  absl::flat_hash_map<const access::AccessControl*, access::PrincipalSet> admitted_;
};

}  // namespace viewshed::analyzer
