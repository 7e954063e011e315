#pragma once

#include <span>
#include <string>

#include "resolver/binding/inputs.h"

namespace viewshed::resolver {

/// Binds function calls, and notes those that read files or tables, or run code.
class CallBinder {
 public:
  CallBinder(BoundText& text, const catalog::Catalog& catalog, InputList& inputs)
      : text_(text), catalog_(catalog), inputs_(inputs) {}

  /// `name` is the call's own, or the value of its `IDENTIFIER(…)`.
  void bind_call(const ast::Call& call, std::span<const std::string> name, Span name_span, Span span);

  /// A call in a FROM clause.
  void bind_table_function(const ast::Relation& relation, const ast::Call& call);

 private:
  /// Binds the user's function of that name, if there is one, and notes what it reads and runs.
  CallBinding bind_users_function(std::span<const std::string> name, Span span);
  /// Notes what a call that goes to no function of the user's reads or runs.
  void note_builtin(const ast::Call& call, std::span<const std::string> name, Span span, CallBinding& binding);
  std::optional<std::string> constant_argument(const ast::Call& call, std::size_t position, std::string_view keyword,
                                               Span span);
  std::uint32_t read_files(const ast::Call& call, const std::string& function, Span span);
  RelationBinding read_changes(const ast::Call& call, std::string_view function, Span span);
  RelationBinding read_trino_changes(const ast::Call& call, Span span);

  BoundText& text_;
  const catalog::Catalog& catalog_;
  InputList& inputs_;
};

std::vector<std::string> texts_of(ast::Names names);
Span span_of(ast::Names names);

}  // namespace viewshed::resolver
