#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/span.h"

/// Finds where statements start and end in text that cannot be cut into tokens: a raw value, or the inside of a stray
/// quote.
namespace viewshed::parser {

/// Whether only blanks stand between the start of the line and `offset`.
bool starts_line(std::string_view text, std::uint32_t offset);

/// Whether `rest` starts with the line that divides a Databricks notebook into cells.
bool starts_with_cell_divider(std::string_view rest);

/// Whether `rest` starts with a `GO` that ends its line, as migration tools write between statements.
bool starts_with_go_line(std::string_view rest);

/// Whether `rest` starts like `CREATE OR REPLACE VIEW`, `ALTER TABLE` or `DROP DATABASE`, as no clause does.
bool starts_with_definition(std::string_view rest);

/// Whether `rest` starts with a command that takes raw text, such as `SET k=v` or `ADD JAR /path`.
bool starts_with_raw_command(std::string_view rest);

/// The first place in `range` where one statement seems to end and another to start, with no regard for quotes.
/// The span is the gap between the two.
std::optional<Span> find_boundary(std::string_view text, Span range);

/// The raw command at the start of `range`, without its `;`, and the offset to go on from.
struct RawCommand {
  Span span;
  std::uint32_t next = 0;
};
RawCommand cut_raw_command(std::string_view text, Span range);

}  // namespace viewshed::parser
