// Names, strings and types in each language.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "resolver/translation/translation.h"
#include "resolver/typing/kinds.h"

namespace viewshed::resolver {
namespace {

bool is_control(char c) { return absl::ascii_iscntrl(static_cast<unsigned char>(c)); }

std::string nested_type_name(const Type& type, Language language) {
  const bool is_spark = language == Language::kSpark;
  const bool is_struct = type.kind() == Kind::kStruct;
  if (type.kind() == Kind::kUnion || (!is_spark && language != Language::kTrino)) return {};
  std::string parts;
  for (const catalog::Field& child : type.children()) {
    const std::string name = type_name(child.type, language);
    if (name.empty()) return {};
    absl::StrAppend(&parts, parts.empty() ? "" : ", ", is_struct ? spell_name(child.name, language) : "",
                    is_struct ? (is_spark ? ": " : " ") : "", name);
  }
  const std::string_view word = is_struct ? (is_spark ? "STRUCT" : "ROW") : type.kind() == Kind::kMap ? "MAP" : "ARRAY";
  return absl::StrCat(word, is_spark ? "<" : "(", parts, is_spark ? ">" : ")");
}

}  // namespace

std::string_view to_string(Language language) {
  switch (language) {
    case Language::kSpark: return "Spark";
    case Language::kTrino: return "Trino";
    case Language::kAnsi: return "ANSI SQL";
    case Language::kDrill: break;
  }
  return "Drill";
}

Language language_of(Dialect dialect) {
  if (dialect == Dialect::kSpark) return Language::kSpark;
  return dialect == Dialect::kDrill ? Language::kDrill : Language::kTrino;
}

Syntax syntax_of(Language language) {
  if (language == Language::kSpark) return {.dialect = Dialect::kSpark};
  // Trino's SQL is the standard's in all that is written here.
  return {.dialect = language == Language::kDrill ? Dialect::kDrill : Dialect::kTrino};
}

std::string spell_name(std::string_view name, Language language) {
  const bool is_standard = language == Language::kAnsi || language == Language::kDrill;
  if (is_standard) return quote_name(absl::AsciiStrToLower(name), syntax_of(language));
  return parser::is_plain_name(name) ? std::string(name) : quote_name(name, syntax_of(language));
}

std::string spell_string(std::string_view value, Language language) {
  std::string quoted = quote_string(value, syntax_of(language));
  if (std::ranges::none_of(quoted, is_control)) return quoted;
  const bool is_spark = language == Language::kSpark;
  std::string text = is_spark ? "" : "U&";
  for (const char c : quoted) {
    if (is_spark && c == '\t') {
      text += "\\t";
    } else if (is_control(c) || (c == '\\' && !is_spark)) {
      absl::StrAppendFormat(&text, "\\%s%04X", is_spark ? "u" : "", c);
    } else {
      text += c;
    }
  }
  return text;
}

std::string type_name(const Type& type, Language language) {
  const bool is_spark = language == Language::kSpark;
  const bool is_drill = language == Language::kDrill;
  const auto with_length = [&](std::string_view name) {
    return type.precision() > 0 ? absl::StrCat(name, "(", type.precision(), ")") : std::string(name);
  };
  switch (type.kind()) {
    case Kind::kBoolean: return "BOOLEAN";
    case Kind::kTinyInt: return is_drill ? "INTEGER" : "TINYINT";
    case Kind::kSmallInt: return is_drill ? "INTEGER" : "SMALLINT";
    case Kind::kInt: return is_spark ? "INT" : "INTEGER";
    case Kind::kBigInt: return "BIGINT";
    // Calcite's own FLOAT has eight bytes.
    case Kind::kFloat: return is_spark || is_drill ? "FLOAT" : "REAL";
    case Kind::kDouble: return "DOUBLE";
    case Kind::kDecimal: return absl::StrCat("DECIMAL(", type.precision(), ", ", type.scale(), ")");
    case Kind::kString:
    case Kind::kVarchar: return is_spark ? "STRING" : with_length("VARCHAR");
    case Kind::kChar: return is_spark ? "STRING" : with_length("CHAR");
    case Kind::kBinary: return is_spark ? "BINARY" : "VARBINARY";
    case Kind::kDate: return "DATE";
    case Kind::kTime: return is_spark ? "" : "TIME";
    case Kind::kTimestamp: return "TIMESTAMP";
    case Kind::kTimestampNtz: return is_spark ? "TIMESTAMP_NTZ" : "TIMESTAMP";
    default: return is_nested(type) ? nested_type_name(type, language) : "";
  }
}

}  // namespace viewshed::resolver
