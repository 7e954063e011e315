#include "sources/definitions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "base/words.h"
#include "sources/script/words.h"

namespace viewshed::sources {
namespace {

/// The first words of what may be a statement, in lower case. `(`, `)`, `,` and `;` are words of their own.
class FirstWords {
 public:
  using Choices = std::initializer_list<std::string_view>;

  explicit FirstWords(std::string_view text) {
    constexpr std::size_t kMostWords = 32;
    constexpr std::size_t kMostBytes = 1024;
    const std::string plain = absl::StrReplaceAll(text.substr(0, kMostBytes),
                                                  {{"\u00A0", " "}, {"\u2007", " "}, {"\u202F", " "}, {"\u3000", " "}});
    text = plain;
    std::string word;
    for (std::size_t i = 0; i <= text.size() && words_.size() < kMostWords; ++i) {
      const char c = i < text.size() ? text[i] : ' ';
      // In a program's string, a line break is written \n.
      const bool is_escape = c == '\\' && i + 1 < text.size() && absl::StrContains("nrt\r\n", text[i + 1]);
      const bool is_mark = absl::StrContains("(),;", c);
      if (!is_escape && !is_mark && !absl::ascii_isspace(static_cast<unsigned char>(c))) {
        word += absl::ascii_tolower(static_cast<unsigned char>(c));
        continue;
      }
      if (!word.empty()) words_.push_back(std::exchange(word, {}));
      if (is_mark) words_.emplace_back(1, c);
      if (is_escape) ++i;
    }
  }

  bool is_definition() {
    if (take({"create"})) return creates();
    if (take({"apply", "auto"})) return take({"changes", "cdc"}) && take({"into"}) && take_name() && take({"from"});
    if (take({"alter"})) return take({"table", "view", "database", "schema"}) && take_name() && alters();
    return take({"grant", "revoke", "deny"}) && grants();
  }

 private:
  /// Without the quotes and `+` with which a program joins its strings.
  std::string_view peek() {
    constexpr std::string_view kJoiners = "\"'+\\";
    for (; next_ < words_.size(); ++next_) {
      const std::string_view word = words_[next_];
      const std::size_t begin = word.find_first_not_of(kJoiners);
      if (begin != std::string_view::npos) return word.substr(begin, word.find_last_not_of(kJoiners) + 1 - begin);
    }
    return {};
  }

  bool take(Choices choices) {
    if (std::ranges::find(choices, peek()) == choices.end()) return false;
    ++next_;
    return true;
  }

  /// A quote or a placeholder, where prose would have a word.
  [[nodiscard]] bool is_at_code() const {
    return next_ < words_.size() && absl::StrContains("\"'`%{$#@", words_[next_].front());
  }

  bool take_name() {
    while (take({"if", "not", "exists"})) {
    }
    const std::string_view name = peek();
    if (name.empty() || absl::StrContains("(),;<.", name.front())) return false;
    // A placeholder may hold spaces, and a program may join a name from parts.
    int open = 0;
    do {
      const std::string& word = words_[next_++];
      open += static_cast<int>(std::ranges::count(word, '{') - std::ranges::count(word, '}'));
    } while (!peek().empty() && (open > 0 || peek().starts_with('.') || words_[next_ - 1].ends_with('.')) &&
             !is_at_clause());
    return true;
  }

  bool is_at_clause() {
    const std::string_view word = peek();
    return word == "(" || word == "as";
  }

  /// One that stands for a keyword, as in `CREATE {kind} name`.
  bool take_placeholder() {
    const std::string_view word = peek();
    return !word.empty() && absl::StrContains("${%", word.front()) && take_name();
  }

  bool creates() {
    while (
        take({"or", "replace", "refresh", "external", "temporary", "temp", "global", "live", "streaming", "incremental",
              "materialized", "managed", "transactional", "protected", "multi", "dialect", "private", "recursive"})) {
    }
    if (take_placeholder()) {
      const std::size_t name = next_;
      if (take_name() && describes_relation()) return true;
      next_ = name;
      return creates();
    }
    if (take({"table", "view"})) return is_at_joined_name() || (take_name() && describes_relation());
    if (take({"database", "schema"})) return take_name() && describes_place();
    if (!take({"function", "macro"}) || !take_name()) return false;
    return take({"as"}) ? is_at_code() : std::ranges::count(words_, "returns") > 0 && take({"("});
  }

  /// As in `"CREATE VIEW " + name`.
  [[nodiscard]] bool is_at_joined_name() const {
    if (next_ + 1 >= words_.size()) return false;
    const std::string& word = words_[next_];
    return word.starts_with("\"+") || word.starts_with("'+") ||
           ((word == "\"" || word == "'") && absl::StrContains("+.|", words_[next_ + 1].front()));
  }

  bool describes_place() {
    if (take({"location", "comment", "managedlocation"})) return is_at_code();
    return (take({"managed"}) && take({"location"})) || (take({"with"}) && take({"(", "dbproperties"}));
  }

  bool describes_relation() {
    if (take({"("})) return lists_columns();
    if (take({"as"})) return is_at_code() || take({"select", "with", "(", "values", "from", "table"});
    if (take({"using"})) {
      return is_at_code() || absl::StrContains(peek(), '.') ||
             take({"delta", "parquet", "csv", "json", "orc", "avro", "iceberg", "hudi", "text", "jdbc", "hive"});
    }
    if (take({"like"})) return take_name() && (take({";"}) || describes_relation());
    if (take({"stored", "partitioned", "cluster", "clustered"})) return take({"as", "by"});
    if (take({"shallow", "deep", "row", "security"})) return take({"clone", "format", "definer", "invoker"});
    if (take({"tblproperties", "options"})) return take({"("});
    return describes_place();
  }

  /// A name and a type, or the names of a view's columns.
  bool lists_columns() {
    if (is_at_code() || peek().starts_with("--")) return true;
    if (!take_name()) return false;
    if (take({",", ")", "comment"})) return std::ranges::count(words_, "as") > 0;
    const std::string_view type = peek();
    return std::ranges::any_of(Choices{"int",  "bigint",    "smallint", "tinyint", "long", "string",  "varchar",
                                       "char", "double",    "float",    "real",    "dec",  "numeric", "bool",
                                       "date", "timestamp", "binary",   "array",   "map",  "struct",  "variant"},
                               [&](std::string_view start) { return type.starts_with(start); });
  }

  bool alters() {
    if (take({"partition"})) return take({"("});
    if (take({"as"})) return take({"select", "with"});
    if (take({"rename", "owner"})) return take({"to"});
    return take({"set", "add"}) && take({"location", "owner", "partition", "if", "tblproperties", "serdeproperties"});
  }

  bool grants() {
    if (take({"role"})) return take_name() && take({"to", "from"}) && take({"user", "group", "role"});
    const Choices privileges = {"select", "all",    "usage",  "modify",  "read_metadata", "create",    "insert",
                                "update", "delete", "use",    "execute", "read",          "write",     "alter",
                                "drop",   "browse", "manage", "apply",   "use_catalog",   "use_schema"};
    if (!take(privileges) && !take_placeholder()) return false;
    while (take(privileges) || take({",", "privileges", "catalog", "schema", "table", "files", "volume", "tag"})) {
    }
    if (take({"("})) {
      while (!peek().empty() && !take({")"})) ++next_;
    }
    if (!take({"on"}) || take({"the", "a", "an", "your", "this", "that", "these", "each", "it", "them"})) return false;
    while (take({"table", "view", "database", "schema", "catalog", "function", "volume", "any", "file", "external",
                 "location", "uri", "server"})) {
    }
    return take({"to", "from"}) || (take_name() && take({"to", "from"}));
  }

  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

}  // namespace

std::optional<std::size_t> find_definition(std::string_view text) {
  for (std::size_t begin = 0; begin < text.size();) {
    if (!is_word_character(text[begin])) {
      const bool is_escape =
          text[begin] == '\\' && begin + 1 < text.size() && absl::StrContains("nrt", text[begin + 1]);
      begin += is_escape ? 2 : 1;
      continue;
    }
    const std::string_view rest = text.substr(begin);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
    const bool is_verb =
        std::ranges::any_of(FirstWords::Choices{"create", "alter", "apply", "auto", "grant", "revoke", "deny"},
                            [&](std::string_view verb) { return absl::EqualsIgnoreCase(word, verb); });
    if (is_verb && FirstWords(rest).is_definition()) return begin;
    begin += word.size();
  }
  return std::nullopt;
}

std::optional<std::size_t> find_path_query(std::string_view text) {
  constexpr std::size_t kReach = 256;
  const auto take_last_word = [](std::string_view& before) {
    const std::string_view word(std::find_if_not(before.rbegin(), before.rend(), is_word_character).base(),
                                before.end());
    before.remove_suffix(word.size());
    return word;
  };
  for (std::size_t at = text.find_first_of(".("); at != std::string_view::npos; at = text.find_first_of(".(", at + 1)) {
    const std::string_view rest = text.substr(at);
    const bool is_call = rest.starts_with('(');
    if (!is_call && !rest.starts_with(".`") && !rest.starts_with(".\\`")) continue;
    std::string_view before = text.substr(at - std::min(at, kReach), std::min(at, kReach));
    const std::string_view source = take_last_word(before);
    if (is_call ? !is_one_of(source, {"read_files", "cloud_files"}) : !script::is_file_format(source)) continue;
    // It is a common name for a catalog.
    if (absl::EqualsIgnoreCase(source, "iceberg") && !absl::StrContains(rest.substr(0, kReach), '/')) continue;
    before = before.substr(0, before.find_last_not_of(" \t\r\n\u00A0") + 1);
    const std::string_view keyword = take_last_word(before);
    if (is_one_of(keyword, {"from", "join", "stream"})) return static_cast<std::size_t>(keyword.data() - text.data());
  }
  return std::nullopt;
}

}  // namespace viewshed::sources
