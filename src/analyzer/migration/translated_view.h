#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analyzer/migration/faults.h"
#include "resolver/translation/translation.h"

namespace viewshed::analyzer::migration {

inline constexpr RuleInfo kChangesMeaning{
    .id = "view-changes-meaning",
    .severity = Severity::kMedium,
    .summary = "A view's SQL would run on the target engine, but return different rows.",
    .why =
        "Some functions and operators have the same name in two engines and behave differently. In Hive, `stddev` is "
        "the population standard deviation, and `greatest` returns NULL if any argument is NULL. Neither is true in "
        "Spark. The finding names each such construct.",
    .remedy =
        "Create the view with the SQL that `viewshed plan` writes, which returns the same rows. Do not paste the old "
        "SQL.",
    .given = "CREATE VIEW pay AS SELECT 100 AS salary UNION ALL SELECT 300 AS salary;",
    .bad = "CREATE VIEW spread AS SELECT stddev(salary) AS spread FROM pay;",
    .good = "CREATE VIEW spread AS SELECT stddev_pop(salary) AS spread FROM pay;",
    .dialect = Dialect::kHive,
};

/// The parts of the name by which the destination knows a table or a view.
using Namer = std::function<std::vector<std::string>(const ObjectName& name, bool is_view)>;

/// One view in the SQL of another engine. A path is replaced by its table first, where it has one.
class TranslatedView {
 public:
  /// The view must be complete.
  TranslatedView(const ResolvedView& view, const Inventory& inventory, resolver::Language language,
                 const Namer& namer = {});

  [[nodiscard]] const resolver::Translation& translation() const { return translation_; }
  [[nodiscard]] bool replaces_paths() const { return replaces_paths_; }
  [[nodiscard]] std::string sql() const;
  /// Why `sql` must not be used, although nothing was declined. Empty if it may.
  [[nodiscard]] std::string failure() const;
  /// For a plan's row.
  [[nodiscard]] std::vector<std::string> notes() const;

  Fault& add_fault(const RuleInfo& rule, const resolver::Difference& difference, std::string_view predicate,
                   Faults& faults) const;
  void add_refusal(const RuleInfo& rule, const resolver::Difference& declined, Faults& faults) const;
  /// Adds `view-changes-meaning`, if the author's text would give other rows.
  void add_changes_of_meaning(Faults& faults) const;

 private:
  const ResolvedView& view_;
  const Inventory& inventory_;
  resolver::Language language_;
  resolver::Translation translation_;
  bool replaces_paths_ = false;
};

}  // namespace viewshed::analyzer::migration
