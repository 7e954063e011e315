#include "catalog/type.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"

namespace viewshed::catalog {
namespace {

using enum Type::Kind;

constexpr std::array<std::string_view, 7> kIntervalFields = {"", "year", "month", "day", "hour", "minute", "second"};

Type::Kind kind_named(std::string_view name) {
  static const absl::flat_hash_map<std::string_view, Type::Kind> kinds = {
      {"void", kVoid},
      {"null", kVoid},
      {"boolean", kBoolean},
      {"bool", kBoolean},
      {"tinyint", kTinyInt},
      {"byte", kTinyInt},
      {"smallint", kSmallInt},
      {"short", kSmallInt},
      {"int", kInt},
      {"integer", kInt},
      {"bigint", kBigInt},
      {"long", kBigInt},
      {"float", kFloat},
      {"real", kFloat},
      {"double", kDouble},
      {"double precision", kDouble},
      {"decimal", kDecimal},
      {"dec", kDecimal},
      {"numeric", kDecimal},
      {"string", kString},
      {"json", kString},
      {"char", kChar},
      {"character", kChar},
      {"varchar", kVarchar},
      {"char varying", kVarchar},
      {"character varying", kVarchar},
      {"binary", kBinary},
      {"varbinary", kBinary},
      {"date", kDate},
      {"time", kTime},
      {"time with time zone", kTime},
      {"time without time zone", kTime},
      {"timestamp", kTimestamp},
      {"timestamp_ltz", kTimestamp},
      {"timestamp without time zone", kTimestamp},
      {"timestamp_ntz", kTimestampNtz},
      {"timestamp with local time zone", kTimestampLocalZone},
      {"timestamp with time zone", kTimestampLocalZone},
      {"timestamptz", kTimestampLocalZone},
      {"timestamplocaltz", kTimestampLocalZone},
      {"interval_year_month", kYearMonthInterval},
      {"interval_day_time", kDayTimeInterval},
      {"interval", kCalendarInterval},
      {"calendarinterval", kCalendarInterval},
      {"variant", kVariant},
  };
  const auto found = kinds.find(name);
  return found == kinds.end() ? kUnknown : found->second;
}

int interval_field(std::string_view unit) {
  absl::ConsumeSuffix(&unit, "s");
  const auto* found = std::ranges::find(kIntervalFields, unit);
  return found == kIntervalFields.end() ? Type::kNoField : static_cast<int>(found - kIntervalFields.begin());
}

/// `fields` is `day` or `day to second`.
Type interval_named(std::string_view fields) {
  const std::pair<std::string_view, std::string_view> ends = absl::StrSplit(fields, absl::MaxSplits(" to ", 1));
  const int first = interval_field(ends.first);
  const int last = ends.second.empty() ? first : interval_field(ends.second);
  if (first == Type::kNoField || last < first || (first < Type::kDay) != (last < Type::kDay)) return {};
  return Type(first < Type::kDay ? kYearMonthInterval : kDayTimeInterval, first, last);
}

Type decimal_of(std::span<const int> parameters) {
  const int precision = parameters.empty() ? 10 : parameters[0];
  const int scale = parameters.size() < 2 ? 0 : parameters[1];
  return precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision ? Type(kDecimal, precision, scale)
                                                                               : Type();
}

std::string interval_text(const Type& type, std::string_view without_fields) {
  if (type.precision() == Type::kNoField) return std::string(without_fields);
  std::string text = absl::StrCat("interval ", kIntervalFields.at(type.precision()));
  if (type.scale() != type.precision()) absl::StrAppend(&text, " to ", kIntervalFields.at(type.scale()));
  return text;
}

/// The whole of a type without children; the word before `<` for the others.
std::string head_text(const Type& type) {
  switch (type.kind()) {
    case kUnknown: return "unknown";
    case kVoid: return "void";
    case kBoolean: return "boolean";
    case kTinyInt: return "tinyint";
    case kSmallInt: return "smallint";
    case kInt: return "int";
    case kBigInt: return "bigint";
    case kFloat: return "float";
    case kDouble: return "double";
    case kDecimal: return absl::StrCat("decimal(", type.precision(), ",", type.scale(), ")");
    case kString: return "string";
    case kChar: return absl::StrCat("char(", type.precision(), ")");
    case kVarchar: return absl::StrCat("varchar(", type.precision(), ")");
    case kBinary: return "binary";
    case kDate: return "date";
    case kTime: return "time";
    case kTimestamp: return "timestamp";
    case kTimestampNtz: return "timestamp_ntz";
    case kTimestampLocalZone: return "timestamp with local time zone";
    case kYearMonthInterval: return interval_text(type, "interval_year_month");
    case kDayTimeInterval: return interval_text(type, "interval_day_time");
    case kCalendarInterval: return "interval";
    case kVariant: return "variant";
    case kArray: return "array";
    case kMap: return "map";
    case kStruct: return "struct";
    case kUnion: return "uniontype";
  }
  return {};
}

void append_text(const Type& type, std::string& out) {
  out += head_text(type);
  if (type.children().empty() && type.kind() != kStruct) return;
  out += '<';
  std::string_view separator;
  for (const Field& child : type.children()) {
    out += std::exchange(separator, ",");
    if (type.kind() == kStruct) absl::StrAppend(&out, child.name, ":");
    append_text(child.type, out);
  }
  out += '>';
}

}  // namespace

Type Type::named(std::string_view name, std::span<const int> parameters) {
  if (absl::ConsumePrefix(&name, "interval ")) return interval_named(name);
  const Kind kind = kind_named(name);
  if (kind == kDecimal) return decimal_of(parameters);
  if (kind == kVarchar && parameters.empty()) return Type(kString);
  if (kind == kChar || kind == kVarchar) return Type(kind, parameters.empty() ? 1 : parameters[0]);
  return Type(kind);
}

Type Type::array(Type element) { return nested(kArray, {{"element", std::move(element)}}); }

Type Type::map(Type key, Type value) { return nested(kMap, {{"key", std::move(key)}, {"value", std::move(value)}}); }

Type Type::structure(std::vector<Field> fields) { return nested(kStruct, std::move(fields)); }

Type Type::union_of(std::vector<Field> alternatives) {
  for (Field& alternative : alternatives) alternative.name.clear();
  return nested(kUnion, std::move(alternatives));
}

// Views can wrap or double a type at each step of a chain. Refusing here bounds every walk over a type.
Type Type::nested(Kind kind, std::vector<Field> children) {
  int depth = 1;
  std::size_t parts = 1;
  for (const Field& child : children) {
    depth = std::max(depth, child.type.depth_ + 1);
    parts += child.type.parts_;
  }
  if (depth > limits::kMaxNesting || parts - 1 > limits::kMaxTypeParts) return {};
  Type type(kind);
  type.depth_ = static_cast<std::uint16_t>(depth);
  type.parts_ = static_cast<std::uint32_t>(parts);
  type.children_ = std::make_shared<const std::vector<Field>>(std::move(children));
  return type;
}

std::span<const Field> Type::children() const { return children_ ? *children_ : std::span<const Field>(); }

std::string Type::str() const {
  std::string text;
  append_text(*this, text);
  return text;
}

bool operator==(const Type& a, const Type& b) {
  return a.kind_ == b.kind_ && a.precision_ == b.precision_ && a.scale_ == b.scale_ && a.parts_ == b.parts_ &&
         (a.children_ == b.children_ || std::ranges::equal(a.children(), b.children()));
}

}  // namespace viewshed::catalog
