#include "api/background.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <algorithm>
#include <boost/hash2/sha2.hpp>
#include <filesystem>
#include <set>
#include <sstream>

#include "analyzer/excerpts.h"
#include "analyzer/sensitive/labels.h"
#include "api/masking.h"
#include "sources/snapshot/snapshot.h"

namespace viewshed::api {
namespace {

// A longer view is shown only by the lines that findings point at.
constexpr std::uint32_t kMostBytesShown = 64U << 10U;
constexpr std::size_t kMostPrincipalsShown = 100;

/// The tables that findings may name. A list of tables may span estates, so a name stands for its table in each.
absl::flat_hash_set<std::string_view> names_in(const Audit& audit) {
  absl::flat_hash_set<std::string_view> names;
  for (const Finding& finding : audit.findings) {
    names.emplace(std::string_view(finding.object));
    names.emplace(std::string_view(finding.target));
    for (const std::string_view name : finding.tables) {
      names.insert(name);
      names.insert(name.substr(0, name.rfind(" in ")));
    }
  }
  return names;
}

}  // namespace

Background background_of(const catalog::Warehouse& warehouse, const Audit& audit) {
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> wanted;
  for (const Finding& finding : audit.findings) {
    wanted.emplace(finding.estate, finding.object);
    for (const std::string& step : finding.chain) wanted.emplace(finding.estate, step);
  }

  const absl::flat_hash_set<std::string_view> tables = names_in(audit);
  const KnownSecrets& known = warehouse.secrets();
  Background background{.sources = masked(warehouse.report().sources_read, known)};
  MaskedTexts texts(known);
  std::set<std::string> databases;
  for (const auto& estate : warehouse.estates()) {
    for (const catalog::Table* table : estate->tables()) {
      databases.insert(table->name.database);
      const std::string name = known.mask(table->name.str());
      if (!tables.contains(name)) continue;
      const auto& targets = estate->location_of(*table).targets;
      background.locations.push_back({name, known.mask(estate->estate_name()), known.mask(table->location.uri),
                                      targets.empty() ? "" : known.mask(targets[0].location.str())});
    }
    for (const catalog::View* view : estate->views()) {
      databases.insert(view->name.database);
      const std::string name = known.mask(view->name.str());
      if (!wanted.contains({estate->estate_name(), name})) continue;
      Definition definition{.name = name,
                            .estate = std::string(estate->estate_name()),
                            .position = analyzer::position_of(view->place),
                            .start = analyzer::position_of(view->body)};
      if (view->body.span.size() <= kMostBytesShown) definition.sql = texts.masked(view->body);
      for (std::string* text : {&definition.estate, &definition.position.file, &definition.start.file})
        mask(*text, known);
      background.definitions.push_back(std::move(definition));
    }
  }
  background.databases = masked(std::vector(databases.begin(), databases.end()), known);
  return background;
}

void add_readers(const Audit& audit, analyzer::access::ReaderIndex& index, std::span<const DataLabel> configured,
                 Background& background) {
  const absl::flat_hash_set<std::string_view> wanted = names_in(audit);
  const KnownSecrets& known = index.access().warehouse().secrets();
  const analyzer::Labels labels(index, configured);
  absl::flat_hash_set<const catalog::Table*> labelled;
  for (const auto& [label, all] : labels.stated()) {
    std::vector<std::string>& names = background.labelled[known.mask(label)];
    for (const analyzer::Data& data : all) {
      labelled.insert(data.table);
      if (data.columns.empty()) names.push_back(known.mask(data.name().str()));
      for (const std::string& column : data.columns)
        names.push_back(known.mask(absl::StrCat(data.name().str(), ".", column)));
    }
  }
  for (const auto& estate : index.access().warehouse().estates()) {
    for (const catalog::Table* table : estate->tables()) {
      if (!labelled.contains(table) && !wanted.contains(known.mask(table->name.str()))) continue;
      for (analyzer::access::RouteReaders& route :
           index.routes_to(*table, *estate, analyzer::access::ReaderIndex::People::kNamedInBrief)) {
        std::ranges::copy(labels.of(*table, route.raw_columns()), std::back_inserter(route.terms.labels));
        const auto shown = std::span(route.principals).first(std::min(route.principals.size(), kMostPrincipalsShown));
        mask(background.readers.emplace_back(
                 Access{std::move(route.terms), {shown.begin(), shown.end()}, route.principals.size()}),
             known);
      }
    }
  }
}

void identify(const catalog::Warehouse& warehouse, Background& background) {
  std::ostringstream snapshot;
  sources::write_snapshot(warehouse, snapshot);
  boost::hash2::sha2_256 hash;
  hash.update(snapshot.view().data(), snapshot.view().size());
  background.digest = to_string(hash.result());

  background.estates.clear();
  for (const auto& estate : warehouse.estates()) {
    if (!estate->estate_name().empty()) background.estates.push_back(warehouse.secrets().mask(estate->estate_name()));
    background.as_of = estate->facts().as_of;
  }
  std::set<std::string> days;
  for (const std::string& path : warehouse.report().sources_read) {
    std::error_code is_no_file;
    const auto changed = std::filesystem::last_write_time(path, is_no_file);
    if (is_no_file) continue;
    const auto time =
        std::chrono::time_point_cast<std::chrono::system_clock::duration>(std::chrono::file_clock::to_sys(changed));
    days.insert(absl::FormatTime("%F", absl::FromChrono(time), absl::UTCTimeZone()));
  }
  if (!days.empty())
    std::tie(background.oldest_source, background.newest_source) = std::tie(*days.begin(), *days.rbegin());
}

}  // namespace viewshed::api
