#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/objects.h"

/// What Ranger's exports state.
namespace viewshed::catalog {

/// A time in which a policy or a tag holds.
struct RangerPeriod {
  /// `yyyy/MM/dd HH:mm:ss`, in the period's own time zone. Empty if it is open at that end.
  std::string start;
  std::string end;
  /// It holds only at certain times within these.
  bool recurs = false;
};

struct RangerPolicy {
  enum class Type : std::uint8_t { kAccess, kMask, kRowFilter };

  struct Level {
    /// `database`, `table`, `column`, `udf`, `url`, `path` or `tag`.
    std::string kind;
    std::vector<std::string> values;
    bool excludes = false;
    bool recursive = false;
  };
  struct Resource {
    std::vector<Level> levels;
  };
  struct Item {
    /// In lower case.
    std::vector<std::string> accesses;
    std::vector<Principal> principals;
    /// It holds only when something is true that no export shows.
    bool conditional = false;
    /// The mask's type, or the row filter. Empty if the item exempts.
    std::string effect;
    /// The SQL of a `CUSTOM` mask, in which `{col}` stands for the column.
    std::string expression;
    /// It states no row filter at all, so it leaves its principals to the next policy.
    bool abstains = false;
  };

  std::string name;
  std::string service;
  Type type = Type::kAccess;
  bool overrides = false;
  /// It holds only when something is true that no export shows.
  bool conditional = false;
  bool denies_all_else = false;
  /// Any of them may match.
  std::vector<Resource> resources;
  /// For masks and row filters: their items, of which the first that matches counts.
  std::vector<Item> allow;
  std::vector<Item> allow_exceptions;
  std::vector<Item> deny;
  std::vector<Item> deny_exceptions;
  Place place;
  std::string zone;
  /// It holds in any of them, or always if there is none.
  std::vector<RangerPeriod> periods;
};

/// What a plugin's policy cache says of its service, beside the policies.
struct RangerService {
  /// How the values of one level are matched.
  struct Matching {
    RangerPolicy::Type type = RangerPolicy::Type::kAccess;
    std::string level;
    /// `wildCard`, `ignoreCase` or `replaceTokens`.
    std::string option;
    bool is_on = false;
  };
  struct Implication {
    std::string access;
    std::vector<std::string> implied;
  };

  /// A kind of mask, such as `MASK_HASH`, with the SQL that stands for it. `{col}` is the column.
  struct MaskKind {
    std::string name;
    std::string transformer;
  };

  std::string name;
  /// `hive`, `hdfs` or `tag`. Empty if only `name` tells.
  std::string type;
  std::vector<Principal> superusers;
  std::vector<Matching> matching;
  std::vector<Implication> implications;
  /// Its definition turns deny items and exceptions off.
  bool only_allows = false;
  /// Its tags were exported.
  bool has_tags = false;
  std::vector<MaskKind> mask_kinds;
};

/// Resources on which only the zone's own policies count.
struct RangerZone {
  std::string name;
  std::vector<RangerPolicy::Resource> resources;
  /// The same goes for its tag policies.
  bool has_tag_service = false;
};

struct RangerTag {
  std::string name;
  RangerPolicy::Resource resource;
  std::vector<RangerPeriod> periods;
};

}  // namespace viewshed::catalog
