// The functions on strings and bytes, JSON and URLs.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "resolver/translation/casts.h"
#include "resolver/translation/functions.h"
#include "resolver/translation/regex.h"

namespace viewshed::resolver::translation {
namespace {

Sql write_concat(Writer& writer, Sqls& arguments, const Type& type) {
  if (type.kind() == Kind::kChar) return writer.decline("the engines pad a char differently");
  for (Sql& argument : arguments) argument = convert(writer, argument, type);
  if (arguments.size() == 1) return arguments[0];
  if (!writer.to_standard()) return writer.fill("concat($*)", arguments, type);
  Sql all = joined(arguments, " || ");
  all.type = type;
  all.precedence = Precedence::kConcat;
  return all;
}

/// An argument that is NULL is skipped. Hive joins each array first, and writes a NULL in it as `null`.
Sql write_concat_ws(Writer& writer, Sqls& arguments, const Type& type) {
  const bool has_array = std::ranges::any_of(arguments, is_nested, &Sql::type);
  const bool joins_first = has_array && writer.is_from(kFromHive);

  const bool needs_one_array = has_array && !joins_first && writer.to_trino();
  for (Sql& argument : std::span(arguments).subspan(1)) {
    if (!is_nested(argument.type)) {
      argument = convert(writer, argument, type);
      if (needs_one_array) argument = writer.fill("ARRAY[$1]", {argument}, type);
    } else if (!is_text(element_of(argument.type))) {
      return writer.decline_for(arguments);
    } else if (joins_first) {
      argument =
          writer.write({"array_join($1, $2, 'null')", "array_join($1, $2, 'null')"}, {argument, arguments[0]}, type);
    } else if (needs_one_array) {
      argument = writer.fill("coalesce($1, ARRAY[])", {argument}, argument.type);
    }
  }
  if (!needs_one_array) return writer.fill("concat_ws($*)", arguments, type);
  return writer.write({"-", "~concat_ws($1, $2)"}, {arguments[0], joined(std::span(arguments).subspan(1), " || ")},
                      type);
}

/// Trino leaves ß as it is, where the others make it SS.
Sql write_upper(Writer& writer, Sqls& arguments, const Type& type) {
  if (!absl::StrContains(arguments[0].string_value().value_or("ß"), "ß") ||
      writer.to_trino() == writer.is_from(kFromTrino)) {
    return writer.fill(writer.to_standard() ? "UPPER($1)" : "upper($1)", arguments, type);
  }
  return writer.write({"array_join(transform(split($1, 'ß'), _p -> upper(_p)), 'ß')", "upper(replace($1, 'ß', 'SS'))",
                       "-Trino leaves ß as it is"},
                      arguments, type);
}

Sql write_substring_index(Writer& writer, Sqls& arguments, const Type& type) {
  const std::string delimiter = arguments[1].string_value().value_or(" ");
  const std::int64_t count = arguments[2].integer_value().value_or(0);
  const bool may_overlap = delimiter.find(delimiter[0], 1) != std::string::npos;
  if (may_overlap || (count < 0 && delimiter.size() > 1))
    return writer.decline("the engines differ on a delimiter of several characters");
  if (count == 1 && writer.to_trino()) return writer.fill("split_part($1, $2, 1)", arguments, type);
  arguments.push_back(Writer::number(std::abs(count)));
  return writer.write({"=", count >= 0 ? "array_join(slice(split($1, $2), 1, $4), $2)"
                                       : "array_join(reverse(slice(reverse(split($1, $2)), 1, $4)), $2)"},
                      arguments, type, "substring_index($1, $2, $3)");
}

/// Hive first cuts the number to 16 bits with a sign.
Sql write_character(Writer& writer, Sqls& arguments, const Type& type) {
  constexpr std::int64_t kCharacters = 256;
  const std::int64_t code = arguments[0].integer_value().value_or(-1);
  if (code >= 0 && code < kCharacters) return writer.fill("chr($1)", arguments, type);
  if (!writer.is_from(kFromHive))
    return writer.write({"=", "CASE WHEN $1 < 0 THEN '' ELSE chr($1 % 256) END"}, arguments, type, "chr($1)");
  constexpr std::string_view kCut = "CASE WHEN $1 < 0 OR $1 % 65536 > 32767 THEN '' ELSE chr($1 % 256) END";
  return writer.write({kCut, kCut}, arguments, type);
}

Sql write_unhex(Writer& writer, Sqls& arguments, const Type& type) {
  const bool may_have_sign = arguments[0].string_value().value_or("-").find_first_of("+-") != std::string::npos;
  if (may_have_sign && writer.is_from(kFromHive)) return writer.decline("Hive also takes + and - among the digits");
  return writer.write({"=", "try(from_hex(lpad($1, length($1) + length($1) % 2, '0')))"}, arguments, type, "unhex($1)");
}

Sql write_elt(Writer& writer, Sqls& arguments, const Type& type) {
  if (writer.to_standard()) {
    Sql choice = writer.fill("CASE $1", {convert(writer, arguments[0], Type(Kind::kInt))}, type);
    for (std::size_t i = 1; i < arguments.size(); ++i)
      absl::StrAppend(&choice.text, " WHEN ", i, " THEN ", arguments[i].text);
    choice.text += " END";
    choice.include(joined(arguments));
    return choice;
  }
  return writer.write({"?get(array($2), $1 - 1)", "element_at(ARRAY[$2], CASE WHEN $1 > 0 THEN $1 END)"},
                      {convert(writer, arguments[0], Type(Kind::kInt)), joined(std::span(arguments).subspan(1))}, type);
}

Sql write_field_position(Writer& writer, Sqls& arguments, const Type& type) {
  const auto is_like_first = [&](const Sql& argument) { return is_alike(argument.type, arguments[0].type); };
  if (!std::ranges::all_of(arguments, is_like_first)) return writer.decline_for(arguments);
  return writer.write({"CAST(coalesce(array_position(array($2), $1), 0) AS $T)",
                       "CAST(coalesce(array_position(ARRAY[$2], $1), 0) AS $T)"},
                      {arguments[0], joined(std::span(arguments).subspan(1))}, type);
}

Sql write_sha2(Writer& writer, Sqls& arguments, const Type& type) {
  const std::int64_t bits = *arguments[1].integer_value();
  const std::string_view trino = bits == 512                ? "lower(to_hex(sha512($1)))"
                                 : bits == 0 || bits == 256 ? "lower(to_hex(sha256($1)))"
                                                            : "-it has only 256 and 512 bits";
  if (writer.to_trino()) arguments[0] = cast(writer, arguments[0], Type(Kind::kBinary));
  return writer.write({"=", trino}, arguments, type, "sha2($*)");
}

template <bool kEncodes>
Sql write_recoding(Writer& writer, Sqls& arguments, const Type& type) {
  if (!absl::EqualsIgnoreCase(*arguments[1].string_value(), "UTF-8")) return writer.decline("only UTF-8 has a rule");
  return writer.write({"=", kEncodes ? "to_utf8($1)" : "from_utf8($1)"}, arguments, type,
                      kEncodes ? "encode($*)" : "decode($*)");
}

enum class Masked : std::uint8_t { kAll, kFirst, kLast, kAllButFirst, kAllButLast };

/// As Ranger's masks do.
bool masks_all_with_x(std::span<const Sql> letters) {
  return letters.size() > 3 && letters[3].integer_value() == -1 &&
         std::ranges::all_of(letters.first(3), [](const Sql& letter) { return letter.string_value() == "x"; });
}

/// Only the first day of the first month, with the year kept.
Sql write_date_mask(Writer& writer, Sqls& arguments, const Type& type) {
  static constexpr std::array<std::int64_t, 3> kDayMonthYear = {1, 0, -1};
  if (type.kind() != Kind::kDate ||
      !std::ranges::equal(std::span(arguments).last(3), kDayMonthYear, {}, &Sql::integer_value))
    return writer.decline_for(arguments);
  return writer.write({"~trunc($1, 'YEAR')", "date_trunc('year', $1)"}, {arguments[0]}, type);
}

template <Masked kPart>
Sql write_mask(Writer& writer, Sqls& arguments, const Type& type) {
  constexpr std::int64_t kUsualCount = 4;
  if (type.kind() != Kind::kString) return writer.decline_for(arguments);
  // After any count come what capitals, small letters, digits and the rest become. The others are not for text.
  const std::size_t first = kPart == Masked::kAll ? 1 : 2;
  const bool states_letters = arguments.size() > first;
  if (states_letters && !masks_all_with_x(std::span(arguments).subspan(first))) return writer.decline_for(arguments);
  const auto mask = [&](const Sql& text) {
    if (states_letters)
      return writer.write({"~mask($1, 'x', 'x', 'x')", "regexp_replace($1, '[\\p{Lu}\\p{Ll}\\p{Nd}]', 'x')"}, {text},
                          type);
    return writer.write(
        {"~mask($1)",
         "regexp_replace(regexp_replace(regexp_replace($1, '\\p{Lu}', 'X'), '\\p{Ll}', 'x'), '\\p{Nd}', 'n')"},
        {text}, type);
  };
  if (kPart == Masked::kAll) return mask(arguments[0]);
  const Sql count = arguments.size() > 1 ? arguments[1] : Writer::number(kUsualCount);
  const bool counts_from_start = kPart == Masked::kFirst || kPart == Masked::kAllButFirst;
  const Sql cut =
      counts_from_start ? count : writer.fill("greatest(length($1) - $2, 0)", {arguments[0], count}, count.type);
  const Sql start = writer.fill("substr($1, 1, $2)", {arguments[0], cut}, type);
  const Sql end = writer.fill("substr($1, $2 + 1)", {arguments[0], cut}, type);
  const bool masks_start = kPart == Masked::kFirst || kPart == Masked::kAllButLast;
  return writer.fill("concat($*)", {masks_start ? mask(start) : start, masks_start ? end : mask(end)}, type);
}

/// A key, or with an empty one, an index.
struct JsonStep {
  std::string key;
  std::string index;
};

/// Nothing unless the path has only plain keys and indexes.
std::optional<std::vector<JsonStep>> steps_of(std::string_view path) {
  std::vector<JsonStep> steps;
  if (!absl::ConsumePrefix(&path, "$")) return std::nullopt;
  while (!path.empty()) {
    const bool is_key = absl::ConsumePrefix(&path, ".");
    if (!is_key && !absl::ConsumePrefix(&path, "[")) return std::nullopt;
    const auto fits = [is_key](char c) {
      return absl::ascii_isdigit(c) || (is_key && (absl::ascii_isalpha(c) || c == '_' || c == '-'));
    };
    const std::string word(path.begin(), std::ranges::find_if_not(path, fits));
    path.remove_prefix(word.size());
    if (word.empty() || (!is_key && !absl::ConsumePrefix(&path, "]"))) return std::nullopt;
    steps.push_back(is_key ? JsonStep{word} : JsonStep{"", word});
  }
  return steps;
}

Sql json_at(Writer& writer, const Sql& json, std::span<const JsonStep> steps) {
  std::string path = writer.to_spark() ? "$" : "strict $";
  for (const auto& [key, index] : steps) {
    absl::StrAppend(&path, key.empty()         ? absl::StrCat("[", index, "]")
                           : writer.to_spark() ? "." + key
                                               : absl::StrCat(".\"", key, "\""));
  }
  if (writer.to_trino()) path += "?(@.type() != \"null\")";
  return writer.write({"=", "json_query($1, $2 OMIT QUOTES)"}, {json, writer.string(path)}, Type(Kind::kString),
                      "get_json_object($*)");
}

Sql write_url(Writer& writer, Sqls& arguments, const Type& /*type*/) {
  return write_url_part(writer, arguments[0], *arguments[1].string_value(),
                        arguments.size() > 2 ? arguments[2].string_value() : std::nullopt);
}

constexpr std::string_view kAsInteger = "~CAST($N($*) AS $T)";

constexpr std::string_view kFromEitherEnd =
    "SUBSTRING($1 FROM CASE WHEN $2 >= 0 THEN $2 WHEN CHAR_LENGTH($1) + $2 < 0 THEN CHAR_LENGTH($1) + 1 ELSE "
    "CHAR_LENGTH($1) + $2 + 1 END)";
constexpr std::string_view kPartFromEitherEnd =
    "SUBSTRING(SUBSTRING($1 FROM CASE WHEN $2 >= 0 THEN $2 WHEN CHAR_LENGTH($1) + $2 < 0 THEN CHAR_LENGTH($1) + 1 ELSE "
    "CHAR_LENGTH($1) + $2 + 1 END) "
    "FROM 1 FOR CASE WHEN $3 < 0 THEN 0 ELSE $3 END)";

constexpr Rule kTextRules[] = {
    {kNotDrill, "concat", "o+", kSame, write_concat},
    {kHiveOrSpark, "concat_ws", "t.+", kNotStandard, write_concat_ws},
    {kFromTrino, "concat_ws", "tt+", kNotStandard},
    {kAnyEngine, "lower", "s", kSame},
    {kAnyEngine, "upper ucase", "s", kSame, write_upper},
    {kHiveOrSpark, "lcase", "s", {"=", "lower($1)", "LOWER($1)"}},

    // Spark starts a word only after a space.
    {kFromHive,
     "initcap",
     "s",
     {"array_join(transform(split($1, '(?<=[\\\\t-\\\\r])'), _w -> initcap(_w)), '')",
      "regexp_replace(lower($1), '(^|\\s)(\\S)', _w -> _w[1] || upper(_w[2]))"}},
    {kHiveOrSpark, "length char_length character_length", "y", {"=", "~CAST(length($1) AS $T)", "OCTET_LENGTH($1)"}},
    {kHiveOrSpark, "length char_length character_length len", "s", {"=", "~CAST(length($1) AS $T)", "CHAR_LENGTH($1)"}},
    {kFromTrino | kFromDrill, "length", "t", {kAsInteger, "=", "CAST(CHAR_LENGTH($1) AS $T)"}},
    {kHiveOrSpark, "octet_length", "t", {"=", "CAST(length(to_utf8($1)) AS $T)"}},
    // Trino takes off any white space, and the others only spaces.
    {kHiveOrSpark, "trim", "s", {"=", "trim($1, ' ')", "="}},
    {kHiveOrSpark, "ltrim", "s", {"=", "ltrim($1, ' ')", "TRIM(LEADING ' ' FROM $1)"}},
    {kHiveOrSpark, "rtrim", "s", {"=", "rtrim($1, ' ')", "TRIM(TRAILING ' ' FROM $1)"}},
    {kFromSpark, "trim", "Cs", {"=", "trim($2, $1)", "TRIM(BOTH $1 FROM $2)"}},
    {kFromSpark, "ltrim", "Cs", {"=", "ltrim($2, $1)", "TRIM(LEADING $1 FROM $2)"}},
    {kFromSpark, "rtrim", "Cs", {"=", "rtrim($2, $1)", "TRIM(TRAILING $1 FROM $2)"}},
    {kFromTrino, "trim", "t", {"regexp_replace($1, '^\\\\p{javaWhitespace}+|\\\\p{javaWhitespace}+\\\\z', '')", "="}},

    // In Hive a start of 0 is the first character, and one before the string gives nothing.
    {kAnyEngine, "substr substring", "sp", {"=", "=", "SUBSTRING($1 FROM $2)"}},
    {kAnyEngine, "substr substring", "spz", {"=", "=", "SUBSTRING($1 FROM $2 FOR $3)"}},
    {kHiveOrSpark, "substr substring", "sz", {"=", "substr($1, 1)", "SUBSTRING($1 FROM 1)"}},
    {kHiveOrSpark, "substr substring", "szz", {"=", "substr($1, 1, $3)", "SUBSTRING($1 FROM 1 FOR $3)"}},
    {kFromHive,
     "substr substring",
     "sk",
     {"CASE WHEN length($1) + $2 < 0 THEN '' ELSE substr($1, $2) END", "=", kFromEitherEnd}},
    {kFromHive,
     "substr substring",
     "skz",
     {"CASE WHEN length($1) + $2 < 0 THEN '' ELSE substr($*) END", "=", kPartFromEitherEnd}},
    {kFromSpark, "substr substring", "sk", {"=", "substr($1, greatest($2, -length($1)))"}},
    {kFromTrino,
     "substr substring",
     "sk",
     {"CASE WHEN length($1) + $2 < 0 OR $2 = 0 THEN substr($1, 1, 0) ELSE substr($1, $2) END", "="}},
    {kFromHive,
     "substr substring",
     "si",
     {"CASE WHEN length($1) + $2 < 0 THEN '' ELSE substr($1, $2) END", "substr($1, CASE $2 WHEN 0 THEN 1 ELSE $2 END)",
      kFromEitherEnd}},
    {kFromHive, "substr substring", "spi", {"=", "=", "SUBSTRING($1 FROM $2 FOR CASE WHEN $3 < 0 THEN 0 ELSE $3 END)"}},
    {kFromHive,
     "substr substring",
     "sii",
     {"substr($1, $2, CASE WHEN length($1) + $2 < 0 THEN least($3, 0) + 0 * $3 ELSE $3 END)",
      "substr($1, CASE $2 WHEN 0 THEN 1 ELSE $2 END, $3)", kPartFromEitherEnd}},
    {kHiveOrSpark, "substring_index", "tCk", kNotStandard, write_substring_index},
    {kHiveOrSpark, "instr", "ss", {"=", "CAST(strpos($1, $2) AS $T)", "POSITION($2 IN $1)"}},
    {kHiveOrSpark, "locate", "ss", {"=", "CAST(strpos($2, $1) AS $T)", "POSITION($1 IN $2)"}},
    {kHiveOrSpark,
     "locate",
     "Csp",
     {"=", "CAST(CASE strpos(substr($2, $3), $1) WHEN 0 THEN 0 ELSE strpos(substr($2, $3), $1) + $3 - 1 END AS $T)"}},
    {kFromTrino, "strpos", "tt", {"CAST(instr($1, $2) AS $T)", "=", "CAST(POSITION($2 IN $1) AS $T)"}},
    {kHiveOrSpark, "find_in_set", "tt", {"=", "CAST(array_position(split($2, ','), $1) AS $T)"}},
    {kFromHive, "field", "oo+", kNotStandard, write_field_position},
    {kFromHive, "elt", "os+", kSame, write_elt},
    // Where they are to replace nothing, Hive and Trino put the new text between all characters.
    {kNotDrill, "replace", "sCs", kSame},
    {kFromHive | kFromTrino,
     "replace",
     "sss",
     {"CASE WHEN $2 = '' THEN regexp_replace($1, '', regexp_replace($3, '[$\\\\\\\\]', '\\\\\\\\$0')) ELSE replace($*) "
      "END",
      "="}},
    {kFromSpark, "replace", "sss", {"=", "replace($1, $2, CASE WHEN $2 = '' THEN substr($3, 1, 0) ELSE $3 END)"}},
    {kHiveOrSpark, "translate", "ttt", kNotStandard},
    {kNotDrill, "reverse", "s", kNotStandard},
    {kHiveOrSpark, "repeat", "si", {"=", "rpad('', length($1) * greatest($2, 0), coalesce(nullif($1, ''), ' '))"}},
    {kHiveOrSpark, "space", "i", {"=", "rpad('', greatest($1, 0), ' ')"}},
    {kNotDrill, "lpad rpad", "siC", kNotStandard},
    // Hive gives NULL where there is nothing to pad with.
    {kFromHive, "lpad rpad", "sis", {"CASE WHEN $3 <> '' THEN $N($*) END", "CASE WHEN $3 <> '' THEN $N($*) END"}},
    {kHiveOrSpark, "levenshtein", "tt", {"=", "CAST(levenshtein_distance($*) AS $T)"}},
    // Hive gives the first byte, with a sign.
    {kFromHive,
     "ascii",
     "s",
     {"CASE WHEN $1 = '' THEN 0 ELSE (CAST(conv(substr(hex($1), 1, 2), 16, 10) AS INT) ^ 128) - 128 END",
      "CAST(CASE WHEN $1 = '' THEN 0 ELSE bitwise_xor(from_base(to_hex(substr(to_utf8($1), 1, 1)), 16), 128) - 128 END "
      "AS $T)"}},
    {kHiveOrSpark, "chr", "l", kNotStandard, write_character},
    {kFromHive, "printf", "c|o+", {"=", "-it formats numbers and NULL in its own way"}},
    {kFromHive, "mask", "t|ccckckkk", kNotStandard, write_mask<Masked::kAll>},
    {kFromHive, "mask", "occckckkk", kNotStandard, write_date_mask},
    {kFromHive, "mask_first_n", "t|z", kNotStandard, write_mask<Masked::kFirst>},
    {kFromHive, "mask_last_n", "t|z", kNotStandard, write_mask<Masked::kLast>},
    {kFromHive, "mask_show_first_n", "t|zccckc", kNotStandard, write_mask<Masked::kAllButFirst>},
    {kFromHive, "mask_show_last_n", "t|zccckc", kNotStandard, write_mask<Masked::kAllButLast>},
    {kHive2, "mask_hash", "t", {"md5($1)", "lower(to_hex(md5(to_utf8($1))))"}},

    // Regular expressions.
    {kNotDrill, "regexp_extract", "ss|k", kNotStandard, write_regexp_extract},
    {kNotDrill, "regexp_replace", "sss", kNotStandard, write_regexp_replace},
    {kHiveOrSpark, "split", "ss", kNotStandard, write_split},
    {kFromHive, "str_to_map", "t|cc", kNotStandard, write_str_to_map},

    // Bytes and digests.
    {kHiveOrSpark, "hex", "y", {"=", "to_hex($1)"}},
    {kHiveOrSpark, "hex", "t", {"=", "to_hex(to_utf8($1))"}},
    {kHiveOrSpark, "unhex", "t", kNotStandard, write_unhex},
    // Spark breaks a long result into lines.
    {kFromHive, "base64", "y", {"replace(base64($1), '\\r\\n', '')", "to_base64($1)"}},
    {kHiveOrSpark, "encode", "tc", kNotStandard, write_recoding<true>},
    {kHiveOrSpark, "decode", "yc", kNotStandard, write_recoding<false>},
    {kHiveOrSpark, "md5", "y", {"=", "lower(to_hex(md5($1)))"}},
    {kHiveOrSpark, "md5", "t", {"=", "lower(to_hex(md5(to_utf8($1))))"}},
    {kHiveOrSpark, "sha sha1", "y", {"=", "lower(to_hex(sha1($1)))"}},
    {kHiveOrSpark, "sha sha1", "t", {"=", "lower(to_hex(sha1(to_utf8($1))))"}},
    {kHiveOrSpark, "sha2", "yk", kNotStandard, write_sha2},
    {kHiveOrSpark, "sha2", "tk", kNotStandard, write_sha2},
    {kHiveOrSpark, "crc32", "y", kNotStandard},
    {kHiveOrSpark, "crc32", "t", {"=", "~crc32(to_utf8($1))"}},

    // Documents.
    {kHiveOrSpark, "get_json_object", "tc", kNotStandard, write_json_value},
    {kFromHive, "parse_url", "tc|c", kNotStandard, write_url},
    {kFromHive,
     "xpath xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short xpath_string",
     "tc",
     {"=", "-it has no XPath"}},

    // The session.
    {kAnyEngine, "current_user", "", {"=", "~current_user", "CURRENT_USER"}},
    {kHiveOrSpark, "current_database", "", {"=", "current_schema"}},
};

}  // namespace

std::span<const Rule> text_rules() { return kTextRules; }

Sql write_json_value(Writer& writer, Sqls& arguments, const Type& type) {
  const std::optional<std::vector<JsonStep>> steps = steps_of(*arguments[1].string_value());
  if (!steps || steps->empty())
    return writer.decline("the engines differ on a path with more than plain keys and indexes");
  Sql value = json_at(writer, arguments[0], *steps);
  // Hive takes a key from each item of an array, which neither target does in the same way. So that fails loudly.
  for (std::size_t i = 1; i < steps->size() && writer.is_from(kFromHive); ++i) {
    if ((*steps)[i].key.empty()) continue;
    std::vector<JsonStep> through_array(steps->begin(), steps->begin() + static_cast<std::ptrdiff_t>(i) + 1);
    through_array.insert(through_array.end() - 1, {"", "0"});
    value =
        writer.write({"CASE WHEN $1 IS NOT NULL THEN raise_error($3) ELSE $2 END",
                      "CASE WHEN $1 IS NOT NULL THEN fail($3) ELSE $2 END"},
                     {json_at(writer, arguments[0], through_array), value,
                      writer.string(absl::StrCat("Hive would take ", (*steps)[i].key, " from each item of an array"))},
                     type);
  }
  return value;
}

Sql write_json_member(Writer& writer, const Sql& json, const std::string& key) {
  if (key.empty() || key.find_first_of("\"\\") != std::string::npos) return writer.decline();
  return json_at(writer, json, std::array{JsonStep{key}});
}

Sql write_url_part(Writer& writer, const Sql& url, std::string_view part, const std::optional<std::string>& key) {
  // As Java's URL reads one. The targets' own functions refuse spaces, decode escapes and take other schemes.
  constexpr std::string_view kScheme = "^ *(?:(?i)https?|ftp|file)://";
  constexpr std::string_view kAuthority = "(?:[^/?#@]*@)?[^/?#:@]*(?::[0-9]*)?(?=[/?#]|$)";
  const std::string start = absl::StrCat(kScheme, kAuthority);
  std::string regex;
  if (key) {
    const bool is_plain =
        std::ranges::all_of(*key, [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; });
    if (part == "QUERY" && is_plain) regex = absl::StrCat(start, "[^?#]*[?](?:[^#]*?&)??", *key, "=([^&#]*)");
  } else if (part == "HOST") {
    regex = absl::StrCat(kScheme, "(?:[^/?#@]*@)?([^/?#:@]*)(?::[0-9]*)?(?=[/?#]|$)");
  } else if (part == "PATH" || part == "FILE") {
    regex = absl::StrCat(start, part == "PATH" ? "([^?#]*)" : "([^#]*)");
  } else if (part == "QUERY" || part == "REF") {
    regex = absl::StrCat(start, part == "QUERY" ? "[^?#]*[?]([^#]*)" : "[^#]*#(.*)");
  } else if (part == "AUTHORITY" || part == "USERINFO") {
    regex = absl::StrCat(kScheme, "(?=", kAuthority, part == "AUTHORITY" ? ")([^/?#]*)" : ")([^/?#@]*)@");
  } else if (part == "PROTOCOL") {
    regex = absl::StrCat("^ *((?i)https?|ftp|file)://", kAuthority);
  }
  if (regex.empty()) return writer.decline();
  const Type text(Kind::kString);
  const Sql found =
      writer.write({"CASE WHEN $1 RLIKE $2 THEN regexp_extract($1, $2, 1) END", "regexp_extract($1, $2, 1)"},
                   {writer.fill("rtrim($1)", {url}, text), writer.string(regex)}, text);
  return part == "PROTOCOL" ? writer.fill("lower($1)", {found}, text) : found;
}

}  // namespace viewshed::resolver::translation
