// Tables whose own statement does not show all of them: those that code makes, and shallow clones.

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <utility>

#include "base/wording.h"
#include "sources/script/default_locations.h"
#include "sources/script/replay.h"

namespace viewshed::sources::script {

void Replay::add(const CodeRelation& relation) {
  const std::vector<std::string> parts = split_name(relation.name);
  if (parts.empty()) return;
  const Step step{.context = session_.context(), .text = relation.place, .report = &report_};
  if (!relation.temporary) {
    code_tables_.emplace_back(&relation, step);
    return;
  }
  const ObjectName name = ObjectName::of(parts.size() > 1 ? "global_temp" : catalog::kTemporaryDatabase, parts.back());
  if (estate_.tables.contains(name)) return;
  if (is_temporary_view(name)) remove(name, step);
  if (exists(name)) return;
  add_table({.name = name,
             .storage = {.format = std::string(kDataFrameFormat)},
             .place = relation.place,
             .origin = catalog::Table::Origin::kQuery},
            std::make_shared<TableState>(), step);
  run_ready();
}

void Replay::add_code_table(const CodeRelation& relation, const Step& step) {
  catalog::LoadReport about_name;
  const ObjectName name = step.reporting_to(about_name).object_name(split_name(relation.name));
  const std::string default_format = step.context->is_databricks ? "delta" : "parquet";
  const std::string format = relation.format.empty() ? default_format : relation.format;
  const std::optional<Span> unset = find_reference(relation.location, 0);
  if (unset) {
    report_.errors.push_back(
        {ProblemCode::kUndefinedVariable, describe_unset(variable_name(unset->in(relation.location))), relation.place});
  }
  if (exists(name) || !about_name.errors.empty() || absl::StrContains(relation.name, "${")) {
    if (!relation.location.empty()) estate_.path_uses.push_back({relation.location, format, true, relation.place});
    return;
  }
  catalog::Table table{.name = name,
                       .external = !relation.location.empty(),
                       .location = {.place = relation.place},
                       .storage = {.format = format, .is_data_source = true},
                       .owner = step.context->owner(),
                       .place = relation.place,
                       .origin = catalog::Table::Origin::kQuery};
  const auto state = std::make_shared<TableState>();
  if (!table.external) {
    place(table, *state, name.name, step);
  } else if (!unset) {
    table.location.uri = qualified(relation.location, *step.context);
  }
  add_table(std::move(table), state, step);
  run_ready();
}

void Replay::add_clone(const ObjectName& clone, const ast::TableName& source, const Step& step) {
  const auto table = estate_.tables.find(clone);
  if (table == estate_.tables.end()) return;
  const std::optional<ObjectName> name = relation_name(source, step);
  if (!name) {
    const catalog::StoredPath path = step.path(step.parts(source).back(), source.span);
    if (!path.uri.empty()) table->second.cloned_directories = {path};
    return;
  }
  // An unset variable is a gap of its own.
  if (step.unknown_in(source.span)) return;
  ShallowClone& added = clones_.emplace_back(ShallowClone{state_of(table->second), *name, step.text.at(source.span)});
  added.directories = directories_of(added);
}

std::vector<catalog::StoredPath> Replay::directories_of(const ShallowClone& clone) const {
  const auto source = estate_.tables.find(clone.source);
  if (source == estate_.tables.end() || source->second.location.uri.empty()) return {};
  return {{source->second.location.uri, clone.place}};
}

void Replay::finish_clones() {
  for (ShallowClone& each : clones_) {
    const std::shared_ptr<TableState> state = each.clone.lock();
    if (!state) continue;
    // The source, or the database that gives its location, may have been defined since.
    const auto source = estate_.tables.find(each.source);
    if (each.directories.empty() || (source != estate_.tables.end() && source->second.location.derived)) {
      each.directories = directories_of(each);
    }
    if (each.directories.empty()) {
      report_.errors.push_back({ProblemCode::kUnknownLocation,
                                absl::StrCat("no source gives the location of ", each.source.str(),
                                             ", whose files this shallow clone shares; add its definition"),
                                each.place});
    }
    state->table->cloned_directories = std::move(each.directories);
  }
}

}  // namespace viewshed::sources::script
