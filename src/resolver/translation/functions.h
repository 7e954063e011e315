#pragma once

#include <span>

#include "resolver/translation/writer.h"

namespace viewshed::resolver::translation {

/// How calls of some functions are written. The first rule that takes a call is used.
struct Rule {
  /// The engines in which the functions have this meaning.
  Engines from = 0;
  /// In lower case, with a space between.
  std::string_view names;
  /// A letter for each argument. A final `+` repeats the one before it, and what follows `|` may be left out.
  ///
  /// Taken as they are:                                Converted as the source does it:
  ///   `.` anything, `o` no array, map or struct         `s` to a string
  ///   `t` a string, `y` a binary, `b` a boolean         `d` a number or string, to a double
  ///   `i` an integer of up to 32 bits, `l` of any       `D` to a date, `T` to a timestamp, `H` to a time of day
  ///   `f` floating-point, `m` a decimal, `n` a number   `=` to the type of the result
  ///   `A` an array, `M` a map, `Z` a timestamp
  /// Constants: `c` a string, `C` one that is not empty, `k` an integer, `p` an integer above zero, `z` one that is not
  /// below zero
  std::string_view arguments;
  /// `$N` is the function's name.
  Forms forms;
  /// Takes the place of `forms`, which then only say for which languages. It may change the arguments.
  Sql (*write)(Writer& writer, Sqls& arguments, const Type& type) = nullptr;
};

inline constexpr Forms kSame{"=", "=", "="};
inline constexpr Forms kNotStandard{"=", "="};

std::span<const Rule> number_rules();
std::span<const Rule> text_rules();
std::span<const Rule> date_rules();
std::span<const Rule> collection_rules();
std::span<const Rule> aggregate_rules();

/// Writes a call of a built-in function. The writer's subject must be the call.
Sql write_function(Writer& writer, std::string_view name, Sqls arguments, const Type& type);

Sql write_array(Writer& writer, Sqls& items, const Type& type);
Sql write_hash(Writer& writer, Sqls& arguments, const Type& type);
Sql write_json_value(Writer& writer, Sqls& arguments, const Type& type);
/// One key of `json_tuple`.
Sql write_json_member(Writer& writer, const Sql& json, const std::string& key);
/// `part` is `HOST` or the like, and `key` a parameter of the query.
Sql write_url_part(Writer& writer, const Sql& url, std::string_view part, const std::optional<std::string>& key);

}  // namespace viewshed::resolver::translation
