#include "sources/dbt/jinja/render.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "sources/dbt/jinja/operations.h"

namespace viewshed::sources::jinja {
namespace {

std::size_t bytes_of(const Datum& datum) {
  std::size_t bytes = sizeof(Datum) + datum.text.size();
  for (const Datum& item : datum.items()) bytes += sizeof(Datum) + item.text.size();
  return bytes;
}

Datum number_of(const std::string& text) {
  std::int64_t number = 0;
  if (absl::SimpleAtoi(text, &number)) return Datum::integer(number);
  return {.kind = Datum::Kind::kDecimal, .text = text};
}

Datum loop_state(std::int64_t index, std::int64_t count) {
  return Datum::collection(Datum::Kind::kDict,
                           {Datum::integer(index + 1).named("index"), Datum::integer(index).named("index0"),
                            Datum::boolean(index == 0).named("first"), Datum::boolean(index + 1 == count).named("last"),
                            Datum::integer(count).named("length")});
}

bool takes(const Node& macro, const Arguments& arguments) {
  const auto parameters = std::span(macro.children).first(macro.children.size() - 1);
  return arguments.size() <= parameters.size() && std::ranges::all_of(arguments.named, [&](const Datum& argument) {
           return std::ranges::find(parameters, argument.key, &Node::text) != parameters.end();
         });
}

class Renderer {
 public:
  Renderer(const Template& source, Host& host, Budget& budget) : source_(source), host_(host), budget_(budget) {}

  Rendering run() && {
    execute(source_.root);
    const std::vector<Node>& nodes = source_.root.children;
    if (nodes.size() != 1 || nodes.front().kind != Kind::kOutput) result_.value = Datum::string(result_.text);
    result_.value.assumed_setting = assumed_setting_;
    return std::move(result_);
  }

 private:
  using Kind = Node::Kind;
  using Scope = absl::flat_hash_map<std::string, Datum>;

  /// What happens within a macro is put down to its call, since the macro stands in another text.
  [[nodiscard]] Span span_of(const Node& node) const { return macros_ > 0 ? outermost_call_ : node.span; }

  Datum fail(const Node& node, std::string reason, std::string_view setting = {}) {
    if (!result_.need) result_.need = Need{std::move(reason), std::string(setting), span_of(node)};
    return Datum::unknown();
  }

  /// Blames the first of `operands` that is not known, or else `what`.
  Datum fail_on(const Node& node, std::string_view what, std::span<const Datum> operands) {
    for (const Datum& operand : operands) {
      if (operand.is(Datum::Kind::kFunction)) return fail(node, absl::StrCat("it uses ", operand.text));
      if (const std::string_view name = operand.unset_name(); !name.empty()) {
        return fail(node, absl::StrCat("it depends on ", name, ", which has no value"), name);
      }
    }
    return fail(node, absl::StrCat("it uses ", what));
  }

  /// Whether the work may go on.
  bool spend(const Node& node, std::size_t bytes) {
    budget_.bytes = budget_.depth > limits::kMaxNesting ? 0 : budget_.bytes - std::min(bytes, budget_.bytes);
    if (budget_.bytes == 0) fail(node, "its template is too large or too deeply nested");
    return budget_.bytes > 0;
  }

  [[nodiscard]] auto descend() {
    ++budget_.depth;
    return absl::Cleanup([this] { --budget_.depth; });
  }

  // Statements.

  void write(const Node& node, std::string_view text, bool is_copy) {
    if (text.empty() || !spend(node, text.size())) return;
    if (captures_ == 0) {
      result_.origins.push_back({static_cast<std::uint32_t>(result_.text.size()), node.span.begin, is_copy});
    }
    result_.text += text;
  }

  void write_as_written(const Node& node) {
    if (macros_ == 0) write(node, source_.text.at(node.span).text(), true);
  }

  Datum capture(const Node& block) {
    std::string outer = std::exchange(result_.text, {});
    ++captures_;
    execute(block);
    --captures_;
    return Datum::string(std::exchange(result_.text, std::move(outer)));
  }

  void execute(const Node& node) {
    const auto level = descend();
    if (returned_ || !spend(node, sizeof(Datum))) return;
    switch (node.kind) {
      case Kind::kText: return write(node, node.text, true);
      case Kind::kOutput: return print(node);
      case Kind::kIf: return branch(node);
      case Kind::kFor: return loop(node);
      case Kind::kSet: return assign(node.text, evaluate(node.children.front()));
      case Kind::kDo: evaluate(node.children.front()); return;
      case Kind::kBlock:
        for (const Node& child : node.children) execute(child);
        return;
      default: fail(node, absl::StrCat("it uses the tag ", node.text)); write_as_written(node);
    }
  }

  void assign(const std::string& name, Datum value) { scopes_.back().insert_or_assign(name, std::move(value)); }

  void print(const Node& node) {
    result_.value = evaluate(node.children.front());
    if (const std::optional<std::string> text = result_.value.printed()) return write(node, *text, false);
    fail_on(node, "a value that cannot be printed", std::span(&result_.value, 1));
    write_as_written(node);
  }

  std::optional<bool> truth_of(const Datum& value, const Node& node) {
    const std::optional<bool> truth = value.truth();
    if (!truth) fail_on(node, "a condition that is not constant", std::span(&value, 1));
    return truth;
  }

  void pass_over(const Node& node, const std::string& assumed_setting) {
    if (!assumed_setting.empty() && macros_ == 0) result_.untaken.push_back({node.span, assumed_setting});
  }

  void branch(const Node& node) {
    const std::vector<Node>& parts = node.children;
    std::string assumed;
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      const Datum condition = evaluate(parts[i]);
      const std::optional<bool> truth = truth_of(condition, parts[i]);
      if (!condition.assumed_setting.empty()) assumed = condition.assumed_setting;
      truth.value_or(true) ? execute(parts[i + 1]) : pass_over(parts[i + 1], condition.assumed_setting);
      if (!truth.value_or(false)) continue;
      for (const Node& later : parts | std::views::drop(i + 2)) pass_over(later, assumed);
      return;
    }
    if (parts.size() % 2 == 1) execute(parts.back());
  }

  void bind(const Node& names, const Datum& item) {
    if (names.children.size() == 1) return assign(names.children.front().text, item);
    const bool fits = item.is_sequence() && item.items().size() == names.children.size();
    if (!fits) fail(names, "it unpacks a value of another shape");
    for (std::size_t i = 0; i < names.children.size(); ++i) {
      assign(names.children[i].text, fits ? item.items()[i] : Datum::unknown());
    }
  }

  /// Items that are not known count as one, so that what the loop reads is still seen.
  std::vector<Datum> items_to_loop_over(const Node& node) {
    Datum whole = evaluate(node.children[1]);
    if (whole.is(Datum::Kind::kDict)) whole = apply_filter("keys", whole, {}).value_or(whole);
    if (!whole.is_sequence()) return {fail_on(node.children[1], "a loop over no list", std::span(&whole, 1))};
    std::vector<Datum> items;
    scopes_.emplace_back();
    for (const Datum& item : whole.items()) {
      bind(node.children.front(), item);
      const bool has_condition = node.children.size() == 4;
      if (!has_condition || truth_of(evaluate(node.children[2]), node).value_or(true)) items.push_back(item);
    }
    scopes_.pop_back();
    if (items.empty()) pass_over(node.children.back(), whole.assumed_setting);
    return items;
  }

  void loop(const Node& node) {
    const std::vector<Datum> items = items_to_loop_over(node);
    for (std::int64_t index = 0; const Datum& item : items) {
      if (!spend(node, sizeof(Datum))) return;
      scopes_.emplace_back();
      assign("loop", loop_state(index++, std::ssize(items)));
      bind(node.children.front(), item);
      execute(node.children.back());
      scopes_.pop_back();
    }
  }

  // Expressions.

  /// What is made from an assumed value is assumed too.
  Datum evaluate(const Node& node) {
    const auto level = descend();
    if (!spend(node, sizeof(Datum))) return Datum::unknown();
    const std::size_t assumptions_before = assumptions_;
    Datum value = value_of(node);
    if (!value.assumed_setting.empty()) {
      assumed_setting_ = value.assumed_setting;
      ++assumptions_;
    }
    if (assumptions_ != assumptions_before) value.assumed_setting = assumed_setting_;
    return spend(node, bytes_of(value)) ? std::move(value) : Datum::unknown();
  }

  std::vector<Datum> evaluate_children(const Node& node) {
    std::vector<Datum> values;
    values.reserve(node.children.size());
    for (const Node& child : node.children) values.push_back(evaluate(child));
    return values;
  }

  /// Those after the first child.
  Arguments arguments_of(const Node& node) {
    Arguments arguments;
    for (const Node& child : node.children | std::views::drop(1)) {
      if (child.kind == Kind::kKeyword) {
        arguments.named.push_back(evaluate(child.children.front()).named(child.text));
      } else {
        arguments.positional.push_back(evaluate(child));
      }
    }
    return arguments;
  }

  Datum value_of(const Node& node) {
    switch (node.kind) {
      case Kind::kBlock: return capture(node);
      case Kind::kString: return Datum::string(node.text);
      case Kind::kNumber: return number_of(node.text);
      case Kind::kName: return look_up(node.text);
      case Kind::kList: return Datum::collection(Datum::Kind::kList, evaluate_children(node));
      case Kind::kTuple: return Datum::collection(Datum::Kind::kTuple, evaluate_children(node));
      case Kind::kDict: return dict_of(node);
      case Kind::kCall: return call(node);
      case Kind::kFilter: return filter(node, node.text, evaluate(node.children.front()));
      case Kind::kConditional: return choose(node);
      default: return node.text == "and" || node.text == "or" || node.text == "not" ? connect(node) : operate(node);
    }
  }

  Datum look_up(const std::string& name) {
    if (name == "true" || name == "True") return Datum::boolean(true);
    if (name == "false" || name == "False") return Datum::boolean(false);
    if (name == "none" || name == "None") return {};
    for (const Scope& scope : scopes_ | std::views::reverse) {
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    }
    return host_.variable(name).value_or(Datum{.kind = Datum::Kind::kFunction, .text = name});
  }

  Datum dict_of(const Node& node) {
    const std::vector<Datum> parts = evaluate_children(node);
    std::vector<Datum> items;
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      if (!parts[i].is(Datum::Kind::kString)) return fail_on(node, "a key that is no string", parts);
      items.push_back(parts[i + 1].named(parts[i].text));
    }
    return Datum::collection(Datum::Kind::kDict, std::move(items));
  }

  Datum choose(const Node& node) {
    const Datum condition = evaluate(node.children[1]);
    const std::optional<bool> truth = truth_of(condition, node.children[1]);
    if (!truth) return Datum::unknown();
    pass_over(node.children[*truth ? 2 : 0], condition.assumed_setting);
    return evaluate(node.children[*truth ? 0 : 2]);
  }

  Datum connect(const Node& node) {
    Datum left = evaluate(node.children.front());
    const std::optional<bool> truth = truth_of(left, node);
    if (!truth) return Datum::unknown();
    if (node.text == "not") return Datum::boolean(!*truth);
    if (*truth != (node.text == "or")) return evaluate(node.children.back());
    pass_over(node.children.back(), left.assumed_setting);
    return left;
  }

  Datum operate(const Node& node) {
    const std::vector<Datum> values = evaluate_children(node);
    std::optional<Datum> value;
    if (node.kind == Kind::kOperator) value = apply_operator(node.text, values[0], values[1]);
    if (node.kind == Kind::kTest && values.size() == 1) value = apply_test(node.text, values[0]);
    if (node.kind == Kind::kSlice) value = slice_of(values[0], values[1], values[2]);
    if (node.kind == Kind::kItem) value = item_of(values[0], values[1]);
    if (value) return *std::move(value);
    if (node.text.empty()) return fail_on(node, "an item that is not known", values);
    return fail_on(node, absl::StrCat("`", node.text, "` in a way that only dbt works out"), values);
  }

  Datum filter(const Node& node, std::string_view name, Datum value) {
    Arguments arguments = arguments_of(node);
    if (std::optional<Datum> result = apply_filter(name, value, arguments)) return *std::move(result);
    arguments.positional.push_back(std::move(value));
    return fail_on(node, absl::StrCat("`", name, "` in a way that only dbt works out"), arguments.positional);
  }

  Datum call(const Node& node) {
    const Node& callee = node.children.front();
    const bool is_method = callee.kind == Kind::kItem && callee.children.back().kind == Kind::kString;
    Datum object = evaluate(is_method ? callee.children.front() : callee);
    const std::string method = is_method ? callee.children.back().text : "";
    if (!object.is(Datum::Kind::kFunction)) return filter(node, method, std::move(object));
    return call_function(node, is_method ? absl::StrCat(object.text, ".", method) : object.text);
  }

  Datum call_function(const Node& node, const std::string& name) {
    const std::size_t untaken = result_.untaken.size();
    const Arguments arguments = arguments_of(node);
    // A model's settings are no part of its text.
    if (name == "config") result_.untaken.resize(untaken);
    if (name == "range") {
      std::optional<Datum> range = range_of(arguments);
      return range ? *std::move(range) : fail_on(node, "a range that is not constant", arguments.positional);
    }
    if (name == "return" && macros_ > 0 && arguments.positional.size() == 1) {
      returned_ = arguments.positional.front();
      return Datum::string("");
    }
    if (const Node* macro = host_.macro(name); macro != nullptr && takes(*macro, arguments)) {
      outermost_call_ = span_of(node);
      return expand(*macro, arguments);
    }
    Host::Answer answer = host_.call(name, arguments, span_of(node));
    if (answer.need) fail(node, answer.need->reason, answer.need->setting);
    return std::move(answer.value);
  }

  Datum expand(const Node& macro, const Arguments& arguments) {
    std::vector<Scope> outer = std::exchange(scopes_, std::vector<Scope>(1));
    ++macros_;
    for (std::size_t i = 0; i + 1 < macro.children.size(); ++i) {
      const Node& parameter = macro.children[i];
      if (const Datum* given = arguments.find(i, parameter.text)) {
        assign(parameter.text, *given);
      } else if (parameter.kind == Kind::kKeyword) {
        assign(parameter.text, evaluate(parameter.children.front()));
      }
    }
    Datum printed = capture(macro.children.back());
    --macros_;
    scopes_ = std::move(outer);
    return std::exchange(returned_, std::nullopt).value_or(std::move(printed));
  }

  const Template& source_;
  Host& host_;
  Budget& budget_;
  Rendering result_;
  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  /// The macros, and the blocks whose text is a value, that are being rendered.
  int macros_ = 0;
  int captures_ = 0;
  Span outermost_call_;
  std::optional<Datum> returned_;
  /// How often an assumed value was met, and the setting behind the last.
  std::size_t assumptions_ = 0;
  std::string assumed_setting_;
};

}  // namespace

Rendering render(const Template& source, Host& host, Budget& budget) {
  if (!source.error) return Renderer(source, host, budget).run();
  return {.text = std::string(source.text.text()),
          .origins = {{0, source.text.span.begin, true}},
          .value = Datum::unknown(),
          .need = Need{"it has a Jinja tag that cannot be read", "", *source.error}};
}

}  // namespace viewshed::sources::jinja
