#include "sources/exports/glue_keys.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <span>

namespace viewshed::sources {
namespace {

struct GlueKeys {
  std::string_view used;
  std::string_view harmless;
};

/// In the order of `GlueShape`.
constexpr auto kGlueKeys = std::to_array<GlueKeys>({
    {.used = "DatabaseList Database DatabaseInput TableList Table TableInput Partitions Partition UserDefinedFunctions "
             "UserDefinedFunction DatabaseName NextToken UnprocessedKeys",
     // What SDKs add; the rest of a request; and what `get-unfiltered-table-metadata` says of its caller.
     .harmless = "ResponseMetadata ResultMetadata $metadata SdkResponseMetadata SdkHttpMetadata CatalogId Name Tags "
                 "PartitionIndexes TransactionId SkipArchive VersionId AuthorizedColumns IsRegisteredWithLakeFormation "
                 "CellFilters QueryAuthorizationId IsMultiDialectView IsMaterializedView ResourceArn IsProtected "
                 "Permissions RowFilter"},
    {.used = "Name LocationUri Parameters CreateTableDefaultPermissions TargetDatabase FederatedDatabase CatalogId",
     .harmless = "Description CreateTime"},
    {.used = "Name DatabaseName CatalogId Owner TableType Parameters StorageDescriptor PartitionKeys ViewOriginalText "
             "ViewExpandedText ViewDefinition IsMaterializedView TargetTable FederatedTable IcebergTableMetadata "
             "RLSProperties",
     .harmless = "Description CreateTime UpdateTime LastAccessTime LastAnalyzedTime Retention CreatedBy VersionId "
                 "Status IsRegisteredWithLakeFormation IsMultiDialectView IsRowFilteringEnabled DatabaseId"},
    {.used = "Values DatabaseName TableName StorageDescriptor",
     .harmless = "CreationTime LastAccessTime LastAnalyzedTime Parameters CatalogId"},
    {.used = "FunctionName DatabaseName ClassName OwnerName ResourceUris ArtifactLocation",
     .harmless = "FunctionType OwnerType CreateTime GovernanceMode CatalogId"},
    {.used = "Columns Location AdditionalLocations InputFormat OutputFormat NumberOfBuckets SerdeInfo SkewedInfo",
     .harmless = "Compressed BucketColumns SortColumns Parameters StoredAsSubDirectories SchemaReference"},
    {.used = "SerializationLibrary Parameters", .harmless = "Name"},
    {.used = "Name Type Parameters", .harmless = "Comment"},
    {.used = "Definer Representations",
     .harmless = "IsProtected IsManaged ViewVersionId ViewVersionToken RefreshSeconds LastRefreshType SubObjects "
                 "SubObjectVersionIds SubObjectsStatistics SparkPipelineInfo"},
    {.used = "Dialect ViewOriginalText ViewExpandedText IsStale", .harmless = "DialectVersion ValidationConnection"},
    {.used = "CatalogId DatabaseName Name", .harmless = "Region"},
});

struct GlueNesting {
  GlueShape outer;
  std::string_view key;
  GlueShape inner;
};
constexpr auto kGlueNestings = std::to_array<GlueNesting>({
    {GlueShape::kDatabase, "TargetDatabase", GlueShape::kLinkTarget},
    {GlueShape::kTable, "TargetTable", GlueShape::kLinkTarget},
    {GlueShape::kTable, "StorageDescriptor", GlueShape::kStorage},
    {GlueShape::kTable, "PartitionKeys", GlueShape::kColumn},
    {GlueShape::kTable, "ViewDefinition", GlueShape::kViewDefinition},
    {GlueShape::kPartition, "StorageDescriptor", GlueShape::kStorage},
    {GlueShape::kStorage, "Columns", GlueShape::kColumn},
    {GlueShape::kStorage, "SerdeInfo", GlueShape::kSerde},
    {GlueShape::kViewDefinition, "Representations", GlueShape::kRepresentation},
});

bool is_known_to_glue(const Value& member, GlueShape shape) {
  static const auto keys_by_shape = [] {
    std::array<absl::flat_hash_set<std::string_view>, kGlueKeys.size()> sets;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      for (const std::string_view list : {kGlueKeys[i].used, kGlueKeys[i].harmless}) {
        for (const std::string_view key : absl::StrSplit(list, ' ')) sets[i].insert(key);
      }
    }
    return sets;
  }();
  const auto& keys = keys_by_shape.at(static_cast<std::size_t>(shape));
  return member.is_null() || keys.contains(member.key) ||
         std::ranges::any_of(keys, [&](std::string_view key) { return same_field_name(key, member.key); });
}

}  // namespace

bool has_only_glue_keys(const Value& object, GlueShape shape) {
  return std::ranges::all_of(object.children, [shape](const Value& member) { return is_known_to_glue(member, shape); });
}

void check_glue_keys(const Value& value, GlueShape shape, UnknownParts& unknown) {
  for (const Value& object : value.is_array() ? std::span(value.children) : std::span(&value, 1)) {
    if (!object.is_object()) continue;
    for (const Value& member : object.children) {
      if (!is_known_to_glue(member, shape)) unknown.add("the key " + member.key, member);
    }
    for (const auto& [outer, key, inner] : kGlueNestings) {
      if (outer == shape) check_glue_keys(object[key], inner, unknown);
    }
  }
}

}  // namespace viewshed::sources
