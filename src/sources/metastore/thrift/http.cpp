#include "sources/metastore/thrift/http.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <thrift/protocol/TProtocolException.h>
#include <thrift/transport/THttpClient.h>

#include <string>
#include <string_view>
#include <vector>

#include "sources/metastore/thrift/failure.h"

namespace viewshed::sources::metastore {
namespace {

/// Thrift's own client can send no header of ours, and does not say which status it was given.
class HttpTransport : public transport::THttpClient {
 public:
  HttpTransport(const std::shared_ptr<Channel>& channel, const Settings& settings, const Address& address)
      : THttpClient(channel, address.str(), settings.http_path, channel->getConfiguration()), settings_(settings) {}

  void flush() override {
    resetConsumedMessageSize();
    std::string request = absl::StrCat("POST ", path_, " HTTP/1.1\r\nHost: ", host_, "\r\nUser-Agent: viewshed\r\n",
                                       "Content-Type: application/x-thrift\r\nAccept: application/x-thrift\r\n");
    for (const std::string& header : settings_.http_headers) absl::StrAppend(&request, header, "\r\n");
    const std::string body = writeBuffer_.getBufferAsString();
    absl::StrAppend(&request, "Content-Length: ", body.size(), "\r\n\r\n", body);
    writeBuffer_.resetBuffer();
    readHeaders_ = true;
    transport_->write(reinterpret_cast<const std::uint8_t*>(request.data()),
                      static_cast<std::uint32_t>(request.size()));
    transport_->flush();
  }

 protected:
  /// Returns whether this is the final status.
  bool parseStatusLine(char* line) override {
    const std::vector<std::string_view> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    int status = 0;
    if (words.size() < 2 || !words[0].starts_with("HTTP/") || !absl::SimpleAtoi(words[1], &status)) {
      throw apache::thrift::protocol::TProtocolException("not HTTP");
    }
    if (status == 100 || status == 200) return status == 200;

    std::string message = absl::StrCat("it answered with HTTP status ", status);
    if (status == 401 || status == 403) {
      message += ". It wants another user, or a fresh token in HMS_JWT with metastore.client.auth.mode=JWT";
    } else if (status == 404 || status == 405) {
      absl::StrAppend(&message, ". Its path is probably not ", path_, ": set metastore.client.thrift.http.path");
    }
    throw Failure(status >= 500 || status == 429 ? Failure::Kind::kTransient : Failure::Kind::kPermanent, message);
  }

 private:
  const Settings& settings_;
};

}  // namespace

std::shared_ptr<transport::TTransport> over_http(const std::shared_ptr<Channel>& channel, const Settings& settings,
                                                 const Address& address) {
  return std::make_shared<HttpTransport>(channel, settings, address);
}

}  // namespace viewshed::sources::metastore
