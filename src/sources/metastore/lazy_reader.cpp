#include "sources/metastore/lazy_reader.h"

#include <absl/strings/match.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>

#include "sources/metastore/crawl_partitions.h"
#include "sources/metastore/crawl_tables.h"

namespace viewshed::sources::metastore {
namespace {

/// OpenSSL's writes to a closed connection raise SIGPIPE. This keeps it from the host's thread.
class BrokenPipeShield {
 public:
  BrokenPipeShield() {
    sigemptyset(&broken_pipe_);
    sigaddset(&broken_pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe_, &before_);
  }
  BrokenPipeShield(const BrokenPipeShield&) = delete;
  BrokenPipeShield& operator=(const BrokenPipeShield&) = delete;
  ~BrokenPipeShield() {
    if (sigismember(&before_, SIGPIPE) != 0) return;
    const timespec at_once{};
    sigtimedwait(&broken_pipe_, nullptr, &at_once);
    pthread_sigmask(SIG_UNBLOCK, &broken_pipe_, nullptr);
  }

 private:
  sigset_t broken_pipe_{};
  sigset_t before_{};
};

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return absl::EqualsIgnoreCase(each, name); });
}

/// The server refuses a database that is missing just as it does one that is forbidden.
bool lacks_database(Client& client, const std::string& database, const absl::Status& refusal) {
  if (!absl::IsPermissionDenied(refusal)) return false;
  const auto databases = client.database_names();
  return databases.ok() && !databases->empty() && !lists(*databases, database);
}

/// Runs `stages` on the caller's thread alone, over a connection of their own.
absl::StatusOr<LazyReader::Tables> crawl_alone(Settings settings, absl::FunctionRef<absl::Status(Crawl&)> stages) {
  const BrokenPipeShield shield;
  settings.connections = 1;
  const ReadOptions options;
  catalog::EstateFacts facts;
  Crawl crawl("catalog", settings, options, facts);
  absl::Status status = stages(crawl);
  if (absl::Status failure = crawl.client().failure(); !failure.ok()) return failure;
  if (!status.ok()) return status;
  catalog::LoadReport report;
  crawl.move_problems_to(report);
  return LazyReader::Tables{std::move(facts.tables), report.errors.empty() ? "" : report.errors.front().message};
}

}  // namespace

LazyReader::~LazyReader() {
  const BrokenPipeShield shield;
  client_.reset();
}

std::shared_ptr<Client> LazyReader::client() {
  const std::scoped_lock lock(mutex_);
  if (!client_ || !client_->failure().ok()) client_ = std::make_shared<Client>(settings_);
  return client_;
}

absl::Status LazyReader::check() {
  const BrokenPipeShield shield;
  const std::shared_ptr<Client> own = client();
  const auto catalogs = own->catalogs();
  if (absl::Status failure = own->failure(); !failure.ok()) return failure;
  if (settings_.catalog.empty() || (catalogs.ok() && lists(*catalogs, settings_.catalog))) return absl::OkStatus();
  return absl::NotFoundError("it lists no catalog " + settings_.catalog);
}

absl::StatusOr<std::optional<StoredTable>> LazyReader::table(const ObjectName& name) {
  const BrokenPipeShield shield;
  const std::shared_ptr<Client> own = client();
  auto tables = own->tables(name.database, {&name.name, 1});
  if (!tables.ok()) {
    if (lacks_database(*own, name.database, tables.status())) return std::nullopt;
    return tables.status();
  }
  for (StoredTable& stored : *tables) {
    if (ObjectName::of(stored.database, stored.name) != name) continue;
    std::vector<Problem> warnings;
    const Relation relation = decode_table(stored, {}, warnings);
    const auto* table = std::get_if<catalog::Table>(&relation);
    if (table != nullptr && columns_are_the_serdes(stored, *table)) {
      if (auto columns = own->serde_columns(name); columns.ok() && !columns->empty()) stored.columns = *columns;
      if (absl::Status failure = own->failure(); !failure.ok()) return failure;
    }
    return std::move(stored);
  }
  // The server is as silent about a table that it hides as about one that is missing.
  const auto listed = own->table_names(name.database);
  if (!listed.ok() && !lacks_database(*own, name.database, listed.status())) return listed.status();
  if (listed.ok() && lists(*listed, name.name)) {
    return absl::PermissionDeniedError("the metastore lists it, but does not return it");
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<catalog::Function>> LazyReader::function(const ObjectName& name) {
  const BrokenPipeShield shield;
  const std::shared_ptr<Client> own = client();
  auto function = own->function(name);
  if (function.ok()) return function;
  // A server that only imitates a metastore may keep no functions.
  if (absl::IsUnimplemented(function.status()) || lacks_database(*own, name.database, function.status())) {
    return std::nullopt;
  }
  return function.status();
}

absl::StatusOr<LazyReader::Tables> LazyReader::all_tables() {
  return crawl_alone(settings_, [](Crawl& crawl) {
    const auto databases = list_databases(crawl);
    if (!databases.ok()) return databases.status();
    const auto partitioned = crawl_tables(crawl, *databases);
    if (partitioned.ok()) crawl_partitions(crawl, *partitioned);
    return partitioned.status();
  });
}

absl::StatusOr<std::optional<catalog::Table>> LazyReader::table_with_partitions(const ObjectName& name) {
  const auto stored = table(name);
  if (!stored.ok()) return stored.status();
  if (!*stored) return std::nullopt;
  if (!is_known_table_type((*stored)->type)) return absl::UnimplementedError("its type is not known to viewshed");
  std::vector<Problem> warnings;
  Relation relation = decode_table(**stored, "catalog", warnings);
  auto* decoded = std::get_if<catalog::Table>(&relation);
  if (decoded == nullptr) return std::nullopt;
  if ((*stored)->partition_keys.empty()) return std::move(*decoded);
  auto read = crawl_alone(settings_, [&](Crawl& crawl) {
    crawl.facts().tables[name] = std::move(*decoded);
    crawl_partitions(crawl, {name});
    return absl::OkStatus();
  });
  if (!read.ok()) return read.status();
  if (!read->gap.empty()) return absl::PermissionDeniedError(read->gap);
  return std::move(read->by_name.at(name));
}

}  // namespace viewshed::sources::metastore
