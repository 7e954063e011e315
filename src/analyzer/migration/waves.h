#pragma once

#include <string>
#include <string_view>

#include "analyzer/migration/destination.h"
#include "analyzer/migration/translated_view.h"

/// The SQL files of a plan.
namespace viewshed::analyzer::migration {

/// `text` as a comment of one line.
std::string comment(std::string_view text);

/// Adds the empty file `wave-NN-what.sql`, and returns its text. The names sort in the order of the waves.
std::string& start_wave(std::size_t wave, std::string_view what, const Schedule& schedule, Plan& plan);

/// Adds a file for each wave of steps that have a text.
void write_steps(const Schedule& schedule, Plan& plan);

/// The properties that people gave a view, without its comment and without those that engines keep for themselves.
catalog::Properties own_properties(const catalog::View& view);

/// Adds `verify-old.sql` and `verify-new.sql`, which give each view's count and checksum before and after the move.
/// `old_name` is for the views in Spark's dialect.
void write_verification(const Schedule& schedule, Dialect destination, const Namer& old_name, const Namer& new_name,
                        Plan& plan);

}  // namespace viewshed::analyzer::migration
