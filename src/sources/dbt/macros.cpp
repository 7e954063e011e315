#include "sources/dbt/macros.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "sources/dbt/jinja/tokens.h"
#include "sources/dbt/paths.h"
#include "sources/dbt/target.h"
#include "sources/definitions.h"

namespace viewshed::sources::dbt {
namespace {

using jinja::Token;

/// What Jinja, Python and dbt give, and what sends no statement of its own making.
bool is_harmless_call(std::string_view name) {
  static const auto* const names = new absl::flat_hash_set<std::string_view>(absl::StrSplit(
      "and append as_bool config debug default dict dispatch elif else endswith env_var extend format fromjson "
      "fromyaml get get_columns_in_relation get_relation if in include info int is_incremental items join keys length "
      "list load_relation load_result log lower lstrip macro map namespace not now or pop print quote "
      "raise_compiler_error range ref reject rejectattr render replace return round rstrip run_query select selectattr "
      "set sort source split startswith statement strftime string strip tojson trim unique update upper values var "
      "warn "
      "zip",
      ' '));
  return names->contains(name);
}

/// `spark__m` and `default__m` are what a call of `m` may come to.
std::string family_of(std::string_view name) {
  const std::size_t mark = name.find("__");
  return std::string(mark == std::string_view::npos || mark == 0 ? name : name.substr(mark + 2));
}

Macros::Reach own_reach(const Place& text, std::span<const std::string> calls) {
  const auto runs = [](const std::string& name) { return name == "run_query" || name == "statement"; };
  return {may_define(text.text()), may_read_by_path(text), std::ranges::any_of(calls, runs)};
}

/// The same size, with blanks for the comments of Jinja and the lines that are comments of SQL.
std::string without_remarks(std::string_view code) {
  std::string text(code);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = code.substr(at);
    const std::string_view close = rest.starts_with("{#") ? "#}" : (rest.starts_with("-- ") ? "\n" : "");
    if (close.empty()) continue;
    const std::size_t size = std::min(rest.find(close), rest.size());
    text.replace(at, size, size, ' ');
    at += size;
  }
  return text;
}

void widen(Macros::Reach& reach, const Macros::Reach& more) {
  reach.defines |= more.defines;
  reach.reads_by_path |= more.reads_by_path;
  reach.runs_statements |= more.runs_statements;
}

}  // namespace

std::vector<Block> find_blocks(const Place& file, std::string_view word) {
  const std::vector<Token> tokens = jinja::tokenize(file);
  const std::string end_word = absl::StrCat("end", word);
  std::vector<Block> blocks;
  std::optional<Block> open;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (open && !open->body.source && tokens[i].kind == Token::Kind::kClose) {
      open->body = file.at({tokens[i].span.end, tokens[i].span.end});
    }
    if (tokens[i].kind != Token::Kind::kOpenStatement) continue;
    if (!open && tokens[i + 1].is(word)) open = Block{tokens[i + 2].value, file.at(tokens[i].span)};
    if (!open || !open->body.source || !tokens[i + 1].is(end_word)) continue;
    open->body.span.end = tokens[i].span.begin;
    open->whole.span.end = tokens[i + 2].span.end;
    blocks.push_back(*std::exchange(open, std::nullopt));
  }
  return blocks;
}

std::vector<std::string> calls_in(const Place& text) {
  const std::vector<Token> tokens = jinja::tokenize(text);
  std::vector<std::string> calls;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].kind != Token::Kind::kName || !tokens[i + 1].is("(")) continue;
    const bool dispatches = tokens[i].is("dispatch") && tokens[i + 2].kind == Token::Kind::kString;
    calls.push_back(tokens[dispatches ? i + 2 : i].value);
  }
  return calls;
}

bool may_define(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(text);
  for (const std::string_view word : absl::StrSplit(lower, absl::ByAnyChar(" \t\r\n;'\"(){}/"))) {
    if (word == "create" || word == "alter" || word == "grant" || word == "revoke" || word == "deny") return true;
  }
  return false;
}

void Macros::add(const std::string& name, Place text, bool is_of_project) {
  Family& family = families_[family_of(name)];
  std::vector<std::string> calls = calls_in(text);
  widen(family.reach, own_reach(text, calls));
  std::ranges::move(calls, std::back_inserter(family.calls));
  if (is_of_project) own_.try_emplace(name, Own{std::move(text)});
}

void Macros::add_missing(Macros other) { families_.merge(other.families_); }

const Place* Macros::own_text(std::string_view name) const {
  const auto found = own_.find(name);
  return found == own_.end() ? nullptr : &found->second.text;
}

const jinja::Node* Macros::own_definition(std::string_view name) const {
  const auto found = own_.find(name);
  if (found == own_.end()) return nullptr;
  std::optional<jinja::Template>& parsed = found->second.parsed;
  if (!parsed) parsed = jinja::parse_template(found->second.text);
  const std::vector<jinja::Node>& nodes = parsed->root.children;
  const auto macro = std::ranges::find(nodes, jinja::Node::Kind::kMacro, &jinja::Node::kind);
  return parsed->error || macro == nodes.end() ? nullptr : &*macro;
}

std::vector<std::string> Macros::own_names() const {
  std::vector<std::string> names;
  names.reserve(own_.size());
  for (const auto& [name, own] : own_) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

std::vector<Place> Macros::definitions_apart_from(std::span<const Place> callers) const {
  std::vector<std::string> waiting;
  for (const Place& caller : callers) std::ranges::move(calls_in(caller), std::back_inserter(waiting));
  absl::flat_hash_set<std::string> reached;
  while (!waiting.empty()) {
    const auto family = families_.find(family_of(waiting.back()));
    waiting.pop_back();
    if (family == families_.end() || !reached.insert(family->first).second) continue;
    waiting.insert(waiting.end(), family->second.calls.begin(), family->second.calls.end());
  }
  std::vector<Place> definitions;
  for (const std::string& name : own_names()) {
    const std::size_t mark = name.find("__");
    if (reached.contains(family_of(name)) || (mark != std::string::npos && is_other_engine(name.substr(0, mark))))
      continue;
    const Place& text = own_.at(name).text;
    if (const std::optional<std::size_t> found = find_definition(without_remarks(text.text()))) {
      const auto at = static_cast<std::uint32_t>(text.span.begin + *found);
      definitions.push_back(text.at({at, at + 1}));
    }
  }
  return definitions;
}

Macros::Reach Macros::reach_of(const Place& text) const {
  std::vector<std::string> waiting = calls_in(text);
  Reach reach = own_reach(text, waiting);
  absl::flat_hash_set<std::string> seen;
  while (!waiting.empty()) {
    const std::string name = family_of(waiting.back());
    waiting.pop_back();
    // dbt's own `statement` and `run_query` are in a manifest too, and their text is not what they send.
    if (!seen.insert(name).second || (is_harmless_call(name) && !own_.contains(name))) continue;
    if (const auto family = families_.find(name); family != families_.end()) {
      widen(reach, family->second.reach);
      waiting.insert(waiting.end(), family->second.calls.begin(), family->second.calls.end());
    } else if (reach.unknown_macro.empty()) {
      reach.unknown_macro = name;
    }
  }
  return reach;
}

}  // namespace viewshed::sources::dbt
