#pragma once

#include <map>
#include <set>
#include <string>

#include "catalog/warehouse.h"

namespace viewshed::analyzer::migration {

/// The Glue database that stands, or will stand, for one of the metastore's.
struct Counterpart {
  std::string name;
  bool exists = false;
};

class Counterparts {
 public:
  Counterparts(const catalog::Estate& estate, const catalog::Warehouse& warehouse);

  [[nodiscard]] Counterpart of(const std::string& database) const;

 private:
  const catalog::Estate& estate_;
  std::set<std::string> in_glue_ = {"default"};
  std::map<std::string, std::string> by_source_;
};

}  // namespace viewshed::analyzer::migration
