#include "sources/exports/glue.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "sources/exports/glue_keys.h"
#include "sources/exports/glue_tables.h"
#include "sources/merge.h"
#include "sources/metastore/decoder.h"

namespace viewshed::sources {
namespace {

/// The key under which a reply lists items, that under which it gives just one, and that of a request to make one.
struct Listing {
  GlueShape item;
  std::string_view many;
  std::string_view one;
  std::string_view input;
};
constexpr auto kListings = std::to_array<Listing>({
    {GlueShape::kDatabase, "DatabaseList", "Database", "DatabaseInput"},
    {GlueShape::kTable, "TableList", "Table", "TableInput"},
    {GlueShape::kPartition, "Partitions", "Partition"},
    {GlueShape::kFunction, "UserDefinedFunctions", "UserDefinedFunction"},
});

bool has_any_key(const Value& object, FieldNames keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return object.has(key); });
}

/// What an item is by its own keys, as when `--query` has taken it out of its reply.
std::optional<GlueShape> kind_of_item(const Value& item) {
  if (item.has("Values") && item.has("TableName")) return GlueShape::kPartition;
  if (item.has("FunctionName") && item.has("ClassName")) return GlueShape::kFunction;
  if (!item.has("Name") || item.has("TableInput") || item.has("DatabaseInput")) return std::nullopt;
  // A crawler, too, has a name and a database.
  if (has_any_key(item, {"StorageDescriptor", "ViewOriginalText", "ViewDefinition", "TargetTable"}) ||
      (item.has("DatabaseName") && (item.has("TableType") || has_only_glue_keys(item, GlueShape::kTable)))) {
    return GlueShape::kTable;
  }
  if (has_any_key(item, {"LocationUri", "CreateTableDefaultPermissions", "TargetDatabase", "FederatedDatabase"})) {
    return GlueShape::kDatabase;
  }
  return std::nullopt;
}

const Value& single_item(const Value& reply, const Listing& listing) {
  return reply[listing.input.empty() || reply.has(listing.one) ? listing.one : listing.input];
}

/// Other tools' files, too, have the keys `partitions`, `table` and `database`.
bool holds_listing(const Value& reply, const Listing& listing) {
  if (const Value& many = reply[listing.many]; many.is_array()) {
    if (listing.item != GlueShape::kPartition) return true;
    return many.children.empty() ? many.key == listing.many : many.children[0].has("Values");
  }
  const Value& one = single_item(reply, listing);
  if (kind_of_item(one)) return true;
  return one.has("Name") && (has_any_key(one, {"CatalogId", "DatabaseName"}) ||
                             (has_only_glue_keys(reply, GlueShape::kReply) && has_only_glue_keys(one, listing.item)));
}

bool is_glue_reply(const Value& value) {
  return std::ranges::any_of(kListings, [&](const Listing& listing) { return holds_listing(value, listing); });
}

bool is_reply_or_item(const Value& value) { return is_glue_reply(value) || kind_of_item(value); }

class GlueReader {
 public:
  GlueReader(const InputFile& file, Reading& reading)
      : file_(file), reading_(reading), merger_(reading.facts, reading.report), unknown_(file) {}

  void read(const Value& value) {
    if (value.is_array()) {
      for (const Value& child : value.children) read(child);
    } else if (is_glue_reply(value)) {
      check_glue_keys(value, GlueShape::kReply, unknown_);
      for (const Listing& listing : kListings) {
        if (value[listing.many].is_array() || single_item(value, listing).is_object()) read_reply(listing, value);
      }
    } else if (const std::optional<GlueShape> item = kind_of_item(value)) {
      read_item(*item, value, value);
    } else {
      reading_.add_error("this is no Glue database, table, partition or function", file_.place_of(value));
    }
  }

  void finish() {
    unknown_.report(reading_);
    for (const auto& [listing, token] : open_listings_) {
      reading_.add_error(
          "a page token is left, so the export holds only part of the list; fetch all pages into one file", token,
          ProblemCode::kIncompleteExport);
    }
  }

 private:
  void read_reply(const Listing& listing, const Value& reply) {
    const std::vector<Value>& items = reply[listing.many].children;
    for (const Value& item : items) read_item(listing.item, item, reply);
    if (const Value& one = single_item(reply, listing); one.is_object()) read_item(listing.item, one, reply);

    // A token is answered by a later page of the same list. An empty page can only continue the page before it.
    if (!items.empty() || !latest_listing_.starts_with(listing.many)) {
      const Value& first = items.empty() ? reply : items.front();
      latest_listing_ = absl::StrCat(listing.many, "/", first["DatabaseName"].text, "/", first["TableName"].text);
    }
    open_listings_.erase(latest_listing_);
    if (const Value& token = reply["NextToken"]; !token.text.empty())
      open_listings_[latest_listing_] = file_.place_of(token);
    if (const Value& keys = reply["UnprocessedKeys"]; !keys.children.empty()) {
      reading_.add_error("Glue did not return these partitions", file_.place_of(keys), ProblemCode::kIncompleteExport);
    }
  }

  void read_item(GlueShape item, const Value& value, const Value& reply) {
    const std::string_view key = item == GlueShape::kPartition  ? "TableName"
                                 : item == GlueShape::kFunction ? "FunctionName"
                                                                : "Name";
    const Value& name = value[key];
    if (name.text.empty()) {
      reading_.add_error(absl::StrCat("this entry has no ", key), file_.place_of(value));
      return;
    }
    check_glue_keys(value, item, unknown_);
    if (item == GlueShape::kDatabase) merger_.add(decode_glue_database(file_, value, reading_));
    if (item == GlueShape::kTable) read_table(value, reply);
    if (item == GlueShape::kPartition) read_partition(value, name);
    if (item == GlueShape::kFunction) read_function(value, name);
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
    if (const Value& type = value["TableType"]; !metastore::is_known_table_type(type.text)) {
      unknown_.add("the table type " + type.text, type);
    }
    const bool is_request = !value.has("DatabaseName") && reply.has("DatabaseName");
    std::visit([&](auto&& relation) { merger_.add(std::forward<decltype(relation)>(relation)); },
               decode_glue_table(file_, value, database_of(is_request ? reply : value), reading_));
  }

  void read_partition(const Value& value, const Value& table_name) {
    const Value& location = value["StorageDescriptor"]["Location"];
    catalog::Table table{.name = ObjectName::of(database_of(value), table_name.text),
                         .place = file_.place_of(table_name)};
    table.partitions.push_back(metastore::decode_partition(
        {value["Values"].strings(), location.text, file_.place_of(location.is_null() ? value : location)}));
    merger_.add(std::move(table));
  }

  void read_function(const Value& value, const Value& name) {
    catalog::Function function{.name = ObjectName::of(database_of(value), name.text),
                               .implementation = value["ClassName"].text,
                               .owner = {.name = value["OwnerName"].text},
                               .place = file_.place_of(name)};
    for (const Value& resource : value["ResourceUris"].children) {
      function.resources.push_back({resource["Uri"].text, file_.place_of(resource["Uri"])});
    }
    if (const Value& artifacts = value["ArtifactLocation"]; !artifacts.text.empty()) {
      function.resources.push_back({artifacts.text, file_.place_of(artifacts)});
    }
    merger_.add(std::move(function));
  }

  const InputFile& file_;
  Reading& reading_;
  Merger merger_;
  UnknownParts unknown_;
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
  file.for_each_document(reading.report.errors, [&](const Value& document) { reader.read(document); });
  reader.finish();
}

}  // namespace viewshed::sources
