#include "sources/inputs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/parallel.h"
#include "sources/acceptance.h"
#include "sources/engines.h"
#include "sources/files.h"
#include "sources/kinds.h"
#include "sources/unread.h"

namespace viewshed::sources {
namespace {

std::string extension_of(const std::string& path) {
  return absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
}

absl::Status status_of(const Problem& problem) {
  const SourceText& file = *problem.place.source;
  if (problem.place.span.end == 0) return absl::InvalidArgumentError(absl::StrCat(file.name(), ": ", problem.message));
  const LineColumn at = file.position(problem.place.span.begin);
  return absl::InvalidArgumentError(absl::StrCat(file.name(), ":", at.line, ":", at.column, ": ", problem.message));
}

/// Where the user stated no dialect, the scripts of a file get the one that their SQL shows.
void settle_dialect(bool is_stated, Reading& reading) {
  if (!reading.leaves_dialect_open || reading.scripts.empty()) return;
  if (is_stated && reading.scripts.front().dialect != Dialect::kSpark) return;
  std::vector<Place> texts;
  for (const Script& script : reading.scripts) {
    std::ranges::copy(script.pieces.value_or(std::vector{script.text}), std::back_inserter(texts));
  }
  const OwnEngine engine = own_engine_of(texts);
  if (engine.dialect == Dialect::kHive || (is_stated && !engine.is_databricks)) return;
  for (Script& script : reading.scripts) {
    script.dialect = engine.dialect;
    script.is_databricks |= engine.is_databricks;
  }
  if (is_stated) return;
  const std::string_view name = engine.is_databricks                ? "Databricks"
                                : engine.dialect == Dialect::kSpark ? "Spark"
                                                                    : "Athena or Trino";
  reading.report.assumptions.push_back(absl::StrCat("With no --dialect, read as ", name, " SQL"));
}

class InputReader {
 public:
  InputReader(const LoadOptions& options, catalog::LoadReport& report)
      : options_(options), report_(report), skips_(options.skips) {}

  absl::Status add(const Source& source) {
    std::error_code error;
    if (source.text || source.path == "-" || !std::filesystem::is_directory(source.path, error)) {
      add({&source, source.path});
      return absl::OkStatus();
    }
    absl::StatusOr<FolderListing> listing = list_folder(source.path);
    if (!listing.ok()) return listing.status();
    std::vector<std::string> files;
    for (std::string& path : listing->files) {
      if (skips_.find(path) == nullptr) {
        files.push_back(std::move(path));
      } else {
        add({&source, std::move(path), true});
      }
    }
    std::vector<DbtProject> projects =
        take_dbt_projects(files, [&](const std::string& path) { return open(path, source); });
    for (std::string& path : files) add({&source, std::move(path), true});
    for (std::string& path : listing->hidden) add({&source, std::move(path), true, true});
    for (DbtProject& project : projects) {
      std::string path = project.path;
      add({&source, std::move(path), true, false, std::move(project)});
    }
    std::ranges::move(listing->skipped, std::back_inserter(report_.files_skipped));
    return absl::OkStatus();
  }

  std::vector<Input> read_all() && {
    parallel_for(inputs_.size(), options_.threads, [&](std::size_t i) { read(inputs_[i]); });
    pass_variables();
    return std::move(inputs_);
  }

 private:
  /// A file can be named twice, or both on its own and through its folder. It is read once, at its first place, unless
  /// it is to be run with other settings.
  void add(Input input) {
    const Source& source = *input.source;
    if (const std::string path = normal_path(input.path); path != "-" && by_path_.try_emplace(path, &source).second) {
      by_name_[std::filesystem::path(path).filename().string()].push_back(path);
    }
    std::error_code not_on_disk;
    const std::string file = source.text ? "" : std::filesystem::canonical(input.path, not_on_disk).string();
    const auto [entry, is_new] = by_file_.try_emplace(std::pair(source.estate, file), inputs_.size());
    if (!is_new && !file.empty()) {
      Input& first = inputs_[entry->second];
      input.is_repeat = first.terms->path != source.path || first.terms->settings == source.settings;
      first.in_folder &= input.in_folder;
      first.is_hidden &= input.is_hidden;
      if (!source.settings.empty() && source.path.size() > first.terms->path.size()) first.terms = &source;
    }
    inputs_.push_back(std::move(input));
  }

  [[nodiscard]] absl::StatusOr<InputFile> open(const std::string& path, const Source& source) const {
    absl::StatusOr<Place> text = source.text ? text_of(path, *source.text) : read_text(path, options_.encoding);
    if (!text.ok()) return text.status();
    InputFile file{.text = *std::move(text),
                   .extension = extension_of(path),
                   .dialect = source.dialect.value_or(Dialect::kHive),
                   .database = absl::AsciiStrToLower(options_.database),
                   .has_dialect = source.dialect.has_value(),
                   .settings = options_.settings};
    file.settings.insert(file.settings.end(), source.settings.begin(), source.settings.end());
    file.open_source = [this](const std::string& other) { return text_of_source(other); };
    return file;
  }

  [[nodiscard]] std::optional<Place> text_of_source(const std::string& path) const {
    constexpr std::string_view kAnyFolder = "**/";
    const auto named = path.starts_with(kAnyFolder) ? by_name_.find(path.substr(kAnyFolder.size())) : by_name_.end();
    const bool is_only = named != by_name_.end() && named->second.size() == 1;
    const auto found = by_path_.find(is_only ? named->second.front() : normal_path(path));
    if (found == by_path_.end()) return std::nullopt;
    const absl::StatusOr<InputFile> opened = open(found->first, *found->second);
    return opened.ok() ? std::optional(opened->text) : std::nullopt;
  }

  void read(Input& input) const {
    if (input.is_repeat) return;
    Reading& reading = input.reading;
    if (const std::string* reason = skips_.find(input.path)) {
      reading.report.accepted.push_back({input.path, *reason});
    } else if (input.project) {
      const auto open_and_keep = [&](const std::string& path) {
        absl::StatusOr<InputFile> file = open(path, *input.terms);
        if (file.ok() && (path.ends_with("dbt_project.yml") || path.ends_with("profiles.yml")))
          input.project_files.push_back(file->text);
        return file;
      };
      read_dbt_project(*input.project, open_and_keep, reading);
      input.was_read = true;
    } else if (input.in_folder && is_opaque(extension_of(input.path))) {
      pass_over(input, why_unread_by_name(input.path));
    } else if (input.in_folder && (input.is_hidden || !may_be_source(extension_of(input.path)))) {
      search(input);
    } else {
      read_file(input);
    }
    settle_dialect(input.terms->dialect.has_value(), reading);
    for (Script& script : reading.scripts) {
      if (input.in_folder) script.folder = input.source->path;
      script.settings.insert(script.settings.end(), input.terms->settings.begin(), input.terms->settings.end());
    }
  }

  /// A script gets the variables of the calls that run it, if they all agree.
  void pass_variables() {
    absl::flat_hash_map<std::string, const SourceRun*> agreed;
    for (const Input& input : inputs_) {
      for (const SourceRun& run : input.reading.source_runs) {
        const SourceRun*& first = agreed.try_emplace(normal_path(run.path), &run).first->second;
        if (first != nullptr && first->settings != run.settings) first = nullptr;
      }
    }
    if (agreed.empty()) return;
    for (Input& input : inputs_) {
      const auto run = agreed.find(normal_path(input.path));
      if (run == agreed.end() || run->second == nullptr) continue;
      for (Script& script : input.reading.scripts) {
        script.settings.insert(script.settings.begin(), run->second->settings.begin(), run->second->settings.end());
      }
    }
  }

  static void pass_over(Input& input, std::string why_unread) {
    if (why_unread.empty()) {
      input.reading.report.files_skipped.push_back(input.path);
    } else {
      input.reading.leave_unread(std::move(why_unread), Place::whole(input.path, ""));
    }
  }

  static void look_into(const InputFile& file, Input& input) {
    std::optional<Problem> gap = find_unread(file, input.is_hidden);
    if (!gap) return pass_over(input, {});
    input.reading.report.errors.push_back(*std::move(gap));
  }

  /// For a file that goes to no reader. What is looked for is ASCII, so its encoding does not matter.
  static void search(Input& input) {
    std::error_code error;
    if (!std::filesystem::exists(input.path, error) && !error) return pass_over(input, {});
    const absl::StatusOr<Place> text = read_text(input.path);
    if (!text.ok()) return pass_over(input, absl::StrCat("cannot be read: ", text.status().message()));
    if (absl::StrContains(text->text(), '\0')) return pass_over(input, {});
    InputFile file{.text = *text, .extension = extension_of(input.path)};
    parse_leading_json(file);
    look_into(file, input);
  }

  void read_file(Input& input) const {
    Reading& reading = input.reading;
    absl::StatusOr<InputFile> file = open(input.path, *input.terms);
    if (!file.ok()) {
      reading.refusal = {ProblemCode::kInvalidInput, absl::StrCat("cannot be read: ", file.status().message()),
                         Place::whole(input.path, "")};
    } else if (!read_any_kind(*file, input.in_folder, reading)) {
      return look_into(*file, input);
    }
    input.is_of_known_kind = true;
    if (reading.refusal) {
      reading.report = {};
      reading.leave_unread(reading.refusal->message, reading.refusal->place);
      return;
    }
    constexpr auto kPrograms =
        std::to_array<std::string_view>({".py", ".scala", ".ipynb", ".sh", ".bash", ".yml", ".yaml"});
    const bool is_program = std::ranges::count(kPrograms, file->extension) > 0;
    const auto is_unread = [](const Problem& error) { return error.code == ProblemCode::kUnreadFile; };
    if (is_program && std::ranges::none_of(reading.report.errors, is_unread)) {
      if (std::string reason = why_infrastructure_is_unread(*file); !reason.empty()) {
        std::erase(reading.report.files_skipped, input.path);
        pass_over(input, std::move(reason));
      }
    }
    input.was_read =
        !reading.named_estates.empty() || std::ranges::count(reading.report.files_skipped, input.path) == 0;
  }

  const LoadOptions& options_;
  catalog::LoadReport& report_;
  PathReasons skips_;
  std::vector<Input> inputs_;
  absl::flat_hash_map<std::string, const Source*> by_path_;
  absl::flat_hash_map<std::string, std::vector<std::string>> by_name_;
  absl::flat_hash_map<std::pair<std::string, std::string>, std::size_t> by_file_;
};

absl::Status of_no_kind(const std::string& path, std::string_view predicate) {
  return absl::InvalidArgumentError(absl::StrCat(path == "-" ? "<stdin>" : path, " ", predicate,
                                                 " of a kind that viewshed reads. The kinds are:", list_kinds()));
}

/// A reader may know a file's kind and find nothing in it, as in a Python file with no SQL.
absl::Status check_named(const Input& input) {
  if (input.reading.refusal) return status_of(*input.reading.refusal);
  const bool is_skipped = !input.reading.report.accepted.empty();
  return input.is_repeat || input.is_of_known_kind || is_skipped ? absl::OkStatus() : of_no_kind(input.path, "is not");
}

absl::Status check_folder(const Source& folder, std::span<const Input> own) {
  const auto counts = [](const Input& input) {
    const catalog::LoadReport& report = input.reading.report;
    return input.was_read || input.is_repeat || !report.accepted.empty() ||
           (!report.errors.empty() && !input.reading.refusal);
  };
  if (std::ranges::any_of(own, counts)) return absl::OkStatus();
  for (const Input& input : own) {
    if (input.reading.refusal) return status_of(*input.reading.refusal);
  }
  return of_no_kind(folder.path, "holds no file");
}

}  // namespace

bool is_metastore(const Source& source) { return !source.text && metastore::is_metastore_uri(source.path); }

absl::StatusOr<std::vector<Input>> read_inputs(const std::vector<Source>& sources, const LoadOptions& options,
                                               catalog::LoadReport& report) {
  InputReader reader(options, report);
  for (const Source& source : sources) {
    if (is_metastore(source)) continue;
    if (absl::Status status = reader.add(source); !status.ok()) return status;
  }
  std::vector<Input> inputs = std::move(reader).read_all();
  for (const Input& input : inputs) {
    if (absl::Status status = input.in_folder ? absl::OkStatus() : check_named(input); !status.ok()) return status;
  }
  for (const Source& source : sources) {
    const std::span<const Input> own = std::ranges::equal_range(inputs, &source, {}, &Input::source);
    if (is_metastore(source) || (!own.empty() && !own.front().in_folder)) continue;
    if (absl::Status status = check_folder(source, own); !status.ok()) return status;
  }
  return inputs;
}

}  // namespace viewshed::sources
