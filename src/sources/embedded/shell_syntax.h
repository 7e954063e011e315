#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sources/embedded/traced_text.h"

/// The syntax of sh, bash and ksh, as far as it decides which text reaches which command.
namespace viewshed::sources::embedded {

struct Command;

struct WordPart {
  enum class Kind : std::uint8_t {
    kText,
    /// `$name`, `${name}` and `${name[@]}`; also `${name:-fallback}`.
    kVariable,
    /// `${name%.*}`, `$((…))` and the like, which are not worked out.
    kComputed,
    /// `$(commands)`, or the same in backquotes.
    kOutput,
    /// `<(commands)`.
    kOutputFile,
    /// The `(a b)` of an assignment. Its items are the words of the only command.
    kArray,
  };

  Kind kind = Kind::kText;
  bool is_quoted = false;
  std::uint32_t origin = 0;
  TracedText text;
  std::string name;
  bool takes_all_items = false;
  std::vector<WordPart> fallback;
  std::vector<Command> commands;
};

using Word = std::vector<WordPart>;

struct Redirection {
  enum class Kind : std::uint8_t { kFromText, kFromFile, kToFile, kToEndOfFile };
  Kind kind = Kind::kFromText;
  /// Shared with the parser, which meets a here-document only after the end of the line.
  std::shared_ptr<Word> word;
};

struct Command {
  enum class Kind : std::uint8_t {
    kSimple,
    kSequence,
    kSubshell,
    kPipeline,
    /// Exactly one of the children runs.
    kBranches,
    /// The children run for each of the words, as the variable `name`.
    kFor,
    /// The children run any number of times.
    kLoop,
    kFunction,
  };

  Kind kind = Kind::kSimple;
  std::vector<Command> children;
  std::vector<Word> words;
  std::string name;
  std::vector<Redirection> redirections;
  std::uint32_t origin = 0;
};

struct ShellFault {
  std::string message;
  std::uint32_t origin = 0;
};

struct ShellProgram {
  std::vector<Command> commands;
  /// As offsets into the parsed text.
  std::vector<Span> comments;
  /// What stopped the parser. The commands before it are kept.
  std::optional<ShellFault> fault;
};

/// `depth` is how many levels of nesting are used up already.
ShellProgram parse_shell(const TracedText& text, int depth);

}  // namespace viewshed::sources::embedded
