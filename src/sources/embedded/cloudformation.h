#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/source_text.h"
#include "sources/formats/value.h"

namespace viewshed::sources::embedded {

/// Works out the functions with which a CloudFormation template builds its strings. Other YAML has none of them.
class Template {
 public:
  /// Both must outlive it.
  Template(const Place& file, const Value& document);

  /// A string, or what `Ref`, `Sub` or `Join` gives, with `${name}` for each parameter. Nothing for any other value.
  [[nodiscard]] std::optional<std::string> text_of(const Value& value) const;

  /// Whether `value` holds the arguments of a function, such as the two outcomes of `If`.
  [[nodiscard]] bool is_call(const Value& value) const;

 private:
  [[nodiscard]] std::string_view tag_of(const Value& value) const;
  [[nodiscard]] std::string reference(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> substituted(const Value& arguments) const;
  [[nodiscard]] std::optional<std::string> joined(const Value& arguments) const;

  const Place& file_;
  /// The names of the Glue databases that the template makes, by their resource.
  absl::flat_hash_map<std::string, std::string> databases_;
};

}  // namespace viewshed::sources::embedded
