#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/known_secrets.h"
#include "base/problem.h"
#include "base/syntax.h"
#include "resolver/summary.h"

namespace viewshed::resolver {

/// The secrets of a query, by their offsets from its start. Each lies inside one string, path or comment, or is one
/// name or number that is a known value.
std::vector<Secret> secrets_in_query(const Place& query, const Syntax& syntax, const KnownSecrets& known);

/// The query without its secrets. It parses if the query does.
std::string masked_query(const Place& query, const Syntax& syntax, const KnownSecrets& known);

/// Why the text of a view cannot be handed out to be run, if it holds a secret.
std::optional<Problem> refusal_for_secret(const Summary& view, const KnownSecrets& known);

}  // namespace viewshed::resolver
