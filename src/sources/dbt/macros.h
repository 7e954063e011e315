#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/dbt/jinja/tree.h"

namespace viewshed::sources::dbt {

/// A `{% word name … %} … {% endword %}` of a file.
struct Block {
  std::string name;
  /// With its tags.
  Place whole;
  Place body;
};

std::vector<Block> find_blocks(const Place& file, std::string_view word);

/// The names that a template's tags call, without what comes before a dot.
std::vector<std::string> calls_in(const Place& text);

/// Whether a text has a word with which a statement defines, changes or grants something.
bool may_define(std::string_view text);

class Macros {
 public:
  /// What a template may do through the macros that it calls, at any depth.
  struct Reach {
    bool defines = false;
    bool reads_by_path = false;
    /// It sends statements to the engine by itself, so they are in no compiled text.
    bool runs_statements = false;
    /// A macro that was not given.
    std::string unknown_macro;
  };

  void add(const std::string& name, Place text, bool is_of_project);
  /// Takes the macros of packages that `other` has and this lacks.
  void add_missing(Macros other);
  /// The project's own macro of that name, or null.
  [[nodiscard]] const Place* own_text(std::string_view name) const;
  /// The same, parsed.
  [[nodiscard]] const jinja::Node* own_definition(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> own_names() const;
  [[nodiscard]] Reach reach_of(const Place& text) const;
  /// Where the project's own macros define or grant something, but for those that `callers` reach.
  [[nodiscard]] std::vector<Place> definitions_apart_from(std::span<const Place> callers) const;

 private:
  struct Own {
    Place text;
    mutable std::optional<jinja::Template> parsed;
  };
  /// All macros of one name, in any package and for any adapter.
  struct Family {
    Reach reach;
    std::vector<std::string> calls;
  };

  absl::node_hash_map<std::string, Own> own_;
  absl::node_hash_map<std::string, Family> families_;
};

}  // namespace viewshed::sources::dbt
