#include "analyzer/access/load_gaps.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/excerpts.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer::access {
namespace {

std::string reason_for(const Problem& gap) {
  const std::string place = where(gap.place);
  return absl::StrCat("part of the sources could not be read: ", place, place.empty() ? "" : ": ",
                      Excerpts().message_of(gap));
}

/// The objects whose grants can bear on a request.
class RequestObjects {
 public:
  explicit RequestObjects(const Request& request) {
    const resolver::Lineage lineage = resolver::trace_relations(request.text->summary);
    may_be_any_ = !lineage.complete || !lineage.paths.empty() || !request.locations.empty() || request.listing;
    has_views_ = !lineage.views.empty();
    for (const ObjectName& name : lineage.reads) add(name);
    for (const ObjectName& name : lineage.views) add(name);
    for (const Request::Need& need : request.needs) add(need.object.name);
    for (const Request::Read& read : request.reads) {
      if (read.input->table != nullptr || read.input->view != nullptr) add(Object::of(*read.input).name);
      has_views_ |= read.input->view != nullptr;
    }
  }

  [[nodiscard]] bool may_include(const ObjectName& object) const {
    return may_be_any_ || object.database.empty() || names_.contains(object);
  }
  [[nodiscard]] bool has_views() const { return has_views_; }

 private:
  void add(const ObjectName& name) { names_.insert({name, ObjectName{name.database, ""}}); }

  absl::flat_hash_set<ObjectName> names_;
  bool may_be_any_ = false;
  bool has_views_ = false;
};

}  // namespace

LoadGaps::LoadGaps(const catalog::Warehouse& warehouse, const catalog::Estate& estate) {
  absl::flat_hash_set<std::string_view> of_records;
  for (const auto& each : warehouse.estates()) {
    for (const catalog::MarkedRecord& record : each->facts().access.marked_records) of_records.insert(record.gap);
  }
  absl::flat_hash_map<std::string_view, const Problem*> gaps;
  for (const Problem& error : warehouse.report().errors) {
    gaps.try_emplace(error.message, &error);
    if (general_ == nullptr && !of_records.contains(error.message)) general_ = &error;
  }
  for (const catalog::MarkedRecord& record : estate.facts().access.marked_records) {
    if (const auto gap = gaps.find(record.gap); gap != gaps.end()) marks_.push_back({&record, gap->second});
  }
}

std::string LoadGaps::first_in(const catalog::Warehouse& warehouse) {
  const std::vector<Problem>& errors = warehouse.report().errors;
  return errors.empty() ? "" : warehouse.secrets().mask(reason_for(errors.front()));
}

std::string LoadGaps::touching(const Request& request, const Principals& principals, PrincipalId person) const {
  if (general_ != nullptr) return reason_for(*general_);
  if (marks_.empty()) return {};
  const RequestObjects objects(request);
  const auto mark = std::ranges::find_if(marks_, [&](const Mark& each) {
    const catalog::Principal& principal = each.record->principal;
    // A view can run with the rights of somebody else.
    return objects.may_include(each.record->object) &&
           (principal.name.empty() || objects.has_views() || principals.members(principal).possible().contains(person));
  });
  return mark == marks_.end() ? "" : reason_for(*mark->gap);
}

}  // namespace viewshed::analyzer::access
