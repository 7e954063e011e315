#include "sources/load.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/secrets.h"
#include "base/wording.h"
#include "catalog/projection.h"
#include "sources/acceptance.h"
#include "sources/decoding.h"
#include "sources/inputs.h"
#include "sources/merge.h"
#include "sources/secrets.h"
#include "sources/settings.h"

namespace viewshed::sources {
namespace {

using catalog::EstateFacts;
using catalog::LoadReport;

/// What the files of one estate state, in the order in which each part takes effect.
struct EstateInputs {
  std::vector<SiteSetting> site_settings;
  std::set<std::string> metastores;
  /// By file name, so that the order of arguments does not decide which of two accounts is kept.
  std::multimap<std::string_view, EstateFacts*> exports;
  std::vector<Script> scripts;
};

absl::Status failure(std::string_view message) { return absl::InvalidArgumentError(mask_secrets(message)); }

template <typename Item>
void append(std::vector<Item>& to, std::vector<Item>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

/// One line for each assumption, with the files that it is about. A snapshot's lines are whole already.
void join_assumptions(const std::multimap<std::string_view, Reading*>& of_files, LoadReport& report) {
  std::map<std::string, std::vector<std::string>> files;
  for (const auto& [path, reading] : of_files) {
    if (!reading->named_estates.empty()) append(report.assumptions, reading->report.assumptions);
    for (const std::string& assumption : reading->report.assumptions) {
      if (reading->named_estates.empty()) files[assumption].emplace_back(path);
    }
  }
  for (const auto& [assumption, paths] : files) {
    report.assumptions.push_back(absl::StrCat(assumption, ": ", list_of(paths, paths.size())));
  }
}

/// By file name, so that the order of arguments does not show. A warning about many whole files is given once.
void join_reports(const std::multimap<std::string_view, Reading*>& of_files, LoadReport& report) {
  join_assumptions(of_files, report);
  std::map<std::string, std::vector<std::size_t>> about_files;
  for (const auto& [path, reading] : of_files) {
    LoadReport& of_file = reading->report;
    append(report.errors, of_file.errors);
    append(report.files_skipped, of_file.files_skipped);
    append(report.accepted, of_file.accepted);
    report.statements_skipped += of_file.statements_skipped;
    for (Problem& warning : of_file.warnings) {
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
  std::multimap<std::string_view, Reading*> reports;
  for (Input& input : inputs) {
    Reading& reading = input.reading;
    reports.emplace(input.path, &reading);
    if (!input.was_read) continue;
    const std::string& name = input.source->estate;
    report.sources_read.push_back(input.path);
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
  replay_scripts(inputs.scripts, estate, report, options.threads);
  merger.apply_own_grants();
  std::map<ObjectName, Problem> open_templates;
  for (const auto& [name, table] : estate.tables) {
    if (std::optional<Problem> gap = catalog::placeholder_in_projection(table)) open_templates.emplace(name, *gap);
  }
  for (auto& [name, gap] : open_templates) report.errors.push_back(std::move(gap));
  return absl::OkStatus();
}

/// The texts that may hold a secret and yet leave no fact.
std::vector<Place> texts_of(std::span<const Input> inputs, const std::map<std::string, EstateInputs>& estates) {
  std::vector<Place> texts;
  for (const Input& input : inputs) texts.insert(texts.end(), input.project_files.begin(), input.project_files.end());
  for (const auto& [name, estate] : estates) {
    for (const Script& script : estate.scripts) {
      texts.push_back(script.text);
      if (script.pieces) texts.insert(texts.end(), script.pieces->begin(), script.pieces->end());
    }
  }
  return texts;
}

}  // namespace

absl::StatusOr<std::unique_ptr<const catalog::Warehouse>> load(const std::vector<Source>& sources,
                                                               const LoadOptions& options) {
  const Selection& selection = options.metastore.selection;
  if ((!selection.include.empty() || !selection.exclude.empty()) && std::ranges::none_of(sources, is_metastore)) {
    return failure("--include and --exclude choose what to read from a thrift:// source, and none was given");
  }
  if (!is_known_encoding(options.encoding)) {
    return failure(absl::StrCat("there is no encoding ", options.encoding, "; 'iconv -l' lists the names"));
  }
  catalog::WarehouseBuilder builder;
  absl::StatusOr<std::vector<Input>> inputs = read_inputs(sources, options, builder.report());
  if (!inputs.ok()) return failure(inputs.status().message());
  std::map<std::string, EstateInputs> estates = sort_by_estate(*inputs, builder.report());
  for (const Source& source : sources) {
    if (is_metastore(source)) estates[source.estate].metastores.insert(source.path);
  }
  const PathReasons accepted_files(options.accepted_files);
  builder.report().acceptances = options.acceptances;
  for (auto& [name, estate] : estates) {
    if (absl::Status status = load_estate(estate, options, builder.estate(name), builder.report()); !status.ok())
      return status;
    builder.estate(name).as_of = options.as_of;
    accept_views(accepted_files, builder.estate(name), builder.report());
  }
  accept_errors(accepted_files, builder.report());
  const auto secrets = std::make_shared<KnownSecrets>(options.settings);
  for (const Source& source : sources) secrets->learn_settings(source.settings);
  std::unique_ptr<const catalog::Warehouse> warehouse = std::move(builder).build(secrets);
  learn_secrets(*warehouse, texts_of(*inputs, estates), options.threads, *secrets);
  return warehouse;
}

std::unique_ptr<const catalog::Warehouse> apply(const catalog::Warehouse& before,
                                                const std::map<std::string, std::vector<Script>>& scripts) {
  catalog::WarehouseBuilder builder;
  builder.report() = before.report();
  for (const auto& estate : before.estates()) {
    EstateFacts& facts = builder.estate(estate->facts().name) = estate->facts();
    if (const auto own = scripts.find(facts.name); own != scripts.end())
      replay_scripts(own->second, facts, builder.report());
  }
  return std::move(builder).build({std::shared_ptr<void>(), &before.secrets()});
}

}  // namespace viewshed::sources
