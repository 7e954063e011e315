#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/limits.h"
#include "resolver/substrait/printer.h"
#include "resolver/substrait/rules.h"
#include "resolver/translation/casts.h"

namespace viewshed::resolver::substrait {
namespace {

using JoinKind = ast::Join::Kind;

std::string_view join_type(JoinKind kind) {
  switch (kind) {
    case JoinKind::kInner:
    case JoinKind::kCross: return "INNER";
    case JoinKind::kLeft: return "LEFT";
    case JoinKind::kRight: return "RIGHT";
    case JoinKind::kFull: return "OUTER";
    case JoinKind::kSemi: return "LEFT_SEMI";
    case JoinKind::kAnti: break;
  }
  return "LEFT_ANTI";
}

std::string schema_json(const Builder& builder, std::span<const Field> columns) {
  const auto type_of = [&](std::string* out, const Field& column) { *out += builder.type_json(column.type); };
  return absl::StrCat(R"("baseSchema":{"names":)", builder.names_json(columns), R"(,"struct":{"types":[)",
                      absl::StrJoin(columns, ",", type_of), R"(],"nullability":"NULLABILITY_REQUIRED"}})");
}

bool has_timestamp(const Type& type) {
  return type.kind() == Kind::kTimestamp || std::ranges::any_of(type.children(), has_timestamp, &Field::type);
}

}  // namespace

std::vector<Type> types_of(const Values& values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value& value : values) types.push_back(value.type);
  return types;
}

Values fields_of(const Rel& rel) {
  Values fields;
  fields.reserve(rel.types.size());
  for (const Type& type : rel.types) fields.push_back(Builder::field(fields.size(), type));
  return fields;
}

Rel Printer::print() {
  const Relation& root = *tree_.root;
  enter(source_of(query(root), root.outputs));
  builder_.span = root.span;
  for (const tree::Output& output : tree_.outputs) {
    const auto position = scope().source.positions.find(output.id);
    if (position == scope().source.positions.end() || !builder_.is_from(kFromHive)) continue;
    const Type& now = scope().source.rel.types[position->second];
    if (!is_void(now) && !translation::is_alike(now, output.type)) {
      builder_.decline(absl::StrCat("a column, ", output.name, ", that is stored as ", output.type.str(),
                                    " and is now ", now.str()));
    }
  }
  return finish(tree_.outputs, false, nullptr);
}

Rel Printer::rel(std::string_view kind, std::string_view members, std::vector<Type> types) const {
  return {builder_.bounded(absl::StrCat(R"({")", kind, R"(":{)", members, "}}"), limits::kMaxExpansionBytes),
          std::move(types)};
}

Rel Printer::project(Rel input, const Values& columns, bool appends) {
  if (!appends && std::ranges::equal(columns, fields_of(input), {}, &Value::json, &Value::json))
    return {std::move(input.json), types_of(columns)};
  std::string members = absl::StrCat(R"("input":)", input.json, R"(,"expressions":)", array_of(columns));
  std::vector<std::size_t> emitted;
  std::vector<Type> types = appends ? input.types : std::vector<Type>();
  for (const Value& each : columns) {
    emitted.push_back(input.types.size() + emitted.size());
    types.push_back(each.type);
  }
  if (!appends)
    absl::StrAppend(&members, R"(,"common":{"emit":{"outputMapping":[)", absl::StrJoin(emitted, ","), "]}}");
  return rel("project", members, std::move(types));
}

/// DataFusion turns positions into names, and then takes an outer column for a subquery's own of that name. It names an
/// expression by its text, so each column is put in one that changes nothing and that no other rows have.
Rel Printer::renamed(Rel input) {
  const Value mark = builder_.number(++renamings_);
  const Value always = builder_.compare("equal", mark, mark);
  Values columns = fields_of(input);
  for (Value& each : columns) each = builder_.choose({always, each});
  return project(std::move(input), columns);
}

Rel Printer::converted(Rel input, const std::vector<Type>& types) {
  Values columns = fields_of(input);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = convert(builder_, columns[i], types[i]);
  return project(std::move(input), columns);
}

Printer::Source Printer::source_of(Rel rows, const tree::Outputs& outputs) {
  Source source{std::move(rows)};
  for (std::size_t i = 0; i < std::min(outputs.size(), source.rel.types.size()); ++i)
    source.positions.try_emplace(outputs[i].id, i);
  return source;
}

Rel Printer::query(const Relation& relation) {
  builder_.span = relation.span;
  if (const auto* with = relation.as<Relation::With>()) {
    // Hive lets a CTE name a later one, which was then resolved first.
    std::vector<const tree::Cte*> ctes = with->ctes;
    std::erase_if(ctes, [](const tree::Cte* cte) { return cte->query == nullptr; });
    std::ranges::sort(ctes, {}, [](const tree::Cte* cte) { return cte->query->index; });
    // A CTE is printed once, wherever it is named, so it cannot see an outer row.
    std::deque<Scope> outer = std::exchange(scopes_, {});
    for (const tree::Cte* cte : ctes) {
      if (cte->is_recursive) builder_.decline("a recursive CTE");
      Rel rows = query(*cte->query);
      hold(rows.json.size());
      ctes_[cte] = std::move(rows);
    }
    scopes_ = std::move(outer);
    return query(*with->input);
  }
  if (const auto* order = relation.as<Relation::Order>()) {
    if (order->input->as<Relation::Select>() != nullptr) return select(*order->input, &relation);
    enter(source_of(query(*order->input), order->input->outputs));
    return finish(relation.outputs, false, &relation);
  }
  if (relation.as<Relation::Select>() != nullptr) return select(relation, nullptr);
  if (const auto* operation = relation.as<Relation::SetOperation>()) return set_operation(relation, *operation);
  if (const auto* named = relation.as<Relation::CteScan>()) {
    if (!ctes_.contains(named->cte)) builder_.decline("a recursive CTE");
    hold(ctes_.at(named->cte).json.size());
    return ctes_.at(named->cte);
  }
  if (const auto* table = relation.as<Relation::Values>(); table != nullptr && !relation.outputs.empty()) {
    enter({});
    std::vector<Values> rows;
    for (const tree::Exprs& row : table->rows) {
      Values& cells = rows.emplace_back(values(row));
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = convert(builder_, cells[i], relation.outputs[i].type);
    }
    scopes_.pop_back();
    return inline_table(rows);
  }
  if (const auto* generate = relation.as<Relation::Generate>()) {
    const auto* written = generate->call->as<Expr::Call>();
    builder_.decline(written != nullptr ? "the function " + absl::AsciiStrToLower(written->name) : "a generator");
  }
  const auto* opaque = relation.as<Relation::Opaque>();
  builder_.decline(opaque != nullptr ? opaque->what : "this query");
}

Rel Printer::set_operation(const Relation& relation, const Relation::SetOperation& operation) {
  using Op = ast::SetOperation::Op;
  if (operation.written->by_name) builder_.decline("UNION BY NAME");
  std::vector<Type> types;
  types.reserve(relation.outputs.size());
  for (const tree::Output& output : relation.outputs) types.push_back(output.type);
  const auto branch = [&](std::size_t i) {
    Rel rows = query(*operation.operands[i]);
    builder_.span = operation.operands[i]->span;
    return converted(std::move(rows), types);
  };
  Rel result = branch(0);
  const ast::List<Op> operators = operation.written->operators;
  for (std::size_t i = 0; i < operators.size();) {
    const Op op = operators[i];
    const bool is_union = op.kind == Op::Kind::kUnion;
    if (op.all && !is_union) builder_.decline("INTERSECT ALL or EXCEPT ALL", "the engines count repeats differently");
    if (!op.all && std::ranges::any_of(types, is_nested))
      builder_.decline("a set operation that compares nested values");
    std::string inputs = absl::StrCat(result.json, ",", branch(++i).json);
    while (is_union && i < operators.size() && operators[i].kind == op.kind && operators[i].all == op.all)
      absl::StrAppend(&inputs, ",", branch(++i).json);
    const std::string_view name = op.kind == Op::Kind::kExcept      ? "MINUS_PRIMARY"
                                  : op.kind == Op::Kind::kIntersect ? "INTERSECTION_PRIMARY"
                                  : op.all                          ? "UNION_ALL"
                                                                    : "UNION_DISTINCT";
    result = rel("set", absl::StrCat(R"("inputs":[)", inputs, R"(],"op":"SET_OP_)", name, R"(")"), types);
  }
  return result;
}

Rel Printer::inline_table(const std::vector<Values>& rows) {
  std::vector<Field> columns;
  for (const Value& cell : rows[0]) columns.push_back({absl::StrCat("col", columns.size() + 1), cell.type});
  const auto row_of = [](std::string* out, const Values& row) {
    absl::StrAppend(out, R"({"fields":)", array_of(row), "}");
  };
  return rel("read",
             absl::StrCat(schema_json(builder_, columns), R"(,"virtualTable":{"expressions":[)",
                          absl::StrJoin(rows, ",", row_of), "]}"),
             types_of(rows[0]));
}

Printer::Source Printer::from(const Relation& relation) {
  builder_.span = relation.span;
  if (const auto* alias = relation.as<Relation::Alias>()) return from(*alias->input);
  if (const auto* read = relation.as<Relation::Scan>()) {
    Source source{scan(*read)};
    for (std::uint32_t i = 0; i < read->count; ++i) source.positions[read->first + i] = i;
    return source;
  }
  const auto* joins = relation.as<Relation::Joins>();
  if (joins == nullptr) return source_of(query(relation), relation.outputs);
  Source source = from(*joins->first);
  bool follows_comma = false;
  for (const Relation::Joins::Step& step : joins->steps) {
    builder_.span = step.right->span;
    if (step.join == nullptr) builder_.decline("LATERAL VIEW");
    // Hive takes a comma for one more join. Spark joins what follows it first.
    const bool keeps_right = step.join->kind == JoinKind::kRight || step.join->kind == JoinKind::kFull;
    if (follows_comma && keeps_right && !builder_.is_from(kFromHive)) builder_.decline("an outer join after a comma");
    follows_comma |= step.join->is_comma;
    join(source, step);
  }
  return source;
}

Rel Printer::scan(const Relation::Scan& read) {
  const Input& input = text_.summary.inputs[read.input];
  if (input.path) builder_.decline(kReadByPath);
  if (const catalog::View* view = text_.input_views[read.input]) {
    const Rel& rows = views_.at(view);
    if (view->syntax.dialect != text_.syntax.dialect && std::ranges::any_of(rows.types, has_timestamp))
      builder_.decline("a timestamp of another engine's view", "Spark's is an instant, and Hive's is not");
    hold(rows.json.size());
    return rows;
  }
  if (input.table == nullptr || read.has_rest)
    builder_.decline("a table whose columns are not known", "give a source that has them");
  std::vector<std::string> parts = absl::StrSplit(input.table->name.database, '.');
  parts.push_back(input.table->name.name);
  std::vector<Field> columns;
  std::vector<Type> types;
  for (std::uint32_t i = 0; i < read.count; ++i) {
    const auto& stored = input.table->columns[i];
    columns.push_back({stored.name, stored.type});
    types.push_back(stored.type);
  }
  const auto quote = [this](std::string* out, const std::string& part) { *out += builder_.quoted(part); };
  return rel("read",
             absl::StrCat(schema_json(builder_, columns), R"(,"namedTable":{"names":[)",
                          absl::StrJoin(parts, ",", quote), "]}"),
             std::move(types));
}

void Printer::join(Source& left, const Relation::Joins::Step& step) {
  const auto* alias = step.right->as<Relation::Alias>();
  if (alias != nullptr && alias->is_lateral) builder_.decline("a lateral subquery");
  const Source right = from(*step.right);
  builder_.span = step.right->span;
  const JoinKind kind = step.join->kind;
  const std::size_t width = left.rel.types.size();
  std::string members = absl::StrCat(R"("left":)", left.rel.json, R"(,"right":)", right.rel.json);
  left.rel.types.insert(left.rel.types.end(), right.rel.types.begin(), right.rel.types.end());
  for (const auto& [id, position] : right.positions) left.positions[id] = width + position;
  enter(std::move(left));

  Values conditions;
  Values merged;
  if (step.on != nullptr) conditions.push_back(condition(builder_, value(*step.on)));
  for (const Relation::Joins::Key& key : step.keys) {
    const Values sides = values({key.left, key.right});
    conditions.push_back(comparison(builder_, ast::BinaryOp::kEqual, sides[0], sides[1]));
    merged.push_back(kind == JoinKind::kFull ? scalar_call(builder_, "coalesce", sides, key.merged.type)
                                             : sides[kind == JoinKind::kRight ? 1 : 0]);
  }
  left = std::move(scope().source);
  scopes_.pop_back();
  if (kind >= JoinKind::kSemi) {
    left.rel.types.resize(width);
    for (const auto& [id, position] : right.positions) left.positions.erase(id);
  }
  const bool is_cross = conditions.empty() && kind <= JoinKind::kCross;
  if (conditions.empty()) conditions.push_back(Builder::boolean(true));
  if (!is_cross) {
    absl::StrAppend(&members, R"(,"expression":)", builder_.connect("and", conditions).json, R"(,"type":"JOIN_TYPE_)",
                    join_type(kind), R"(")");
  }
  left.rel = rel(is_cross ? "cross" : "join", members, left.rel.types);
  for (std::size_t i = 0; i < merged.size(); ++i) left.positions[step.keys[i].merged.id] = left.rel.types.size() + i;
  if (!merged.empty()) left.rel = project(std::move(left.rel), merged, true);
}

void Printer::hold(std::size_t bytes) {
  held_bytes_ += bytes;
  if (held_bytes_ > limits::kMaxExpansionBytes) {
    throw Declined(
        ProblemCode::kLimitExceeded,
        absl::StrCat("repeats views or CTEs whose plans pass the limit of ", limits::kMaxExpansionBytes >> 20U, " MiB"),
        builder_.span);
  }
}

}  // namespace viewshed::resolver::substrait
