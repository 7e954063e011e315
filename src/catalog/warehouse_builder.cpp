#include "catalog/warehouse_builder.h"

#include <utility>

#include "catalog/warehouse.h"

namespace viewshed::catalog {

EstateFacts& WarehouseBuilder::estate(const std::string& name) {
  EstateFacts& facts = estates_[name];
  facts.name = name;
  return facts;
}

std::unique_ptr<const Warehouse> WarehouseBuilder::build(std::shared_ptr<const KnownSecrets> secrets) && {
  if (estates_.empty()) estate("");
  std::vector<EstateFacts> estates;
  estates.reserve(estates_.size());
  for (auto& [name, facts] : estates_) estates.push_back(std::move(facts));
  return std::make_unique<const Warehouse>(std::move(estates), std::move(report_), std::move(secrets));
}

}  // namespace viewshed::catalog
