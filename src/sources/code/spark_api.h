#pragma once

#include <optional>
#include <string_view>

#include "sources/code/recorder.h"
#include "sources/code/term.h"

/// What the calls of Spark, Delta, Databricks and SQL clients do to a warehouse.
namespace viewshed::sources::code {

/// A reader or a writer, if that is what the attribute `name` of a session or a DataFrame is.
std::optional<Term> spark_attribute(std::string_view name);

/// Records what the call does, and gives its result. Nothing if it is not a call of theirs.
std::optional<Term> call_spark(const Call& call, Language language, const UserValues& user, Recorder& recorder);

/// Records the table or view that a pipeline's decorator, such as `@dlt.table`, makes of the function, and gives it.
/// A flow is only given.
std::optional<CodeRelation> apply_decorator(const Call& decorator, std::string_view function, const UserValues& user,
                                            Recorder& recorder);

/// Whether the strings that the call is given are only shown or compared.
bool only_shows_arguments(const Call& call);

}  // namespace viewshed::sources::code
