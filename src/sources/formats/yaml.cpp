#include "sources/formats/yaml.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <yaml.h>

#include <algorithm>
#include <new>
#include <utility>

#include "base/limits.h"

namespace viewshed::sources {
namespace {

std::string text_of_yaml(const yaml_char_t* text) {
  return text == nullptr ? std::string() : reinterpret_cast<const char*>(text);
}

/// Builds each document from the library's parse events.
class YamlBuilder {
 public:
  YamlBuilder(const Place& text, absl::FunctionRef<void(Value)> visit)
      : text_(text), visit_(visit), copy_budget_(limits::kMaxYamlAliasBytes + text.span.size()) {}

  std::optional<Problem> take(const yaml_event_t& event) {
    const Span span{offset_of(event.start_mark), offset_of(event.end_mark)};
    switch (event.type) {
      case YAML_SCALAR_EVENT: return add(scalar_of(event, span), text_of_yaml(event.data.scalar.anchor));
      case YAML_SEQUENCE_START_EVENT: return open(Value::Kind::kArray, event.data.sequence_start.anchor, span);
      case YAML_MAPPING_START_EVENT: return open(Value::Kind::kObject, event.data.mapping_start.anchor, span);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: return close(span);
      case YAML_ALIAS_EVENT: return add_alias(text_of_yaml(event.data.alias.anchor), span);
      default: return std::nullopt;
    }
  }

  /// The library counts characters, and its marks mostly move forward.
  std::uint32_t offset_of(const yaml_mark_t& mark) {
    const std::string_view text = text_.text();
    const auto continues = [&] { return byte_ < text.size() && static_cast<unsigned char>(text[byte_]) >> 6U == 2; };
    for (; character_ < mark.index && byte_ < text.size(); ++character_) {
      for (++byte_; continues();) ++byte_;
    }
    for (; character_ > mark.index && byte_ > 0; --character_) {
      for (--byte_; byte_ > 0 && continues();) --byte_;
    }
    return text_.span.begin + byte_;
  }

 private:
  /// A value with what bounds the cost of copying it.
  struct Node {
    Value value;
    std::size_t bytes = sizeof(Value);
    std::size_t depth = 0;
  };
  struct Collection {
    Node node;
    std::string anchor;
    std::optional<std::string> key;
    /// What its `<<` keys hold.
    std::vector<Value> merged;
  };

  static Node scalar_of(const yaml_event_t& event, Span span) {
    const auto& scalar = event.data.scalar;
    std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool is_null = scalar.style == YAML_PLAIN_SCALAR_STYLE && (text.empty() || text == "~" || text == "null");
    if (is_null) return {{.span = span}};
    return {{.kind = Value::Kind::kString, .text = std::move(text), .span = span}, sizeof(Value) + scalar.length};
  }

  [[nodiscard]] Problem too_deep(Span span) const {
    return {ProblemCode::kLimitExceeded, absl::StrCat("the YAML is nested more than ", limits::kMaxNesting, " deep"),
            text_.at(span)};
  }

  std::optional<Problem> open(Value::Kind kind, const yaml_char_t* anchor, Span span) {
    if (open_.size() >= limits::kMaxNesting) return too_deep(span);
    open_.push_back({{{.kind = kind, .span = span}}, text_of_yaml(anchor)});
    return std::nullopt;
  }

  std::optional<Problem> close(Span span) {
    Collection done = std::move(open_.back());
    open_.pop_back();
    Value& value = done.node.value;
    value.span.end = std::max(value.span.end, span.end);
    if (!done.merged.empty()) {
      absl::flat_hash_set<std::string> keys;
      for (const Value& member : value.children) keys.insert(member.key);
      for (Value& member : done.merged) {
        if (keys.insert(member.key).second) value.children.push_back(std::move(member));
      }
    }
    return add(std::move(done.node), done.anchor);
  }

  std::optional<Problem> spend(const Node& copied, Span span) {
    if (copied.bytes > copy_budget_) {
      return Problem{ProblemCode::kLimitExceeded,
                     absl::StrCat("the YAML's aliases stand for more than ", limits::kMaxYamlAliasBytes >> 20U, " MiB"),
                     text_.at(span)};
    }
    copy_budget_ -= copied.bytes;
    return std::nullopt;
  }

  std::optional<Problem> add_alias(const std::string& anchor, Span span) {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      return Problem{ProblemCode::kInvalidInput, "this alias names no anchor above it", text_.at(span)};
    }
    if (open_.size() + found->second.depth > limits::kMaxNesting) return too_deep(span);
    if (auto fault = spend(found->second, span)) return fault;
    return add(found->second, "");
  }

  std::optional<Problem> add(Node node, const std::string& anchor) {
    if (!anchor.empty()) {
      if (auto fault = spend(node, node.value.span)) return fault;
      anchors_.insert_or_assign(anchor, node);
    }
    if (open_.empty()) {
      visit_(std::move(node.value));
      return std::nullopt;
    }
    Collection& parent = open_.back();
    parent.node.bytes += node.bytes;
    parent.node.depth = std::max(parent.node.depth, node.depth + 1);
    if (parent.node.value.is_object() && !parent.key) {
      parent.key = std::move(node.value.text);
    } else if (node.value.key = std::exchange(parent.key, std::nullopt).value_or(""); node.value.key != "<<") {
      parent.node.value.children.push_back(std::move(node.value));
    } else if (node.value.is_array()) {
      for (Value& each : node.value.children) std::ranges::move(each.children, std::back_inserter(parent.merged));
    } else {
      std::ranges::move(node.value.children, std::back_inserter(parent.merged));
    }
    return std::nullopt;
  }

  const Place& text_;
  absl::FunctionRef<void(Value)> visit_;
  std::size_t copy_budget_;
  std::size_t character_ = 0;
  std::uint32_t byte_ = 0;
  std::vector<Collection> open_;
  absl::flat_hash_map<std::string, Node> anchors_;
};

}  // namespace

std::optional<Problem> read_yaml(const Place& text, absl::FunctionRef<void(Value)> visit) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  const absl::Cleanup free_parser = [&parser] { yaml_parser_delete(&parser); };
  const std::string_view bytes = text.span.empty() ? "" : text.text();
  yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  YamlBuilder builder(text, visit);
  for (;;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) {
      const std::uint32_t at = parser.error == YAML_READER_ERROR
                                   ? text.span.begin + static_cast<std::uint32_t>(parser.problem_offset)
                                   : builder.offset_of(parser.problem_mark);
      return Problem{ProblemCode::kInvalidInput,
                     absl::StrCat("this is not valid YAML: ", parser.problem != nullptr ? parser.problem : "no memory"),
                     text.at({std::min(at, text.span.end), std::min(at + 1, text.span.end)})};
    }
    const absl::Cleanup free_event = [&event] { yaml_event_delete(&event); };
    if (event.type == YAML_STREAM_END_EVENT) return std::nullopt;
    if (auto fault = builder.take(event)) return fault;
  }
}

}  // namespace viewshed::sources
