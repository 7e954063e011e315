#include "analyzer/access/shared_access.h"

#include <algorithm>

#include "analyzer/access/access_control.h"

namespace viewshed::analyzer::access {

std::optional<std::size_t> openness_of(const catalog::Table& table, std::span<AccessControl* const> controls) {
  constexpr std::size_t kEveryone = std::size_t{1} << 40U;
  std::optional<std::size_t> openness;
  for (AccessControl* control : controls) {
    const Principals& principals = control->principals();
    const PrincipalSet readers =
        (control->entitled_readers(table) | principals.members(table.owner).sure()) & principals.listed();
    openness = std::max(openness.value_or(0), readers.size() + (readers.contains(Principals::kAnyone) ? kEveryone : 0));
  }
  return openness ? std::optional((*openness * 2) + (refuses_some(table, controls) ? 0 : 1)) : std::nullopt;
}

bool is_guarded(const catalog::Table& table, std::span<AccessControl* const> controls) {
  return std::ranges::any_of(controls, [&table](AccessControl* control) {
    return !(control->principals().listed() - control->entitled_readers(table)).empty();
  });
}

bool refuses_some(const catalog::Table& table, std::span<AccessControl* const> controls) {
  return std::ranges::any_of(controls, [&table](AccessControl* control) {
    return !(control->catalog().denied(Object::of(table)) | control->restricted_readers(table)).empty();
  });
}

SharedAccess::SharedAccess(const catalog::Estate* estate, std::vector<Model> models)
    : estate_(estate), models_(std::move(models)) {}

SharedAccess::~SharedAccess() = default;

std::span<AccessControl* const> SharedAccess::informed() const {
  if (informed_) return *informed_;
  informed_.emplace();
  if (estate_ == nullptr) return {};
  for (const ModelInfo* model : models_for(estate_->facts(), models_)) {
    if (model->layer != ModelInfo::Layer::kCatalog) continue;
    const auto& control = controls_.emplace_back(std::make_unique<AccessControl>(
        *model, Evidence{*estate_, estate_->facts()}, ControlOptions{.assume_usage = true}));
    if (control->catalog().has_grants()) informed_->push_back(control.get());
  }
  return *informed_;
}

std::size_t SharedAccess::openness(const catalog::Table& table) const {
  const std::scoped_lock lock(mutex_);
  return openness_of(table, informed()).value_or(0);
}

std::vector<AccessRule> SharedAccess::rules_on(const Object& object) const {
  const std::scoped_lock lock(mutex_);
  std::vector<AccessRule> rules;
  for (const AccessControl* control : informed())
    std::ranges::move(control->catalog().rules_on(object), std::back_inserter(rules));
  return rules;
}

std::string_view SharedAccess::gap_in_rules() const {
  const std::scoped_lock lock(mutex_);
  const auto has_rules = [](const AccessControl* control) { return !control->info().files_decide; };
  if (std::ranges::none_of(informed(), has_rules))
    return "no grants or policies were given, so none is reported as bypassed. Add an export of them (docs/exports.md)";
  const auto lacks_tags = [](const AccessControl* control) { return control->catalog().lacks_tags(); };
  return std::ranges::any_of(informed(), lacks_tags)
             ? "some policies depend on tags, and the tables' tags were not given, so these policies may be missed. "
               "Add an export of the tags (docs/exports.md)"
             : "";
}

}  // namespace viewshed::analyzer::access
