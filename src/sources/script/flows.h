#pragma once

#include <map>
#include <vector>

#include "sources/script/step.h"

namespace viewshed::sources::script {

/// The flows of pipelines. A flow keeps running its query, so the table that it feeds is audited as a materialized view
/// of all its flows. Those may stand before the table, or in other files, and so are gathered to the end.
class Flows {
 public:
  struct FedTable {
    catalog::View view;
    /// The table's first flow.
    Step step;
  };

  /// `step` is an `ast::Insert` that is a flow.
  void add(const Step& step);

  /// Each view takes the place of the table or view of its name.
  [[nodiscard]] std::vector<FedTable> finish(const catalog::EstateFacts& estate) const;

 private:
  struct Flow {
    /// The flow's query, as a view of the table's name.
    catalog::View view;
    Step step;
  };

  std::map<ObjectName, std::vector<Flow>> flows_;
};

}  // namespace viewshed::sources::script
