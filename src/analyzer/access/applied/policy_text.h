#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/access/access_control.h"
#include "analyzer/access/applied/identity.h"
#include "resolver/tree/tree.h"

namespace viewshed::analyzer::access {

/// Whether it tells of the file that a row lies in, as `_metadata` and `input_file_name()` do.
bool is_file_column(const resolver::tree::Expr& expr);

/// A mask or a row filter as one resolved expression, which names no parameter and no user, and means the same in any
/// current database. A mask has its column's type.
struct PolicyText {
  std::string sql;
  Syntax syntax;
  /// The other tables that it reads.
  std::vector<ObjectName> reads;
  /// If set, there is no `sql`.
  std::string obstacle;
};

/// Writes the treatments of one object.
class PolicyWriter {
 public:
  /// `is_for_asker` is false beneath a view whose definer's policies apply.
  PolicyWriter(const Object& object, resolver::ViewGraph& graph, AccessControl& control, const Asker& asker,
               bool is_for_asker);

  [[nodiscard]] PolicyText write(const Treatment& treatment) const;

  /// Empty unless all are known.
  [[nodiscard]] const std::vector<catalog::Field>& columns() const { return columns_; }
  [[nodiscard]] const catalog::Field* column_named(std::string_view name) const;

 private:
  [[nodiscard]] PolicyText inlined(const Treatment& treatment) const;
  [[nodiscard]] std::optional<std::string> argument_for(const catalog::Field& parameter, const std::string& written,
                                                        const Syntax& syntax, bool qualifies) const;
  void settle(PolicyText& text, const catalog::Field* masked) const;
  [[nodiscard]] std::string obstacle_in_reads(const resolver::BoundText& probe, std::vector<ObjectName>& reads) const;

  const Object& object_;
  resolver::ViewGraph& graph_;
  AccessControl& control_;
  const Asker& asker_;
  bool is_for_asker_;
  std::vector<catalog::Field> columns_;
};

/// Quoted only if it must be.
std::string spelled(std::string_view name, const Syntax& syntax);
std::string spelled(const ObjectName& name, const Syntax& syntax);

/// A NULL of the column's type.
std::string null_for(const catalog::Field& column, const Syntax& syntax);

}  // namespace viewshed::analyzer::access
