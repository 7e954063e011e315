#include "sources/exports/glue.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "sources/exports/glue_tables.h"
#include "sources/exports/records.h"
#include "sources/merge.h"
#include "sources/metastore/decoder.h"

namespace viewshed::sources {
namespace {

enum class Item : std::uint8_t { kDatabase, kTable, kPartition, kFunction };

/// The key under which a reply lists items, that under which it gives just one, and that of a request to make one.
struct Listing {
  Item item;
  std::string_view many;
  std::string_view one;
  std::string_view input;
};
constexpr auto kListings = std::to_array<Listing>({
    {Item::kDatabase, "DatabaseList", "Database", "DatabaseInput"},
    {Item::kTable, "TableList", "Table", "TableInput"},
    {Item::kPartition, "Partitions", "Partition"},
    {Item::kFunction, "UserDefinedFunctions", "UserDefinedFunction"},
});

/// What an item is by its own keys, as when `--query` has taken it out of its reply.
std::optional<Item> kind_of_item(const Value& item) {
  if (item.has("Values") && item.has("TableName")) return Item::kPartition;
  if (item.has("FunctionName") && item.has("ClassName")) return Item::kFunction;
  if (!item.has("Name") || item.has_any({"TableInput", "DatabaseInput"})) return std::nullopt;
  if (item.has_any({"StorageDescriptor", "ViewOriginalText", "ViewDefinition", "TargetTable"})) return Item::kTable;
  // A crawler, too, has a name and a database.
  if (item.has("DatabaseName") &&
      (item.children.size() == 2 || item.has_any({"TableType", "PartitionKeys", "CatalogId", "CreateTime"}))) {
    return Item::kTable;
  }
  if (item.has_any({"LocationUri", "CreateTableDefaultPermissions", "TargetDatabase", "FederatedDatabase"})) {
    return Item::kDatabase;
  }
  return std::nullopt;
}

const Value& single_item(const Value& reply, const Listing& listing) {
  return reply[listing.input.empty() || reply.has(listing.one) ? listing.one : listing.input];
}

/// Other tools' files, too, have the keys `partitions`, `table` and `database`.
bool holds_listing(const Value& reply, const Listing& listing) {
  if (const Value& many = reply[listing.many]; many.is_array()) {
    if (listing.item != Item::kPartition) return true;
    return many.children.empty() ? many.key == listing.many : many.children[0].has("Values");
  }
  const Value& one = single_item(reply, listing);
  if (kind_of_item(one)) return true;
  const bool has_nothing_else = reply.children.size() == 1 && one.children.size() == 1;
  return one.has("Name") &&
         (has_nothing_else || !reply.has(listing.one) || one.has_any({"CatalogId", "DatabaseName", "CreateTime"}));
}

bool is_glue_reply(const Value& value) {
  return std::ranges::any_of(kListings, [&](const Listing& listing) { return holds_listing(value, listing); });
}

bool is_reply_or_item(const Value& value) { return is_glue_reply(value) || kind_of_item(value); }

class GlueReader {
 public:
  GlueReader(const InputFile& file, Reading& reading)
      : file_(file), reading_(reading), merger_(reading.facts, reading.report) {}

  void read(const Value& value) {
    if (value.is_array()) {
      for (const Value& child : value.items()) read(child);
    } else if (is_glue_reply(value)) {
      read_reply(value);
    } else if (const std::optional<Item> item = kind_of_item(value)) {
      read_item(*item, value, value);
    } else {
      reject_record(value, file_.text, "this is no Glue database, table, partition or function", reading_);
    }
  }

  void finish() {
    for (const auto& [listing, token] : open_listings_) {
      reading_.add_error(
          "a page token is left, so the export holds only part of the list; fetch all pages into one file", token,
          ProblemCode::kIncompleteExport);
    }
  }

 private:
  void read_reply(const Value& reply) {
    for (const Listing& listing : kListings) {
      if (reply.has(listing.many) || single_item(reply, listing).is_object()) read_listing(listing, reply);
    }
    // What SDKs add, and the rest of a request.
    reply.ignore({"ResultMetadata", "$metadata", "SdkResponseMetadata", "SdkHttpMetadata", "CatalogId", "DatabaseName",
                  "Name", "Tags", "PartitionIndexes", "TransactionId", "SkipArchive", "VersionId"});
    // What `get-unfiltered-table-metadata` says of its caller.
    reply.ignore({"AuthorizedColumns", "IsRegisteredWithLakeFormation", "CellFilters", "QueryAuthorizationId",
                  "IsMultiDialectView", "IsMaterializedView", "ResourceArn", "IsProtected", "Permissions",
                  "RowFilter"});
  }

  void read_listing(const Listing& listing, const Value& reply) {
    const std::span<const Value> items = reply[listing.many].items();
    for (const Value& item : items) read_item(listing.item, item, reply);
    if (const Value& one = single_item(reply, listing); one.is_object()) read_item(listing.item, one, reply);

    // A token is answered by a later page of the same list. An empty page can only continue the page before it.
    if (!items.empty() || !latest_listing_.starts_with(listing.many)) {
      const Value& first = items.empty() ? reply : items.front();
      latest_listing_ = absl::StrCat(listing.many, "/", first["DatabaseName"].text, "/", first["TableName"].text);
    }
    open_listings_.erase(latest_listing_);
    if (const Value* token = take_page_token(reply)) open_listings_[latest_listing_] = file_.place_of(*token);
    if (const Value& keys = reply["UnprocessedKeys"]; !keys.children.empty()) {
      reading_.add_error("Glue did not return these partitions", file_.place_of(keys), ProblemCode::kIncompleteExport);
      keys.ignore_all();
    }
  }

  void read_item(Item item, const Value& value, const Value& reply) {
    const std::string_view key = item == Item::kPartition  ? "TableName"
                                 : item == Item::kFunction ? "FunctionName"
                                                           : "Name";
    const Value& name = value[key];
    if (name.text.empty()) {
      reject_record(value, file_.text, absl::StrCat("this entry has no ", key), reading_);
      return;
    }
    if (item == Item::kDatabase) merger_.add(decode_glue_database(file_, value, reading_));
    if (item == Item::kTable) read_table(value, reply);
    if (item == Item::kPartition) read_partition(value, name);
    if (item == Item::kFunction) read_function(value, name);
  }

  void warn(std::string message, const Value& at) {
    reading_.report.warnings.push_back({ProblemCode::kUnsupported, std::move(message), file_.place_of(at)});
  }

  const std::string& database_of(const Value& item) {
    if (const std::string& database = item["DatabaseName"].text; !database.empty()) return database;
    if (!std::exchange(has_assumed_database_, true)) {
      warn(absl::StrCat("entries with no DatabaseName are put in ", file_.database, "; --database changes that"), item);
    }
    return file_.database;
  }

  void read_table(const Value& value, const Value& reply) {
    const bool is_request = !value.has("DatabaseName") && reply.has("DatabaseName");
    std::visit([&](auto&& relation) { merger_.add(std::forward<decltype(relation)>(relation)); },
               decode_glue_table(file_, value, database_of(is_request ? reply : value), reading_));
  }

  void read_partition(const Value& value, const Value& table_name) {
    const Value& descriptor = value["StorageDescriptor"];
    const Value& location = descriptor["Location"];
    catalog::Table table{.name = ObjectName::of(database_of(value), table_name.text),
                         .place = file_.place_of(table_name)};
    table.partitions.push_back(metastore::decode_partition(
        {value["Values"].strings(), location.text, file_.place_of(location.is_null() ? value : location)}));
    // A further directory of the partition is in effect another partition.
    for (const Value& further : descriptor["AdditionalLocations"].items()) {
      std::vector<std::string> values = table.partitions.front().values;
      values.push_back(absl::StrCat("additional location ", table.partitions.size()));
      table.partitions.push_back({std::move(values), {further.text, file_.place_of(further)}});
    }
    value.ignore({"CreationTime", "LastAccessTime", "LastAnalyzedTime", "Parameters", "CatalogId"});
    descriptor.ignore({"Columns", "InputFormat", "OutputFormat", "NumberOfBuckets", "SerdeInfo", "SkewedInfo"});
    ignore_glue_layout(descriptor);
    merger_.add(std::move(table));
  }

  void read_function(const Value& value, const Value& name) {
    catalog::Function function{.name = ObjectName::of(database_of(value), name.text),
                               .implementation = value["ClassName"].text,
                               .owner = {.name = value["OwnerName"].text},
                               .place = file_.place_of(name)};
    for (const Value& resource : value["ResourceUris"].items()) {
      resource.ignore({"ResourceType", "LastModified"});
      function.resources.push_back({resource["Uri"].text, file_.place_of(resource["Uri"])});
    }
    if (const Value& artifacts = value["ArtifactLocation"]; !artifacts.text.empty()) {
      function.resources.push_back({artifacts.text, file_.place_of(artifacts)});
    }
    value.ignore({"FunctionType", "OwnerType", "CreateTime", "GovernanceMode", "CatalogId"});
    merger_.add(std::move(function));
  }

  const InputFile& file_;
  Reading& reading_;
  Merger merger_;
  bool has_assumed_database_ = false;
  std::string latest_listing_;
  /// The token of each list whose last page has not been seen.
  std::map<std::string, Place> open_listings_;
};

}  // namespace

bool is_glue(const InputFile& file) {
  return file.json.is_array() ? std::ranges::any_of(file.json.children, is_reply_or_item) : is_reply_or_item(file.json);
}

void read_glue(const InputFile& file, Reading& reading) {
  GlueReader reader(file, reading);
  read_records(file, {}, reading, [&](const Value& document) { reader.read(document); });
  reader.finish();
}

}  // namespace viewshed::sources
