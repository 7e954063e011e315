#include "sources/metastore/reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <tuple>
#include <utility>

#include "base/parallel.h"
#include "base/secrets.h"
#include "sources/metastore/crawl.h"
#include "sources/metastore/crawl_partitions.h"
#include "sources/metastore/crawl_tables.h"

namespace viewshed::sources::metastore {
namespace {

absl::Status check_catalog(Crawl& crawl) {
  const std::string& wanted = crawl.settings().catalog;
  auto catalogs = crawl.client().catalogs();
  if (catalogs.ok() || absl::IsUnimplemented(catalogs.status())) {
    // Catalogs came with Hive 3. The server's own `getVersion` says 3.0 on Hive 2.3.
    crawl.facts().script_settings.push_back(
        {std::string(catalog::kMetastoreVersion), catalogs.ok() ? "3 or later" : "2 or earlier"});
  }
  if (!catalogs.ok()) {
    if (wanted.empty()) return absl::OkStatus();
    return absl::NotFoundError(absl::StrCat("catalog ", wanted, " cannot be read: ",
                                            absl::IsUnimplemented(catalogs.status())
                                                ? "this metastore is older than Hive 3, and has no catalogs"
                                                : catalogs.status().message()));
  }
  std::ranges::sort(*catalogs);
  if (const std::string name = wanted.empty() ? "hive" : wanted;
      !std::ranges::binary_search(*catalogs, name) && !(wanted.empty() && catalogs->empty())) {
    return absl::NotFoundError(
        absl::StrCat("there is no catalog ", name, "; there are: ", absl::StrJoin(*catalogs, ", ")));
  }
  if (!wanted.empty()) return absl::OkStatus();
  std::erase(*catalogs, "hive");
  if (!catalogs->empty()) {
    crawl.warn({ProblemCode::kIncompleteExport,
                absl::StrCat("this source reads only the catalog hive. The metastore also has ",
                             absl::StrJoin(*catalogs, ", "), ": name one as thrift://HOST:PORT/CATALOG")});
  }
  return absl::OkStatus();
}

/// A server that only imitates a metastore may keep no functions, roles or grants, and then none are lost.
template <typename Item>
std::vector<Item> or_none(Crawl& crawl, std::string_view what, absl::StatusOr<std::vector<Item>> items) {
  if (items.ok()) return *std::move(items);
  if (absl::IsUnimplemented(items.status())) {
    crawl.warn({ProblemCode::kUnsupported, absl::StrCat("this server has no call for ", what)});
  } else {
    crawl.lose(what, items.status());
  }
  return {};
}

void crawl_functions(Crawl& crawl, const std::vector<std::string>& databases) {
  // All are kept, whatever the selection: a view may call one of any database.
  for (catalog::Function& function : or_none(crawl, "the functions", crawl.client().functions(databases))) {
    const ObjectName name = function.name;
    crawl.facts().functions[name] = std::move(function);
  }
}

void crawl_roles(Crawl& crawl) {
  const std::vector<std::string> roles = or_none(crawl, "the roles", crawl.client().role_names());
  std::vector<catalog::RoleMembership>& members = crawl.facts().role_members;
  crawl.facts().roles.insert(roles.begin(), roles.end());
  crawl.run("roles", roles.size(), roles.size(), [&](std::size_t index) {
    const std::string& role = roles[index];
    auto of_role = or_none(crawl, absl::StrCat("the members of role ", role), crawl.client().role_members(role));
    const auto held = crawl.lock();
    std::ranges::move(of_role, std::back_inserter(members));
    return 1;
  });
  std::ranges::sort(members, {},
                    [](const auto& entry) { return std::tie(entry.role, entry.member, entry.admin_option); });
}

/// `k=v/k=v`. Where the columns are not known the values stand alone, so the grant still covers less than the table.
std::string partition_name(const catalog::EstateFacts& facts, const StoredGrant& stored) {
  std::vector<std::string> parts = stored.partition_values;
  const auto table = facts.tables.find(stored.grant.on.object);
  if (table != facts.tables.end() && table->second.partition_column_count == parts.size()) {
    const auto keys = std::span(table->second.columns).last(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = absl::StrCat(absl::AsciiStrToLower(keys[i].name), "=", parts[i]);
    }
  }
  return absl::StrJoin(parts, "/");
}

bool was_read(const catalog::EstateFacts& facts, const catalog::Securable& on) {
  if (on.object.database.empty()) return true;
  if (on.object.name.empty()) return facts.databases.contains(on.object.database);
  return facts.tables.contains(on.object) || facts.views.contains(on.object);
}

void add_grants(catalog::EstateFacts& facts, std::vector<StoredGrant> grants) {
  for (StoredGrant& stored : grants) {
    if (!was_read(facts, stored.grant.on)) continue;
    stored.grant.on.partition = partition_name(facts, stored);
    facts.grants.push_back(std::move(stored.grant));
  }
  std::ranges::sort(facts.grants, {}, [](const catalog::Grant& grant) {
    return std::tie(grant.on, grant.principal, grant.privilege, grant.grantor, grant.grant_option);
  });
}

absl::Status crawl_all(Crawl& crawl) {
  if (absl::Status status = check_catalog(crawl); !status.ok()) return status;
  const auto databases = list_databases(crawl);
  if (!databases.ok()) return databases.status();
  const auto partitioned = crawl_tables(crawl, *databases);
  if (!partitioned.ok()) return partitioned.status();
  crawl_partitions(crawl, *partitioned);
  crawl_functions(crawl, *databases);
  crawl_roles(crawl);
  add_grants(crawl.facts(), or_none(crawl, "the grants", crawl.client().grants()));
  return absl::OkStatus();
}

absl::Status read(std::string_view uri, const Settings& settings, const ReadOptions& options,
                  catalog::EstateFacts& facts, catalog::LoadReport& report) {
  Crawl crawl(uri, settings, options, facts);
  absl::Status status = crawl_all(crawl);
  // Whatever else went wrong may only have followed from this.
  if (absl::Status failure = crawl.client().failure(); !failure.ok()) return failure;
  if (!status.ok()) return status;

  const bool empty = facts.tables.empty() && facts.views.empty();
  if (empty) crawl.warn({ProblemCode::kIncompleteExport, "it lists no table or view that this user may see"});
  const std::size_t earlier_errors = report.errors.size();
  crawl.move_problems_to(report);
  if (empty && report.errors.size() > earlier_errors) {
    return absl::PermissionDeniedError(absl::StrCat("no table was read. ", report.errors[earlier_errors].message));
  }
  return absl::OkStatus();
}

/// OpenSSL's writes to a closed connection raise SIGPIPE. Blocking it in this thread, and so in those that it starts,
/// leaves the handlers of the program that we run in alone.
void block_broken_pipe_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

bool is_metastore_uri(std::string_view source) { return absl::StartsWithIgnoreCase(source, "thrift://"); }

bool is_connection_setting(std::string_view key) {
  key = absl::StripPrefix(absl::StripPrefix(key, "spark.hadoop."), "hive.");
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"viewshed.metastore.", "metastore.client.", "metastore.thrift.",
                                              "metastore.server.thrift.", "metastore.batch.", "metastore.failure.",
                                              "metastore.use.ssl", "metastore.sasl.", "metastore.kerberos.",
                                              "thrift.client.", "hadoop.rpc.protection"},
      [key](std::string_view prefix) { return absl::StartsWithIgnoreCase(key, prefix); });
}

absl::Status read_metastore(std::string_view uri, const catalog::Properties& settings, const ReadOptions& options,
                            catalog::EstateFacts& facts, catalog::LoadReport& report) {
  const absl::StatusOr<Settings> parsed = parse_settings(uri, settings);
  absl::Status status = parsed.status();
  if (status.ok()) {
    run_on_deep_stack([&] {
      block_broken_pipe_signal();
      status = read(uri, *parsed, options, facts, report);
    });
  }
  return status.ok() ? status : absl::Status(status.code(), absl::StrCat(mask_secrets(uri), ": ", status.message()));
}

}  // namespace viewshed::sources::metastore
