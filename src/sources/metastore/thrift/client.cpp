#include "sources/metastore/thrift/client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>

#include "sources/metastore/thrift/connection_pool.h"

namespace viewshed::sources::metastore {
namespace {

using Names = std::vector<std::string>;

/// Without this capability the server refuses to return insert-only ACID tables.
constexpr std::int32_t kInsertOnlyTables = 2;
constexpr std::int16_t kNoLimit = -1;

enum class WirePrincipal : std::uint8_t { kUser = 1, kRole, kGroup };
enum class WireSecurable : std::uint8_t { kGlobal = 1, kDatabase, kTable, kPartition, kColumn };

/// Calls `method`, whose first parameter receives the reply.
template <typename Reply, typename... Parameters, typename... Arguments>
absl::StatusOr<Reply> ask(ConnectionPool& pool, const Purpose& purpose, void (Rpc::*method)(Reply&, Parameters...),
                          const Arguments&... arguments) {
  Reply reply;
  absl::Status status = pool.call(purpose, [&](Rpc& rpc) {
    reply = {};
    (rpc.*method)(reply, arguments...);
  });
  if (!status.ok()) return status;
  return reply;
}

template <typename Reply>
absl::StatusOr<decltype(Reply::items)> items_of(absl::StatusOr<Reply> reply) {
  if (!reply.ok()) return reply.status();
  return std::move(reply->items);
}

template <typename Item, typename Convert, typename Result = std::invoke_result_t<Convert, Item&>>
absl::StatusOr<std::vector<Result>> convert_each(absl::StatusOr<std::vector<Item>> items, Convert convert) {
  if (!items.ok()) return items.status();
  std::vector<Result> results;
  results.reserve(items->size());
  for (Item& item : *items) results.push_back(convert(item));
  return results;
}

catalog::Principal to_principal(std::string name, std::int32_t kind) {
  using enum catalog::Principal::Kind;
  if (name.empty()) return {};
  if (kind == static_cast<int>(WirePrincipal::kUser)) return {kUser, std::move(name)};
  if (kind == static_cast<int>(WirePrincipal::kRole)) return {kRole, std::move(name)};
  if (kind == static_cast<int>(WirePrincipal::kGroup)) return {kGroup, std::move(name)};
  return {kUnstated, std::move(name)};
}

Parameters to_parameters(wire::Parameters& parameters) {
  Parameters result;
  result.merge(parameters);
  return result;
}

StoredColumn to_column(wire::Column& column) {
  return {std::move(column.name), std::move(column.type), std::move(column.comment)};
}

StoredTable to_table(wire::Table& table) {
  wire::Storage& storage = table.storage;
  StoredTable stored{
      .database = std::move(table.database),
      .name = std::move(table.name),
      .type = std::move(table.type),
      .owner = to_principal(std::move(table.owner), table.owner_kind),
      .parameters = to_parameters(table.parameters),
      .location = std::move(storage.location),
      .input_format = std::move(storage.input_format),
      .output_format = std::move(storage.output_format),
      .serde = std::move(storage.serde.library),
      .serde_parameters = to_parameters(storage.serde.parameters),
      .buckets = storage.buckets,
      .view_original_text = std::move(table.view_original_text),
      .view_expanded_text = std::move(table.view_expanded_text),
  };
  std::ranges::transform(storage.columns, std::back_inserter(stored.columns), to_column);
  std::ranges::transform(table.partition_keys, std::back_inserter(stored.partition_keys), to_column);
  return stored;
}

StoredPartition to_partition(wire::Partition& partition) {
  return {std::move(partition.values), std::move(partition.storage.location)};
}

catalog::Function to_function(wire::Function& function) {
  catalog::Function result{.name = ObjectName::of(function.database, function.name),
                           .implementation = std::move(function.implementation),
                           .owner = to_principal(std::move(function.owner), function.owner_kind)};
  for (wire::Resource& resource : function.resources) result.resources.push_back({std::move(resource.uri)});
  return result;
}

/// Nothing for a level that bears on no table, such as Hive 4's data connectors.
std::optional<StoredGrant> to_grant(wire::Grant& grant) {
  using enum catalog::Securable::Kind;
  wire::Securable& on = grant.on;
  if (on.kind < static_cast<int>(WireSecurable::kGlobal) || on.kind > static_cast<int>(WireSecurable::kColumn)) {
    return std::nullopt;
  }
  catalog::Securable securable;
  switch (static_cast<WireSecurable>(on.kind)) {
    case WireSecurable::kGlobal: securable = {kCatalog}; break;
    case WireSecurable::kDatabase: securable = {kDatabase, ObjectName::of(on.database, "")}; break;
    case WireSecurable::kTable:
    case WireSecurable::kPartition:
    case WireSecurable::kColumn:
      securable = {kTable, ObjectName::of(on.database, on.name), absl::AsciiStrToLower(on.column)};
      break;
  }
  return StoredGrant{{.on = std::move(securable),
                      .principal = to_principal(std::move(grant.principal), grant.principal_kind),
                      .privilege = absl::AsciiStrToUpper(grant.details.privilege),
                      .grant_option = grant.details.grant_option,
                      .grantor = std::move(grant.details.grantor)},
                     std::move(on.partition_values)};
}

absl::StatusOr<Names> list_catalogs(ConnectionPool& pool) {
  return items_of(ask(pool, {"connecting"}, &Rpc::get_catalogs));
}

}  // namespace

Client::Client(Settings settings)
    : settings_(std::move(settings)), pool_(std::make_unique<ConnectionPool>(settings_)) {}

Client::~Client() = default;

absl::Status Client::failure() const { return pool_->failure(); }

void Client::settle_catalog(const absl::StatusOr<Names>& catalogs) {
  const auto is_other = [](const std::string& name) { return !absl::EqualsIgnoreCase(name, "hive"); };
  if (catalogs.ok() && std::ranges::any_of(*catalogs, is_other)) stated_catalog_ = "hive";
}

const std::string& Client::stated_catalog() {
  if (!settings_.catalog.empty()) return settings_.catalog;
  std::call_once(catalog_settled_, [this] { settle_catalog(list_catalogs(*pool_)); });
  return stated_catalog_;
}

std::string Client::in_catalog(const std::string& database) {
  return stated_catalog().empty() ? database : absl::StrCat("@", stated_catalog(), "#", database);
}

absl::StatusOr<Names> Client::catalogs() {
  absl::StatusOr<Names> catalogs = list_catalogs(*pool_);
  std::call_once(catalog_settled_, [&] { settle_catalog(catalogs); });
  return catalogs;
}

absl::StatusOr<Names> Client::database_names() {
  const Purpose purpose{"listing the databases"};
  if (stated_catalog().empty()) return ask(*pool_, purpose, &Rpc::get_all_databases);
  return ask(*pool_, purpose, &Rpc::get_databases, in_catalog(""));
}

absl::StatusOr<StoredDatabase> Client::database(const std::string& name) {
  auto reply = ask(*pool_, {absl::StrCat("reading database ", name)}, &Rpc::get_database, in_catalog(name));
  if (!reply.ok()) return reply.status();
  return StoredDatabase{.name = name,
                        .location = std::move(reply->location),
                        .managed_location = std::move(reply->managed_location),
                        .owner = to_principal(std::move(reply->owner), reply->owner_kind),
                        .parameters = to_parameters(reply->parameters)};
}

absl::StatusOr<Names> Client::table_names(const std::string& database) {
  return ask(*pool_, {absl::StrCat("listing the tables of ", database)}, &Rpc::get_all_tables, in_catalog(database));
}

absl::StatusOr<std::vector<StoredTable>> Client::tables(const std::string& database,
                                                        std::span<const std::string> names) {
  const Purpose purpose{absl::StrCat("reading the tables of ", database), names.size() > 1};
  wire::TablesRequest request;
  request.database = database;
  request.names.assign(names.begin(), names.end());
  request.capabilities.values = {kInsertOnlyTables};
  if (!stated_catalog().empty()) request.__set_catalog(stated_catalog());

  // The one call came with Hive 2.3, and the other went with 4.0.1.
  if (takes_table_requests_) {
    auto reply = items_of(ask(*pool_, purpose, &Rpc::get_table_objects_by_name_req, request));
    if (!absl::IsUnimplemented(reply.status())) return convert_each(std::move(reply), to_table);
    takes_table_requests_ = false;
  }
  return convert_each(ask(*pool_, purpose, &Rpc::get_table_objects_by_name, in_catalog(database), request.names),
                      to_table);
}

absl::StatusOr<std::vector<StoredColumn>> Client::serde_columns(const ObjectName& table) {
  return convert_each(ask(*pool_, {absl::StrCat("reading the columns of ", table.str())}, &Rpc::get_fields,
                          in_catalog(table.database), table.name),
                      to_column);
}

absl::StatusOr<Names> Client::partition_names(const ObjectName& table) {
  return ask(*pool_, {absl::StrCat("listing the partitions of ", table.str())}, &Rpc::get_partition_names,
             in_catalog(table.database), table.name, kNoLimit);
}

absl::StatusOr<std::vector<StoredPartition>> Client::partitions(const ObjectName& table,
                                                                std::span<const std::string> names) {
  return convert_each(
      ask(*pool_, {absl::StrCat("reading the partitions of ", table.str()), names.size() > 1},
          &Rpc::get_partitions_by_names, in_catalog(table.database), table.name, Names(names.begin(), names.end())),
      to_partition);
}

absl::StatusOr<std::vector<catalog::Function>> Client::functions(std::span<const std::string> databases) {
  const Purpose purpose{"reading the functions"};
  if (stated_catalog().empty()) {
    return convert_each(items_of(ask(*pool_, purpose, &Rpc::get_all_functions)), to_function);
  }
  // That call sees only the default catalog.
  std::vector<catalog::Function> functions;
  for (const std::string& database : databases) {
    const auto names = ask(*pool_, purpose, &Rpc::get_functions, in_catalog(database), std::string("*"));
    if (!names.ok()) return names.status();
    for (const std::string& name : *names) {
      auto function = ask(*pool_, purpose, &Rpc::get_function, in_catalog(database), name);
      if (!function.ok()) return function.status();
      functions.push_back(to_function(*function));
    }
  }
  return functions;
}

absl::StatusOr<std::optional<catalog::Function>> Client::function(const ObjectName& name) {
  const Purpose purpose{absl::StrCat("reading function ", name.str())};
  // Asked directly, the server refuses a function that is missing just as it does one that is forbidden.
  const auto names = ask(*pool_, purpose, &Rpc::get_functions, in_catalog(name.database), std::string("*"));
  if (!names.ok()) return names.status();
  const auto is_it = [&](const std::string& listed) { return absl::EqualsIgnoreCase(listed, name.name); };
  if (std::ranges::none_of(*names, is_it)) return std::nullopt;
  auto function = ask(*pool_, purpose, &Rpc::get_function, in_catalog(name.database), name.name);
  if (!function.ok()) return function.status();
  return to_function(*function);
}

absl::StatusOr<Names> Client::role_names() { return ask(*pool_, {"listing the roles"}, &Rpc::get_role_names); }

absl::StatusOr<std::vector<catalog::RoleMembership>> Client::role_members(const std::string& role) {
  wire::RoleRequest request;
  request.role = role;
  return convert_each(
      items_of(ask(*pool_, {absl::StrCat("reading role ", role)}, &Rpc::get_principals_in_role, request)),
      [&](wire::RoleMember& member) {
        return catalog::RoleMembership{role, to_principal(std::move(member.name), member.kind), member.admin_option};
      });
}

absl::StatusOr<std::vector<StoredGrant>> Client::grants() {
  wire::Securable everything;
  if (!stated_catalog().empty()) everything.__set_catalog(stated_catalog());
  auto reply = ask(*pool_, {"reading the grants"}, &Rpc::list_privileges, everything);
  if (!reply.ok()) return reply.status();

  std::vector<StoredGrant> grants;
  const std::string_view own_catalog = settings_.catalog.empty() ? std::string_view("hive") : settings_.catalog;
  for (wire::Grant& grant : *reply) {
    if (!grant.on.catalog.empty() && !absl::EqualsIgnoreCase(grant.on.catalog, own_catalog)) continue;
    if (auto stored = to_grant(grant)) grants.push_back(*std::move(stored));
  }
  return grants;
}

}  // namespace viewshed::sources::metastore
