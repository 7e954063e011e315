#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viewshed/results.h"

/// What `Warehouse::lint` and `Warehouse::plan` take and give. Members of results have the names of the JSON keys.
namespace [[gnu::visibility("default")]] viewshed {

enum class Target : std::uint8_t { kUnityCatalog, kLakeFormation, kDirectRead, kDrill, kTrino };

inline constexpr std::array kTargets = {Target::kUnityCatalog, Target::kLakeFormation, Target::kDirectRead,
                                        Target::kDrill, Target::kTrino};

/// As `--target` spells it, such as `unity-catalog`.
std::string_view to_string(Target target);
std::optional<Target> target_named(std::string_view name);

/// The rules of `Warehouse::lint`: those of every target, then the target's own.
[[nodiscard]] std::span<const RuleInfo> rules(Target target);

/// The rules of the audit, then those of each target, each once.
[[nodiscard]] std::span<const RuleInfo> every_rule();

struct Migration {
  Target target = Target::kUnityCatalog;
  /// What is to move, as globs of `database` or `database.name`. No `include` means all.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  /// Where it goes: a catalog of Unity Catalog (`main` if empty), an AWS account id, or a Drill file plugin (`dfs`).
  std::string catalog;
  /// For Lake Formation: Glue's connection to the metastore (`hive_metastore` if empty).
  std::string connection;
};

/// The order of work for a migration. Nothing in it has been run.
struct Plan {
  enum class Status : std::uint8_t {
    kReady,
    /// It has a blocker, which the plan's own files remove.
    kMended,
    /// A person must act first. The plan's files leave it out.
    kBlocked,
  };
  struct Object {
    std::string object;
    std::string estate;
    /// `database`, `table`, `view` or `function`.
    std::string kind;
    /// How it moves, such as `sync`, `clone` or `copy`. The JSON key is `class`.
    std::string move_class;
    Status status = Status::kReady;
    std::string reason;
    /// The rule that stops it today, and the object, mount or store that must change.
    std::string blocker;
    std::string root_cause;
    /// It moves after everything of a lower wave. Nothing if it is blocked.
    std::optional<std::size_t> wave;
    std::string owner;
    std::vector<std::string> notes;
  };
  struct Fix {
    std::string rule;
    std::string root_cause;
    std::string estate;
    std::string message;
    std::string help;
    /// The views that it frees, once the fixes before it are made.
    std::size_t unblocks = 0;
    bool in_plan = false;
  };
  /// A view and something that it names, of which only one is in the plan.
  struct Crossing {
    std::string view;
    std::string reads;
    std::string estate;
    bool view_is_planned = false;
  };
  struct AccessChange {
    std::string principal;
    std::string table;
    std::string estate;
    /// Otherwise the principal loses it.
    bool gains = false;
    /// The view through which the table is, or was, read.
    std::string via;
    std::string reason;
  };
  struct File {
    /// Relative, with `/` between its parts. No part is `..`.
    std::string path;
    std::string text;
  };

  Target target = Target::kUnityCatalog;
  /// By wave, with the blocked ones last.
  std::vector<Object> objects;
  /// The ten that free the most views.
  std::vector<Fix> fixes;
  /// What must be in place, or decided, before the first wave.
  std::vector<std::string> prerequisites;
  std::vector<Crossing> crossings;
  std::vector<AccessChange> access_changes;
  Coverage coverage;
  /// The plan's folder: all the above as sheets, and the target's own inputs.
  std::vector<File> files;
};

std::string_view to_string(Plan::Status status);

}  // namespace viewshed
