#pragma once

#include <string_view>

#include "catalog/catalog.h"
#include "catalog/warehouse_builder.h"

/// Glue's resource links: a table or database that is only another name for one elsewhere. Properties hold the target.
namespace viewshed::catalog {

inline constexpr std::string_view kLinkDatabase = "ResourceLink.DatabaseName";
inline constexpr std::string_view kLinkTable = "ResourceLink.Name";
inline constexpr std::string_view kLinkCatalog = "ResourceLink.CatalogId";
/// The account whose catalog holds a table, view or database.
inline constexpr std::string_view kGlueCatalog = "CatalogId";

bool is_resource_link(const Table& table);

/// The table or view that `name` stands for. A link whose target is not among the facts is a failure.
RelationLookup find_through_links(const EstateFacts& facts, const ObjectName& name);

}  // namespace viewshed::catalog
