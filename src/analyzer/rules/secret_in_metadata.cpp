#include <absl/strings/str_cat.h>

#include "analyzer/rule.h"
#include "base/known_secrets.h"
#include "base/wording.h"
#include "resolver/expansion/secrets.h"

namespace viewshed::analyzer {
namespace {
namespace secret_in_metadata {

constexpr RuleInfo kInfo{
    .id = "secret-in-metadata",
    .severity = Severity::kHigh,
    .summary = "A key, token or password is written in a URI, a view's SQL, a property or a setting.",
    .why =
        "Anyone who may describe the object, or read the metastore or its exports, can see the secret. They can then "
        "use it to reach the data that it protects. viewshed reports where the secret is, and never prints its value.",
    .remedy = "Rotate the secret. Then use an instance role, a credential provider or a secret store.",
    .bad =
        "CREATE TABLE crm.accounts (id INT) USING jdbc\n"
        "  OPTIONS (url 'jdbc:postgresql://db/crm', user 'etl', password 'not-a-real-one');",
    .good =
        "CREATE TABLE crm.accounts (id INT) USING jdbc\n"
        "  OPTIONS (url 'jdbc:postgresql://db/crm', user 'etl', password '{{secrets/crm/password}}');",
};

/// Looks through the parts of one object. Each part that holds secrets is one finding.
class Search {
 public:
  Search(std::string_view kind, std::string object, const catalog::Catalog& estate, Findings& findings)
      : kind_(kind),
        object_(std::move(object)),
        estate_(estate.estate_name()),
        known_(estate.secrets()),
        findings_(findings) {}

  /// Returns whether it holds any.
  bool in_uri(std::string_view part, const std::string& uri, const Place& place) {
    const std::vector<Secret> secrets = known_.find(uri);
    if (!secrets.empty()) add(part, secrets.front().what, place).uri = uri;
    return !secrets.empty();
  }

  /// A derived path only repeats the secret of the database or setting that it came from.
  bool in_path(std::string_view part, const catalog::StoredPath& path) {
    return !path.derived && in_uri(part, path.uri, path.place);
  }

  /// `reported` is a value that is reported as something else, such as the location.
  void in_properties(const catalog::Properties& properties, std::string_view reported = {}) {
    for (const catalog::Property& property : properties) {
      if (property.value != reported) in_value("its property " + property.key, property);
    }
  }

  void in_value(std::string_view part, const catalog::Property& property) {
    if (is_secret_setting(property.key, property.value)) {
      add(part, "a literal value", property.place);
    } else if (const std::vector<Secret> secrets = known_.find(property.value); !secrets.empty()) {
      add(part, secrets.front().what, property.place);
    }
  }

  void in_text(const Place& text, const resolver::Summary& view) {
    const std::vector<Secret> secrets = resolver::secrets_in_query(text, view.view->syntax, known_);
    if (secrets.empty()) return;
    const Span first = secrets.front().span;
    Draft& draft =
        add("its text", secrets.front().what, text.at({text.span.begin + first.begin, text.span.begin + first.end}));
    draft.view = &view;
    if (secrets.size() > 1) draft.notes.push_back("the text holds " + count_of(secrets.size() - 1, "more secret"));
  }

 private:
  Draft& add(std::string_view part, std::string_view what, const Place& place) {
    Draft& draft = findings_.add(kInfo, object_, estate_, absl::StrCat(kind_, " ", object_, " has a secret in ", part));
    draft.identity = absl::StrCat(kind_, " ", part);
    draft.marks.push_back({.place = place, .message = std::string(what), .holds_secret = true});
    draft.help = "rotate the secret, and keep the new one in a secret store";
    return draft;
  }

  std::string_view kind_;
  std::string object_;
  std::string_view estate_;
  const KnownSecrets& known_;
  Findings& findings_;
};

void check_view(const ResolvedView& view, Findings& findings) {
  const catalog::View& definition = *view.summary.view;
  Search search(view.function != nullptr ? "function" : "view", view.name(), view.graph.catalog(), findings);
  if (definition.data_source) {
    search.in_properties(definition.data_source->options);
  } else {
    search.in_text(definition.body, view.summary);
  }
  search.in_properties(definition.properties);
}

void check_table(const catalog::Table& table, const catalog::Estate& estate, Findings& findings) {
  Search search("table", table.name.str(), estate, findings);
  const bool in_location = search.in_path("its location", table.location);
  search.in_properties(table.storage.options, table.location.uri);
  search.in_properties(table.properties, table.location.uri);
  for (const catalog::Partition& partition : table.partitions) {
    if (in_location && partition.location.uri.starts_with(table.location.uri)) continue;
    if (search.in_path("a partition's location", partition.location)) break;
  }
}

void check_estate(const catalog::Estate& estate, Findings& findings) {
  const catalog::EstateFacts& facts = estate.facts();
  const auto search = [&](std::string_view kind, std::string object) {
    return Search(kind, std::move(object), estate, findings);
  };
  for (const auto& [name, database] : facts.databases) {
    Search in_database = search("database", name);
    in_database.in_path("its location", database.location);
    in_database.in_path("its managed location", database.managed_location);
    in_database.in_properties(database.properties);
  }
  for (const auto& [name, function] : facts.functions) {
    for (const catalog::StoredPath& resource : function.resources)
      search("function", name.str()).in_path("a resource", resource);
  }
  for (const catalog::Mount& mount : facts.mounts) {
    search("mount", mount.mount_point).in_uri("its source", mount.source, mount.place);
  }
  for (const catalog::DrillWorkspace& workspace : facts.drill_workspaces) {
    search("workspace", workspace.schema).in_uri("its location", workspace.uri, workspace.place);
  }
  for (const catalog::Grant& grant : facts.grants) {
    if (!grant.on.uri.empty()) search("a grant to", grant.principal.name).in_uri("its URI", grant.on.uri, grant.place);
  }
  for (const catalog::Compute& compute : facts.access.compute) {
    const std::string owner =
        compute.kind == catalog::Compute::Kind::kCluster ? "cluster " + compute.name : "the SQL warehouses";
    for (const catalog::Property& setting : compute.settings) search("setting", setting.key).in_value(owner, setting);
  }
  for (const catalog::Properties* settings : {&facts.settings, &facts.script_settings}) {
    for (const catalog::Property& setting : *settings) {
      // The same key in two files is two secrets to remove.
      const std::string file = position_of(setting.place).file;
      search("setting", setting.key).in_value(file.empty() ? "its value" : file.substr(file.rfind('/') + 1), setting);
    }
  }
}

void check_warehouse(const WarehouseFacts& facts, Findings& findings) {
  for (const auto& estate : facts.warehouse.estates()) check_estate(*estate, findings);
}

}  // namespace secret_in_metadata
}  // namespace

constexpr Rule kSecretInMetadata{.info = secret_in_metadata::kInfo,
                                 .check_view = secret_in_metadata::check_view,
                                 .check_table = secret_in_metadata::check_table,
                                 .check_warehouse = secret_in_metadata::check_warehouse};

}  // namespace viewshed::analyzer
