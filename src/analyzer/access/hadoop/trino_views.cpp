#include <absl/strings/str_cat.h>

#include "analyzer/access/hadoop/hadoop.h"
#include "analyzer/access/hadoop/hive_views.h"

// Trino checks what a view names at every query: for its owner, unless the view says SECURITY INVOKER.
namespace viewshed::analyzer::access::hadoop {
namespace {

class TrinoViews final : public ViewSecurity {
 public:
  explicit TrinoViews(const Context& context)
      : ViewSecurity(context),
        runs_hive_views_as_invoker_(switch_of(facts(), "hive.hive-views.run-as-invoker") == true) {}

  [[nodiscard]] bool needs_grant_option() const override { return true; }

  Execution execution_of(const resolver::Summary& summary) override {
    using enum Execution::Kind;
    const catalog::View& view = *summary.view;
    const bool is_of_trino = view.syntax.dialect == Dialect::kTrino;
    if (summary.function != nullptr || view.security == catalog::View::Security::kInvoker ||
        (!is_of_trino && runs_hive_views_as_invoker_)) {
      return {kInvoker};
    }
    const std::string name = view.name.str();
    if (is_of_trino && view.security == catalog::View::Security::kUnstated) {
      return {.kind = kUnknown,
              .description = absl::StrCat("the snapshot does not keep the SECURITY of ", name, "; take a new one")};
    }
    if (view.owner.name.empty() || view.owner.kind == catalog::Principal::Kind::kRole) {
      return {.kind = kUnknown, .description = absl::StrCat(name, " runs as its owner, and no source names that user")};
    }
    return {.kind = kDefiner,
            .definer = principals().identify({view.owner.name}).in_full,
            .description = absl::StrCat(name, " runs as its owner, ", view.owner.name),
            .doubt = view.materialized ? absl::StrCat("no privilege is checked on the tables of ", name,
                                                      " while its stored rows are fresh")
                                       : "",
            .restricts_definer = true};
  }

 private:
  bool runs_hive_views_as_invoker_;
};

}  // namespace

void add_view_security(const Context& context, Hdfs& files, Parts& parts) {
  parts.views = std::make_unique<HiveViews>(context, files, ViewSecurity::Execution::Kind::kUnchecked);
  parts.views_in_trino = std::make_unique<TrinoViews>(context);
}

}  // namespace viewshed::analyzer::access::hadoop
