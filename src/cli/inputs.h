#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "command.h"
#include "output.h"

/// What several commands read alike.
namespace viewshed::cli {

template <typename Value>
Value value_of(Result<Value> result) {
  if (!result.value) throw std::runtime_error(result.error);
  return *std::move(result.value);
}

inline ExitCode exit_code(bool complete) { return complete ? ExitCode::kSuccess : ExitCode::kIncomplete; }

/// Loads the sources. Shows progress, warnings and errors on standard error, unless asked to be quiet.
const Warehouse& load(const Arguments& arguments);

/// The same for other sources than the command's own.
const Warehouse& load(const Arguments& arguments, const std::vector<Source>& sources);

/// `--model`, which gives `Options::models`.
Flag model_flag(std::string help = "The access models to use (default: every model found in the sources)");

Flag queries_flag();
std::vector<Query> queries_of(const Arguments& arguments);
/// The lines of `--queries`, each with its user.
std::vector<Question> logged_questions(const Arguments& arguments);

/// `--view`, `--query`, `--all` and `--queries`, followed by `more`.
std::vector<Flag> subject_flags(const std::vector<Flag>& more = {});

/// Throws unless exactly one of `subject_flags` is given.
void check_subject(const Arguments& arguments);
std::vector<Subject> subjects_of(const Arguments& arguments, const Warehouse& warehouse);

/// Writes the answers to a batch of subjects, and returns whether all were complete.
using AnswerBatch = std::function<bool(const Warehouse&, std::span<const Subject>, Output&)>;

/// Runs a command that takes `subject_flags`.
ExitCode answer_each_subject(const Arguments& arguments, const AnswerBatch& answer);

}  // namespace viewshed::cli
