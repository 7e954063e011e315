#include "sources/script/schemas.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "base/sorting.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

/// Takes the next word off `text`, in lower case. Empty at the end.
std::string take_word(std::string_view& text) {
  const auto begin = std::ranges::find_if(text, is_word_character);
  const auto end = std::find_if_not(begin, text.end(), is_word_character);
  std::string word = absl::AsciiStrToLower(std::string_view(begin, end));
  text = {end, text.end()};
  return word;
}

std::vector<catalog::Field> columns_in(const resolver::Summary& summary) {
  std::vector<catalog::Field> columns;
  if (summary.status != resolver::Summary::Status::kAnalyzed || !summary.unknown_columns.empty()) return columns;
  columns.reserve(summary.columns.size());
  for (const resolver::OutputColumn& column : summary.columns) columns.push_back({column.name, column.type});
  return columns;
}

}  // namespace

catalog::RelationLookup Schemas::find_relation(const ObjectName& name) const {
  if (const auto view = estate_.views.find(name); view != estate_.views.end()) {
    const auto known = stand_ins_.find(name);
    if (known != stand_ins_.end() && (accepts_doubt_ || !known->second.is_doubtful)) return {&known->second.table};
    if (views_met_.insert(&view->second).second) freeze(view->second);
    return {.view = &view->second};
  }
  const auto table = estate_.tables.find(name);
  if (table == estate_.tables.end() || table->second.columns.empty()) lacking_.push_back(name);
  return {table == estate_.tables.end() ? nullptr : &table->second};
}

const catalog::Function* Schemas::find_function(const ObjectName& name) const {
  const auto function = estate_.functions.find(name);
  return function == estate_.functions.end() ? nullptr : &function->second;
}

std::vector<ObjectName> Schemas::conclude(resolver::ViewGraph& graph) {
  std::vector<std::pair<ObjectName, StandIn>> resolved;
  for (const catalog::View* view : std::vector(views_met_.begin(), views_met_.end())) {
    const resolver::Summary& summary = graph.resolve(*view);
    const auto times = times_.find(view->name);
    const bool may_change = times != times_.end() && times->second.frozen_at == 0;
    const bool is_doubtful = may_change || !summary.complete || !summary.unknown_columns.empty();
    resolved.emplace_back(view->name, StandIn{{.name = view->name, .columns = columns_in(summary)}, is_doubtful});
  }
  for (auto& [name, stand_in] : resolved) stand_ins_.insert_or_assign(name, std::move(stand_in));
  views_met_.clear();
  sort_unique(lacking_);
  return std::exchange(lacking_, {});
}

Schemas::Answer Schemas::columns_of(const resolver::Statement& statement) {
  resolver::ViewGraph graph(*this);
  std::vector<catalog::Field> columns = columns_in(graph.resolve(statement));
  return {std::move(columns), conclude(graph)};
}

Schemas::Answer Schemas::columns_of(const ObjectName& relation) {
  const catalog::RelationLookup found = find_relation(relation);
  if (found.view == nullptr) {
    return {found.table != nullptr ? found.table->columns : std::vector<catalog::Field>(), std::exchange(lacking_, {})};
  }
  resolver::ViewGraph graph(*this);
  std::vector<catalog::Field> columns = columns_in(graph.resolve(*found.view));
  return {std::move(columns), conclude(graph)};
}

std::vector<catalog::Field> Schemas::current_columns(const ObjectName& relation) {
  accepts_doubt_ = true;
  std::vector<catalog::Field> columns = columns_of(relation).columns;
  accepts_doubt_ = false;
  return columns;
}

void Schemas::before_change(const ObjectName& relation) {
  const std::size_t since = times_[relation].since;
  if (last_frozen_at_ > since) {
    Version version{since, ++now_};
    for (catalog::Field& column : current_columns(relation)) version.columns.push_back(std::move(column.name));
    if (!version.columns.empty()) {
      last_version_until_ = now_;
      versions_[relation].push_back(std::move(version));
      std::string_view name = relation.name;
      changed_words_.insert(take_word(name));
    }
  }
  times_[relation].since = ++now_;
  stand_ins_.erase(relation);
}

void Schemas::defined(const ObjectName& relation, bool evolves) {
  ++now_;
  const bool freezes = !evolves && estate_.views.contains(relation);
  times_[relation] = {now_, freezes ? now_ : 0};
  if (freezes) last_frozen_at_ = now_;
}

void Schemas::renamed(const ObjectName& from, const ObjectName& to) {
  const std::size_t frozen_at = times_[from].frozen_at;
  times_[to] = {++now_, frozen_at};
}

bool Schemas::may_name_changed_relation(std::string_view text) const {
  if (changed_words_.contains("")) return true;
  for (std::string word = take_word(text); !word.empty(); word = take_word(text)) {
    if (changed_words_.contains(word) || word == "identifier") return true;
  }
  return false;
}

void Schemas::freeze(catalog::View& view) const {
  const auto times = times_.find(view.name);
  const std::size_t made = times == times_.end() ? 0 : times->second.frozen_at;
  if (made == 0 || made > last_version_until_ || !may_name_changed_relation(view.body.text())) return;
  view.frozen.clear();
  for (ObjectName& relation : resolver::relations_named_by(view)) {
    const auto versions = versions_.find(relation);
    if (versions == versions_.end()) continue;
    const auto version = std::ranges::upper_bound(versions->second, made, {}, &Version::until);
    if (version == versions->second.end() || version->since >= made) continue;
    view.frozen.push_back({std::move(relation), version->columns});
  }
}

void Schemas::finish() {
  if (versions_.empty()) return;
  std::vector<catalog::View*> views;
  for (auto& [name, view] : estate_.views) {
    freeze(view);
    if (!view.frozen.empty()) views.push_back(&view);
  }
  // Much that is dropped or replaced comes back with the columns that it had.
  std::ranges::sort(views, {}, &catalog::View::name);
  absl::flat_hash_map<ObjectName, std::vector<catalog::Field>> final_columns;
  for (const catalog::View* view : views) {
    for (const catalog::View::FrozenRelation& frozen : std::vector(view->frozen)) {
      if (!final_columns.contains(frozen.relation)) final_columns[frozen.relation] = current_columns(frozen.relation);
    }
  }
  for (catalog::View* view : views) {
    std::erase_if(view->frozen, [&](const catalog::View::FrozenRelation& frozen) {
      const std::vector<catalog::Field>& columns = final_columns.at(frozen.relation);
      const bool is_gone = !estate_.tables.contains(frozen.relation) && !estate_.views.contains(frozen.relation);
      return is_gone || std::ranges::equal(frozen.columns, columns, absl::EqualsIgnoreCase, {}, &catalog::Field::name);
    });
  }
}

}  // namespace viewshed::sources::script
