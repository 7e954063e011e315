#include "request.h"

#include <algorithm>

namespace viewshed::capi {
namespace {

[[noreturn]] void refuse(std::string_view key, std::string_view expected) {
  throw std::invalid_argument('"' + std::string(key) + "\" must be " + std::string(expected));
}

}  // namespace

nlohmann::json parse_request(const char* text) {
  if (text == nullptr) return nlohmann::json::object();
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    // Its own message quotes the text, which may hold a secret.
    throw std::invalid_argument("the request is not valid JSON in UTF-8, at byte " + std::to_string(error.byte));
  }
}

Request::Request(const nlohmann::json& object, const char* called) : object_(&object), called_(called) {
  if (!object.is_object()) throw std::invalid_argument(std::string(called) + " must be a JSON object");
}

const nlohmann::json* Request::find(const char* key) {
  asked_.insert(key);
  const auto found = object_->find(key);
  return found == object_->end() || found->is_null() ? nullptr : &*found;
}

std::optional<std::string> Request::text(const char* key) {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) refuse(key, "a string");
  return value->get<std::string>();
}

std::string Request::required_text(const char* key) {
  if (!has(key)) refuse(key, "given");
  return *text(key);
}

bool Request::flag(const char* key) {
  const nlohmann::json* value = find(key);
  if (value != nullptr && !value->is_boolean()) refuse(key, "true or false");
  return value != nullptr && value->get<bool>();
}

unsigned Request::number(const char* key, unsigned most) {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return 0;
  if (!value->is_number_unsigned() || value->get<std::uint64_t>() > most) {
    refuse(key, "a whole number from 0 to " + std::to_string(most));
  }
  return value->get<unsigned>();
}

std::vector<std::string> Request::texts(const char* key) {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array() || !std::ranges::all_of(*value, &nlohmann::json::is_string)) refuse(key, "a list of strings");
  return value->get<std::vector<std::string>>();
}

std::vector<std::pair<std::string, std::string>> Request::text_pairs(const char* key) {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_object() || !std::ranges::all_of(*value, &nlohmann::json::is_string)) {
    refuse(key, "an object of strings");
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto& item : value->items()) pairs.emplace_back(item.key(), item.value().get<std::string>());
  return pairs;
}

std::vector<Request> Request::objects(const char* key) {
  const nlohmann::json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array() || !std::ranges::all_of(*value, &nlohmann::json::is_object)) refuse(key, "a list of objects");
  std::vector<Request> items;
  for (const nlohmann::json& item : *value) items.emplace_back(item, called_);
  return items;
}

std::optional<Id> Request::id() {
  const nlohmann::json* value = find("id");
  if (value == nullptr) return std::nullopt;
  if (value->is_structured()) refuse("id", "a string or a number");
  return value->is_string() ? Id{value->get<std::string>()} : Id{.text = value->dump(), .is_json = true};
}

Dialect Request::dialect(Dialect otherwise, const char* key) {
  if (!has(key)) return otherwise;
  const std::string name = choice(key, {"hive", "spark", "trino", "drill"});
  if (name == "spark") return Dialect::kSpark;
  if (name == "trino") return Dialect::kTrino;
  return name == "drill" ? Dialect::kDrill : Dialect::kHive;
}

std::string Request::choice(const char* key, std::initializer_list<std::string_view> choices) {
  std::string value = text(key).value_or(std::string(*choices.begin()));
  if (std::ranges::find(choices, value) != choices.end()) return value;
  std::string expected;
  for (const std::string_view each : choices) expected.append(expected.empty() ? "one of " : ", ").append(each);
  refuse(key, expected);
}

void Request::finish() const {
  for (const auto& item : object_->items()) {
    if (!asked_.contains(item.key())) throw std::invalid_argument(called_ + (" has an unknown key: " + item.key()));
  }
}

}  // namespace viewshed::capi
