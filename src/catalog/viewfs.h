#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/hadoop_path.h"
#include "catalog/mount_table.h"

namespace viewshed::catalog {

/// The last setting of each key, by the name that Hadoop knows it by.
using HadoopSettings = std::map<std::string_view, const Property*>;

/// The mount tables of Hadoop's client. Each is named as a store, `viewfs://name`, whichever scheme leads to it.
class Viewfs {
 public:
  using Target = ResolvedPath::Target;

  /// `locate` gives the place of a link's target.
  void read(const HadoopSettings& settings, absl::FunctionRef<Target(const HadoopPath&)> locate);

  /// The table of `viewfs:///path`.
  [[nodiscard]] const std::string& default_table() const { return default_table_; }

  /// The table that a scheme other than `viewfs` is set to follow on this authority. Empty if there is none.
  [[nodiscard]] std::string table_over(std::string_view scheme, std::string_view authority) const;

  /// Appends what `path` stands for under the links of `table`. Returns why it may stand for more, or nothing.
  std::optional<std::string> follow(const std::string& table, const Target& path, std::vector<Target>& targets) const;

 private:
  void add_links(std::string_view key, const Property& setting, absl::FunctionRef<Target(const HadoopPath&)> locate);

  MountTable links_;
  std::set<std::string> tables_;
  /// Tables that have links by regular expression.
  std::set<std::string> opaque_tables_;
  std::set<std::string, std::less<>> overloaded_schemes_;
  std::string default_table_ = "viewfs://default";
  bool ignores_ports_ = true;
  bool keeps_tables_in_a_file_ = false;
};

}  // namespace viewshed::catalog
