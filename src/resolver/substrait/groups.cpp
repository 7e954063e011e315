// Groups and windows.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "resolver/substrait/printer.h"
#include "resolver/substrait/rules.h"

namespace viewshed::resolver::substrait {
namespace {

constexpr std::string_view kWholePhase = R"(,"phase":"AGGREGATION_PHASE_INITIAL_TO_RESULT")";
constexpr std::size_t kMostKeysOfCube = 12;
constexpr std::size_t kMostKeysOfSets = 30;

/// The column that has `value`, among those that follow the first `before`. It is added if none has.
Value column_for(Value value, Values& columns, std::size_t before) {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(columns, value.json, &Value::json) - columns.begin());
  Value result = Builder::field(before + position, value.type);
  if (position == columns.size()) columns.push_back(std::move(value));
  return result;
}

/// Whether the set with the number `set` has that key.
Value has_key(Builder& builder, const std::vector<std::vector<bool>>& sets, std::size_t key, const Value& set) {
  Values operands = {set};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (sets[i][key]) operands.push_back(builder.number(static_cast<std::int64_t>(i)));
  }
  return in_list(builder, operands);
}

/// Hive 2.3 takes the order of a subquery for that of the groups, where its keys are their first ones.
bool splits_groups(const tree::Relation::Select& select) {
  const auto* alias = select.from != nullptr ? select.from->as<tree::Relation::Alias>() : nullptr;
  const auto* order = alias != nullptr ? alias->input->as<tree::Relation::Order>() : nullptr;
  return order != nullptr && order->limit == nullptr && !order->keys.empty() &&
         order->keys.size() < select.group_by.size() && order->keys[0].written != nullptr &&
         order->keys[0].written->clause == ast::SortKey::Clause::kOrder;
}

bool aggregates_over_windows(std::string_view name) {
  return name == "sum" || name == "avg" || name == "count" || name == "min" || name == "max";
}

std::string bound_json(ast::Frame::Bound bound, std::int64_t distance) {
  using enum ast::Frame::Bound;
  if (bound == kUnboundedPreceding || bound == kUnboundedFollowing) return R"({"unbounded":{}})";
  if (bound == kCurrentRow || distance == 0) return R"({"currentRow":{}})";
  return absl::StrCat(R"({")", bound == kPreceding ? "preceding" : "following", R"(":{"offset":")", distance, R"("}})");
}

}  // namespace

Rel Printer::aggregate(const Rel& input, const Values& keys, const Values& measures) {
  std::vector<std::size_t> references(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) references[i] = i;
  std::vector<Type> types = types_of(keys);
  for (const Value& measure : measures) types.push_back(measure.type);
  return rel("aggregate",
             absl::StrCat(R"("input":)", input.json, R"(,"groupingExpressions":)", array_of(keys),
                          R"(,"groupings":[{"expressionReferences":[)", absl::StrJoin(references, ","),
                          R"(]}],"measures":)", array_of(measures)),
             std::move(types));
}

Printer::Grouping Printer::grouping_of(const Relation::Select& select) {
  using Written = ast::Select::Grouping;
  const ast::Select& written = *select.written;
  Grouping grouping;
  absl::flat_hash_map<const ast::Expr*, std::size_t> positions;
  for (std::size_t i = 0; i < select.group_by.size(); ++i) {
    const std::size_t meaning = scope().meanings.of(*select.group_by[i], scope().aliases);
    const auto position =
        static_cast<std::size_t>(std::ranges::find(grouping.meanings, meaning) - grouping.meanings.begin());
    if (i < written.group_by.size()) positions[written.group_by[i]] = position;
    if (position < grouping.keys.size()) continue;
    grouping.keys.push_back(select.group_by[i]);
    grouping.meanings.push_back(meaning);
  }
  if (written.grouping == Written::kPlain) return grouping;

  const std::size_t count = grouping.keys.size();
  const auto is_constant = [this](const Expr* key) { return value(*key).literal.has_value(); };
  if (!builder_.is_from(kHive2 | kFromSpark)) builder_.decline("a grouping set", "Hive's versions differ on no rows");
  if (written.grouping == Written::kOther || count == 0 || std::ranges::any_of(grouping.keys, is_constant) ||
      count > (written.grouping == Written::kCube ? kMostKeysOfCube : kMostKeysOfSets) ||
      (written.grouping != Written::kSets && count < select.group_by.size())) {
    builder_.decline("these grouping sets");
  }
  for (std::size_t kept = 0; written.grouping == Written::kRollup && kept <= count; ++kept)
    std::fill_n(grouping.sets.emplace_back(count).begin(), kept, true);
  for (std::size_t bits = 0; written.grouping == Written::kCube && bits < std::size_t{1} << count; ++bits) {
    std::vector<bool>& set = grouping.sets.emplace_back(count);
    for (std::size_t key = 0; key < count; ++key) set[key] = ((bits >> key) & 1U) != 0;
  }
  for (const ast::Exprs keys : written.grouping == Written::kSets ? written.grouping_sets : ast::List<ast::Exprs>()) {
    std::vector<bool>& set = grouping.sets.emplace_back(count);
    for (const ast::Expr* key : keys) set[positions.at(key)] = true;
  }
  if (std::set(grouping.sets.begin(), grouping.sets.end()).size() < grouping.sets.size())
    builder_.decline("a grouping set that is repeated", "the engines differ on whether its rows are");
  for (std::size_t key = 0; key < count; ++key) {
    if (std::ranges::none_of(grouping.sets, [key](const std::vector<bool>& set) { return set[key]; }))
      builder_.decline("a key that is in no grouping set");
  }
  return grouping;
}

/// A bit for each key that is asked for, the first the highest, that is set where the row's grouping set lacks the key.
Value Printer::grouping_bits(const Expr& expr, const Grouping& grouping, const Value& set) {
  std::vector<std::size_t> keys;
  for (const Expr* operand : expr.operands) {
    const auto key = std::ranges::find(grouping.meanings, scope().meanings.of(*operand, scope().aliases));
    keys.push_back(static_cast<std::size_t>(key - grouping.meanings.begin()));
  }
  // Spark numbers the keys in the order in which the sets name them.
  for (std::size_t key = 0; expr.operands.empty() && builder_.is_from(kFromHive) && key < grouping.keys.size(); ++key)
    keys.push_back(key);
  if (grouping.sets.empty() || keys.empty() || keys.size() > kMostKeysOfSets || !is_integral(expr.type) ||
      std::ranges::count(keys, grouping.keys.size()) > 0) {
    builder_.decline(
        absl::StrCat("the function ", absl::AsciiStrToLower(expr.as<Expr::Call>()->name), " in this place"));
  }
  Values branches;
  for (std::size_t i = 0; i < grouping.sets.size(); ++i) {
    std::int64_t bits = 0;
    for (const std::size_t key : keys) bits = (2 * bits) + (grouping.sets[i][key] ? 0 : 1);
    branches.push_back(builder_.compare("equal", set, builder_.number(static_cast<std::int64_t>(i))));
    branches.push_back(convert(builder_, builder_.number(bits), expr.type));
  }
  return builder_.choose(branches);
}

/// Grouping sets are written out as Hive and Spark run them: each row is repeated for each set, with NULL for the keys
/// that the set lacks. So no rows give no total, where Substrait's own sets would give one.
void Printer::group(const Relation::Select& select, const std::vector<const Expr*>& calls) {
  if (splits_groups(select) && builder_.is_from(kHive2)) {
    builder_.decline("GROUP BY over a subquery that is ordered by fewer keys",
                     "Hive 2.3 can return one group as several; remove the ORDER BY");
  }
  const Grouping grouping = grouping_of(select);
  Values keys;
  for (const Expr* key : grouping.keys) keys.push_back(comparable(value(*key), "GROUP BY"));
  Rel& rows = scope().source.rel;
  if (!grouping.sets.empty()) {
    std::vector<Values> numbers;
    numbers.reserve(grouping.sets.size());
    for (std::size_t i = 0; i < grouping.sets.size(); ++i)
      numbers.push_back({builder_.number(static_cast<std::int64_t>(i))});
    const Value set = Builder::field(rows.types.size(), Type(Kind::kInt));
    rows.types.push_back(set.type);
    rows = rel("cross", absl::StrCat(R"("left":)", rows.json, R"(,"right":)", inline_table(numbers).json), rows.types);
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i] = builder_.choose({has_key(builder_, grouping.sets, i, set), keys[i]});
    keys.push_back(set);
  }

  Values measures;
  absl::flat_hash_map<const Expr*, Value> computed;
  for (const Expr* expr : calls) {
    builder_.span = expr->span;
    const auto& written = *expr->as<Expr::Call>();
    const std::string name = absl::AsciiStrToLower(written.name);
    if (name.starts_with("grouping")) {
      computed[expr] = grouping_bits(*expr, grouping, Builder::field(grouping.keys.size(), Type(Kind::kInt)));
      continue;
    }
    if (written.call->ignore_nulls || (written.clauses != nullptr && !written.clauses->order_by.empty()))
      builder_.decline(absl::StrCat("the function ", name, " with IGNORE NULLS or an order"));
    const Values arguments = values(expr->operands);
    const Expr* test = written.clauses != nullptr ? written.clauses->filter : nullptr;
    const std::string only = test != nullptr ? R"(,"filter":)" + condition(builder_, value(*test)).json : "";
    const auto measure = [&](const Function& function, const Values& operands, const Type& type) {
      const std::string json = absl::StrCat(R"({"measure":{)", builder_.invocation(function, operands, type),
                                            kWholePhase, R"(,"invocation":"AGGREGATION_INVOCATION_)",
                                            written.call->distinct ? "DISTINCT" : "ALL", R"("})", only, "}");
      return column_for({json, type}, measures, keys.size());
    };
    computed[expr] = aggregate_call(builder_, name, arguments, expr->type, written.call->distinct, measure);
  }
  if (keys.empty() && measures.empty()) builder_.decline("HAVING with no key and no aggregate");

  Source grouped{aggregate(rows, keys, measures)};
  for (std::size_t i = 0; i < grouping.keys.size(); ++i) {
    Value key = Builder::field(i, keys[i].type);
    key.is_column = true;
    scope().keys[grouping.meanings[i]] = std::move(key);
    const auto* named = grouping.keys[i]->as<Expr::Column>();
    while (named != nullptr && scope().aliases.contains(named->id))
      named = scope().aliases.at(named->id)->as<Expr::Column>();
    if (named != nullptr) grouped.positions[named->id] = i;
  }
  scope().source = std::move(grouped);
  scope().computed = std::move(computed);
  scope().printed_aliases.clear();
}

std::string Printer::window_json(const tree::Window& window, std::string_view function) {
  using enum ast::Frame::Bound;
  Values partitions;
  for (const Expr* key : window.partition_by) partitions.push_back(comparable(value(*key), "PARTITION BY"));
  std::vector<std::string> sorts;
  sorts.reserve(window.order_by.size());
  for (const tree::SortKey& key : window.order_by)
    sorts.push_back(sort_field(comparable(value(*key.value), "ORDER BY"), *key.written));

  const bool is_aggregate = aggregates_over_windows(function);
  const bool has_frame = window.frame != nullptr && (is_aggregate || function.ends_with("_value"));
  ast::Frame frame = has_frame ? *window.frame : ast::Frame();
  const bool is_whole = frame.start == kUnboundedPreceding && frame.end == kUnboundedFollowing;
  if (sorts.empty() && (!is_aggregate || (has_frame && !is_whole)))
    builder_.decline(absl::StrCat("the function ", function, " over a window with no ORDER BY"));
  if (sorts.empty()) frame = {.unit = ast::Frame::Unit::kRows, .end = kUnboundedFollowing};
  const bool counts_rows = frame.unit == ast::Frame::Unit::kRows;
  std::vector<std::int64_t> distances;
  for (const Value& distance : has_frame ? values(window.distances) : Values())
    distances.push_back(distance.integer().value_or(-1));
  if (frame.unit == ast::Frame::Unit::kGroups || frame.excludes_rows || std::ranges::count(distances, -1) > 0 ||
      (!counts_rows && !distances.empty())) {
    builder_.decline("this frame", "only ROWS, and RANGE with no distance, have a rule");
  }
  if (frame.start != kUnboundedPreceding && counts_rows && (function == "sum" || function == "avg") &&
      builder_.is_from(kFromHive))
    builder_.decline("a moving sum or mean", "Hive has its own value for a frame of NULLs");
  if (distances.empty()) distances.push_back(0);
  return absl::StrCat(R"(,"partitions":)", array_of(partitions), R"(,"sorts":[)", absl::StrJoin(sorts, ","),
                      R"(],"boundsType":"BOUNDS_TYPE_)", counts_rows ? "ROWS" : "RANGE", R"(","lowerBound":)",
                      bound_json(frame.start, distances.front()), R"(,"upperBound":)",
                      bound_json(frame.end, distances.back()));
}

void Printer::add_windows(const std::vector<const Expr*>& calls) {
  Values columns;
  absl::flat_hash_map<const Expr*, Value> computed;
  for (const Expr* expr : calls) {
    builder_.span = expr->span;
    const auto& written = *expr->as<Expr::Call>();
    const std::string name = absl::AsciiStrToLower(written.name);
    if (written.call->distinct || written.call->ignore_nulls || written.clauses->filter != nullptr ||
        !written.clauses->order_by.empty()) {
      builder_.decline(absl::StrCat("the function ", name, " with DISTINCT, FILTER or IGNORE NULLS over a window"));
    }
    const Values arguments = values(expr->operands);
    const auto measure = [&](const Function& function, const Values& operands, const Type& type) {
      const std::string window = window_json(written.clauses->window, name);
      return column_for(
          builder_.expression(absl::StrCat(R"({"windowFunction":{)", builder_.invocation(function, operands, type),
                                           kWholePhase, window, "}}"),
                              type),
          columns, scope().source.rel.types.size());
    };
    std::optional<Value> result = window_call(builder_, name, arguments, expr->type, measure);
    if (!result && !aggregates_over_windows(name))
      builder_.decline_for(absl::StrCat("the function ", name, " over a window"), arguments);
    computed[expr] =
        result ? *std::move(result) : aggregate_call(builder_, name, arguments, expr->type, false, measure);
  }
  if (!columns.empty()) scope().source.rel = project(std::move(scope().source.rel), columns, true);
  scope().computed.merge(computed);
}

}  // namespace viewshed::resolver::substrait
