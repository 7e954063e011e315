#pragma once

#include <optional>

#include "catalog/objects.h"
#include "sources/script/step.h"

/// What DDL states about one view or function, apart from the rest of the warehouse.
namespace viewshed::sources::script {

inline constexpr std::string_view kTemplated =
    "a Jinja block ({% … %}) decides what this statement says; render the template, and audit the result";

/// Whether a statement that parsed gives a view its query.
bool defines_view(const Step& step);

/// A view of the query at `body`. It is declined if an unset placeholder there stands for more than a value.
catalog::View view_of(const ObjectName& name, Span name_span, Span body, const Step& step);

/// A temporary view of files: `USING format OPTIONS (path …)`.
catalog::View data_source_view(const ObjectName& name, Span name_span, const ast::Storage& storage, const Step& step);

/// It is declined, under its name as written, if that name cannot be known.
catalog::View view_from(const ast::CreateView& statement, const Step& step);
/// The same for a pipeline's streaming or live table.
catalog::View view_from(const ast::CreateTable& statement, const Step& step);
/// The view `name`, as an ALTER defines it anew.
catalog::View view_from(const ast::Alter::SetQuery& action, const ObjectName& name, Span name_span, const Step& step);

catalog::Function function_from(const ast::CreateFunction& statement, const ObjectName& name, const Step& step);

struct SalvagedView {
  /// Declined, with all that follows its name as its body.
  catalog::View view;
  bool replace = false;
};

/// What can be made out of a CREATE VIEW or ALTER VIEW … AS that does not parse, for `reason`.
std::optional<SalvagedView> salvage_view(const Step& step, std::string_view reason);

}  // namespace viewshed::sources::script
