#include "sources/dbt/profile.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sources/dbt/context.h"

namespace viewshed::sources::dbt {
namespace {

jinja::Datum rendered(const Value& value, const Place& file, const Project& project) {
  const Config::Entry entry = Context(project, {}).render_setting(datum_of(value, file), file.at(value.span));
  return entry.need ? jinja::Datum::unknown() : entry.value;
}

/// The project's profile, from the nearest file that has it.
Document find_profile(const DbtProject& files, std::string_view name, OpenFile open) {
  const std::filesystem::path root = std::filesystem::path(files.path).parent_path();
  std::vector<std::string> paths = files.profiles;
  std::ranges::stable_sort(paths, {}, [&root](const std::string& path) {
    const std::filesystem::path relative = std::filesystem::path(path).lexically_relative(root);
    return std::pair(std::ranges::count(relative, ".."), std::ranges::distance(relative));
  });
  for (const std::string_view hidden : {".dbt", ".ci"}) paths.push_back((root / hidden / "profiles.yml").string());
  for (const std::string& path : paths) {
    Document document;
    if (read_document(path, open, document) || !member(document.root, name).is_object()) continue;
    return {std::move(document.file), member(document.root, name)};
  }
  return {};
}

/// The one that the user chose, or else the profile's default. If that is for another engine, as one for work on a
/// laptop often is, production is the best guess.
const Value* choose_output(const Document& profile, const Project& project) {
  const std::vector<Value>& outputs = member(profile.root, "outputs").children;
  if (outputs.empty()) return nullptr;
  if (const auto chosen = project.settings.find("target.name"); chosen != project.settings.end()) {
    const auto found = std::ranges::find(outputs, chosen->second, &Value::key);
    if (found != outputs.end()) return &*found;
  }
  const std::string usual = rendered(member(profile.root, "target"), profile.file.text, project).text;
  return &*std::ranges::min_element(outputs, {}, [&usual](const Value& output) {
    return std::tuple(is_other_engine(member(output, "type").text), output.key != usual,
                      !output.key.starts_with("prod"));
  });
}

std::string_view required_adapter(const DbtProject& files, OpenFile open) {
  const std::filesystem::path root = std::filesystem::path(files.path).parent_path();
  std::string texts;
  for (const std::string_view name : {"requirements.txt", "pyproject.toml", "Pipfile"}) {
    if (const absl::StatusOr<InputFile> file = open((root / name).string()); file.ok()) texts += file->text.text();
  }
  return adapter_required_by(texts);
}

void add_fields(const Value& output, const Place& file, Project& project) {
  std::map<std::string, jinja::Datum, std::less<>> fields = {{"name", jinja::Datum::string(output.key)}};
  for (const Value& field : output.children) {
    if (field.key != "name" && is_target_field(field.key) && !field.is_null())
      fields[field.key] = rendered(field, file, project);
  }
  if (fields.contains("catalog")) fields["database"] = fields["catalog"];
  if (fields.contains("database")) fields["catalog"] = fields["database"];
  for (auto& [key, value] : fields) {
    if (!project.settings.contains("target.name")) value.assumed_setting = "target.name";
  }
  project.target.fields = std::move(fields);
}

}  // namespace

void find_target(const DbtProject& files, const Document& definition, std::string_view shown_type, OpenFile open,
                 Project& project) {
  const Document profile =
      find_profile(files, rendered(member(definition.root, "profile"), definition.file.text, project).text, open);
  const Value* output = choose_output(profile, project);
  std::string type = output != nullptr ? member(*output, "type").text : std::string(required_adapter(files, open));
  // The engine that a repository names may be only the one for its tests.
  if (is_other_engine(type) && !shown_type.empty()) {
    type.clear();
    output = nullptr;
  }
  if (const auto chosen = project.settings.find("target.type"); chosen != project.settings.end()) type = chosen->second;
  project.target = make_target(type, shown_type, definition.file);
  if (output != nullptr) add_fields(*output, profile.file.text, project);
  apply_settings(project.settings, project.target);
}

}  // namespace viewshed::sources::dbt
