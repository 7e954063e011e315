#include "analyzer/access/models.h"

#include <algorithm>
#include <array>

#include "analyzer/access/aws/aws.h"
#include "analyzer/access/azure/azure.h"
#include "analyzer/access/databricks/databricks.h"
#include "analyzer/access/hadoop/hadoop.h"
#include "analyzer/access/ranger/ranger.h"

// The table of models: which parts each has, and which gives way where the evidence of two overlaps.
namespace viewshed::analyzer::access {
namespace {

using Facts = catalog::EstateFacts;
using Rules = StatementRules;

bool uses_sql_standard(const Facts& facts) {
  // A metastore keeps its old grants after Ranger has taken over.
  return hadoop::has_sql_grants(facts) && !databricks::is_evident(facts) && !ranger::is_authorizer(facts);
}

// Ranger's HDFS policies alone are a route within SQL-standard authorization.
bool uses_ranger(const Facts& facts) {
  return ranger::guards_hive(facts) || (ranger::guards_files(facts) && !uses_sql_standard(facts));
}

// A Hadoop cluster judges the listings of ADLS as it does those of HDFS.
bool uses_azure_acls(const Facts& facts) {
  return (facts.access.given.azure_assignments || databricks::is_evident(facts)) &&
         azure::has_only_its_listings(facts) && !uses_sql_standard(facts) && !uses_ranger(facts);
}

// Beside another Hadoop model, file permissions are a route within that one.
bool uses_file_modes(const Facts& facts) {
  return !facts.access.listings.empty() && !uses_sql_standard(facts) && !uses_ranger(facts) && !uses_azure_acls(facts);
}

bool uses_azure(const Facts& facts) { return facts.access.given.azure_assignments || uses_azure_acls(facts); }

Parts assemble_azure(const Context& context) {
  return azure::assemble(context, uses_azure_acls(context.evidence.facts));
}

void enrol_cluster(const Facts& facts, Roster& roster) {
  hadoop::enrol(facts, roster);
  ranger::enrol(facts, roster);
}

void enrol_for_ranger(const Facts& facts, Roster& roster) {
  enrol_cluster(facts, roster);
  ranger::free_admin_role(facts, roster);
}

Parts assemble_sql_standard(const Context& context) {
  return hadoop::assemble_sql_standard(context, ranger::make_hdfs(context));
}

Parts assemble_file_modes(const Context& context) {
  const Facts& facts = context.evidence.facts;
  return hadoop::assemble_storage_based(
      context, {.has_authorizer = ranger::guards_hive(facts) || hadoop::has_sql_authorizer(facts),
                .caveat = ranger::guards_files(facts)
                              ? "only file permissions are used; --model ranger also applies Ranger's HDFS policies"
                              : ""});
}

constexpr auto kModels = std::to_array<ModelInfo>({
    {.model = Model::kDatabricks,
     .naming = &databricks::kNaming,
     .is_evident = databricks::is_evident,
     .enrol = databricks::enrol,
     .assemble = databricks::assemble,
     .statements = {.unused_ctes = Rules::UnusedCtes::kChecked,
                    .explain = Rules::Explain::kDescribesAll,
                    .new_view = Rules::NewView::kRepublishes,
                    .guards_functions = true,
                    .has_compute = true},
     .guards_metastore = true,
     .dialect = Dialect::kSpark},
    {.model = Model::kSqlStandard,
     .naming = &hadoop::kNaming,
     .is_evident = uses_sql_standard,
     .enrol = enrol_cluster,
     .assemble = assemble_sql_standard,
     .statements = {.unused_ctes = Rules::UnusedCtes::kIgnored,
                    .new_view = Rules::NewView::kRepublishesAllBeneath,
                    .has_set_role = true},
     .guards_metastore = true},
    {.model = Model::kStorage,
     .naming = &hadoop::kNaming,
     .is_evident = uses_file_modes,
     .enrol = enrol_cluster,
     .assemble = assemble_file_modes,
     .statements = {.explain = Rules::Explain::kDescribesTables,
                    .new_view = Rules::NewView::kRepublishesAllBeneath,
                    .filters_listings = true},
     .files_decide = true,
     .guards_metastore = true},
    {.model = Model::kRanger,
     .naming = &hadoop::kNaming,
     .is_evident = uses_ranger,
     .enrol = enrol_for_ranger,
     .assemble = ranger::assemble,
     .statements = {.guards_functions = true},
     .guards_metastore = true,
     .policies = "Ranger's policies"},
    {.model = Model::kLakeFormation,
     .naming = &aws::kNaming,
     .is_evident = aws::uses_lake_formation,
     .enrol = aws::enrol,
     .assemble = aws::assemble_lake_formation},
    {.model = Model::kDatabricks,
     .layer = ModelInfo::Layer::kSharing,
     .naming = &databricks::kRecipientNaming,
     .is_evident = databricks::has_shares,
     .enrol = databricks::enrol_recipients,
     .assemble = databricks::assemble_sharing,
     .dialect = Dialect::kSpark},
    {.model = Model::kStorage,
     .layer = ModelInfo::Layer::kCloud,
     .naming = &aws::kIamNaming,
     .is_evident = aws::uses_iam,
     .enrol = aws::enrol_iam,
     .assemble = aws::assemble_iam,
     .files_decide = true},
    {.model = Model::kStorage,
     .layer = ModelInfo::Layer::kCloud,
     .naming = &azure::kNaming,
     .is_evident = uses_azure,
     .enrol = azure::enrol,
     .assemble = assemble_azure,
     .files_decide = true},
});

}  // namespace

std::span<const ModelInfo> all_models() { return kModels; }

std::vector<const ModelInfo*> models_for(const Facts& facts, std::span<const Model> named) {
  std::vector<const ModelInfo*> chosen;
  for (const ModelInfo& row : kModels) {
    if ((named.empty() || std::ranges::count(named, row.model) > 0) && row.is_evident(facts)) chosen.push_back(&row);
  }
  for (const Model model : named) {
    const auto stands_for_it = [model](const ModelInfo* row) { return row->model == model; };
    if (std::ranges::none_of(chosen, stands_for_it))
      chosen.push_back(&*std::ranges::find(kModels, model, &ModelInfo::model));
  }
  std::ranges::sort(chosen);
  return chosen;
}

const Naming& naming_of_grants(const Facts& facts) {
  return databricks::is_evident(facts) ? databricks::kNaming : hadoop::kNaming;
}

}  // namespace viewshed::analyzer::access
