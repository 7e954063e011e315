#pragma once

#include <absl/container/btree_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "sources/embedded/traced_text.h"

namespace viewshed::sources::embedded {

struct Variable {
  /// An array's items. Otherwise the value, or each SQL text that a branch of the script may have left in it.
  std::vector<TracedText> texts;
  bool is_array = false;

  [[nodiscard]] std::size_t bytes() const;
};

/// The variables of a script, and the files that it wrote. A branch or a subshell keeps its changes in a layer.
class ShellVariables {
 public:
  using Layer = absl::btree_map<std::string, Variable>;

  /// The name under which a file's contents are kept. No variable can have it.
  [[nodiscard]] static std::string file(std::string_view path);

  /// Null if the script never set it.
  [[nodiscard]] const Variable* find(std::string_view name) const;
  void set(std::string_view name, Variable variable);
  /// Its value is no longer known.
  void forget(std::string_view name, std::uint32_t origin);
  /// Forgets every variable that holds no SQL, and returns how many it looked at.
  std::size_t forget_settings(std::uint32_t origin);

  [[nodiscard]] std::size_t depth() const { return layers_.size(); }
  void open_layer() { layers_.emplace_back(); }
  [[nodiscard]] Layer close_layer();
  /// Only the files outlive a subshell.
  void close_subshell();
  /// Takes the changes of branches of which exactly one ran, and returns the bytes that it went through.
  std::size_t merge(const std::vector<Layer>& branches, std::uint32_t origin);

 private:
  std::vector<Layer> layers_ = std::vector<Layer>(1);
};

}  // namespace viewshed::sources::embedded
