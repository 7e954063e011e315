#include "sources/embedded/shell_variables.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

bool is_file_name(std::string_view name) { return name.starts_with('>'); }

bool holds_sql(const Variable& variable) {
  return std::ranges::any_of(variable.texts, starts_like_sql, &TracedText::text);
}

bool have_same_texts(const Variable& one, const Variable& other) {
  return std::ranges::equal(one.texts, other.texts, {}, &TracedText::text, &TracedText::text);
}

/// Each text once.
Variable all_of_them(const std::vector<const Variable*>& outcomes) {
  Variable all{.is_array = outcomes[0]->is_array};
  absl::flat_hash_set<std::string_view> seen;
  for (const Variable* outcome : outcomes) {
    for (const TracedText& text : outcome->texts) {
      if (seen.insert(text.text()).second) all.texts.push_back(text);
    }
  }
  return all;
}

}  // namespace

std::size_t Variable::bytes() const {
  std::size_t sum = 0;
  for (const TracedText& text : texts) sum += sizeof(TracedText) + text.size();
  return sum;
}

std::string ShellVariables::file(std::string_view path) {
  return absl::StrCat(">", path.starts_with("./") ? path.substr(2) : path);
}

const Variable* ShellVariables::find(std::string_view name) const {
  for (const Layer& layer : layers_ | std::views::reverse) {
    if (const auto found = layer.find(name); found != layer.end()) return &found->second;
  }
  return nullptr;
}

void ShellVariables::set(std::string_view name, Variable variable) {
  layers_.back().insert_or_assign(std::string(name), std::move(variable));
}

void ShellVariables::forget(std::string_view name, std::uint32_t origin) {
  set(name, {{TracedText::placeholder(is_file_name(name) ? "file" : name, origin, TracedText::Unknown::kVariable)}});
}

std::size_t ShellVariables::forget_settings(std::uint32_t origin) {
  std::vector<std::string> names;
  for (const Layer& layer : layers_) std::ranges::copy(layer | std::views::keys, std::back_inserter(names));
  for (const std::string& name : names) {
    if (!is_file_name(name) && !holds_sql(*find(name))) forget(name, origin);
  }
  return names.size();
}

ShellVariables::Layer ShellVariables::close_layer() {
  Layer layer = std::move(layers_.back());
  layers_.pop_back();
  return layer;
}

void ShellVariables::close_subshell() {
  for (auto& [name, variable] : close_layer()) {
    if (is_file_name(name)) set(name, std::move(variable));
  }
}

std::size_t ShellVariables::merge(const std::vector<Layer>& branches, std::uint32_t origin) {
  absl::btree_map<std::string_view, std::vector<const Variable*>> changed;
  for (const Layer& branch : branches) {
    for (const auto& [name, variable] : branch) changed[name].push_back(&variable);
  }
  std::size_t bytes = 0;
  for (auto& [name, outcomes] : changed) {
    const Variable* before = outcomes.size() < branches.size() ? find(name) : nullptr;
    const bool is_always_set = outcomes.size() == branches.size() || before != nullptr;
    if (before != nullptr) outcomes.insert(outcomes.begin(), before);
    bool agree = true;
    bool any_holds_sql = false;
    for (const Variable* outcome : outcomes) {
      bytes += outcome->bytes();
      agree = agree && have_same_texts(*outcome, *outcomes[0]);
      any_holds_sql = any_holds_sql || holds_sql(*outcome);
    }
    if (agree && is_always_set) {
      set(name, *outcomes[0]);
    } else if (any_holds_sql) {
      set(name, all_of_them(outcomes));
    } else {
      forget(name, origin);
    }
  }
  return bytes;
}

}  // namespace viewshed::sources::embedded
