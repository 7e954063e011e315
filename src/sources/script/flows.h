#pragma once

#include <map>
#include <vector>

#include "sources/script/step.h"

namespace viewshed::sources::script {

/// The flows of pipelines. A flow keeps running its query, so the table that it feeds is audited as a materialized view
/// of all its flows. Those may stand before the table, or in other files, and so are gathered to the end.
class Flows {
 public:
  struct Flow {
    /// The flow's query, as a view of the table's name.
    catalog::View view;
    Step step;
  };

  /// `step` is an `ast::Insert` that is a flow.
  void add(const Step& step);

  /// One for each table, which joins its flows, and has the step of the first.
  [[nodiscard]] std::vector<Flow> finish(const catalog::EstateFacts& estate) const;

 private:
  std::map<ObjectName, std::vector<Flow>> flows_;
};

}  // namespace viewshed::sources::script
