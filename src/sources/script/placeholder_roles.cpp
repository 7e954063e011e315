#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "sources/script/placeholders.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

/// Tells what each placeholder stands for from the tokens around it. A placeholder is a value only where that is
/// plain; anywhere else it could be a table or a subquery.
class RoleFinder {
 public:
  /// In `tokens`, each placeholder is spelled as a word of its length.
  RoleFinder(std::string_view statement, const Tokens& tokens) : statement_(statement), tokens_(tokens) {}

  /// Takes the placeholders in order. False if it is none after all.
  bool settle(Placeholder& placeholder) {
    while (at_ < tokens_.size() && tokens_[at_].span.end <= placeholder.span.begin) pass_token();
    if (at_ == tokens_.size() || tokens_[at_].span.begin > placeholder.span.begin) return false;
    placeholder.token = tokens_[at_].span;
    if (!role_) role_ = role_of_token();
    placeholder.role = *role_;
    if (tokens_.is(at_, Kind::kString)) return settle_in_string(placeholder);
    return tokens_.is(at_, Kind::kQuotedName) ? settle_in_name(placeholder) : settle_bare(placeholder);
  }

 private:
  using Kind = parser::Lexeme::Kind;
  using Form = Placeholder::Form;
  using Role = Placeholder::Role;

  /// What a pair of parentheses holds.
  struct Group {
    enum class Holds : std::uint8_t { kOther, kArguments, kProperties, kPartition };
    Holds holds = Holds::kOther;
    /// Its current item gives a path or a table's name.
    bool gives_path = false;
    /// It lies within such an item.
    bool is_in_path = false;
    bool awaits_upper_bound = false;
  };

  [[nodiscard]] Group group_opened() const {
    using enum Group::Holds;
    const std::size_t opener = at_ - 1;
    Group group{.is_in_path = is_path_position()};
    if (tokens_.is(opener, {"options", "tblproperties", "serdeproperties", "dbproperties", "properties", "with"})) {
      group.holds = kProperties;
    } else if (tokens_.is(opener, {"partition"})) {
      group.holds = kPartition;
    } else if (tokens_.is(opener, Kind::kName) ||
               (tokens_.is(opener, Kind::kKeyword) && !tokens_.is(opener, {"as", "exists", "select", "where", "having",
                                                                           "on", "and", "or", "not", "all", "by"}))) {
      group.holds = kArguments;
    }
    const std::string name = absl::AsciiStrToLower(tokens_.text(opener));
    group.gives_path = name.starts_with("hudi_") ||
                       is_one_of(name, {"identifier", "read_files", "cloud_files", "table_changes", "event_log"});
    group.is_in_path |= name == "in_file";
    return group;
  }

  void pass_token() {
    if (tokens_.is(at_, {"("})) {
      groups_.push_back(group_opened());
    } else if (tokens_.is(at_, {")"}) && groups_.size() > 1) {
      groups_.pop_back();
    } else if (tokens_.is(at_, {","})) {
      groups_.back().gives_path = false;
    } else if (tokens_.is(at_, {"select"})) {
      groups_.back().holds = Group::Holds::kOther;
    }
    bool& awaits_upper_bound = groups_.back().awaits_upper_bound;
    is_upper_bound_ = awaits_upper_bound && tokens_.is(at_, {"and"});
    awaits_upper_bound = tokens_.is(at_, {"between"}) || (awaits_upper_bound && !is_upper_bound_);
    role_.reset();
    ++at_;
  }

  [[nodiscard]] bool is_path_position() const {
    const Group& group = groups_.back();
    if (group.gives_path || group.is_in_path) return true;
    if (tokens_.is(at_ - 1, {"from"})) return tokens_.is(0, {"copy"});
    if (group.holds != Group::Holds::kProperties && !tokens_.is(at_ - 1, {"=>"})) {
      return tokens_.is(at_ - 1, {"location", "managedlocation", "inpath", "directory", "uri", "jar"});
    }
    const std::string key = absl::AsciiStrToLower(tokens_.value(at_ - (tokens_.is(at_ - 1, {"=", "=>"}) ? 2 : 1)));
    return key.ends_with("path") || key.ends_with("paths") || key.ends_with("location");
  }

  /// Whether the token is part of the name of a table, a database or a principal, and so of no column.
  [[nodiscard]] bool is_in_object_name() const {
    constexpr int kMostQualifiers = 3;
    std::size_t first = at_;
    for (int i = 0; i < kMostQualifiers && tokens_.is(first - 1, {"."}); ++i) first -= 2;
    return tokens_.is(first - 1, {"from", "join", "table", "view", "into", "exists", "database", "schema", "catalog",
                                  "function", "use", "to", "update", "clone", "user", "group", "role"}) ||
           (tokens_.is(first - 1, {"on"}) && tokens_.is(0, {"grant", "revoke", "deny"}));
  }

  [[nodiscard]] bool is_operator(std::size_t i) const {
    return tokens_.is(i, {"=", "==", "<>", "!=", "<",  "<=",      ">",    ">=",    "<=>",   "+",     "-",
                          "*", "/",  "%",  "||", "=>", "between", "like", "ilike", "rlike", "regexp"});
  }

  [[nodiscard]] bool is_value_position() const {
    const std::size_t before = at_ - 1;
    const std::size_t after = at_ + 1;
    if (is_upper_bound_ || is_operator(before) || is_operator(after) || tokens_.is(after, {"in", "is", "::"}) ||
        tokens_.is(before, {"limit", "offset", "interval", "when", "then", "else", "of", "default", "["}) ||
        tokens_.is(after, {"preceding", "following"})) {
      return true;
    }
    if (tokens_.is(after, {"as"})) return tokens_.is(before, {"select", ",", "("});
    return groups_.back().holds == Group::Holds::kArguments && tokens_.is(before, {"(", ","}) &&
           tokens_.is(after, {")", ","});
  }

  [[nodiscard]] Role bare_role() const {
    const bool has_letters = tokens_.text(at_).find_first_not_of("_0123456789") != std::string_view::npos;
    if (has_letters || tokens_.is(at_ - 1, {"."}) || tokens_.is(at_ + 1, {".", "("})) return Role::kName;
    if (is_path_position()) return Role::kPath;
    const Group::Holds holds = groups_.back().holds;
    if (tokens_.is(at_ - 1, {"date", "timestamp", "comment"}) ||
        (holds == Group::Holds::kProperties && !tokens_.is(at_ - 1, {"(", ","})) ||
        (holds == Group::Holds::kPartition && is_operator(at_ - 1))) {
      return Role::kText;
    }
    return is_value_position() && !is_in_object_name() ? Role::kValue : Role::kName;
  }

  [[nodiscard]] Role role_of_token() const {
    if (tokens_.is(at_, Kind::kString)) return is_path_position() ? Role::kPath : Role::kValue;
    if (!tokens_.is(at_, Kind::kQuotedName)) return bare_role();
    const bool is_path = tokens_.is(at_ - 1, {"."}) &&
                         (is_file_format(tokens_.value(at_ - 2)) || absl::StrContains(tokens_.value(at_), '/'));
    return is_path ? Role::kPath : Role::kName;
  }

  /// As in `t$files` and `Outer$Inner`.
  [[nodiscard]] bool continues_word(const Placeholder& placeholder) const {
    const char before = placeholder.span.begin == 0 ? ' ' : statement_[placeholder.span.begin - 1];
    return placeholder.form == Form::kDollar && (absl::ascii_isalnum(before) || before == '}');
  }

  /// Azure has containers such as `$web`, and `{2024}` is a glob.
  [[nodiscard]] bool may_be_part_of_path(const Placeholder& placeholder) const {
    const std::string_view rest = statement_.substr(placeholder.span.begin);
    return continues_word(placeholder) || rest.starts_with("$web@") || rest.starts_with("$root@") ||
           rest.starts_with("$logs@") || is_count(placeholder);
  }

  [[nodiscard]] bool is_count(const Placeholder& placeholder) const {
    return placeholder.form == Form::kBraces && absl::ascii_isdigit(statement_[placeholder.span.begin + 1]);
  }

  static bool is_short(const Placeholder& placeholder) {
    return placeholder.form == Form::kDollar || placeholder.form == Form::kBraces;
  }

  bool settle_in_string(Placeholder& placeholder) const {
    const bool is_path = placeholder.role == Role::kPath;
    if (!is_short(placeholder)) return placeholder.form != Form::kParameter;
    placeholder.is_doubtful = !is_path || may_be_part_of_path(placeholder);
    const std::string_view value = tokens_.value(at_);
    const bool is_json = value.starts_with("$.") || value.starts_with("$[") ||
                         statement_.substr(placeholder.span.end).starts_with("\":");
    return !is_count(placeholder) && (is_path || (!is_json && !continues_word(placeholder)));
  }

  bool settle_in_name(Placeholder& placeholder) const {
    const bool is_path = placeholder.role == Role::kPath;
    if (!is_short(placeholder)) return placeholder.form != Form::kParameter;
    const bool is_object = is_path || is_in_object_name();
    placeholder.is_doubtful = !is_object || may_be_part_of_path(placeholder);
    // Columns have names such as `$path` and `$oid`.
    if (placeholder.form == Form::kDollar) return is_path || (is_object && !continues_word(placeholder));
    return !is_count(placeholder);
  }

  bool settle_bare(Placeholder& placeholder) const {
    placeholder.is_bare = true;
    placeholder.is_doubtful = continues_word(placeholder) && statement_[placeholder.span.begin - 1] != '}';
    if (placeholder.form != Form::kParameter) return true;
    // The parser knows a parameter as a value.
    placeholder.is_doubtful = placeholder.role != Role::kPath;
    const std::size_t before = at_ - 1;
    return !tokens_.is(before, Kind::kName) && !tokens_.is(before, Kind::kQuotedName) &&
           !tokens_.is(before, {")", "]"});
  }

  std::string_view statement_;
  const Tokens& tokens_;
  std::size_t at_ = 0;
  /// That of the placeholders in the current token, once it is known.
  std::optional<Role> role_;
  /// The statement itself, then each open pair of parentheses.
  std::vector<Group> groups_ = std::vector<Group>(1);
  /// The last token was the AND of a BETWEEN.
  bool is_upper_bound_ = false;
};

}  // namespace

std::vector<Placeholder> find_placeholders(std::string_view statement, const Syntax& syntax) {
  std::vector<Placeholder> candidates = find_placeholder_forms(statement, syntax.dialect);
  if (candidates.empty()) return candidates;
  std::string spelled(statement);
  for (const Placeholder& candidate : candidates) {
    std::fill_n(spelled.begin() + candidate.span.begin, candidate.span.size(), '_');
  }
  const Tokens tokens(Place::whole("", std::move(spelled)), syntax);
  RoleFinder roles(statement, tokens);
  std::vector<Placeholder> placeholders;
  for (Placeholder& candidate : candidates) {
    if (roles.settle(candidate)) placeholders.push_back(candidate);
  }
  return placeholders;
}

}  // namespace viewshed::sources::script
