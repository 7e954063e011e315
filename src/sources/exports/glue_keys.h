#pragma once

#include <cstdint>

#include "sources/exports/unknown_parts.h"

/// The keys of Glue's API. Each is either used or known to change nothing that is audited; any other is a gap.
namespace viewshed::sources {

enum class GlueShape : std::uint8_t {
  kReply,
  kDatabase,
  kTable,
  kPartition,
  kFunction,
  kStorage,
  kSerde,
  kColumn,
  kViewDefinition,
  kRepresentation,
  kLinkTarget,
};

/// Whether the object's own keys are all known. What they hold is not looked at.
bool has_only_glue_keys(const Value& object, GlueShape shape);

/// Adds the unknown keys of `value`, or of its items, and those of the objects within. A reply's items are left out.
void check_glue_keys(const Value& value, GlueShape shape, UnknownParts& unknown);

}  // namespace viewshed::sources
