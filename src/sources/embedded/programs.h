#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sources/embedded/traced_text.h"
#include "viewshed/dialect.h"

/// The programs that take SQL or commands as arguments, and what their options mean.
namespace viewshed::sources::embedded {

enum class Program : std::uint8_t {
  kOther,
  /// Also Beeline.
  kHive,
  kSpark,
  kImpala,
  kTrino,
  kAthena,
  /// The client of a database that is no part of the warehouse, such as `psql`.
  kOtherDatabase,
  kShell,
  kSwitchUser,
  kSsh,
};

/// By its path, or by the name of a variable that stands for it, such as `${HIVE_CMD}`.
Program program_named(std::string_view word);

/// Whether a client of the warehouse is named anywhere in `text`.
bool mentions_client(std::string_view text);

struct Invocation {
  Program program = Program::kOther;
  std::span<const TracedText> arguments;
};

/// Looks through `sudo`, `docker exec` and the like. `words` must not be empty.
Invocation find_invocation(std::span<const TracedText> words);

/// How a client's session starts.
struct ClientSession {
  Dialect dialect = Dialect::kHive;
  /// Empty unless an option names it. It may start with a catalog.
  std::string database;
  std::vector<std::pair<std::string, std::string>> settings;
  /// As it is written. Empty unless an option names it.
  std::string server;
};

struct ClientCall {
  ClientSession session;
  std::vector<TracedText> statements;
  /// `-` is the standard input.
  std::vector<std::string> files;
  bool goes_to_other_database = false;
};

ClientCall read_client_options(const Invocation& invocation);

/// The arguments that a shell, `su` or `ssh` runs as a command. None if it takes its commands from its input or a file.
std::span<const TracedText> command_arguments(const Invocation& invocation);

}  // namespace viewshed::sources::embedded
