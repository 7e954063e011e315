#include "sources/dbt/dbt.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/parallel.h"
#include "base/wording.h"
#include "parser/parser.h"
#include "sources/dbt/jinja/tokens.h"
#include "sources/dbt/manifest.h"
#include "sources/dbt/profile.h"
#include "sources/dbt/resources.h"
#include "sources/dbt/statements.h"
#include "sources/definitions.h"
#include "sources/formats/json.h"

namespace viewshed::sources {
namespace dbt {
namespace {

/// Whether the project is for another engine. If it is, that is said once.
bool skip_other_engine(const Project& project, Reading& reading) {
  if (!is_other_engine(project.target.type)) return false;
  reading.report.assumptions.push_back(
      absl::StrCat("Skipped as a dbt project for ", project.target.type, " (--set target.type=ADAPTER reads it)"));
  return true;
}

void read_lone_manifest(const InputFile& file, Reading& reading) {
  const Project project = read_manifest(file);
  if (skip_other_engine(project, reading)) return reading.report.files_skipped.push_back(file.text.source->name());
  if (!member(file.json, "nodes").is_object())
    return reading.leave_unread(absl::StrCat("the manifest has no nodes; ", kCompileAdvice), project.place);
  check_compiled(project, reading);
  add_statements(project, reading);
}

/// The first token of SQL outside the tags, in lower case. Empty if there is none.
std::string first_word_of(const Place& text) {
  for (const jinja::Token& token : jinja::tokenize(text)) {
    if (token.kind != jinja::Token::Kind::kText) continue;
    const std::vector<parser::Lexeme> words = parser::lex(text.at(token.span), {Dialect::kSpark});
    if (!words.empty()) return absl::AsciiStrToLower(text.at(words.front().span).text());
  }
  return {};
}

/// For a template that builds nothing by itself.
void skip_unless_it_defines(const Place& text, Reading& reading) {
  const std::optional<std::size_t> found = find_definition(text.text());
  if (!found) return reading.report.files_skipped.push_back(text.source->name());
  const auto at = static_cast<std::uint32_t>(text.span.begin + *found);
  reading.leave_unread(
      "this template defines or grants something, but is not a dbt model, so it was not read; add the statements that "
      "it produces as a SQL script",
      text.at({at, at + 1}));
}

/// Comments apart.
bool holds_only_macros(const Place& text) {
  std::vector<Block> blocks;
  for (const std::string_view word : {"macro", "materialization", "test"})
    std::ranges::move(find_blocks(text, word), std::back_inserter(blocks));
  std::ranges::sort(blocks, {}, [](const Block& block) { return block.whole.span.begin; });
  std::string rest;
  std::uint32_t done = text.span.begin;
  for (const Block& block : blocks) {
    if (block.whole.span.begin > done) rest += text.at({done, block.whole.span.begin}).text();
    done = std::max(done, block.whole.span.end);
  }
  rest += text.at({done, text.span.end}).text();
  return !blocks.empty() && first_word_of(Place::whole("", std::move(rest))).empty();
}

void read_lone_model(const InputFile& file, Reading& reading) {
  const bool is_snapshot = !find_blocks(file.text, "snapshot").empty();
  if (holds_only_macros(file.text)) return skip_unless_it_defines(file.text, reading);
  Project project{.place = file.text.at({}),
                  .target = make_target("", adapter_shown_by(file.text.text()), file),
                  .settings = settings_of(file),
                  .variables = jinja::Datum(),
                  .is_one_model = true};
  apply_settings(project.settings, project.target);
  const ResourceFile model{{is_snapshot ? FileRole::Kind::kSnapshot : FileRole::Kind::kModel,
                            std::filesystem::path(file.text.source->name()).filename()},
                           file.text};
  add_resources({file}, std::span(&model, 1), {}, project, reading);
  add_statements(project, reading);
}

/// Reads a project's folder.
class ProjectReader {
 public:
  ProjectReader(const DbtProject& files, OpenFile open, Reading& reading)
      : files_(files), open_(open), reading_(reading) {}

  void read_output() {
    if (const std::optional<InputFile> manifest = open_manifest(files_.path)) read_lone_manifest(*manifest, reading_);
    skip_all();
  }

  void read_project() {
    if (const std::optional<Problem> fault = read_document(files_.path, open_, definition_)) {
      reading_.leave_unread(fault->message, fault->place);
      if (!definition_.file.text.source) return;
    }
    project_ = {.name = member(definition_.root, "name").text,
                .place = definition_.file.text.at({}),
                .settings = settings_of(definition_.file),
                .variables = datum_of(member(definition_.root, "vars"), definition_.file.text)};
    const Folders folders(files_.path, definition_.root);
    shown_type_ = adapter_shown_by(definition_.file.text.text());
    for (const std::string& path : files_.files) add_file(path, folders.role_of(path));
    find_packages(folders);
    choose_target();
    if (skip_other_engine(project_, reading_)) return skip_all();
    for (const Place& query : queries_) skip_unless_it_defines(query, reading_);
    std::ranges::move(faults_, std::back_inserter(reading_.report.errors));
    std::ranges::move(skipped_, std::back_inserter(reading_.report.files_skipped));
    add_resources(definition_, resources_, properties_, project_, reading_);
    if (manifest_) {
      // The names are then the manifest's, not assumed.
      reading_.report.assumptions.clear();
      adopt_manifest(*std::move(manifest_), project_, reading_);
    } else {
      report_what_a_manifest_would_settle(folders);
    }
    add_statements(project_, reading_);
  }

 private:
  void skip_all() { std::ranges::copy(files_.files, std::back_inserter(reading_.report.files_skipped)); }

  void add_fault(Problem fault) {
    fault.code = ProblemCode::kUnreadFile;
    faults_.push_back(std::move(fault));
  }

  std::optional<InputFile> open_or_report(const std::string& path) {
    absl::StatusOr<InputFile> file = open_(path);
    if (file.ok()) return *std::move(file);
    reading_.leave_unread(absl::StrCat("cannot be read: ", file.status().message()), Place::whole(path, ""));
    return std::nullopt;
  }

  std::optional<InputFile> open_manifest(const std::string& path) {
    std::optional<InputFile> file = open_or_report(path);
    if (!file) return file;
    const std::optional<Problem> fault = read_json(file->text, [&file](Value document) {
      file->json = std::move(document);
      return false;
    });
    if (!fault && is_manifest(file->json)) return file;
    reading_.leave_unread(absl::StrCat(fault ? fault->message : "this is no dbt manifest", "; run `dbt compile` again"),
                          fault ? fault->place : file->text.at({}));
    return std::nullopt;
  }

  void add_file(const std::string& path, FileRole role) {
    using enum FileRole::Kind;
    if (role.kind == kOutput || role.kind == kNone) return skipped_.push_back(path);
    if (role.kind == kOfPackage) return add_package_file(path, role.below);
    if (role.kind == kProperties) return add_properties(path);
    if (role.kind == kManifest) {
      if (const std::optional<InputFile> file = open_manifest(path)) manifest_ = read_manifest(*file);
      return;
    }
    const std::optional<InputFile> file = open_or_report(path);
    if (!file) return;
    if (role.kind == kMacros) add_macros(file->text, true);
    if (role.kind == kMacros && holds_only_macros(file->text)) {
      for (const Block& block : find_blocks(file->text, "materialization")) {
        if (find_definition(block.body.text())) queries_.push_back(block.body);
      }
      return;
    }
    if (role.kind == kMacros || role.kind == kQuery) return queries_.push_back(file->text);
    if (shown_type_.empty() && role.kind != kSeed) shown_type_ = adapter_shown_by(file->text.text());
    resources_.push_back({std::move(role), file->text});
  }

  void add_properties(const std::string& path) {
    Document document;
    if (std::optional<Problem> fault = read_document(path, open_, document)) return add_fault(*std::move(fault));
    const auto is_section = [](const Value& section) {
      const std::initializer_list<std::string_view> known = {
          "version",   "models",  "sources", "seeds",           "snapshots",     "macros",     "analyses",
          "exposures", "metrics", "groups",  "semantic_models", "saved_queries", "unit_tests", "data_tests"};
      return std::ranges::find(known, section.key) != known.end();
    };
    if (!std::ranges::all_of(document.root.children, is_section)) queries_.push_back(document.file.text);
    properties_.push_back(std::move(document));
  }

  void add_macros(const Place& text, bool is_of_project) {
    for (const Block& block : find_blocks(text, "macro")) project_.macros.add(block.name, block.whole, is_of_project);
  }

  /// `below` starts with the package's name.
  void add_package_file(const std::string& path, const std::filesystem::path& below) {
    skipped_.push_back(path);
    if (std::ranges::distance(below) < 3 || below.extension() != ".sql") return;
    const std::filesystem::path folder = *std::next(below.begin());
    if (folder == "models" || folder == "snapshots") packages_with_models_.insert(below.begin()->string());
    if (folder != "macros") return;
    if (const absl::StatusOr<InputFile> file = open_(path); file.ok()) add_macros(file->text, false);
  }

  void find_packages(const Folders& folders) {
    for (const std::string_view name : {"packages.yml", "dependencies.yml"}) {
      Document document;
      read_document((folders.root() / name).string(), open_, document);
      const auto lists_any = [](const Value& section) { return !section.children.empty(); };
      project_.has_packages |= std::ranges::any_of(document.root.children, lists_any);
    }
  }

  void choose_target() {
    find_target(files_, definition_, shown_type_, open_, project_);
    if (!manifest_) return;
    Target& recorded = manifest_->target;
    // A manifest that was compiled for tests on another engine says nothing of this one.
    if (is_other_engine(recorded.type) &&
        (!shown_type_.empty() || (!project_.target.type.empty() && !is_other_engine(project_.target.type)))) {
      skipped_.push_back(manifest_->place.source->name());
      return manifest_.reset();
    }
    if (recorded.type.empty()) return;
    recorded.fields.merge(project_.target.fields);
    project_.target = recorded;
  }

  void report_what_a_manifest_would_settle(const Folders& folders) {
    if (!packages_with_models_.empty()) {
      const std::vector<std::string> names(packages_with_models_.begin(), packages_with_models_.end());
      reading_.leave_unread(absl::StrCat("the models of its packages (", list_of(names, names.size()),
                                         ") are not read; ", kCompileAdvice),
                            project_.place);
    }
    for (const std::string& folder : folders.outside()) {
      reading_.leave_unread(absl::StrCat("its models in ", folder, " are not read as part of it; ", kCompileAdvice),
                            project_.place);
    }
    const Target& target = project_.target;
    std::vector<std::string>& assumptions = reading_.report.assumptions;
    if (target.text("schema").empty()) {
      assumptions.push_back(absl::StrCat("Read with the schema `", target.schema(),
                                         "` as dbt's target (--set target.schema=NAME names another)"));
    } else if (!target.text("name").empty() && !project_.settings.contains("target.name")) {
      assumptions.push_back(
          absl::StrCat("Read for dbt's target `", target.text("name"), "` (--set target.name=NAME chooses another)"));
    }
  }

  const DbtProject& files_;
  OpenFile open_;
  Reading& reading_;
  Document definition_;
  Project project_;
  std::optional<Project> manifest_;
  /// The adapter whose settings the files hold.
  std::string_view shown_type_;
  std::vector<ResourceFile> resources_;
  std::vector<Document> properties_;
  std::set<std::string> packages_with_models_;
  /// These wait until the project is known to be for an engine that is read.
  std::vector<Place> queries_;
  std::vector<Problem> faults_;
  std::vector<std::string> skipped_;
};

/// Whether it calls what only dbt gives, and is no script with statements of its own.
bool is_lone_model(const Place& text) {
  if (!jinja::has_tags(text.text())) return false;
  if (holds_only_macros(text) || !find_blocks(text, "snapshot").empty()) return true;
  const auto is_of_dbt = [](const std::string& name) {
    return name == "ref" || name == "source" || name == "config" || name == "var" || name == "env_var" ||
           name == "is_incremental";
  };
  if (std::ranges::none_of(calls_in(text), is_of_dbt)) return false;
  const std::string first = first_word_of(text);
  return !may_define(first) && first != "use" && first != "set" && first != "drop" && first != "insert" &&
         first != "merge";
}

bool is_project_file(const InputFile& file) {
  return std::filesystem::path(file.text.source->name()).filename() == kProjectFile;
}

}  // namespace
}  // namespace dbt

void read_dbt_project(const DbtProject& project, OpenFile open, Reading& reading) {
  run_on_deep_stack([&] {
    dbt::ProjectReader reader(project, open, reading);
    project.path.ends_with(dbt::kProjectFile) ? reader.read_project() : reader.read_output();
  });
}

bool is_dbt_file(const InputFile& file) {
  return dbt::is_manifest(file.json) || dbt::is_project_file(file) ||
         (file.extension == ".sql" && dbt::is_lone_model(file.text));
}

void read_dbt_file(const InputFile& file, Reading& reading) {
  if (dbt::is_project_file(file)) {
    reading.refusal = {ProblemCode::kInvalidInput, "to read a dbt project, give the folder that holds this file",
                       file.text.at({})};
    return;
  }
  run_on_deep_stack([&] {
    dbt::is_manifest(file.json) ? dbt::read_lone_manifest(file, reading) : dbt::read_lone_model(file, reading);
  });
}

}  // namespace viewshed::sources
