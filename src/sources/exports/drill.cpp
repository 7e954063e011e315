#include "sources/exports/drill.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "base/secrets.h"
#include "sources/exports/records.h"
#include "sources/merge.h"

namespace viewshed::sources {
namespace {

/// Empty if a field is `*`, since the names then no longer go by position.
std::vector<catalog::Field> view_columns(const Value& fields) {
  // The other keys of a field only refine its type.
  fields.ignore_all();
  std::vector<catalog::Field> columns;
  for (const Value& field : fields.children) {
    if (field["name"].text.starts_with('*')) return {};
    std::string type = absl::AsciiStrToLower(field["type"].text);
    if (type == "decimal" && field["precision"].count() > 0) {
      absl::StrAppend(&type, "(", field["precision"].count(), ",", field["scale"].count(), ")");
    }
    columns.push_back({field["name"].text, catalog::parse_hive_type(type)});
  }
  return columns;
}

bool is_plugin(const Value& value) { return value.has("name") && value["config"].has("type"); }

/// Only settings that hold a secret are kept, for the rule that looks for those.
void keep_secrets(const InputFile& file, std::string_view plugin, const Value& settings, Reading& reading) {
  for (const Value& setting : settings.children) {
    if (setting.is_object() && setting.key != "workspaces") keep_secrets(file, plugin, setting, reading);
    if (setting.key == "connection" && settings["type"].text == "file") continue;
    if (is_secret_setting(setting.key, setting.text) || !find_secrets(setting.text).empty()) {
      reading.facts.script_settings.push_back(
          {absl::StrCat("drill.storage.", plugin, ".", setting.key), setting.text, file.place_of(setting)});
    }
  }
}

void read_plugin(const InputFile& file, std::string_view name, const Value& config, Reading& reading) {
  const std::string plugin = absl::AsciiStrToLower(name);
  keep_secrets(file, plugin, config, reading);
  // No other type of plugin gives paths a meaning.
  if (config["type"].text != "file") return config.ignore_all();
  config.ignore({"config", "formats", "enabled", "credentialsProvider", "authMode", "oAuthConfig"});
  const Value& connection = config["connection"];
  if (connection.text.empty()) {
    return reject_record(config, file.text, absl::StrCat("file plugin ", plugin, " has no connection"), reading);
  }
  const auto add = [&](std::string schema, const Value& location) {
    const std::string_view root = absl::StripSuffix(connection.text, "/");
    reading.facts.drill_workspaces.push_back({std::move(schema),
                                              absl::StrCat(root, "/", absl::StripPrefix(location.text, "/")),
                                              file.place_of(location.is_null() ? connection : location)});
  };
  for (const Value& workspace : config["workspaces"].entries()) {
    workspace.ignore({"writable", "defaultInputFormat", "allowAccessOutsideWorkspace"});
    add(absl::StrCat(plugin, ".", absl::AsciiStrToLower(workspace.key)), workspace["location"]);
  }
  // The plugin's own name stands for its default workspace, which is its root unless it is defined.
  const Value& default_location = config["workspaces"]["default"]["location"];
  add(plugin, default_location);
  if (default_location.is_null()) add(plugin + ".default", default_location);
}

}  // namespace

bool is_drill_view(const InputFile& file) {
  const Value& view = file.json;
  return view.has("name") && view.has("sql") && (view.has("workspaceSchemaPath") || file.extension == ".drill");
}

void read_drill_view(const InputFile& file, Reading& reading) {
  Merger merger(reading.facts, reading.report);
  read_records(file, {}, reading, [&](const Value& definition) {
    const std::string schema = absl::StrJoin(definition["workspaceSchemaPath"].strings(), ".");
    catalog::View view{.name = ObjectName::of(schema.empty() ? file.database : schema, definition["name"].text),
                       .syntax = {.dialect = Dialect::kDrill},
                       .columns = view_columns(definition["fields"]),
                       .place = file.place_of(definition["name"])};
    if (view.name.name.empty() || definition["sql"].text.empty()) {
      return reject_record(definition, file.text, "a Drill view needs a name and its sql", reading);
    }
    view.default_database = view.name.database;
    view.body = Place::whole(absl::StrCat(file.text.source->name(), "#", view.name.str()), definition["sql"].text);
    merger.add(std::move(view));
  });
}

bool is_drill_storage(const InputFile& file) {
  const Value& json = file.json;
  return is_plugin(json) || (json.is_array() && std::ranges::any_of(json.children, is_plugin)) ||
         std::ranges::any_of(json["storage"].children,
                             [](const Value& config) { return config.has("type") && !config.key.empty(); });
}

void read_drill_storage(const InputFile& file, Reading& reading) {
  read_records(file, {}, reading, [&](const Value& record) {
    if (is_plugin(record)) read_plugin(file, record["name"].text, record["config"], reading);
    for (const Value& config : record["storage"].entries()) read_plugin(file, config.key, config, reading);
  });
}

}  // namespace viewshed::sources
