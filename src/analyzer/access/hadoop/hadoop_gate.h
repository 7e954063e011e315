#pragma once

#include <set>

#include "analyzer/access/gate.h"
#include "analyzer/access/hadoop/file_modes.h"
#include "analyzer/access/hadoop/policies.h"

namespace viewshed::analyzer::access {

/// What the models of a Hadoop cluster share: HDFS beneath the tables, and Drill's views, which are files.
class HadoopGate : public Gate {
 public:
  Audience permits(Action action, const Object& object, Why* why) final;
  Audience reads_path(const resolver::PathRead& read, const resolver::Summary* view, Why* why) final;
  Audience may_locate(std::string_view written, const catalog::ResolvedPath& path, Why* why) override;
  std::vector<Opening> openings(const catalog::Table& table, const TableFiles& files, bool is_foreign) final;
  [[nodiscard]] Crowd services() const final;
  std::string means_of(const resolver::PathRead& read, const resolver::Summary& view) final;
  [[nodiscard]] std::vector<std::string> assumptions() const override;
  std::vector<std::string> gaps() override;

 protected:
  HadoopGate(Model model, const Evidence& evidence, const GateOptions& options);

  /// `permits`, for what the metastore holds.
  virtual Audience permits_in_hive(Action action, const Object& object, Why* why) = 0;
  /// Those who may create a table in some database.
  virtual Audience creators() = 0;
  bool checks_beneath(const resolver::Summary& view) override;

  /// By Ranger's HDFS policies, if the model has any, and by owners, modes and ACLs.
  Audience on_files(FileUse use, const catalog::ResolvedPath& path, Why* why);
  [[nodiscard]] bool is_drill_file(const resolver::Summary& view) const { return file_of(view).has_value(); }
  [[nodiscard]] const Policies& policies() const { return policies_; }
  /// Refuses TRANSFORM, as each of HiveServer2's authorizers does, and the functions of its block list.
  Audience refuse_code(const resolver::CodeCall& call, std::string_view blocked_by_default, Why* why);

 private:
  using Target = FileModes::Target;
  /// The distinct owners along one chain of Drill views.
  using Owners = std::set<std::string>;

  /// Whether it lies on an HDFS that checks no permissions.
  [[nodiscard]] bool is_unguarded(const Target& path) const;
  [[nodiscard]] bool authorizer_is_off() const;
  [[nodiscard]] bool ranger_guards(const Target& path) const;
  Audience on_target(FileUse use, const Target& path, Why* why);
  Policies::Ruling rule_on_files(FileUse use, const Target& path, Why* why);
  void add_reading(const Target& path, std::vector<Opening>& found);
  void add_claim(const TableFiles& files, std::vector<Opening>& found);

  [[nodiscard]] std::optional<Target> file_of(const resolver::Summary& view) const;
  [[nodiscard]] std::string owner_of_file(const resolver::Summary& view) const;
  std::optional<Runner> runner_of(const resolver::Summary& view) final;
  Audience within_hops(const resolver::Summary& view, Why* why) final;
  [[nodiscard]] std::set<Owners> chains_of(const resolver::Summary& view) const;
  const std::set<Owners>& chains_from(const resolver::Summary& root);

  FileModes modes_;
  Policies policies_;
  std::optional<bool> falls_back_;
  std::optional<bool> impersonates_;
  /// The setting that turns HDFS's checks off, if one does.
  std::string_view unguarded_by_;
  std::size_t max_hops_ = 3;
  absl::node_hash_map<const resolver::Summary*, std::set<Owners>> chains_;
  std::optional<Audience> creators_;
};

}  // namespace viewshed::analyzer::access
