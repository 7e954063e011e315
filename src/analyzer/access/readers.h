#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/access/copies.h"
#include "analyzer/access/warehouse_access.h"
#include "catalog/warehouse.h"
#include "resolver/view_graph.h"
#include "viewshed/access.h"
#include "viewshed/results.h"

namespace viewshed::analyzer::access {

/// Where some people come in: a table or view that they name, or else files that they open.
struct EntryPoint {
  AccessControl* control = nullptr;
  PrincipalSet people;
  const catalog::Table* table = nullptr;
  const resolver::Summary* view = nullptr;
  /// For files: what opens them, and the SQL grants behind that, if any.
  std::string cause;
  std::vector<const catalog::Grant*> grants;
  /// The names of the views and tables that lie beneath it, on the way to the data.
  std::vector<std::string> beneath;

  [[nodiscard]] bool is_by_name() const { return table != nullptr || view != nullptr; }
  [[nodiscard]] Object object() const { return table != nullptr ? Object::of(*table) : Object::of(*view); }
};

/// One route to a table's data, with all who have it on equal terms.
struct RouteReaders {
  /// Its `principal` is empty.
  Reader terms;
  /// Sorted. They live as long as the `ReaderIndex`.
  std::vector<std::string_view> principals;
  /// Its `beneath` is empty.
  EntryPoint entry_point;
  /// It goes by names alone, though perhaps those of copies.
  bool is_by_names = false;

  /// The columns that are not masked.
  [[nodiscard]] std::vector<std::string> raw_columns() const;
};

/// For files that many tables share, those of the tables that lead to a reader. The key is an estate and a path.
using SharedPaths = std::map<std::pair<const catalog::Estate*, std::string>, std::vector<catalog::TableOverlap>>;

/// Answers "who reads this, by which route, and which columns?" for any number of tables. Grants are indexed once, and
/// each view is judged once. Not for sharing between threads. Needs a deep stack.
class ReaderIndex {
 public:
  /// `graphs` holds one graph for each estate, in order. Every view is resolved, unless that has been done.
  ReaderIndex(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
              const AccessOptions& options = {});

  enum class People : std::uint8_t {
    /// Those who are listed as readers, with their names.
    kNamed,
    /// All whom `Principals` numbers, and no names.
    kNumbered,
    /// As `kNamed`, but where many clusters open the files in one way, they make one route.
    kNamedInBrief,
  };

  /// Every route to the table's data, from any estate.
  [[nodiscard]] std::vector<RouteReaders> routes_to(const catalog::Table& table, const catalog::Estate& estate,
                                                    People people = People::kNamed);
  /// By the view's name, or through the views above it.
  [[nodiscard]] std::vector<RouteReaders> routes_to(const catalog::View& view, const catalog::Estate& estate,
                                                    People people = People::kNamed);

  /// The other tables through which somebody may read its files.
  [[nodiscard]] std::vector<catalog::TableOverlap> sharing_files_with(const catalog::Table& table,
                                                                      const catalog::Estate& estate);

  /// Those who do not read all of the table, and could give themselves a way.
  [[nodiscard]] std::vector<RouteReaders> latent_routes_to(const catalog::Table& table, const catalog::Estate& estate);

  [[nodiscard]] const WarehouseAccess& access() const { return access_; }
  [[nodiscard]] WarehouseAccess& access() { return access_; }
  [[nodiscard]] const Copies& copies();
  /// What is not known of copies, each as `what: why`.
  [[nodiscard]] std::vector<std::string> notes_on_copies();

  /// What was assumed, or could not be checked.
  [[nodiscard]] const std::vector<std::string>& notes();
  /// False if there may be readers that no route shows.
  [[nodiscard]] bool is_complete();

 private:
  const Coverage& gaps();
  std::vector<RouteReaders> routes_to_itself(const catalog::Table& table, const catalog::Estate& estate, People people);

  WarehouseAccess access_;
  std::optional<std::string> user_;
  std::span<const LoggedQuery> log_;
  std::optional<Copies> copies_;
  /// For each kind of `People`.
  std::array<SharedPaths, 3> shared_paths_;
  std::optional<std::vector<std::string>> notes_;
  std::optional<Coverage> gaps_;
};

}  // namespace viewshed::analyzer::access
