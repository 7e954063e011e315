#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "analyzer/access/parts.h"

namespace viewshed::analyzer::access::databricks {

/// The column masks and row filters of Unity Catalog: those set on a table, and those of policies that go by tags.
class UnityMasks {
 public:
  explicit UnityMasks(const Context& context);

  std::vector<Restriction> on(const Object& object);
  std::vector<Treatment> treatments_of(const Object& object, PrincipalId reader);
  [[nodiscard]] bool lacks_tags() const { return !policies_.empty() && !facts_.access.given.unity_tags; }

 private:
  using Tags = std::vector<const catalog::UnityTag*>;
  using Key = std::pair<catalog::Securable::Kind, ObjectName>;

  /// A policy that may mask one column, or filter the rows.
  struct Hit {
    const catalog::UnityPolicy* policy = nullptr;
    std::string column;
    /// Those whom it names.
    Audience named;
    /// Each alias, with a column that it may stand for.
    std::multimap<std::string, std::string> aliases;
  };

  const Restriction& by_function(const ObjectName& function, bool is_mask);
  [[nodiscard]] Verdict passes(const std::string& test, const Tags& tags);
  [[nodiscard]] Treatment call_of(const ObjectName& function, const std::string& column,
                                  std::vector<std::string> arguments) const;
  void match(const catalog::UnityPolicy& policy, const Object& object, const Tags& tags, std::vector<Hit>& hits);
  std::vector<Hit> hits_on(const Object& object);

  const catalog::EstateFacts& facts_;
  const Principals& principals_;
  absl::flat_hash_map<ObjectName, std::vector<const catalog::UnityRestriction*>> set_;
  absl::flat_hash_map<Key, std::vector<const catalog::UnityPolicy*>> policies_;
  absl::flat_hash_map<Key, Tags> tags_;
  std::map<std::pair<ObjectName, bool>, Restriction> functions_;
  std::map<std::pair<std::string_view, Tags>, Verdict> tested_;
};

}  // namespace viewshed::analyzer::access::databricks
