#include "sources/dbt/resources.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sources/dbt/context.h"

namespace viewshed::sources::dbt {
namespace {

using jinja::Datum;

/// Nothing if quotes make the header hard to tell.
std::vector<std::string> columns_of_seed(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const std::string_view header = text.substr(0, text.find_first_of("\r\n"));
  if (header.find_first_of(";|\t") != std::string_view::npos) return {};
  std::vector<std::string> columns;
  for (std::string_view cell : absl::StrSplit(header, ',')) {
    cell = absl::StripAsciiWhitespace(cell);
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) cell = cell.substr(1, cell.size() - 2);
    if (cell.empty() || absl::StrContains(cell, '"')) return {};
    columns.emplace_back(cell);
  }
  return columns;
}

/// What a properties file says of one model, seed or snapshot.
struct Description {
  const Document* document = nullptr;
  const Value* entry = nullptr;
  /// The item of its `versions`, if it has any.
  const Value* version = nullptr;
  bool is_latest = true;
};

std::string latest_version(const Value& model) {
  if (const Value& stated = member(model, "latest_version"); !stated.is_null()) return stated.text;
  const auto rank = [](const Value& version) {
    return std::pair(member(version, "v").count(), member(version, "v").text);
  };
  return member(std::ranges::max(member(model, "versions").children, {}, rank), "v").text;
}

class ResourceReader {
 public:
  ResourceReader(const Document& definition, Project& project, Reading& reading)
      : definition_(definition), project_(project), reading_(reading) {}

  void add_properties(const Document& document) {
    for (const std::string_view section : {"models", "seeds", "snapshots"}) {
      for (const Value& entry : member(document.root, section).children) describe_entry(section, {&document, &entry});
    }
    for (const Value& source : member(document.root, "sources").children) {
      for (const Value& table : member(source, "tables").children) add_source(source, table, document.file.text);
    }
    for (const Value& snapshot : member(document.root, "snapshots").children) {
      if (member(snapshot, "relation").is_null()) continue;
      add({.kind = Resource::Kind::kSnapshot,
           .name = member(snapshot, "name").text,
           .place = document.file.place_of(snapshot)},
          {});
    }
  }

  void add_file(const ResourceFile& file) {
    const Place& text = file.text;
    const std::filesystem::path& below = file.role.below;
    Resource resource{.name = below.stem().string(), .place = text.at(text.source->line_at(text.span.begin))};
    if (file.role.kind == FileRole::Kind::kSnapshot) return add_snapshots(file);
    if (file.role.kind == FileRole::Kind::kSeed) {
      resource.kind = Resource::Kind::kSeed;
      resource.columns = columns_of_seed(text.text());
    } else if (absl::StripAsciiWhitespace(text.text()).empty()) {
      // dbt passes over an empty file.
      return reading_.report.files_skipped.push_back(text.source->name());
    } else {
      resource.code = text;
      resource.is_python = absl::EqualsIgnoreCase(below.extension().string(), ".py");
    }
    add(std::move(resource), below.parent_path());
  }

  void add_hooks(std::string_view key) {
    const Value& setting = member(definition_.root, key);
    int index = 0;
    for (const Value& item : setting.is_array() ? std::span(setting.children) : std::span(&setting, 1)) {
      for (const Place& hook : hooks_in(datum_of(item, definition_.file.text), definition_.file.place_of(item))) {
        project_.resources.push_back({.kind = Resource::Kind::kHook,
                                      .package = project_.name,
                                      .name = absl::StrCat(project_.name, "-", key, "-", index++),
                                      .place = hook,
                                      .code = hook});
      }
    }
  }

 private:
  void describe_entry(std::string_view section, Description description) {
    const Value& entry = *description.entry;
    const std::string& name = member(entry, "name").text;
    const std::vector<Value>& versions = member(entry, "versions").children;
    const std::string latest = versions.empty() ? "" : latest_version(entry);
    for (const Value& version : versions) {
      const std::string& number = member(version, "v").text;
      const std::string& file = member(version, "defined_in").text;
      const Description of_version{description.document, &entry, &version, number == latest};
      descriptions_[absl::StrCat(section, "/", file.empty() ? absl::StrCat(name, "_v", number) : file)] = of_version;
      if (number == latest && file.empty()) description = of_version;
    }
    descriptions_.try_emplace(absl::StrCat(section, "/", name), description);
  }

  void add_snapshots(const ResourceFile& file) {
    const std::vector<Block> blocks = find_blocks(file.text, "snapshot");
    if (blocks.empty())
      reading_.leave_unread(absl::StrCat("no whole snapshot block was found in it; ", kCompileAdvice),
                            file.text.at({}));
    for (const Block& block : blocks) {
      add({.kind = Resource::Kind::kSnapshot,
           .name = block.name,
           .place = file.text.at({block.whole.span.begin, block.body.span.begin}),
           .code = block.body},
          file.role.below.parent_path() / file.role.below.stem());
    }
  }

  void set(std::string_view key, const Value& value, const Place& file, Resource& resource) const {
    if (!Config::matters(key)) return;
    const Datum written = datum_of(value, file);
    const Place at = file.at(value.span);
    Config::Entry entry =
        Config::is_hook(key) ? Config::Entry{written, at} : Context(project_, {}).render_setting(written, at);
    if (entry.need && entry.need->reason.starts_with("it "))
      entry.need->reason.replace(0, 2, absl::StrCat("its setting ", key));
    resource.config.set(key, std::move(entry));
  }

  void set_all(const Value& settings, const Place& file, Resource& resource) const {
    for (const Value& setting : settings.children) set(absl::StripPrefix(setting.key, "+"), setting, file, resource);
  }

  /// Goes down `dbt_project.yml` along the resource's folders. A dict without a `+` is a folder.
  void set_by_folder(Resource& resource) const {
    std::vector<std::string> steps = {project_.name};
    steps.insert(steps.end(), resource.folders.begin(), resource.folders.end());
    for (const std::string_view step : absl::StrSplit(resource.name, '.')) steps.emplace_back(step);
    const Value* level = &member(definition_.root, absl::StrCat(resource.type(), "s"));
    for (std::size_t next = 0; level->is_object(); level = &member(*level, steps[next++])) {
      for (const Value& setting : level->children) {
        if (!setting.key.starts_with('+') && setting.is_object()) continue;
        set(absl::StripAsciiWhitespace(absl::StripPrefix(setting.key, "+")), setting, definition_.file.text, resource);
      }
      if (next == steps.size()) break;
    }
  }

  void set_by_code(Resource& resource) {
    name_relation(resource);
    const jinja::Rendering parsed =
        Context(project_, {.resource = &resource, .config = &resource.config}).render(resource.code);
    const Config::Entry* enabled = resource.config.entry("enabled");
    if (enabled == nullptr || enabled->place.source != resource.code.source) return;
    // A model that turns itself off under a condition may well be on in another run.
    const bool may_be_conditional =
        absl::StrContains(resource.code.at({resource.code.span.begin, enabled->place.span.begin}).text(), "{%");
    if (may_be_conditional && (parsed.need || !parsed.value.assumed_setting.empty()))
      resource.config.entries.erase("enabled");
  }

  void add(Resource resource, const std::filesystem::path& folder) {
    resource.package = project_.name;
    for (const std::filesystem::path& step : folder) resource.folders.push_back(step.string());
    const auto found = descriptions_.find(absl::StrCat(resource.type(), "s/", resource.name));
    const Description description = found != descriptions_.end() ? found->second : Description();
    if (description.version != nullptr) {
      resource.name = member(*description.entry, "name").text;
      resource.version = member(*description.version, "v").text;
      resource.is_latest_version = description.is_latest;
    }
    set_by_folder(resource);
    for (const Value* entry : {description.entry, description.version}) {
      if (entry != nullptr) set_all(member(*entry, "config"), description.document->file.text, resource);
    }
    if (resource.has_sql() && absl::StrContains(resource.code.text(), "config")) set_by_code(resource);
    name_relation(resource);
    project_.resources.push_back(std::move(resource));
  }

  /// What the project's own `generate_…_name` macro gives, or else `usual`, or `guess` if the macro needs more.
  std::string generated(std::string_view part, const std::string& custom, std::string usual, std::string guess,
                        const Resource& resource) {
    const std::string macro = absl::StrCat("generate_", part, "_name");
    if (project_.macros.own_text(macro) == nullptr) return usual;
    const std::string call = absl::StrCat("{{ ", macro, "(", custom.empty() ? "none" : "custom_name", ", model) }}");
    const jinja::Rendering name =
        Context(project_, {.resource = &resource, .custom_name = custom, .expands_macros = true})
            .render(placed(call, resource.place));
    const std::string_view text = absl::StripAsciiWhitespace(name.text);
    if (!name.need && !text.empty()) return text == "None" || text == "${target.database}" ? usual : std::string(text);
    if (unknown_namings_.insert(macro).second) {
      const bool can_be_set = name.need && !name.need->setting.empty();
      reading_.report.assumptions.push_back(
          absl::StrCat("Read with each model's own ", part, " setting, since the macro ", macro, " needs ",
                       can_be_set ? absl::StrCat("--set ", name.need->setting, "=VALUE") : "`dbt compile`"));
    }
    return guess;
  }

  void name_relation(Resource& resource) {
    const Config& config = resource.config;
    const Target& target = project_.target;
    const auto either = [](const std::string& first, const std::string& second) {
      return first.empty() ? second : first;
    };
    const std::string catalog = either(config.text("database"), target.text("database"));
    const std::string schema = config.text("schema");
    const std::string name = either(
        config.text("alias"), absl::StrCat(resource.name, resource.version.empty() ? "" : "_v", resource.version));
    const std::string usual_schema = absl::StrCat(target.schema(), schema.empty() ? "" : "_", schema);
    resource.relation = {either(config.text("target_database"),
                                generated("database", config.text("database"), catalog, catalog, resource)),
                         either(config.text("target_schema"),
                                generated("schema", schema, usual_schema, either(schema, usual_schema), resource)),
                         generated("alias", config.text("alias"), name, name, resource)};
    if (resource.relation.catalog == "${target.database}") resource.relation.catalog.clear();
  }

  void add_source(const Value& source, const Value& table, const Place& file) {
    Resource resource{.kind = Resource::Kind::kSource,
                      .package = project_.name,
                      .name = member(table, "name").text,
                      .source = member(source, "name").text,
                      .place = file.at(table.span)};
    const auto take = [&](std::string_view key, const Value& value, const std::string& usual) {
      if (!value.is_null()) set(key, value, file, resource);
      const std::string text = resource.config.text(key);
      return text.empty() || text == "${target.database}" ? usual : text;
    };
    const Value& catalog = member(source, member(source, "catalog").is_null() ? "database" : "catalog");
    resource.relation = {take("database", catalog, project_.target.text("database")),
                         take("schema", member(source, "schema"), resource.source),
                         take("identifier", member(table, "identifier"), resource.name)};
    take("external_location", member(member(table, "external"), "location"), "");
    take("file_format", member(member(table, "external"), "using"), "");
    project_.resources.push_back(std::move(resource));
  }

  const Document& definition_;
  Project& project_;
  Reading& reading_;
  /// By section and file name.
  absl::flat_hash_map<std::string, Description> descriptions_;
  std::set<std::string> unknown_namings_;
};

}  // namespace

void add_resources(const Document& definition, std::span<const ResourceFile> files,
                   std::span<const Document> properties, Project& project, Reading& reading) {
  ResourceReader reader(definition, project, reading);
  reader.add_hooks("on-run-start");
  for (const Document& document : properties) reader.add_properties(document);
  for (const ResourceFile& file : files) reader.add_file(file);
  reader.add_hooks("on-run-end");
}

}  // namespace viewshed::sources::dbt
