#include "sources/metastore/thrift/settings.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>

namespace viewshed::sources::metastore {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, std::size_t>>;

// Thrift holds times and sizes in an int.
constexpr std::size_t kMaxInt = std::numeric_limits<int>::max();
constexpr std::size_t kMaxConnections = 64;
constexpr std::size_t kMaxRetries = 100;

std::optional<Address> parse_address(std::string_view text) {
  Address address;
  std::string_view host = text;
  if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    host = text.substr(0, colon);
    if (!absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 1 || address.port > 0xFFFF) {
      return std::nullopt;
    }
  }
  const bool ipv6 = host.ends_with(']') && absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]");
  const auto allowed = [&](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_' || (ipv6 && (c == ':' || c == '%'));
  };
  if (host.empty() || !std::ranges::all_of(host, allowed)) return std::nullopt;
  address.host = absl::AsciiStrToLower(host);
  return address;
}

absl::Status parse_uri(std::string_view uri, Settings& settings) {
  constexpr std::string_view kScheme = "thrift://";
  for (std::string_view part : absl::StrSplit(uri, ',')) {
    part = absl::StripAsciiWhitespace(part);
    if (absl::StartsWithIgnoreCase(part, kScheme)) part.remove_prefix(kScheme.size());
    const std::pair<std::string_view, std::string_view> split = absl::StrSplit(part, absl::MaxSplits('/', 1));
    std::optional<Address> address = parse_address(split.first);
    if (!address) return absl::InvalidArgumentError("expected thrift://HOST[:PORT][,HOST[:PORT]...][/CATALOG]");
    settings.addresses.push_back(*std::move(address));
    if (!split.second.empty()) settings.catalog = absl::AsciiStrToLower(absl::StripSuffix(split.second, "/"));
  }
  return absl::OkStatus();
}

/// Typed access to the settings, which remembers the first bad value.
class Values {
 public:
  explicit Values(const catalog::Properties& properties) {
    for (const catalog::Property& property : properties) {
      if (!absl::StripAsciiWhitespace(property.value).empty()) by_key_[normal(property.key)] = &property;
    }
  }

  /// Empty if it is not set.
  [[nodiscard]] std::string_view text(std::string_view key) const {
    const auto found = by_key_.find(normal(key));
    return found == by_key_.end() ? std::string_view() : absl::StripAsciiWhitespace(found->second->value);
  }

  [[nodiscard]] std::string word(std::string_view key) const { return absl::AsciiStrToLower(text(key)); }

  void read(std::string_view key, bool& value) {
    if (!text(key).empty() && !absl::SimpleAtob(text(key), &value)) reject(key, "true or false");
  }

  void read(std::string_view key, std::size_t& value, std::size_t least, std::size_t most) {
    if (!read_scaled(key, {{"", 1}}, value) || value < least || value > most) {
      reject(key, absl::StrCat("a number from ", least, " to ", most));
    }
  }

  void read(std::string_view key, std::chrono::milliseconds& value) {
    auto count = static_cast<std::size_t>(value.count());
    const Units units = {{"", 1000},          {"ms", 1},         {"msec", 1},          {"s", 1000},
                         {"sec", 1000},       {"seconds", 1000}, {"m", 60'000},        {"min", 60'000},
                         {"minutes", 60'000}, {"h", 3'600'000},  {"hours", 3'600'000}, {"d", 86'400'000}};
    if (!read_scaled(key, units, count)) reject(key, "a time such as 30s, 500ms or 10m");
    value = std::chrono::milliseconds(count);
  }

  void read_bytes(std::string_view key, std::size_t& value) {
    const Units units = {{"", 1}, {"b", 1}, {"kb", 1U << 10U}, {"mb", 1U << 20U}, {"gb", 1U << 30U}, {"bytes", 1}};
    // To Hive, -1 and 0 mean the default.
    std::size_t size = 0;
    if (text(key) != "-1" && !read_scaled(key, units, size)) reject(key, "a size such as 100mb");
    if (size > 0) value = size;
  }

  void reject(std::string_view key, std::string_view expected) {
    const catalog::Property& property = *by_key_.at(normal(key));
    std::string where;
    if (const auto& source = property.place.source) {
      where = absl::StrCat(" (", source->name(), ":", source->position(property.place.span.begin).line, ")");
    }
    status_.Update(absl::InvalidArgumentError(absl::StrCat(property.key, where, " must be ", expected)));
  }

  [[nodiscard]] const absl::Status& status() const { return status_; }

 private:
  /// Hive 3 dropped `hive.` from the metastore's keys, and Spark passes them on under a prefix.
  static std::string normal(std::string_view key) {
    return absl::AsciiStrToLower(absl::StripPrefix(absl::StripPrefix(key, "spark.hadoop."), "hive."));
  }

  bool read_scaled(std::string_view key, Units units, std::size_t& value) const {
    const std::string written = word(key);
    if (written.empty()) return true;
    const std::size_t digits = std::min(written.find_first_not_of("0123456789"), written.size());
    const std::string_view name = absl::StripAsciiWhitespace(std::string_view(written).substr(digits));
    const auto* unit = std::ranges::find(units, name, &Units::value_type::first);
    std::size_t number = 0;
    if (unit == units.end() || !absl::SimpleAtoi(written.substr(0, digits), &number)) return false;
    value = std::min(std::min(number, kMaxInt) * unit->second, kMaxInt);
    return true;
  }

  absl::flat_hash_map<std::string, const catalog::Property*> by_key_;
  absl::Status status_;
};

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string_view first_of(std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find_if_not(choices, &std::string_view::empty);
  return found == choices.end() ? std::string_view() : *found;
}

void read_kerberos(Values& values, Settings& settings) {
  values.read("metastore.sasl.enabled", settings.kerberos);
  const std::string_view principal =
      first_of({values.text("metastore.client.kerberos.principal"), values.text("metastore.kerberos.principal")});
  if (!principal.empty()) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(principal.substr(0, principal.find('@')), '/');
    settings.kerberos_service = parts.first;
    if (parts.second != "_HOST") settings.kerberos_host = parts.second;
  }
  // The setting lists every level that is acceptable.
  const std::string levels = values.word("hadoop.rpc.protection");
  if (levels.empty() || absl::StrContains(levels, "authentication")) return;
  if (absl::StrContains(levels, "integrity")) {
    settings.least_protection = Settings::Protection::kIntegrity;
  } else if (absl::StrContains(levels, "privacy")) {
    settings.least_protection = Settings::Protection::kPrivacy;
  } else {
    values.reject("hadoop.rpc.protection", "authentication, integrity or privacy");
  }
}

absl::Status read_http(Values& values, Settings& settings) {
  for (const std::string_view key : {"metastore.server.thrift.transport.mode", "metastore.client.transport.mode",
                                     "metastore.client.thrift.transport.mode"}) {
    const std::string mode = values.word(key);
    if (mode.empty()) continue;
    settings.http = mode == "http";
    if (!settings.http && mode != "binary") values.reject(key, "binary or http");
  }
  const std::string mode = values.word("metastore.client.auth.mode");
  if (!mode.empty() && mode != "nosasl" && mode != "kerberos" &&
      !(settings.http && (mode == "jwt" || mode == "simple"))) {
    values.reject("metastore.client.auth.mode", "NOSASL, KERBEROS or, over HTTP, JWT: passwords are not supported");
  }
  if (!settings.http) return absl::OkStatus();
  if (settings.kerberos) return absl::InvalidArgumentError("Kerberos is not supported over HTTP");

  const std::string_view path =
      first_of({values.text("metastore.client.thrift.http.path"), values.text("metastore.client.http.path"),
                values.text("metastore.server.thrift.http.path")});
  if (!path.empty()) settings.http_path = absl::StrCat("/", absl::StripPrefix(path, "/"));
  if (mode == "jwt") {
    const std::string_view token = absl::StripAsciiWhitespace(environment("HMS_JWT"));
    if (token.empty()) return absl::InvalidArgumentError("JWT authentication needs the token in the variable HMS_JWT");
    if (!settings.tls) return absl::InvalidArgumentError("a token is sent only over TLS: set hive.metastore.use.SSL");
    settings.http_headers.push_back(absl::StrCat("Authorization: Bearer ", token));
  } else {
    settings.http_headers.push_back(absl::StrCat("x-actor-username: ", settings.user));
  }
  constexpr std::string_view kHeaders = "metastore.client.http.additional.headers";
  for (const std::string_view header : absl::StrSplit(values.text(kHeaders), ',', absl::SkipWhitespace())) {
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(header, absl::MaxSplits('=', 1));
    if (parts.second.empty()) values.reject(kHeaders, "a list of NAME=VALUE");
    settings.http_headers.push_back(absl::StrCat(absl::StripAsciiWhitespace(parts.first), ": ", parts.second));
  }
  const auto breaks_line = [](std::string_view text) { return std::ranges::any_of(text, absl::ascii_iscntrl); };
  if (breaks_line(settings.http_path) || std::ranges::any_of(settings.http_headers, breaks_line)) {
    return absl::InvalidArgumentError("the HTTP path, user name, token or a header holds a control character");
  }
  return absl::OkStatus();
}

void read_bounds(Values& values, Settings& settings) {
  for (auto [key, timeout] : {std::pair("metastore.client.connection.timeout", &settings.connect_timeout),
                              std::pair("metastore.client.socket.timeout", &settings.call_timeout)}) {
    values.read(key, *timeout);
    // To Hive, zero means no limit.
    if (timeout->count() == 0) *timeout = std::chrono::milliseconds(kMaxInt);
  }
  values.read("metastore.client.connect.retry.delay", settings.retry_delay);
  values.read("metastore.failure.retries", settings.retries, 0, kMaxRetries);
  values.read("viewshed.metastore.connections", settings.connections, 1, kMaxConnections);
  values.read("metastore.batch.retrieve.max", settings.tables_per_call, 1, kMaxInt);
  values.read("metastore.batch.retrieve.table.partition.max", settings.partitions_per_call, 1, kMaxInt);
  values.read_bytes("hive.thrift.client.max.message.size", settings.max_message_bytes);
  values.read_bytes("metastore.thrift.client.max.message.size", settings.max_message_bytes);
}

void read_planners(Values& values, Settings& settings) {
  values.read("viewshed.metastore.index", settings.has_index);
  values.read("viewshed.metastore.index.refresh", settings.index_period);
  constexpr std::string_view kTrusted = "viewshed.metastore.trusted.functions";
  for (const std::string_view name : absl::StrSplit(values.text(kTrusted), ',', absl::SkipWhitespace())) {
    const std::vector<std::string> parts = absl::StrSplit(absl::StripAsciiWhitespace(name), '.', absl::SkipEmpty());
    if (parts.size() != 2) return values.reject(kTrusted, "a list of DATABASE.NAME");
    settings.trusted_functions.push_back(ObjectName::of(parts.front(), parts.back()));
  }
}

}  // namespace

std::string Address::str() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port) : absl::StrCat(host, ":", port);
}

absl::StatusOr<Settings> parse_settings(std::string_view uri, const catalog::Properties& properties) {
  Values values(properties);
  Settings settings;
  settings.catalog = values.word("metastore.catalog.default");
  if (absl::Status status = parse_uri(uri, settings); !status.ok()) return status;
  if (settings.catalog == "hive") settings.catalog.clear();

  values.read("metastore.thrift.framed.transport.enabled", settings.framed);
  values.read("metastore.thrift.compact.protocol.enabled", settings.compact);
  values.read("metastore.use.SSL", settings.tls);
  values.read("viewshed.metastore.tls.verify", settings.verify_certificate);
  settings.ca_file = values.text("viewshed.metastore.tls.ca.file");
  settings.user = first_of({values.text("metastore.client.plain.username"), environment("HADOOP_USER_NAME"),
                            environment("USER"), "viewshed"});
  read_kerberos(values, settings);
  read_bounds(values, settings);
  read_planners(values, settings);
  if (absl::Status status = read_http(values, settings); !status.ok()) return status;

  bool state_user = true;
  values.read("metastore.execute.setugi", state_user);
  if (!state_user || settings.kerberos || settings.http) settings.user.clear();
  if (!values.status().ok()) return values.status();
  return settings;
}

}  // namespace viewshed::sources::metastore
