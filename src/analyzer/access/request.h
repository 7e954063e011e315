#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/access/parts.h"
#include "resolver/binding/bound_text.h"
#include "resolver/view_graph.h"

namespace viewshed::analyzer::access {

/// What a statement asks of an access model, whichever that is.
struct Request {
  struct Need {
    Action action = Action::kSelect;
    Object object;
  };
  struct Read {
    const resolver::Input* input = nullptr;
    /// Only a CTE that nothing uses names it.
    bool is_unused = false;
  };
  /// A path that it gives a table, or writes to.
  struct Location {
    std::string uri;
    PathRequest::Use use = PathRequest::Use::kLocate;
  };
  struct Listing {
    /// Empty for all databases.
    std::string database;
    bool of_databases = false;
    bool only_views = false;
    /// Drill's INFORMATION_SCHEMA, which refuses nobody.
    bool is_query = false;
    /// `*` or `%` is any run, and `|` parts alternatives. Empty for all.
    std::string pattern;
  };

  /// `reads` point into its summary.
  std::unique_ptr<resolver::BoundText> text;
  std::vector<Read> reads;
  /// The statement stores its reads as a view, and does not run them.
  bool defines_view = false;
  /// It runs them as well.
  bool materializes = false;
  /// It only plans its reads.
  bool explains = false;
  std::vector<Need> needs;
  std::vector<Location> locations;
  std::optional<Listing> listing;
  /// Why this may not be all that it needs.
  std::vector<std::string> doubts;
  std::vector<std::string> notes;
};

/// Adds the views that the statement names to the graph. Needs a deep stack. `resolved`, if given, is the statement as
/// another graph of the same estate has resolved it, which spares doing that again.
Request request_of(const resolver::Statement& statement, resolver::ViewGraph& graph, const catalog::EstateFacts& facts,
                   const resolver::BoundText* resolved = nullptr);

}  // namespace viewshed::analyzer::access
