#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "viewshed/viewshed.h"

namespace viewshed::capi {

/// Reads one JSON object of a request. A wrong value is thrown as `std::invalid_argument`; null is as if left out.
class Request {
 public:
  /// `object` must outlive this. `called` is its name in a message.
  explicit Request(const nlohmann::json& object, const char* called = "the request");

  [[nodiscard]] bool has(const char* key) { return find(key) != nullptr; }
  [[nodiscard]] std::optional<std::string> text(const char* key);
  [[nodiscard]] std::string required_text(const char* key);
  [[nodiscard]] bool flag(const char* key);
  [[nodiscard]] unsigned number(const char* key, unsigned most);
  [[nodiscard]] std::vector<std::string> texts(const char* key);
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> text_pairs(const char* key);
  [[nodiscard]] std::vector<Request> objects(const char* key);
  [[nodiscard]] std::optional<Id> id();
  [[nodiscard]] Dialect dialect(Dialect otherwise, const char* key = "dialect");

  /// One of `choices`, of which the first is the default.
  std::string choice(const char* key, std::initializer_list<std::string_view> choices);

  /// Refuses any key that was not asked for, since a misspelt one would change the answer unseen.
  void finish() const;

 private:
  const nlohmann::json* find(const char* key);

  const nlohmann::json* object_;
  const char* called_;
  std::set<std::string_view> asked_;
};

nlohmann::json parse_request(const char* text);

template <typename Value>
Value value_of(Result<Value> result) {
  if (!result.value) throw std::runtime_error(result.error);
  return *std::move(result.value);
}

}  // namespace viewshed::capi
