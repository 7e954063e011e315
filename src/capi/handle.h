#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>

#include "viewshed/engine.h"
#include "viewshed/viewshed_c.h"

struct viewshed_warehouse {  // NOLINT(readability-identifier-naming): C's spelling.
  viewshed_warehouse(viewshed::Warehouse warehouse, viewshed::Dialect dialect)
      : warehouse_(std::make_shared<const viewshed::Warehouse>(std::move(warehouse))), dialect_(dialect) {}

  viewshed_warehouse(std::shared_ptr<viewshed::Catalog> catalog, viewshed::HostOptions host, viewshed::Dialect dialect)
      : catalog_(std::move(catalog)), host_(std::move(host)), dialect_(dialect) {}

  [[nodiscard]] const viewshed::Warehouse& warehouse() const {
    if (warehouse_ == nullptr) throw std::invalid_argument("a live catalog serves only analyze and invalidate");
    return *warehouse_;
  }

  /// Nothing means everything. Returns the most views that one engine forgot.
  std::size_t invalidate(const std::optional<std::string>& name) {
    if (catalog_ == nullptr) throw std::invalid_argument("a loaded warehouse never changes: load a new one");
    const std::scoped_lock lock(mutex_);
    std::size_t views = 0;
    for (auto& [choices, engine] : engines_) {
      views = std::max(views, name ? engine.invalidate(*name) : engine.invalidate_all());
    }
    return views;
  }

  /// Of a query whose request names none.
  [[nodiscard]] viewshed::Dialect dialect() const { return dialect_; }

  /// Made on first use, and kept with its cache.
  const viewshed::Engine& engine(const viewshed::EngineOptions& options) {
    Choices choices{options.style, std::nullopt, "", options.to};
    if (options.check) choices = {options.style, options.check->model, options.check->compute, options.to};
    const std::scoped_lock lock(mutex_);
    if (catalog_ == nullptr) return engines_.try_emplace(std::move(choices), warehouse_, options).first->second;
    if (options.check) throw std::invalid_argument(R"(a live catalog takes no "model": it is asked who may read)");
    return engines_.try_emplace(std::move(choices), catalog_, host_, options).first->second;
  }

 private:
  using Choices = std::tuple<std::optional<viewshed::ExpansionStyle>, std::optional<viewshed::Model>, std::string,
                             viewshed::ExpansionLanguage>;

  /// Exactly one of the two is set.
  std::shared_ptr<const viewshed::Warehouse> warehouse_;
  std::shared_ptr<viewshed::Catalog> catalog_;
  viewshed::HostOptions host_;
  viewshed::Dialect dialect_;
  std::mutex mutex_;
  std::map<Choices, viewshed::Engine> engines_;
};
