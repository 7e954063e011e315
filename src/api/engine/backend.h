#pragma once

#include <absl/strings/str_cat.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analyzer/access/shared_access.h"
#include "api/engine/cache.h"
#include "api/query_context.h"
#include "catalog/aliases.h"
#include "catalog/warehouse.h"
#include "sources/metastore/path_index.h"
#include "viewshed/catalog.h"

namespace viewshed::engine {

/// What an engine knows of one estate: a host's catalog, or an estate of a loaded warehouse.
struct Backend {
  Backend(const catalog::EstateFacts& its_facts, const std::string& database, std::size_t cache_bytes,
          const catalog::Estate* its_estate = nullptr)
      : estate(its_estate),
        facts(its_facts),
        aliases(catalog::aliases_in(facts.settings)),
        queries(facts, database),
        access(estate),
        cache(cache_bytes) {}

  /// Exactly one of the two is set.
  Catalog* host = nullptr;
  const catalog::Estate* estate = nullptr;
  /// Answers for the host about paths, if it is set. The cache holds no such answer from before `index_period`.
  sources::metastore::PathIndex* index = nullptr;
  std::atomic<std::int64_t> index_period = 0;
  /// For a host: only its settings and mounts.
  const catalog::EstateFacts& facts;
  std::vector<std::string> aliases;
  const KnownSecrets* secrets = nullptr;
  catalog::FileSystems file_systems;
  /// What statements are printed in.
  ExpansionLanguage language = ExpansionLanguage::kOwn;
  api::QueryContext queries;
  analyzer::access::SharedAccess access;
  Cache cache;
};

/// A key starts with its kind, so that a prefix picks a kind, a database or an object.
enum class KeyKind : char { kRelation = 'r', kFunction = 'f', kPath = 'p', kView = 'v', kExpansion = 'x' };

inline std::string key_prefix(KeyKind kind) { return std::string(1, static_cast<char>(kind)); }

/// Lengths keep the parts apart, whatever they hold.
inline void append_key_part(std::string& key, std::string_view part) { absl::StrAppend(&key, part.size(), ":", part); }

inline std::string key_of(KeyKind kind, const ObjectName& name) {
  std::string key = key_prefix(kind);
  append_key_part(key, name.database);
  append_key_part(key, name.name);
  return key;
}

/// For an entry that needs, and so keeps alive, what lies at that address.
inline void append_key_address(std::string& key, const void* address) {
  key.append(reinterpret_cast<const char*>(&address), sizeof address);  // NOLINT(bugprone-bitwise-pointer-cast)
}

}  // namespace viewshed::engine
