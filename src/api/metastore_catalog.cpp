#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "api/engine/indexed_catalog.h"
#include "base/deep_stack.h"
#include "base/secrets.h"
#include "sources/metastore/lazy_reader.h"
#include "sources/metastore/reader.h"
#include "sources/metastore/view_decoder.h"
#include "viewshed/catalog.h"

namespace viewshed {
namespace {

namespace metastore = sources::metastore;

std::vector<Column> public_columns(const std::vector<metastore::StoredColumn>& stored) {
  std::vector<Column> columns;
  columns.reserve(stored.size());
  for (const metastore::StoredColumn& column : stored) columns.push_back({column.name, column.type});
  return columns;
}

CatalogObject public_object(const metastore::StoredTable& stored) {
  CatalogObject object{.columns = public_columns(stored.columns),
                       .partition_columns = public_columns(stored.partition_keys),
                       .location = stored.location,
                       .parameters = {stored.parameters.begin(), stored.parameters.end()},
                       .serde = stored.serde,
                       .serde_parameters = {stored.serde_parameters.begin(), stored.serde_parameters.end()},
                       .input_format = stored.input_format};
  if (metastore::is_view(stored)) {
    const std::string_view expanded = absl::StripAsciiWhitespace(stored.view_expanded_text);
    const bool only_original = expanded.empty() || expanded.starts_with("/* Presto");
    object.view_text = only_original ? stored.view_original_text : stored.view_expanded_text;
  }
  return object;
}

CatalogFunction public_function(const catalog::Function& stored) {
  CatalogFunction function{stored.implementation};
  for (const catalog::StoredPath& resource : stored.resources) function.resources.push_back(resource.uri);
  return function;
}

class MetastoreCatalog final : public Catalog {
 public:
  MetastoreCatalog(const metastore::Settings& settings, catalog::Properties properties)
      : reader_(settings), trusted_(settings.trusted_functions) {
    facts_.settings = std::move(properties);
    if (settings.has_index) index_.emplace(reader_, settings.index_period);
  }

  metastore::PathIndex* index() { return index_ ? &*index_ : nullptr; }

  absl::Status check() { return reader_.check(); }

  Lookup<CatalogObject> find(const Name& name) override {
    return look_up<CatalogObject>(&metastore::LazyReader::table, name, public_object);
  }

  Lookup<CatalogFunction> find_function(const Name& name) override {
    auto answer = look_up<CatalogFunction>(&metastore::LazyReader::function, name, public_function);
    answer.value.is_trusted = std::ranges::count(trusted_, ObjectName::of(name.database, name.name)) != 0;
    return answer;
  }

  /// Only a catalog that wraps this one asks so: an engine reads the index itself. No invalidation then reaches the
  /// index, and the engine sees no partition. So the answer is sure only if one of its tables still lies there.
  Lookup<std::vector<Name>> tables_near(std::string_view location) override {
    Lookup<std::vector<Name>> answer;
    if (index_) DeepStack().run([&] { answer = search(*index_, location); });
    return answer;
  }

 private:
  Lookup<std::vector<Name>> search(metastore::PathIndex& index, std::string_view location) {
    const auto contents = index.contents(facts_);
    if (!contents.ok()) return Lookup<std::vector<Name>>::failed(mask_secrets(contents.status().message()));
    const catalog::Estate& estate = *contents->tables->estates().front();
    const auto overlaps =
        estate.tables_overlapping(estate.file_systems().resolve(location, catalog::FileSystems::Globs::kExpand));
    Lookup<std::vector<Name>> answer;
    if (!overlaps) return answer;
    for (const catalog::TableOverlap& overlap : *overlaps) {
      answer.value.push_back({overlap.table->name.database, overlap.table->name.name});
    }
    const auto is_sure = [this](const catalog::TableOverlap& overlap) {
      return overlap.partition == nullptr && overlap.relation != catalog::Overlap::kPossible && stays(*overlap.table);
    };
    if (contents->gap.empty() && std::ranges::any_of(*overlaps, is_sure)) answer.status = LookupStatus::kFound;
    return answer;
  }

  bool stays(const catalog::Table& table) {
    const auto stored = reader_.table(table.name);
    if (!stored.ok() || !*stored) return false;
    std::vector<Problem> warnings;
    const metastore::Relation now = metastore::decode_table(**stored, {}, warnings);
    const auto* same = std::get_if<catalog::Table>(&now);
    return same != nullptr && same->location.uri == table.location.uri;
  }

  template <typename Value>
  Lookup<Value> look_up(auto read, const Name& name, auto convert) {
    const auto answer = (reader_.*read)(ObjectName::of(name.database, name.name));
    if (!answer.ok()) return Lookup<Value>::failed(mask_secrets(answer.status().message()));
    return *answer ? Lookup<Value>::found(convert(**answer)) : Lookup<Value>::not_found();
  }

  metastore::LazyReader reader_;
  std::vector<ObjectName> trusted_;
  catalog::EstateFacts facts_;
  std::optional<metastore::PathIndex> index_;
};

}  // namespace

Result<std::shared_ptr<Catalog>> connect_to_metastore(
    std::string_view uri, const std::vector<std::pair<std::string, std::string>>& settings) {
  const auto failed = [&](std::string_view why) {
    return Result<std::shared_ptr<Catalog>>{.error = mask_secrets(absl::StrCat(uri, ": ", why))};
  };
  if (!metastore::is_metastore_uri(uri)) return failed("expected thrift://HOST:PORT");
  catalog::Properties properties;
  for (const auto& [key, value] : settings) properties.push_back({key, value});
  const auto parsed = metastore::parse_settings(uri, properties);
  if (!parsed.ok()) return failed(parsed.status().message());
  auto catalog = std::make_unique<MetastoreCatalog>(*parsed, std::move(properties));
  if (const absl::Status status = catalog->check(); !status.ok()) return failed(status.message());
  const engine::IndexedCatalog deleter{catalog.get(), catalog->index()};
  return {std::shared_ptr<Catalog>(catalog.release(), deleter)};
}

}  // namespace viewshed
