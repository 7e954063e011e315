// A planner's hook: it plans a query over the expansion of its views, unless the query reads around a table's ACL.
//
//   planner_hook USER SQL...                    over the small catalog below
//   planner_hook thrift://HOST:PORT SQL...      over a live metastore, for no user in particular

#include <viewshed/engine.h>
#include <viewshed/write.h>

#include <iostream>
#include <map>
#include <span>
#include <utility>

namespace {

using viewshed::CatalogObject;
using viewshed::Lookup;
using viewshed::Name;
using viewshed::Verdict;

/// Stands for the catalog that the planner already has.
class PlannersCatalog final : public viewshed::Catalog {
 public:
  PlannersCatalog() {
    CatalogObject& pay = objects_["hr.pay"];
    pay.columns = {{"id", "int"}, {"dept", "string"}, {"salary", "decimal(10,2)"}};
    pay.location = "s3a://lake/hr/pay";
    objects_["mart.costs"].view_text = "SELECT dept, sum(salary) AS cost FROM hr.pay GROUP BY dept";
    objects_["mart.export"].view_text = "SELECT id, salary FROM parquet.`s3://lake/hr/pay`";
    objects_["mart.report"].view_text = "SELECT max(salary) AS top FROM mart.export";
  }

  Lookup<CatalogObject> find(const Name& name) override {
    const auto found = objects_.find(name.database + "." + name.name);
    return found == objects_.end() ? Lookup<CatalogObject>::not_found() : Lookup<CatalogObject>::found(found->second);
  }

  // Naming every table is always right: the engine compares the locations.
  Lookup<std::vector<Name>> tables_near(std::string_view /*location*/) override {
    return Lookup<std::vector<Name>>::found({{"hr", "pay"}});
  }

  // Here a view runs with its owner's rights, so only what the query names itself is checked.
  Verdict may_read(std::string_view user, const Name& name, bool directly) override {
    return !directly || name.database == "mart" || user == "payroll" ? Verdict::kAllow : Verdict::kDeny;
  }

 private:
  std::map<std::string, CatalogObject> objects_;
};

bool plan(const viewshed::Engine& engine, const std::string& user, const std::string& sql) {
  viewshed::Question question;
  question.user = user;
  question.query.sql = sql;
  const viewshed::Analysis analysis = engine.analyze(question);

  if (analysis.verdict != Verdict::kAllow) {
    // There is no reason only if memory ran out.
    std::cout << "refused: " << viewshed::printable(analysis.reasons.empty() ? "" : analysis.reasons.front()) << '\n';
    return false;
  }
  if (analysis.sql.empty()) {
    std::cout << "cannot plan: " << viewshed::printable(analysis.errors.front().message) << '\n';
    return false;
  }
  std::cout << "plan: " << viewshed::printable(analysis.sql) << "\nrow:";
  for (const viewshed::Column& column : analysis.columns) {
    std::cout << ' ' << viewshed::printable(column.name + ':' + column.type);
  }
  std::cout << '\n';
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: planner_hook (USER | thrift://HOST:PORT) SQL...\n";
    return 2;
  }
  std::string user = argv[1];
  std::shared_ptr<viewshed::Catalog> catalog = std::make_shared<PlannersCatalog>();
  if (user.starts_with("thrift://")) {
    const auto metastore = viewshed::connect_to_metastore(std::exchange(user, ""));
    if (!metastore.value) {
      std::cerr << viewshed::printable(metastore.error) << '\n';
      return 2;
    }
    catalog = *metastore.value;
  }

  const viewshed::Engine engine(catalog);
  bool all_planned = true;
  for (const char* sql : std::span(argv + 2, argv + argc)) all_planned &= plan(engine, user, sql);
  return all_planned ? 0 : 1;
}
