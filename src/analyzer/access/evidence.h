#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/warehouse_builder.h"
#include "viewshed/access.h"

namespace viewshed::analyzer::access {

/// All that a model may know of one estate. Everything that it points to must outlive the model.
struct Evidence {
  /// May look its tables up lazily; `facts` then holds only databases, grants, settings and exports.
  const catalog::Catalog& catalog;
  const catalog::EstateFacts& facts;
  /// Those of `facts`, or a change to them that is being tried.
  std::span<const catalog::Grant> grants;
};

/// The models that the estate's sources give evidence for.
std::vector<Model> evident_models(const catalog::EstateFacts& facts);

/// From `--set` or a site file, else from a script's SET.
std::optional<std::string_view> setting_of(const catalog::EstateFacts& facts, std::string_view key);
std::optional<bool> switch_of(const catalog::EstateFacts& facts, std::string_view key);
/// The items of a setting that is a list with commas.
std::vector<std::string> list_setting_of(const catalog::EstateFacts& facts, std::string_view key);

/// The user that HiveServer2 runs as, then the HDFS superuser, then any others that the settings call services.
std::vector<std::string> service_users(const catalog::EstateFacts& facts);

/// The group of HDFS superusers.
std::string_view supergroup_of(const catalog::EstateFacts& facts);

/// Whether an authorizer in HiveServer2, and not only file permissions, stands before the tables.
bool has_hive_authorizer(const catalog::EstateFacts& facts);

/// Whether the policy is one of Ranger's HDFS service.
bool guards_files(const catalog::RangerPolicy& policy);

}  // namespace viewshed::analyzer::access
