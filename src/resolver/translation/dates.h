#pragma once

#include "resolver/translation/writer.h"

/// Dates and timestamps, to and from text and numbers.
namespace viewshed::resolver::translation {

/// As the source's CAST does.
Sql to_datetime(Writer& writer, const Sql& value, const Type& type);
Sql timestamp_to_number(Writer& writer, const Sql& timestamp, const Type& type);

/// As the source's date functions take an argument. Hive's read more strings than its CAST does.
Sql as_date(Writer& writer, const Sql& value);
Sql as_timestamp(Writer& writer, const Sql& value);
/// For `hour` and its like, which also take a time with no date.
Sql as_time_of_day(Writer& writer, const Sql& value);

/// `pattern` is in the letters of Java's SimpleDateFormat, which Hive uses.
Sql format_timestamp(Writer& writer, const Sql& timestamp, std::string_view pattern);
Sql parse_timestamp(Writer& writer, const Sql& text, std::string_view pattern);

}  // namespace viewshed::resolver::translation
