#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/code/text.h"
#include "sources/code/tokens.h"

namespace viewshed::sources::code {

struct Function;

/// What has been said to one of Spark's readers, writers or table builders.
struct DataAccess {
  enum class Kind : std::uint8_t { kUnstated, kReader, kWriter, kTableBuilder };
  Kind kind = Kind::kUnstated;
  std::string format;
  std::string table;
  std::string path;
  /// The code that gave `path`.
  std::string_view path_code;
};

/// Files that are read by path, each as a query would name it. Null for none.
using Reads = std::shared_ptr<const std::set<std::string>>;

/// What is known of the value of an expression.
struct Term {
  enum class Kind : std::uint8_t { kUnknown, kText, kNumber, kList, kMap, kDataAccess, kFunction };

  Kind kind = Kind::kUnknown;
  /// Of a string or a whole number.
  Text text;
  /// What a user calls an unknown value to set it: `env`, `args.env`, `dbutils.fs`.
  std::string name;
  /// The name is that of a widget or a setting, and stays when the value is assigned to a variable.
  bool keeps_name = false;
  /// Those of a map are lists of a key and a value.
  std::shared_ptr<const std::vector<Term>> shared_items;
  /// If it is unknown only because branches differ: the strings that it may be.
  std::shared_ptr<const std::vector<Text>> choices;
  std::size_t shared_bytes = 0;
  int depth = 0;
  DataAccess access;
  Function* function = nullptr;
  /// What a DataFrame is made from.
  Reads reads;

  static Term unknown(std::string_view name = {}) { return {.name = std::string(name)}; }
  static Term of(Text text);
  static Term of(std::vector<Term> items, Kind kind = Kind::kList);
  static Term of(DataAccess access) { return {.kind = Kind::kDataAccess, .access = std::move(access)}; }

  /// The value of the variable `name`, which is `a` or `b`. `a` is null if the variable had no value before.
  static Term either(const Term* a, const Term& b, std::string_view name);

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  /// About the memory that it would take if it shared none.
  [[nodiscard]] std::size_t bytes() const {
    return text.view().size() + access.path.size() + access.table.size() + shared_bytes;
  }
  [[nodiscard]] bool is_constant_text() const;
  [[nodiscard]] std::span<const Term> items() const;
  /// The value that a map has for `key`, or null.
  [[nodiscard]] const Term* find(std::string_view key) const;
  /// An unknown value that is a part of this one, or is made from it.
  [[nodiscard]] Term member(std::string_view part) const;
};

struct Argument {
  /// Empty if it is given by position.
  std::string keyword;
  Term value;
  std::string_view code;
};

struct Call {
  /// Nothing for a function that is called by its bare name.
  std::optional<Term> receiver;
  /// A part of the cell's text.
  std::string_view name;
  std::vector<Argument> arguments;
  /// From the name to the closing bracket.
  std::string_view code;
  /// `*list` or `**map` may have given further arguments.
  bool has_unknown_arguments = false;

  /// The argument with one of the keywords, or else the one at `position`, or else null.
  [[nodiscard]] const Argument* argument(std::size_t position, Words keywords = {}) const;
  [[nodiscard]] const Argument* keyword(Words keywords) const { return argument(arguments.size(), keywords); }
  /// Whether the name of the receiver is `suffix`, or ends with it after a dot.
  [[nodiscard]] bool is_on(std::string_view suffix) const;
};

/// The values that the user set for what code leaves open.
class UserValues {
 public:
  explicit UserValues(const InputFile& file);

  /// `term`, or the text that the user set for it.
  [[nodiscard]] Term fill(Term term) const;
  /// As a part of a string: `${name}` if it is unknown and not set.
  [[nodiscard]] Text text_of(const Term& term) const;
  /// Without white space around it, and with every `${name}` replaced that is set. Empty for null.
  [[nodiscard]] std::string string_of(const Argument* argument) const;

 private:
  absl::flat_hash_map<std::string, std::string> values_;
};

}  // namespace viewshed::sources::code
