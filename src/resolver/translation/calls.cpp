#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "resolver/translation/casts.h"
#include "resolver/translation/functions.h"
#include "resolver/translation/translator.h"
#include "resolver/tree/origins.h"
#include "resolver/typing/signatures.h"

namespace viewshed::resolver::translation {
namespace {

/// These go by the order alone, and take no frame.
bool ranks(std::string_view function) {
  static constexpr std::array kNames = {"row_number", "rank",  "dense_rank", "percent_rank",
                                        "cume_dist",  "ntile", "lag",        "lead"};
  return std::ranges::find(kNames, function) != kNames.end();
}

std::string bound_text(ast::Frame::Bound bound, std::span<const Sql>& distances) {
  using enum ast::Frame::Bound;
  if (bound == kCurrentRow) return "CURRENT ROW";
  const std::string_view side = bound < kCurrentRow ? " PRECEDING" : " FOLLOWING";
  if (bound == kUnboundedPreceding || bound == kUnboundedFollowing) return absl::StrCat("UNBOUNDED", side);
  const std::string& distance = distances.front().text;
  distances = distances.subspan(1);
  return absl::StrCat(distance, side);
}

}  // namespace

Sql Translator::write_call(const Expr& expr, const Expr::Call& call) {
  const std::string name = absl::AsciiStrToLower(call.name);
  const Span span = call.call != nullptr && !call.call->name.empty() ? call.call->name.back().span : expr.span;
  if (call.builtin == nullptr) {
    const catalog::Function* own = text_.calls.contains(call.call) ? text_.calls.at(call.call).function : nullptr;
    // Spark runs the classes of Hive's functions.
    const bool is_shared = own != nullptr && writer_.to_spark() && writer_.is_from(kFromHive) &&
                           call.clauses == nullptr && !call.call->distinct;
    if (!is_shared)
      return writer_.decline(absl::StrCat(own != nullptr ? "the user's function " : "the function ", name), span);
    const bool is_temporary = own->name.database == catalog::kTemporaryDatabase;
    const Sql qualified{absl::StrCat(is_temporary ? "" : spell(own->name.database) + ".", spell(own->name.name))};
    return writer_.fill("$1($2)", {qualified, joined(write_all(expr.operands))}, expr.type);
  }
  if (name == "grouping__id" || (name == "grouping_id" && expr.operands.empty())) return write_grouping_id(expr);
  const tree::CallClauses none;
  const tree::CallClauses& clauses = call.clauses != nullptr ? *call.clauses : none;
  const bool aggregates = is_aggregate(*call.builtin) && !clauses.has_window;
  if (name == "if" && !expr.operands.empty()) mark_as_tested(*expr.operands[0]);
  if (relies_on_order(name, clauses)) {
    return writer_.decline(absl::StrCat("the function ", name, " over the order of a subquery or view"), span,
                           "it does not keep that order; use a window with an ORDER BY");
  }
  const bool in_aggregate =
      !blocks_.empty() && std::exchange(blocks_.back().in_aggregate, blocks_.back().in_aggregate || aggregates);
  const Sqls arguments = write_all(expr.operands);
  Sql suffix =
      clauses.filter != nullptr ? writer_.fill(" FILTER (WHERE $1)", {write_condition(*clauses.filter)}, {}) : Sql();
  if (!blocks_.empty()) blocks_.back().in_aggregate = in_aggregate;
  const bool skips_nulls = call.call != nullptr && call.call->ignore_nulls;
  if (skips_nulls) suffix.text += " IGNORE NULLS";
  if (clauses.has_window) {
    const Sql window = write_window(clauses.window, name, span);
    absl::StrAppend(&suffix.text, " OVER (", window.text, ")");
    suffix.include(window);
  }

  const bool is_distinct = call.call != nullptr && call.call->distinct;
  const bool is_the_targets =
      !writer_.to_standard() && find_builtin(name, syntax_of(target_.language).dialect) != nullptr;
  const About about(writer_, "the function " + name, span, is_the_targets);
  writer_.subject.distinct = is_distinct ? "DISTINCT " : "";
  writer_.subject.clauses = suffix.text;
  writer_.subject.has_window = clauses.has_window;
  if (!clauses.order_by.empty()) return writer_.decline("an ORDER BY among its arguments has no rule");
  if (clauses.has_window && ((is_distinct && name != "count") || clauses.filter != nullptr))
    return writer_.decline("it takes no DISTINCT or FILTER with a window");
  if (is_distinct && std::ranges::any_of(arguments, is_text, &Sql::type) && is_floating(expr.type)) {
    return writer_.decline("Hive drops repeats before it makes numbers of the strings");
  }
  if (skips_nulls && (writer_.to_standard() || call.builtin->role != Builtin::Role::kWindow))
    return writer_.decline("IGNORE NULLS has no rule here");
  if (clauses.filter != nullptr && writer_.is_from(kFromHive))
    writer_.differs(Difference::Kind::kSyntax, "FILTER", span);
  if (!is_the_targets && !writer_.to_standard()) writer_.differs(Difference::Kind::kSpelling);
  Sql result = write_function(writer_, name, arguments, expr.type);
  if (clauses.has_window && !arguments.empty())
    result = with_hives_empty_frame(result, name, arguments[0], clauses.window);
  result.include(suffix);
  result.has_aggregate |= aggregates || clauses.has_window;
  return result;
}

bool Translator::relies_on_order(std::string_view function, const tree::CallClauses& clauses) const {
  const bool counts_rows = (ranks(function) && !function.ends_with("rank")) || function.ends_with("_value") ||
                           clauses.window.frame != nullptr;
  const bool follows_input =
      clauses.window.order_by.empty() && (function.starts_with("collect_") || (clauses.has_window && counts_rows));
  return follows_input && !blocks_.empty() && blocks_.back().from != nullptr &&
         is_ordered(*blocks_.back().from, text_.summary);
}

/// Hive finds a moving sum by subtraction. So once it has met a value, a frame of NULLs has a mean of NaN and, before
/// version 4, a sum of 0.
Sql Translator::with_hives_empty_frame(const Sql& result, std::string_view function, const Sql& argument,
                                       const tree::Window& window) {
  using enum ast::Frame::Bound;
  const ast::Frame* frame = window.frame;
  const bool is_moving = frame != nullptr && frame->unit == ast::Frame::Unit::kRows &&
                         frame->start != kUnboundedPreceding && frame->end != kUnboundedFollowing;
  const bool is_mean = function == "avg" && is_floating(result.type);
  if (!is_moving || (function != "sum" && !is_mean) || result.is_declined || argument.is_never_null ||
      !writer_.is_from(is_mean ? kFromHive : kHive2 | kHive3))
    return result;
  if (frame->start > kCurrentRow)
    return writer_.decline("Hive has its own value for a frame that starts after the row");
  ast::Frame from_start = *frame;
  from_start.start = kUnboundedPreceding;
  tree::Window so_far = window;
  so_far.frame = &from_start;
  if (frame->start != kCurrentRow) so_far.distances.erase(so_far.distances.begin());
  const Sql empty = is_mean ? writer_.write({"double('NaN')", "nan()", "-Hive gives NaN for a frame of NULLs"},
                                            {argument}, result.type)
                            : writer_.plain_cast(Writer::number(0), result.type);
  // The `$@`, which is empty here, marks an aggregate: its arguments cannot go into a lambda.
  constexpr std::string_view kForm = "coalesce($1, CASE WHEN count($2) OVER ($3) > 0 THEN $4 END)$@";
  const About about(writer_, "a moving sum or mean over NULLs", writer_.subject.span);
  return writer_.write({kForm, kForm, kForm}, {result, argument, write_window(so_far, function, frame->span), empty},
                       result.type);
}

/// A bit for each key, the first the highest, that is set where the row's grouping set lacks the key.
Sql Translator::write_grouping_id(const Expr& expr) {
  const About about(writer_, "GROUPING__ID", expr.span, false);
  if (blocks_.empty() || blocks_.back().group_keys.empty()) return writer_.decline("it stands outside a GROUP BY");
  Sqls keys;
  absl::flat_hash_set<std::string_view> seen;
  for (const Sql& key : blocks_.back().group_keys) {
    if (seen.insert(key.text).second) keys.push_back(key);
  }
  // Spark numbers the keys in the order in which the sets name them, so each is asked for.
  Sqls bits;
  for (const Sql& key : keys) {
    bits.push_back(writer_.fill(
        "(grouping($1) * $2)",
        {key, {absl::StrCat(std::uint64_t{1} << std::min<std::size_t>(keys.size() - 1 - bits.size(), 62))}},
        expr.type));
  }
  Sql result = writer_.write({"CAST($2 AS $T)", "CAST(grouping($1) AS $T)", "CAST(GROUPING($1) AS $T)"},
                             {joined(keys), joined(bits, " + ")}, expr.type);
  result.has_aggregate = true;
  return result;
}

Sql Translator::write_sort_key(const Sql& value, const ast::SortKey& key) {
  using Nulls = ast::SortKey::Nulls;
  if (is_nested(value.type) && !writer_.to_spark())
    return writer_.decline("an order by a nested value", key.value->span, "it cannot compare the NULLs in one");
  bool nulls_first = key.nulls == Nulls::kFirst;
  if (key.nulls == Nulls::kDefault && !writer_.is_from(kFromTrino))
    nulls_first = key.descending == writer_.is_from(kHive4 | kFromDrill);
  const bool is_default = !writer_.to_standard() && nulls_first == (writer_.to_spark() && !key.descending);
  if (!is_default && key.nulls == Nulls::kDefault)
    writer_.differs(Difference::Kind::kMeaning, "the place of NULL in an order", key.value->span);
  Sql result = value;
  absl::StrAppend(&result.text, key.descending ? " DESC" : "",
                  is_default    ? ""
                  : nulls_first ? " NULLS FIRST"
                                : " NULLS LAST");
  return result;
}

Sql Translator::write_window(const tree::Window& window, std::string_view function, Span span) {
  using Unit = ast::Frame::Unit;
  const About about(writer_, "this window", span);
  Sqls clauses;
  const auto add = [&](std::string_view words, const Sqls& items) {
    if (items.empty()) return;
    clauses.push_back(joined(items));
    clauses.back().text.insert(0, words);
  };
  const Sqls partition = write_all(window.partition_by);
  if (std::ranges::any_of(partition, is_nested, &Sql::type)) return writer_.decline_for(partition);
  add("PARTITION BY ", partition);
  Sqls order;
  for (const tree::SortKey& key : window.order_by) order.push_back(write_sort_key(write(*key.value), *key.written));
  const bool has_range = window.frame != nullptr && window.frame->unit == Unit::kRange;
  if (order.empty() && (ranks(function) || window.frame != nullptr)) {
    // With no order, all rows are equal.
    writer_.differs(Difference::Kind::kSpelling, "a window with no ORDER BY", span);
    if (writer_.to_standard()) return writer_.decline("a window with no ORDER BY", span);
    order.push_back({"TRUE", Type(Kind::kBoolean)});
  }
  add("ORDER BY ", order);
  if (window.frame != nullptr && ranks(function))
    writer_.differs(Difference::Kind::kSpelling, "a frame that the function ignores", span);
  if (window.frame != nullptr && !ranks(function)) {
    const Sqls distances = write_all(window.distances);
    const bool is_counted =
        std::ranges::all_of(distances, [](const Sql& each) { return each.integer_value().value_or(-1) >= 0; });
    const bool is_measured =
        order.size() == 1 && is_integral(order[0].type) && order[0].type.kind() >= Kind::kInt && !writer_.to_standard();
    if (window.frame->unit == Unit::kGroups || window.frame->excludes_rows || !is_counted ||
        (has_range && !distances.empty() && !is_measured)) {
      return writer_.decline("this frame", window.frame->span,
                             "only ROWS, and RANGE over an int or a bigint, have a rule");
    }
    std::span<const Sql> left = distances;
    const std::string start = bound_text(window.frame->start, left);
    clauses.push_back(
        {absl::StrCat(has_range ? "RANGE" : "ROWS", " BETWEEN ", start, " AND ", bound_text(window.frame->end, left))});
  }
  return joined(clauses, " ");
}

}  // namespace viewshed::resolver::translation
