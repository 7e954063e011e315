#pragma once

#include <absl/container/btree_map.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "catalog/objects.h"
#include "sources/script/step.h"

namespace viewshed::sources::script {

/// Changes the partitions of one table, which nothing else may add to or remove from meanwhile.
class Partitions {
 public:
  /// `keys` names the partition columns of a table whose schema is not known.
  explicit Partitions(catalog::Table& table, std::vector<std::string> keys = {});

  void add(const ast::PartitionSpec& spec, const Step& step);
  /// For an INSERT or a LOAD. False if the keys leave open which partition is written.
  bool add_written(ast::List<ast::PartitionSpec::Key> keys);
  void set_location(const ast::PartitionSpec& spec, const ast::StringValue& location, const Step& step);
  void rename(const ast::PartitionSpec& from, const ast::PartitionSpec& to, const Step& step);
  /// The spec may leave columns out, and may compare.
  void drop(const ast::PartitionSpec& spec, const Step& step);
  /// Moves the partitions that `spec` matches out of `source`, files and all.
  void take(Partitions& source, const ast::PartitionSpec& spec, const Step& step);

 private:
  using Values = std::vector<std::string>;
  using Keys = std::vector<const ast::PartitionSpec::Key*>;

  /// One for each partition column, null where it is left out. Nothing if a key is no such column.
  std::optional<Keys> arrange(ast::List<ast::PartitionSpec::Key> keys);
  std::optional<Values> values_of(ast::List<ast::PartitionSpec::Key> keys);
  std::optional<Values> required_values(const ast::PartitionSpec& spec, const Step& step);
  std::vector<Values> matching(const ast::PartitionSpec& spec, const Step& step);
  void report_mismatch(const ast::PartitionSpec& spec, const Step& step) const;
  /// Whether an unset variable leaves open which partition it is, but not that it lies in the table's directory.
  [[nodiscard]] bool is_open_but_inside(const ast::PartitionSpec& spec, const ast::StringValue& location,
                                        const Step& step) const;
  [[nodiscard]] catalog::StoredPath location_from(const ast::StringValue& written, const Step& step) const;
  /// Made at its default location if it is new.
  catalog::Partition& at(const Values& values);
  void remove(const Values& values);

  catalog::Table& table_;
  std::vector<std::string> keys_;
  absl::btree_map<Values, std::size_t> positions_;
};

}  // namespace viewshed::sources::script
