#pragma once

#include "sources/snapshot/schema.h"

/// As `schema.h`, for `catalog/unity_facts.h`.
namespace viewshed::sources::snapshot {

void describe(auto& io, Is<catalog::UnityObject> auto& fact) {
  auto& [id, owner, location, credential, is_managed, is_read_only, is_isolated, place] = fact;
  io("id", id);
  io("owner", owner);
  io("location", location);
  io("credential", credential);
  io("managed", is_managed);
  io("read_only", is_read_only);
  io("isolated", is_isolated);
  io("at", place);
}

void describe(auto& io, Is<catalog::UnityRestriction> auto& fact) {
  auto& [on, function, place, arguments, is_unsure] = fact;
  io("on", on);
  io("function", function);
  io("arguments", arguments);
  io("unsure", is_unsure);
  io("at", place);
}

void describe(auto& io, Is<catalog::UnityTag> auto& fact) {
  auto& [on, key, value, place] = fact;
  io("on", on);
  io("key", key);
  io("value", value);
  io("at", place);
}

void describe(auto& io, Is<catalog::UnityPolicy::MatchedColumn> auto& fact) {
  auto& [alias, test] = fact;
  io("alias", alias);
  io("test", test);
}

void describe(auto& io, Is<catalog::UnityPolicy> auto& fact) {
  auto& [on, name, function, principals, exceptions, when, columns, masked, place, arguments, is_unsure] = fact;
  io("on", on);
  io("name", name);
  io("function", function);
  io("principals", principals);
  io("exceptions", exceptions);
  io("when", when);
  io("columns", columns);
  io("masked", masked);
  io("arguments", arguments);
  io("unsure", is_unsure);
  io("at", place);
}

void describe(auto& io, Is<catalog::SharedObject> auto& fact) {
  auto& [on, share, is_in_part, place] = fact;
  io("on", on);
  io("share", share);
  io("in_part", is_in_part);
  io("at", place);
}

void describe(auto& io, Is<catalog::WorkspaceBindings> auto& fact) {
  auto& [on, workspaces, read_only] = fact;
  io("on", on);
  io("workspaces", workspaces);
  io("read_only", read_only);
}

}  // namespace viewshed::sources::snapshot
