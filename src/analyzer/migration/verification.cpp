// Queries that give the same count and checksum on each engine.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

#include <map>

#include "analyzer/migration/waves.h"
#include "resolver/typing/kinds.h"

namespace viewshed::analyzer::migration {
namespace {

using Kind = catalog::Type::Kind;

constexpr std::string_view kHeading =
    "-- Each query gives a view's name, its number of rows and a checksum. Compare the results of verify-old.sql and "
    "verify-new.sql.\n"
    "-- Floating-point numbers count to about six digits, timestamps to the millisecond, and arrays and maps by their "
    "size.\n"
    "-- A view that reads the clock, or has a LIMIT with no order, may differ.\n";

/// The value as text that each engine prints alike. In a form, $0 is the value and $1 the name of the string type.
std::string_view form_of(const catalog::Type& type, Dialect dialect) {
  const bool is_trino = dialect == Dialect::kTrino;
  switch (type.kind()) {
    case Kind::kBoolean: return "CASE WHEN $0 THEN 't' WHEN NOT $0 THEN 'f' END";
    case Kind::kChar: return "rtrim(CAST($0 AS $1))";
    // Sums differ in their last bits, and a logarithm is seldom near the point where it would round otherwise.
    case Kind::kFloat:
    case Kind::kDouble:
      return "CASE WHEN abs($0) < 1E-9 THEN '0' WHEN abs($0) < 1E308 THEN concat(CASE WHEN $0 < 0 THEN '-' ELSE '+' "
             "END, "
             "CAST(CAST(floor(ln(abs(CAST($0 AS DOUBLE))) * 1E6 + 5E-1) AS BIGINT) AS $1)) WHEN $0 IS NOT NULL THEN "
             "'other' END";
    case Kind::kDecimal:
      return "concat(CAST(floor($0) AS $1), ':', regexp_replace(CAST(abs($0 % 1) + 1 AS $1), '[.]?0*$$', ''))";
    case Kind::kTimestamp:
    case Kind::kTimestampNtz:
      return is_trino ? "format_datetime($0, 'yyyy-MM-dd HH:mm:ss.SSS')" : "date_format($0, 'yyyy-MM-dd HH:mm:ss.SSS')";
    case Kind::kBinary: return is_trino ? "to_hex($0)" : "hex($0)";
    case Kind::kArray:
    case Kind::kMap:
      return is_trino ? "CAST(cardinality($0) AS $1)" : "CASE WHEN $0 IS NOT NULL THEN CAST(size($0) AS $1) END";
    default: break;
  }
  const bool is_plain = resolver::is_text(type) || resolver::is_integral(type) || type.kind() == Kind::kDate;
  return is_plain ? "CAST($0 AS $1)" : "CASE WHEN $0 IS NOT NULL THEN 'some' END";
}

void add_texts(const std::string& value, const catalog::Type& type, const Syntax& syntax,
               std::vector<std::string>& texts) {
  if (type.kind() != Kind::kStruct) {
    const std::string text = absl::Substitute(form_of(type, syntax.dialect), value,
                                              syntax.dialect == Dialect::kTrino ? "VARCHAR" : "STRING");
    texts.push_back(absl::StrCat("coalesce(", text, ", '<null>')"));
    return;
  }
  for (const catalog::Field& field : type.children())
    add_texts(absl::StrCat(value, ".", quote_name(field.name, syntax)), field.type, syntax, texts);
}

std::string query_for(const ResolvedView& view, const std::vector<std::string>& name, const Syntax& syntax) {
  // Trino takes no call with more than 127 arguments.
  constexpr std::size_t kMostArguments = 100;
  std::vector<std::string> texts;
  for (const resolver::OutputColumn& column : view.summary.columns)
    add_texts("v." + quote_name(column.name, syntax), column.type, syntax, texts);
  if (texts.empty()) texts.emplace_back("''");
  while (texts.size() > 1) {
    std::vector<std::string> joined;
    for (std::span<const std::string> rest = texts; !rest.empty();
         rest = rest.subspan(std::min(rest.size(), kMostArguments))) {
      joined.push_back(absl::StrCat("concat_ws('|',\n  ",
                                    absl::StrJoin(rest.first(std::min(rest.size(), kMostArguments)), ",\n  "), ")"));
    }
    texts = std::move(joined);
  }
  const std::string row = syntax.dialect == Dialect::kTrino ? absl::StrCat("to_utf8(", texts[0], ")") : texts[0];
  const auto spell = [&](std::string* out, const std::string& part) { *out += quote_name(part, syntax); };
  return absl::StrCat("\nSELECT ", quote_string(view.name(), syntax),
                      " AS view_name, count(*) AS row_count, coalesce(sum(crc32(", row, ")), 0) AS row_checksum\nFROM ",
                      absl::StrJoin(name, ".", spell), " v;\n");
}

}  // namespace

void write_verification(const Schedule& schedule, Dialect destination, const Namer& old_name, const Namer& new_name,
                        Plan& plan) {
  std::map<Dialect, std::string> by_engine;
  std::string after(kHeading);
  for (const Step& step : schedule.steps) {
    if (step.view == nullptr || step.view->function != nullptr) continue;
    const Dialect dialect = step.view->summary.view->syntax.dialect;
    const ObjectName& name = step.name();
    by_engine[dialect] +=
        query_for(*step.view,
                  dialect == Dialect::kSpark && old_name ? old_name(name, true) : std::vector{name.database, name.name},
                  {.dialect = dialect});
    after += query_for(*step.view, new_name(name, true), {.dialect = destination});
  }
  if (by_engine.empty()) return;
  std::string before(kHeading);
  for (const auto& [dialect, queries] : by_engine)
    absl::StrAppend(&before, "\n-- These are in the ", to_string(dialect), " dialect.\n", queries);
  plan.files.push_back({"verify-old.sql", std::move(before)});
  plan.files.push_back({"verify-new.sql", std::move(after)});
}

}  // namespace viewshed::analyzer::migration
