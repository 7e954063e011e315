#include "sources/dbt/jinja/tree.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"
#include "sources/dbt/jinja/tokens.h"

namespace viewshed::sources::jinja {
namespace {

/// How tightly an operator binds.
enum Precedence : std::uint8_t { kNoOperator, kOr, kAnd, kNot, kComparison, kSum, kConcatenation, kProduct, kPower };

Precedence precedence_of(const Token& token) {
  constexpr auto kOperators = std::to_array<std::pair<std::string_view, Precedence>>({{"or", kOr},
                                                                                      {"and", kAnd},
                                                                                      {"==", kComparison},
                                                                                      {"!=", kComparison},
                                                                                      {"<", kComparison},
                                                                                      {"<=", kComparison},
                                                                                      {">", kComparison},
                                                                                      {">=", kComparison},
                                                                                      {"in", kComparison},
                                                                                      {"not", kComparison},
                                                                                      {"+", kSum},
                                                                                      {"-", kSum},
                                                                                      {"~", kConcatenation},
                                                                                      {"*", kProduct},
                                                                                      {"/", kProduct},
                                                                                      {"//", kProduct},
                                                                                      {"%", kProduct},
                                                                                      {"**", kPower}});
  const auto* const found = std::ranges::find_if(kOperators, [&](const auto& known) { return token.is(known.first); });
  return found == kOperators.end() ? kNoOperator : found->second;
}

class TemplateParser {
 public:
  explicit TemplateParser(const Place& text) : tokens_(tokenize(text)) {}

  Node root() {
    Node node = block({});
    if (peek().kind != Token::Kind::kEnd) fail();
    return node;
  }

  std::optional<Span> error;

 private:
  using Kind = Node::Kind;
  using Closers = std::initializer_list<std::string_view>;

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  /// Only the end is left after it, so every loop stops.
  void fail() {
    if (!error) error = tokens_[tokens_.size() > 1 && is_unclosed() ? tokens_.size() - 2 : tag_].span;
    next_ = tokens_.size() - 1;
  }
  [[nodiscard]] bool is_unclosed() const { return tokens_[tokens_.size() - 2].kind == Token::Kind::kUnclosed; }

  const Token& take() {
    const Token& token = peek();
    if (token.kind != Token::Kind::kEnd) ++next_;
    return token;
  }

  bool accept(std::string_view word) {
    if (!peek().is(word)) return false;
    take();
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) fail();
  }

  std::string expect(Token::Kind kind) {
    if (peek().kind != kind) fail();
    return take().value;
  }

  [[nodiscard]] Node start(Kind kind, std::string text = {}) const {
    return {.kind = kind, .text = std::move(text), .span = {peek().span.begin, peek().span.begin}};
  }

  Node finish(Node node) const {
    if (next_ > 0) node.span.end = std::max(node.span.begin, tokens_[next_ - 1].span.end);
    return node;
  }

  void add(Node& parent, Node child) {
    if (child.height >= limits::kMaxNesting) return fail();
    parent.height = std::max(parent.height, child.height + 1);
    parent.children.push_back(std::move(child));
  }

  /// A node that starts with its first child.
  Node above(Node first, Kind kind, std::string text = {}) {
    Node node{.kind = kind, .text = std::move(text), .span = first.span};
    add(node, std::move(first));
    return node;
  }

  [[nodiscard]] auto descend() {
    if (++depth_ > limits::kMaxNesting) fail();
    return absl::Cleanup([this] { --depth_; });
  }

  // Statements.

  Node block(Closers closers) {
    const auto level = descend();
    Node node = start(Kind::kBlock);
    const auto closes = [this](std::string_view word) { return peek(1).is(word); };
    while (peek().kind != Token::Kind::kEnd) {
      if (peek().kind == Token::Kind::kOpenStatement && std::ranges::any_of(closers, closes)) break;
      add(node, finish(statement()));
    }
    return finish(std::move(node));
  }

  /// The rest of the tag, the block after it, and the first word of the tag that ends the block.
  std::string add_body(Node& node, Closers closers) {
    expect(Token::Kind::kClose);
    const std::size_t opening_tag = tag_;
    add(node, block(closers));
    tag_ = peek().kind == Token::Kind::kEnd ? opening_tag : next_;
    expect(Token::Kind::kOpenStatement);
    return take().value;
  }

  Node statement() {
    tag_ = next_;
    Node node = start(Kind::kText);
    if (peek().kind == Token::Kind::kText) {
      node.text = take().value;
      return node;
    }
    if (peek().kind == Token::Kind::kOpenOutput) {
      take();
      node.kind = Kind::kOutput;
      add(node, expressions());
    } else {
      expect(Token::Kind::kOpenStatement);
      read_tag(node);
    }
    expect(Token::Kind::kClose);
    return node;
  }

  void read_tag(Node& node) {
    node.text = expect(Token::Kind::kName);
    if (node.text == "if") return read_if(node);
    if (node.text == "for") return read_for(node);
    if (node.text == "macro") return read_macro(node);
    if (node.text == "set" && (peek(1).is("=") || peek(1).kind == Token::Kind::kClose)) return read_set(node);
    node.kind = node.text == "do" ? Kind::kDo : Kind::kOtherTag;
    if (node.kind == Kind::kDo) return add(node, expressions());
    while (peek().kind != Token::Kind::kClose && peek().kind != Token::Kind::kEnd) take();
  }

  void read_if(Node& node) {
    node.kind = Kind::kIf;
    std::string word = "elif";
    while (word == "elif") {
      add(node, expression());
      accept(":");
      word = add_body(node, {"elif", "else", "endif"});
    }
    if (word != "else") return;
    accept(":");
    add_body(node, {"endif"});
  }

  void read_for(Node& node) {
    node.kind = Kind::kFor;
    Node names = start(Kind::kTuple);
    const bool has_parentheses = accept("(");
    do {
      add(names, {.kind = Kind::kName, .text = expect(Token::Kind::kName)});
    } while (accept(","));
    if (has_parentheses) expect(")");
    expect("in");
    add(node, std::move(names));
    add(node, operation(kOr));
    if (accept("if")) add(node, expression());
    accept(":");
    add_body(node, {"endfor"});
  }

  void read_set(Node& node) {
    node.kind = Kind::kSet;
    node.text = expect(Token::Kind::kName);
    if (accept("=")) return add(node, expressions());
    add_body(node, {"endset"});
  }

  void read_macro(Node& node) {
    node.kind = Kind::kMacro;
    node.text = expect(Token::Kind::kName);
    expect("(");
    add_arguments(node);
    add_body(node, {"endmacro"});
  }

  // Expressions.

  /// A comma makes a tuple of them.
  Node expressions() {
    Node first = expression();
    if (!peek().is(",")) return first;
    Node tuple = above(std::move(first), Kind::kTuple);
    while (accept(",") && !peek().is(")") && peek().kind != Token::Kind::kClose) add(tuple, expression());
    return finish(std::move(tuple));
  }

  Node expression() {
    const auto level = descend();
    Node value = operation(kOr);
    if (!accept("if")) return value;
    Node node = above(std::move(value), Kind::kConditional);
    add(node, operation(kOr));
    add(node, accept("else") ? expression() : start(Kind::kString));
    return finish(std::move(node));
  }

  Node negation() {
    const auto level = descend();
    Node node = start(Kind::kOperator, "not");
    take();
    add(node, operation(kNot));
    return finish(std::move(node));
  }

  Node operation(int lowest) {
    Node left = peek().is("not") ? negation() : filtered();
    bool has_compared = false;
    for (Precedence found = precedence_of(peek()); found >= lowest; found = precedence_of(peek())) {
      const bool is_negated = accept("not");
      // `a < b < c` is no comparison of a comparison.
      if ((is_negated && !peek().is("in")) || (found == kComparison && std::exchange(has_compared, true))) fail();
      left = above(std::move(left), Kind::kOperator, take().value);
      add(left, operation(found + 1));
      left = finish(std::move(left));
      if (is_negated) left = above(std::move(left), Kind::kOperator, "not");
    }
    return left;
  }

  Node filtered() {
    Node node = peek().is("-") ? negative() : selected();
    while (peek().is("|") || peek().is("is")) {
      const bool is_test = take().is("is");
      const bool is_negated = is_test && accept("not");
      node = above(std::move(node), is_test ? Kind::kTest : Kind::kFilter, expect(Token::Kind::kName));
      if (accept("(")) add_arguments(node);
      node = finish(std::move(node));
      if (is_negated) node = above(std::move(node), Kind::kOperator, "not");
    }
    return node;
  }

  Node negative() {
    Node node = start(Kind::kOperator, "-");
    add(node, start(Kind::kNumber, "0"));
    take();
    add(node, selected());
    return finish(std::move(node));
  }

  Node selected() {
    Node node = finish(primary());
    for (;; node = finish(std::move(node))) {
      if (accept(".")) {
        node = above(std::move(node), Kind::kItem);
        const Kind kind = peek().kind == Token::Kind::kNumber ? Kind::kNumber : Kind::kString;
        add(node, {.kind = kind, .text = take().value});
      } else if (accept("(")) {
        node = above(std::move(node), Kind::kCall);
        add_arguments(node);
      } else if (accept("[")) {
        node = above(std::move(node), Kind::kItem);
        add_subscript(node);
      } else {
        return node;
      }
    }
  }

  void add_subscript(Node& node) {
    add(node, peek().is(":") ? start(Kind::kName, "none") : expression());
    if (accept(":")) {
      node.kind = Kind::kSlice;
      add(node, peek().is("]") ? start(Kind::kName, "none") : expression());
    }
    expect("]");
  }

  /// Reads items that commas divide, up to and with `close`.
  template <typename ReadItem>
  void read_items(std::string_view close, const ReadItem& read_item) {
    while (!error && !accept(close)) {
      read_item();
      if (!peek().is(close)) expect(",");
    }
  }

  void add_arguments(Node& call) {
    read_items(")", [&] {
      if (!peek(1).is("=")) return add(call, expression());
      Node keyword = start(Kind::kKeyword);
      keyword.text = expect(Token::Kind::kName);
      take();
      add(keyword, expression());
      add(call, finish(std::move(keyword)));
    });
  }

  Node primary() {
    Node node = start(Kind::kTuple);
    if (accept("(")) {
      if (!peek().is(")")) node = expressions();
      expect(")");
    } else if (accept("[")) {
      node.kind = Kind::kList;
      read_items("]", [&] { add(node, expression()); });
    } else if (accept("{")) {
      node.kind = Kind::kDict;
      read_items("}", [&] {
        add(node, expression());
        expect(":");
        add(node, expression());
      });
    } else if (peek().kind == Token::Kind::kString) {
      node.kind = Kind::kString;
      while (peek().kind == Token::Kind::kString) node.text += take().value;
    } else {
      node.kind = peek().kind == Token::Kind::kNumber ? Kind::kNumber : Kind::kName;
      node.text = node.kind == Kind::kNumber ? take().value : expect(Token::Kind::kName);
    }
    return node;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  /// The token that opens the tag being read.
  std::size_t tag_ = 0;
  int depth_ = 0;
};

}  // namespace

Template parse_template(const Place& text) {
  TemplateParser parser(text);
  Node root = parser.root();
  return {text, std::move(root), parser.error};
}

}  // namespace viewshed::sources::jinja
