#include "sources/metastore/thrift/connection.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <vector>

#include "base/limits.h"
#include "sources/metastore/thrift/http.h"
#include "sources/metastore/thrift/kerberos.h"

namespace viewshed::sources::metastore {
namespace {

namespace protocol = apache::thrift::protocol;
using apache::thrift::TApplicationException;
using transport::TTransportException;

constexpr std::uint32_t kBufferBytes = 64U << 10U;

std::shared_ptr<protocol::TProtocol> make_protocol(const std::shared_ptr<transport::TTransport>& stream,
                                                   const Settings& settings) {
  // Thrift allocates whatever a string claims, before any of it arrives.
  const auto bytes = static_cast<std::int32_t>(settings.max_message_bytes);
  const auto items = static_cast<std::int32_t>(limits::kMaxMetastoreListItems);
  if (settings.compact) return std::make_shared<protocol::TCompactProtocol>(stream, bytes, items);
  return std::make_shared<protocol::TBinaryProtocol>(stream, bytes, items, /*strict_read=*/true, /*strict_write=*/true);
}

std::string seconds(std::chrono::milliseconds time) {
  return absl::StrCat(std::chrono::duration<double>(time).count(), " s");
}

/// Whether the exception came from the server whole, as opposed to Thrift's complaint about a reply.
bool sent_by_server(const TApplicationException& error) {
  return error.getType() == TApplicationException::UNKNOWN_METHOD ||
         error.getType() == TApplicationException::INTERNAL_ERROR ||
         error.getType() == TApplicationException::MISSING_RESULT;
}

}  // namespace

void Connection::open() {
  const auto bytes = static_cast<int>(settings_.max_message_bytes);
  const auto limits = std::make_shared<apache::thrift::TConfiguration>(bytes, bytes);
  channel_ = std::make_shared<Channel>(settings_, address_, limits);
  channel_->open();

  std::shared_ptr<transport::TTransport> stream;
  if (settings_.http) {
    stream = over_http(channel_, settings_, address_);
  } else if (settings_.kerberos) {
    stream = over_kerberos(channel_, settings_, address_);
  } else if (settings_.framed) {
    stream = std::make_shared<transport::TFramedTransport>(channel_, limits);
  } else {
    stream = std::make_shared<transport::TBufferedTransport>(channel_, kBufferBytes, limits);
  }
  auto rpc = std::make_unique<Rpc>(make_protocol(stream, settings_));
  if (!settings_.user.empty()) {
    try {
      std::vector<std::string> ignored;
      rpc->set_ugi(ignored, settings_.user, {});
    } catch (const TApplicationException& error) {
      if (!sent_by_server(error)) throw;
    } catch (const wire::Refusal&) {  // NOLINT(bugprone-empty-catch): a server need not take names
    }
  }
  rpc_ = std::move(rpc);
}

void Connection::call(absl::FunctionRef<void(Rpc&)> request, bool answered_before) {
  try {
    if (!rpc_) open();
    channel_->begin_call(settings_.call_timeout);
    request(*rpc_);
  } catch (const wire::Refusal&) {
    throw;
  } catch (const TApplicationException& error) {
    if (sent_by_server(error)) throw;
    throw explain(error, answered_before);
  } catch (const std::exception& error) {
    throw explain(error, answered_before);
  }
}

Failure Connection::explain(const std::exception& error, bool answered_before) const {
  using enum Failure::Kind;
  const std::string_view what = error.what();
  const auto* ours = dynamic_cast<const Failure*>(&error);
  const auto* of_transport = dynamic_cast<const TTransportException*>(&error);
  const auto* of_protocol = dynamic_cast<const protocol::TProtocolException*>(&error);
  if (ours != nullptr && ours->kind() != kTooLarge) return *ours;

  const bool too_large = ours != nullptr || absl::StrContains(what, "MaxMessageSize") ||
                         absl::StrContains(what, "oversized frame") ||
                         (of_protocol != nullptr && of_protocol->getType() == protocol::TProtocolException::SIZE_LIMIT);
  if (too_large && answered_before) {
    return {kTooLarge, absl::StrCat("a reply is damaged, or is larger than hive.thrift.client.max.message.size (",
                                    settings_.max_message_bytes, " bytes), or has a list of more than ",
                                    limits::kMaxMetastoreListItems, " items")};
  }
  if (absl::StrContains(what, "resolve host")) return {kPermanent, "that host name is not known here"};
  if (absl::StrContains(what, "connect() failed") || absl::StrContains(what, "socket open() error")) {
    if (!absl::StrContains(what, "refused")) return {kTransient, absl::StrCat("it cannot be reached (", what, ")")};
    return {kTransient, answered_before ? "the connection was refused: the metastore has stopped"
                                        : "the connection was refused. Is the metastore running, and on that port?"};
  }
  if (absl::StrContains(what, "open() timed out")) {
    return {kTransient, "the connection timed out. A firewall probably blocks that port, or the host is down"};
  }

  const bool silent = of_transport != nullptr && of_transport->getType() == TTransportException::TIMED_OUT;
  const bool garbled =
      too_large || of_transport == nullptr || of_transport->getType() == TTransportException::CORRUPTED_DATA;
  if (silent && rpc_) {
    return {kTransient, absl::StrCat("no full reply came within ", seconds(settings_.call_timeout),
                                     ". The metastore or its database has stalled; if it is only slow, raise "
                                     "hive.metastore.client.socket.timeout")};
  }
  if (!answered_before) {
    return {kTransient, explain_mismatch(silent    ? "it accepted the connection, but no reply came in time"
                                         : garbled ? "its reply is not that of a metastore"
                                                   : "it closed the connection without an answer")};
  }
  if (silent) return {kTransient, "no reply came in time on a new connection. The metastore has stalled, or is full"};
  if (garbled) return {kTransient, "a reply is damaged. Something between here and the metastore may be altering it"};
  return {kTransient, "the connection was cut. The metastore may have died, or a proxy dropped the connection"};
}

std::string Connection::explain_mismatch(std::string_view symptom) const {
  const std::string_view start = channel_ ? channel_->reply_start() : std::string_view();
  if (start.starts_with("HTTP/") && !settings_.http) {
    return "it speaks HTTP. If it is a metastore, --set metastore.client.thrift.transport.mode=http";
  }
  if (start.starts_with("\x15\x03") && !settings_.tls) return "it speaks TLS: --set hive.metastore.use.SSL=true";
  if ((start.starts_with('\x03') || start.starts_with('\x04')) && !settings_.kerberos) {
    return "it wants Kerberos: run kinit, and --set hive.metastore.sasl.enabled=true with "
           "hive.metastore.kerberos.principal";
  }
  const auto state = [](bool on) { return on ? "true" : "false"; };
  return absl::StrCat(symptom, ". Probably that is another service's port, or the server's transport differs from ",
                      "hive.metastore.use.SSL=", state(settings_.tls),
                      ", hive.metastore.sasl.enabled=", state(settings_.kerberos),
                      ", hive.metastore.thrift.framed.transport.enabled=", state(settings_.framed),
                      ", hive.metastore.thrift.compact.protocol.enabled=", state(settings_.compact),
                      ", metastore.client.thrift.transport.mode=", settings_.http ? "http" : "binary",
                      ". Give its hive-site.xml as a further source, or use --set");
}

}  // namespace viewshed::sources::metastore
