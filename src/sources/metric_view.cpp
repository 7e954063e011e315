#include "sources/metric_view.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "catalog/metric_view.h"
#include "parser/parser.h"
#include "sources/formats/yaml.h"
#include "sources/placed_text.h"

namespace viewshed::sources {
namespace {

/// Writes `FROM source LEFT JOIN … SELECT dimensions, measures WHERE filter GROUP BY ALL`, which is the order of the
/// YAML.
class MetricQuery {
 public:
  MetricQuery(const Place& yaml, const Syntax& syntax) : yaml_(yaml), syntax_(syntax), text_(yaml) {}

  /// The first thing that was not understood.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  Place write(const Value& view) {
    check_keys(view, {"version", "comment", "source", "filter", "joins", "dimensions", "fields", "measures",
                      "materialization"});
    text_.add("FROM ");
    add_source(view);
    text_.add(" AS source");
    add_joins(view, {kSource});
    std::string_view separator = " SELECT ";
    for (const std::string_view key : {"dimensions", "fields", "measures"}) {
      for (const Value& column : list(view, key)) {
        text_.add(std::exchange(separator, ", "));
        add_column(column);
      }
    }
    if (separator != ", ") refuse("its YAML has no dimensions and no measures");
    if (!view["filter"].is_null()) {
      text_.add(separator == ", " ? " WHERE " : " SELECT * WHERE ");
      add_expression(view, "filter", {kSource});
    }
    if (separator == ", ") text_.add(" GROUP BY ALL");
    return std::move(text_).finish();
  }

 private:
  /// Joins are known by their aliases in the query. A scope lists the tables whose joins a name may start with.
  using Scope = std::vector<std::string>;
  static constexpr const char* kSource = "source";

  void refuse(std::string reason) {
    if (fault_.empty()) fault_ = std::move(reason);
  }

  void check_keys(const Value& object, std::initializer_list<std::string_view> known) {
    for (const Value& member : object.children) {
      if (std::ranges::find(known, member.key) == known.end()) {
        refuse(absl::StrCat("its YAML has the key `", member.key, "`, which is not known"));
      }
    }
  }

  std::span<const Value> list(const Value& object, std::string_view key) {
    const Value& value = object[key];
    if (value.is_array()) return value.children;
    if (!value.is_null()) refuse(absl::StrCat("`", key, "` in its YAML is not a list"));
    return {};
  }

  [[nodiscard]] Place place_of(const Value& value) const {
    const std::string_view written = yaml_.at(value.span).text();
    if (!written.starts_with('|') && !written.starts_with('>')) return yaml_.at(value.span);
    // A block's text starts on the next line.
    const std::size_t start = std::min(written.find_first_not_of(" \r\n", written.find('\n')), written.size());
    return yaml_.at({value.span.begin + static_cast<std::uint32_t>(start), value.span.end});
  }

  /// A piece must parse on its own, or it could swallow those after it.
  void add_checked(std::string_view sql, std::string_view alone, const Value& origin) {
    const parser::Parsed parsed = parser::parse_query_or_expression(Place::whole("", std::string(alone)), syntax_);
    if (parsed.error) refuse(absl::StrCat("`", origin.key, "` in its YAML does not parse: ", parsed.error->message));
    text_.add(sql, place_of(origin));
  }

  std::string_view required(const Value& object, std::string_view key) {
    std::string_view text = absl::StripAsciiWhitespace(object[key].text);
    if (text.ends_with(';')) text.remove_suffix(1);
    if (text.empty()) refuse(absl::StrCat("its YAML lacks `", key, "`"));
    return text;
  }

  void add_source(const Value& object) {
    const std::string_view source = required(object, "source");
    if (!parser::parse_name(source, syntax_).empty()) return text_.add(source, place_of(object["source"]));
    text_.add("(");
    add_checked(source, source, object["source"]);
    text_.add(")");
  }

  void add_joins(const Value& parent, const Scope& outer) {
    for (const Value& join : list(parent, "joins")) {
      check_keys(join, {"name", "source", "on", "using", "joins", "cardinality", "rely"});
      const std::string name = absl::AsciiStrToLower(required(join, "name"));
      // Two branches of a snowflake may each have a `nation`.
      const std::string alias = aliases_.insert(name).second ? name : absl::StrCat(outer.back(), ".", name);
      joins_[{outer.back(), name}] = alias;
      text_.add(" LEFT JOIN ");
      add_source(join);
      text_.add(absl::StrCat(" AS ", spelled(alias), " ON "));
      add_condition(join, alias, outer);
      Scope inner = outer;
      inner.push_back(alias);
      add_joins(join, inner);
    }
  }

  void add_condition(const Value& join, const std::string& alias, const Scope& outer) {
    if (!join.has("using")) return add_expression(join, "on", outer);
    std::vector<std::string> equalities;
    for (const Value& column : list(join, "using")) {
      const std::string name = spelled(column.text);
      equalities.push_back(absl::StrCat(spelled(outer.back()), ".", name, " = ", spelled(alias), ".", name));
    }
    text_.add(absl::StrJoin(equalities, " AND "));
  }

  void add_column(const Value& column) {
    check_keys(column, {"name", "expr", "comment", "display_name", "format", "synonyms", "window"});
    add_expression(column, "expr", {kSource});
    if (column.has("name")) text_.add(absl::StrCat(" AS ", spelled(column["name"].text)));
  }

  void add_expression(const Value& object, std::string_view key, const Scope& scope) {
    const std::string sql = with_aliases(required(object, key), scope);
    add_checked(sql, absl::StrCat("SELECT ", sql), object[key]);
  }

  /// Puts its alias in the place of each path of joins, such as `customer.nation` in `customer.nation.name`.
  [[nodiscard]] std::string with_aliases(std::string_view expression, const Scope& scope) const {
    const std::vector<parser::Lexeme> words = parser::lex(Place::whole("", std::string(expression)), syntax_);
    const auto is_dot = [&](std::size_t at) { return at < words.size() && words[at].span.in(expression) == "."; };
    const auto join_at = [&](const std::string& parent, std::size_t at) -> const std::string* {
      if (!is_dot(at + 1)) return nullptr;
      const std::string_view name = words[at].value.empty() ? words[at].span.in(expression) : words[at].value;
      const auto found = joins_.find(std::pair(parent, absl::AsciiStrToLower(name)));
      return found == joins_.end() ? nullptr : &found->second;
    };
    std::string result;
    std::uint32_t copied = 0;
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (at > 0 && is_dot(at - 1)) continue;
      const std::string* alias = nullptr;
      for (auto parent = scope.rbegin(); parent != scope.rend() && alias == nullptr; ++parent)
        alias = join_at(*parent, at);
      if (alias == nullptr) continue;
      result += Span{copied, words[at].span.begin}.in(expression);
      for (; join_at(*alias, at + 2) != nullptr; at += 2) alias = join_at(*alias, at + 2);
      result += spelled(*alias);
      copied = words[at].span.end;
    }
    return absl::StrCat(result, expression.substr(copied));
  }

  [[nodiscard]] std::string spelled(std::string_view name) const {
    const bool is_quoted = name.starts_with('`') && parser::parse_name(name, syntax_).size() == 1;
    return is_quoted || parser::is_plain_name(name) ? std::string(name) : quote_name(name, syntax_);
  }

  const Place& yaml_;
  Syntax syntax_;
  PlacedText text_;
  std::string fault_;
  absl::flat_hash_set<std::string> aliases_ = {kSource};
  /// From a table's alias and the name of one of its joins to the alias of that join.
  absl::flat_hash_map<std::pair<std::string, std::string>, std::string> joins_;
};

}  // namespace

void decode_metric_view(catalog::View& view) {
  const std::string_view body = view.body.text();
  const bool is_quoted = body.size() >= 4 && body.starts_with("$$") && body.ends_with("$$");
  if (!is_quoted && (body.empty() || !catalog::is_metric_view(view))) return;
  const std::uint32_t quote = is_quoted ? 2 : 0;
  const Place yaml = view.body.at({view.body.span.begin + quote, view.body.span.end - quote});
  catalog::set_property(view.properties, {std::string(catalog::kMetricViewProperty), "true", view.place});
  view.syntax.dialect = Dialect::kSpark;

  std::vector<Value> documents;
  const std::optional<Problem> problem = read_yaml(yaml, [&](Value value) { documents.push_back(std::move(value)); });
  std::string fault;
  if (problem) {
    fault = absl::StrCat("its YAML does not parse: ", problem->message);
  } else if (documents.size() != 1 || !documents[0].is_object()) {
    fault = "its YAML is not one map of keys";
  } else {
    MetricQuery query(yaml, view.syntax);
    view.body = query.write(documents[0]);
    fault = query.fault();
  }
  if (view.declined.empty()) view.declined = std::move(fault);
}

}  // namespace viewshed::sources
