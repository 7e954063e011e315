#include "analyzer/migration/unity_catalog/constructs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/binding/walk.h"

namespace viewshed::analyzer::migration::unity_catalog {
namespace {

class ConstructFinder : resolver::Walker {
 public:
  explicit ConstructFinder(const resolver::BoundText& text) : text_(text) {}

  std::vector<Construct> find() && {
    for (const resolver::CodeCall& call : text_.summary.code) {
      add(call.name == "TRANSFORM" ? call.name : "the function " + call.name, call.span,
          "write it in SQL, or as a function of Unity Catalog");
    }
    if (const ast::Query* query = resolver::query_of(*text_.parsed.statement)) visit_query(*query);
    for (const ast::Call* call : text_.parsed.calls) check_call(*call);
    std::ranges::stable_sort(found_, {}, &Construct::span);
    return std::move(found_);
  }

 private:
  void add(std::string name, Span span, std::string help) {
    if (std::ranges::find(found_, name, &Construct::name) != found_.end()) return;
    found_.push_back({std::move(name), span, std::move(help)});
  }

  void check_call(const ast::Call& call) {
    const auto binding = text_.calls.find(&call);
    if (call.name.size() != 1 || binding == text_.calls.end()) return;
    const std::string name = absl::AsciiStrToLower(call.name[0].text);
    const Span span = binding->second.name;
    if (const catalog::Function* function = binding->second.function) {
      if (function->name.database != catalog::kTemporaryDatabase) return;
      add("the function " + name, span,
          "a temporary function lasts only for one session: create it as a function of Unity Catalog");
    } else if (name == "input_file_name" || name == "input_file_block_start" || name == "input_file_block_length") {
      add("the function " + name, span, "read the column _metadata instead");
    }
  }

  void visit_expr(const ast::Expr& expr) override {
    if (const auto* column = expr.as<ast::ColumnRef>()) {
      const ast::Name& last = column->parts.back();
      const std::string name = absl::AsciiStrToUpper(last.text);
      if (name == "INPUT__FILE__NAME" || name == "BLOCK__OFFSET__INSIDE__FILE" || name == "ROW__ID") {
        add("the virtual column " + name, last.span, "read the column _metadata instead");
      }
    } else if (const auto* cast = expr.as<ast::Cast>(); cast != nullptr && cast->type->name == "uniontype") {
      add("UNIONTYPE", cast->type->span, "use a struct");
    }
    Walker::visit_expr(expr);
  }

  void visit_relation(const ast::Relation& relation) override {
    if (const auto* table = std::get_if<ast::TableRef>(&relation.node)) {
      const auto is_on = [&](const parser::Lexeme& token) { return absl::EqualsIgnoreCase(written(token.span), "on"); };
      if (!table->sample.empty() &&
          std::ranges::any_of(parser::lex(text_.summary.text.at(table->sample), text_.syntax), is_on)) {
        add("TABLESAMPLE (BUCKET … ON …)", table->sample, "filter on a hash of the column instead");
      }
      if (!table->options.empty() && text_.syntax.dialect == Dialect::kHive) {
        add("table properties in FROM", table->options.front().key_span, "set them on the table");
      }
    }
    Walker::visit_relation(relation);
  }

  [[nodiscard]] std::string_view written(Span span) const { return text_.summary.text.at(span).text(); }

  const resolver::BoundText& text_;
  std::vector<Construct> found_;
};

}  // namespace

std::vector<Construct> foreign_constructs(const resolver::BoundText& text) { return ConstructFinder(text).find(); }

std::vector<Span> calls_of_is_member(const resolver::BoundText& text) {
  std::vector<Span> spans;
  for (const ast::Call* call : text.parsed.calls) {
    const auto binding = text.calls.find(call);
    const bool is_users_own = binding != text.calls.end() && binding->second.function != nullptr;
    if (call->name.size() == 1 && absl::EqualsIgnoreCase(call->name[0].text, "is_member") && !is_users_own) {
      spans.push_back(call->name[0].span);
    }
  }
  std::ranges::sort(spans);
  return spans;
}

}  // namespace viewshed::analyzer::migration::unity_catalog
