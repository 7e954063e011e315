#include "sources/load.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/parallel.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "sources/dbt/dbt.h"
#include "sources/files.h"
#include "sources/kinds.h"
#include "sources/merge.h"
#include "sources/settings.h"

namespace viewshed::sources {
namespace {

namespace fs = std::filesystem;
using catalog::EstateFacts;
using catalog::LoadReport;

/// One file, named by the user or found in a folder.
struct Input {
  const Source* source = nullptr;
  std::string path;
  bool in_folder = false;
  /// Set if the file stands for a whole project.
  std::optional<DbtProject> project;
  /// Nothing if it fits no kind.
  std::optional<Reading> reading;

  [[nodiscard]] bool was_read() const { return reading && !reading->refusal; }
};

/// What the files of one estate state, in the order in which each part takes effect.
struct EstateInputs {
  std::vector<SiteSetting> site_settings;
  std::set<std::string> metastores;
  /// By file name, so that the order of arguments does not decide which of two accounts is kept.
  std::multimap<std::string_view, EstateFacts*> exports;
  std::vector<Script> scripts;
};

absl::Status failure(std::string_view message) { return absl::InvalidArgumentError(mask_secrets(message)); }

absl::Status failure(const Problem& problem) {
  const SourceText& file = *problem.place.source;
  if (problem.place.span.end == 0) return failure(absl::StrCat(file.name(), ": ", problem.message));
  const LineColumn at = file.position(problem.place.span.begin);
  return failure(absl::StrCat(file.name(), ":", at.line, ":", at.column, ": ", problem.message));
}

template <typename Item>
void append(std::vector<Item>& to, std::vector<Item>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

bool is_metastore(const Source& source) { return !source.text && metastore::is_metastore_uri(source.path); }

absl::StatusOr<InputFile> open_file(const std::string& path, const Source& source, const LoadOptions& options) {
  absl::StatusOr<Place> text = source.text ? text_of(path, *source.text) : read_text(path);
  if (!text.ok()) return text.status();
  InputFile file{.text = *std::move(text),
                 .extension = absl::AsciiStrToLower(fs::path(path).extension().string()),
                 .dialect = source.dialect.value_or(Dialect::kHive),
                 .database = absl::AsciiStrToLower(options.database),
                 .has_dialect = source.dialect.has_value(),
                 .settings = options.settings};
  file.settings.insert(file.settings.end(), source.settings.begin(), source.settings.end());
  return file;
}

absl::StatusOr<std::vector<Input>> find_inputs(const std::vector<Source>& sources, const LoadOptions& options,
                                               LoadReport& report) {
  std::vector<Input> inputs;
  for (const Source& source : sources) {
    if (is_metastore(source)) continue;
    std::error_code error;
    if (source.text || source.path == "-" || !fs::is_directory(source.path, error)) {
      inputs.push_back({&source, source.path});
      continue;
    }
    absl::StatusOr<FolderListing> listing = list_folder(source.path);
    if (!listing.ok()) return listing.status();
    const auto open = [&](const std::string& path) { return open_file(path, source, options); };
    std::vector<DbtProject> projects = take_dbt_projects(listing->files, open);
    for (std::string& path : listing->files) inputs.push_back({&source, std::move(path), true});
    for (DbtProject& project : projects) inputs.push_back({&source, project.path, true, std::move(project)});
    append(report.files_skipped, listing->skipped);
  }
  return inputs;
}

void read_input(Input& input, const LoadOptions& options) {
  const auto open = [&](const std::string& path) { return open_file(path, *input.source, options); };
  Reading reading;
  if (input.project) {
    read_dbt_project(*input.project, open, reading);
  } else if (input.in_folder && !may_be_source(absl::AsciiStrToLower(fs::path(input.path).extension().string()))) {
    return;
  } else if (absl::StatusOr<InputFile> file = open(input.path); !file.ok()) {
    reading.refusal = {ProblemCode::kInvalidInput, absl::StrCat("cannot be read: ", file.status().message()),
                       Place::whole(input.path, "")};
  } else if (!read_any_kind(*file, reading)) {
    return;
  }
  for (Script& script : reading.scripts) {
    script.settings.insert(script.settings.end(), input.source->settings.begin(), input.source->settings.end());
  }
  input.reading = std::move(reading);
}

/// A file that the user named must be read. Of a folder's files, at least one must be.
absl::Status check_source(const Source& source, std::span<const Input> inputs) {
  const auto own = std::ranges::equal_range(inputs, &source, {}, &Input::source);
  if (is_metastore(source) || std::ranges::any_of(own, &Input::was_read)) return absl::OkStatus();
  for (const Input& input : own) {
    if (input.reading) return failure(*input.reading->refusal);
  }
  const bool is_file = !own.empty() && !own.front().in_folder;
  return failure(absl::StrCat(source.path == "-" ? "<stdin>" : source.path, is_file ? " is not" : " holds no file",
                              " of a kind that viewshed reads. The kinds are:", list_kinds()));
}

/// By file name, so that the order of arguments does not show. A warning about many whole files is given once.
void join_reports(const std::multimap<std::string_view, LoadReport*>& of_files, LoadReport& report) {
  std::map<std::string, std::vector<std::size_t>> about_files;
  for (const auto& [path, of_file] : of_files) {
    append(report.errors, of_file->errors);
    append(report.files_skipped, of_file->files_skipped);
    append(report.assumptions, of_file->assumptions);
    append(report.accepted, of_file->accepted);
    report.statements_skipped += of_file->statements_skipped;
    for (Problem& warning : of_file->warnings) {
      if (warning.place.source && warning.place.span.end == 0) {
        std::vector<std::size_t>& uses = about_files[warning.message];
        uses.push_back(report.warnings.size());
        if (uses.size() > 1) continue;
      }
      report.warnings.push_back(std::move(warning));
    }
  }
  for (const auto& [message, uses] : about_files) {
    if (uses.size() == 1) continue;
    absl::StrAppend(&report.warnings[uses.front()].message, " (also in ", count_of(uses.size() - 1, "more file"), ")");
  }
  std::ranges::sort(report.files_skipped);
}

std::map<std::string, EstateInputs> sort_by_estate(std::vector<Input>& inputs, LoadReport& report) {
  std::map<std::string, EstateInputs> estates;
  std::set<std::pair<std::string_view, std::string>> seen;
  std::multimap<std::string_view, LoadReport*> reports;
  for (Input& input : inputs) {
    if (!input.reading) {
      report.files_skipped.push_back(input.path);
      continue;
    }
    Reading& reading = *input.reading;
    if (reading.refusal) {
      reading.report = {.errors = {*reading.refusal}};
      reports.emplace(input.path, &reading.report);
      continue;
    }
    // A file can be named twice, or both on its own and through its folder.
    const std::string& name = input.source->estate;
    std::error_code not_on_disk;
    const fs::path file = input.source->text ? fs::path() : fs::canonical(input.path, not_on_disk);
    if (!file.empty() && !seen.emplace(name, file.string()).second) continue;

    report.sources_read.push_back(input.path);
    reports.emplace(input.path, &reading.report);
    for (EstateFacts& facts : reading.named_estates) {
      const bool is_renamed = facts.name.empty() || (!name.empty() && reading.named_estates.size() == 1);
      estates[is_renamed ? name : facts.name].exports.emplace(input.path, &facts);
    }
    if (!reading.named_estates.empty()) continue;
    EstateInputs& estate = estates[name];
    append(estate.site_settings, reading.site_settings);
    append(estate.scripts, reading.scripts);
    estate.exports.emplace(input.path, &reading.facts);
  }
  join_reports(reports, report);
  return estates;
}

absl::Status load_estate(EstateInputs& inputs, const LoadOptions& options, EstateFacts& estate, LoadReport& report) {
  Merger merger(estate, report);
  for (const auto& [path, facts] : inputs.exports) merger.add_file_systems(*facts);
  estate.settings = settle_settings(std::move(estate.settings), inputs.site_settings, options.settings, report);
  for (const std::string& uri : inputs.metastores) {
    EstateFacts facts;
    const absl::Status status = metastore::read_metastore(uri, estate.settings, options.metastore, facts, report);
    if (!status.ok()) return failure(status.message());
    merger.add(std::move(facts));
    report.sources_read.push_back(uri);
  }
  // These can hold the caller's own credentials. Those of a site file stay, since a secret there is a finding.
  std::erase_if(estate.settings, [](const catalog::Property& setting) {
    return !setting.place.source && metastore::is_connection_setting(setting.key);
  });
  for (const auto& [path, facts] : inputs.exports) merger.add(std::move(*facts));
  merger.apply_own_grants();
  replay_scripts(inputs.scripts, estate, report);
  merger.apply_own_grants();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<const catalog::Warehouse>> load(const std::vector<Source>& sources,
                                                               const LoadOptions& options) {
  const Selection& selection = options.metastore.selection;
  if ((!selection.include.empty() || !selection.exclude.empty()) && std::ranges::none_of(sources, is_metastore)) {
    return failure("--include and --exclude choose what to read from a thrift:// source, and none was given");
  }
  catalog::WarehouseBuilder builder;
  absl::StatusOr<std::vector<Input>> inputs = find_inputs(sources, options, builder.report());
  if (!inputs.ok()) return inputs.status();
  parallel_for(inputs->size(), options.threads, [&](std::size_t i) { read_input((*inputs)[i], options); });
  for (const Source& source : sources) {
    if (absl::Status status = check_source(source, *inputs); !status.ok()) return status;
  }
  std::map<std::string, EstateInputs> estates = sort_by_estate(*inputs, builder.report());
  for (const Source& source : sources) {
    if (is_metastore(source)) estates[source.estate].metastores.insert(source.path);
  }
  for (auto& [name, estate] : estates) {
    if (absl::Status status = load_estate(estate, options, builder.estate(name), builder.report()); !status.ok())
      return status;
  }
  return std::move(builder).build();
}

}  // namespace viewshed::sources
