#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

namespace apache::thrift::transport {
class TServerSocket;
class TTransport;
}  // namespace apache::thrift::transport

namespace viewshed::test {

/// A server on loopback that answers each call from a script, one connection at a time. In the script, a line `@METHOD`
/// comes before the bytes of that method's result, in Thrift's binary protocol. Other methods are unknown to it.
class ScriptedMetastore {
 public:
  explicit ScriptedMetastore(std::string_view script);
  ScriptedMetastore(const ScriptedMetastore&) = delete;
  ScriptedMetastore& operator=(const ScriptedMetastore&) = delete;
  ~ScriptedMetastore();

  [[nodiscard]] std::string uri() const;

 private:
  void serve() const;
  void answer(const std::shared_ptr<apache::thrift::transport::TTransport>& client) const;

  std::map<std::string, std::string> results_;
  std::unique_ptr<apache::thrift::transport::TServerSocket> socket_;
  std::thread thread_;
};

}  // namespace viewshed::test
