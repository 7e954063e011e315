#include "sources/script/path_uses.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <optional>
#include <string>

#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

/// ``delta.`/mnt/t` ``, where `i` is the quoted name.
std::optional<catalog::PathUse> path_as_table(const Tokens& tokens, std::size_t i) {
  const std::string_view path = tokens.value(i);
  const bool is_absolute = path.starts_with('/') || absl::StrContains(path, ":/");
  const bool may_be_path = absl::StrContains(path, '/') || absl::StrContains(path, "${");
  if (!tokens.is(i - 1, {"."}) || !(is_absolute || (may_be_path && is_file_format(tokens.value(i - 2))))) {
    return std::nullopt;
  }
  const std::size_t before = i - 3;
  const bool writes = tokens.is(before, {"into", "overwrite", "update", "optimize", "vacuum", "restore", "delta"}) ||
                      (tokens.is(before, {"from"}) && tokens.is(before - 1, {"delete"})) ||
                      (tokens.is(before, {"table", "exists"}) &&
                       tokens.is(0, {"insert", "create", "replace", "alter", "drop", "truncate", "restore", "reorg"}));
  return catalog::PathUse{std::string(path), absl::AsciiStrToLower(tokens.value(i - 2)), writes};
}

/// `i` is a string.
std::optional<catalog::PathUse> path_as_string(const Tokens& tokens, std::size_t i) {
  const std::size_t before = i - (tokens.is(i - 1, {"=", "=>"}) ? 2 : 1);
  const bool is_first_argument = tokens.is(before, {"("}) || tokens.is(before, {"path"});
  const std::size_t function = before - (tokens.is(before, {"path"}) ? 2 : 1);
  const bool reads = (is_first_argument && tokens.is(function, {"read_files", "cloud_files"})) ||
                     tokens.is(before, {"inpath"}) || (tokens.is(before, {"from"}) && tokens.is(0, {"copy"}));
  const bool writes =
      tokens.is(before, {"directory"}) ||
      (tokens.is(0, {"insert"}) && is_one_of(tokens.value(before), {"path"}) && tokens.is(before - 2, {"options"})) ||
      (tokens.is(before, {"to"}) && tokens.is(0, {"export", "unload"})) ||
      (tokens.is(before, {"vacuum", "optimize"}) && before == 0);
  if ((!reads && !writes) || tokens.is(i + 1, {"||"})) return std::nullopt;
  std::string path(tokens.value(i));
  if (tokens.is(before - 1, {"local"}) && path.starts_with('/')) path.insert(0, "file:");
  return catalog::PathUse{.uri = std::move(path), .writes = writes};
}

}  // namespace

void add_path_uses(const Place& statement, const Syntax& syntax, std::vector<catalog::PathUse>& uses) {
  const std::string_view text = statement.text();
  if (text.find_first_of("/$") == std::string_view::npos) return;
  if (!mentions(text, {".`", "_files", "inpath", "copy", "directory", "export", "unload", "vacuum", "optimize"}))
    return;
  const Tokens tokens(statement, syntax);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    std::optional<catalog::PathUse> use;
    if (tokens.is(i, parser::Lexeme::Kind::kQuotedName)) use = path_as_table(tokens, i);
    if (tokens.is(i, parser::Lexeme::Kind::kString)) use = path_as_string(tokens, i);
    if (!use) continue;
    use->place = statement.at(tokens[i].span);
    uses.push_back(*std::move(use));
  }
}

}  // namespace viewshed::sources::script
