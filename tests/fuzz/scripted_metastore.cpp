#include "fuzz/scripted_metastore.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TServerSocket.h>

namespace viewshed::test {
namespace {

namespace thrift = apache::thrift;
using thrift::protocol::TBinaryProtocol;

/// The length of the struct that `bytes` start with, or 0 if it is cut short or damaged.
std::uint32_t whole_struct(const std::string& bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  const auto buffer = std::make_shared<thrift::transport::TMemoryBuffer>();
  buffer->write(reinterpret_cast<const std::uint8_t*>(bytes.data()), size);
  try {
    return TBinaryProtocol(buffer, size, size, true, true).skip(thrift::protocol::T_STRUCT);
  } catch (const thrift::TException&) {
    return 0;
  }
}

}  // namespace

ScriptedMetastore::ScriptedMetastore(std::string_view script)
    : socket_(std::make_unique<thrift::transport::TServerSocket>("127.0.0.1", 0)) {
  for (const std::string_view section : absl::StrSplit(script, "\n@")) {
    results_.insert(std::pair<std::string, std::string>(absl::StrSplit(section, absl::MaxSplits('\n', 1))));
  }
  socket_->listen();
  thread_ = std::thread([this] { serve(); });
}

ScriptedMetastore::~ScriptedMetastore() {
  socket_->interrupt();
  thread_.join();
}

std::string ScriptedMetastore::uri() const { return absl::StrCat("thrift://127.0.0.1:", socket_->getPort()); }

void ScriptedMetastore::serve() const {
  for (bool is_listening = true; is_listening;) {
    is_listening = false;
    try {
      const auto client = socket_->accept();
      is_listening = true;
      answer(std::make_shared<thrift::transport::TBufferedTransport>(client));
    } catch (const thrift::TException&) {  // NOLINT(bugprone-empty-catch): the client has left, or we are stopped.
    }
  }
}

void ScriptedMetastore::answer(const std::shared_ptr<thrift::transport::TTransport>& client) const {
  TBinaryProtocol protocol(client);
  // After a damaged result it hangs up, so that the client does not wait for the rest.
  for (bool is_whole = true; is_whole; client->flush()) {
    std::string method;
    auto type = thrift::protocol::T_CALL;
    std::int32_t sequence = 0;
    protocol.readMessageBegin(method, type, sequence);
    protocol.skip(thrift::protocol::T_STRUCT);
    const auto result = results_.find(method);
    if (result == results_.end()) {
      protocol.writeMessageBegin(method, thrift::protocol::T_EXCEPTION, sequence);
      thrift::TApplicationException(thrift::TApplicationException::UNKNOWN_METHOD).write(&protocol);
      continue;
    }
    const std::string& bytes = result->second;
    const std::uint32_t length = whole_struct(bytes);
    is_whole = length > 0;
    protocol.writeMessageBegin(method, thrift::protocol::T_REPLY, sequence);
    client->write(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                  is_whole ? length : static_cast<std::uint32_t>(bytes.size()));
  }
}

}  // namespace viewshed::test
