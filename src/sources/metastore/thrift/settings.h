#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/objects.h"

namespace viewshed::sources::metastore {

struct Address {
  std::string host;
  int port = 9083;

  /// `host:port`, with brackets around an IPv6 address.
  [[nodiscard]] std::string str() const;
};

/// Where a metastore is and how to talk to it. Nothing is negotiated on the wire, so these must match the server's.
struct Settings {
  enum class Protection : std::uint8_t { kAuthentication, kIntegrity, kPrivacy };

  /// Servers of one metastore, in the order to try them.
  std::vector<Address> addresses;
  /// Empty for the default catalog, `hive`.
  std::string catalog;

  bool framed = false;
  bool compact = false;

  bool tls = false;
  bool verify_certificate = true;
  /// Authorities in PEM. Empty for OpenSSL's own.
  std::string ca_file;

  bool kerberos = false;
  std::string kerberos_service = "hive";
  /// Empty for the host that is connected to.
  std::string kerberos_host;
  Protection least_protection = Protection::kAuthentication;

  bool http = false;
  std::string http_path = "/metastore";
  /// Each is `Name: value`. May hold a token.
  std::vector<std::string> http_headers;

  /// The name to give a server that does not authenticate. Empty for none.
  std::string user;

  std::chrono::milliseconds connect_timeout = std::chrono::seconds(20);
  /// For one whole call.
  std::chrono::milliseconds call_timeout = std::chrono::seconds(120);
  std::chrono::milliseconds retry_delay = std::chrono::seconds(1);
  std::size_t retries = 2;
  std::size_t connections = 4;
  std::size_t tables_per_call = 300;
  std::size_t partitions_per_call = 1000;
  std::size_t max_message_bytes = std::size_t{256} << 20U;

  /// Of a planner's catalog: whether it keeps an index of paths, and for how long one reading serves.
  bool has_index = true;
  std::chrono::milliseconds index_period = std::chrono::minutes(5);
  /// Those that read nothing but their arguments.
  std::vector<ObjectName> trusted_functions;
};

/// Reads `thrift://host[:port][,host[:port]…][/catalog]` and Hive's own settings, of which the last of a key counts.
/// Addresses come from `uri` alone, never from a setting.
absl::StatusOr<Settings> parse_settings(std::string_view uri, const catalog::Properties& properties);

}  // namespace viewshed::sources::metastore
