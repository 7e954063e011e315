#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "sources/dbt/jinja/datum.h"
#include "sources/dbt/jinja/tree.h"

namespace viewshed::sources::jinja {

/// What a template needs that cannot be worked out.
struct Need {
  /// A clause about the template, such as "it calls the macro m".
  std::string reason;
  /// The setting whose value would meet the need, if there is one.
  std::string setting;
  Span span;
};

/// Shared by a template and all that it renders in turn.
struct Budget {
  /// The bytes of the values that may still be made.
  std::size_t bytes = limits::kMaxExpansionBytes;
  int depth = 0;
};

/// Gives a template the names that Jinja does not.
class Host {
 public:
  struct Answer {
    Datum value;
    std::optional<Need> need;
  };

  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  virtual std::optional<Datum> variable(std::string_view name) = 0;
  /// `at` is the call in the template.
  virtual Answer call(std::string_view name, const Arguments& arguments, Span at) = 0;
  /// The definition of a macro that may be expanded, or null.
  virtual const Node* macro(std::string_view name) = 0;
};

struct Rendering {
  /// The text from `output` up to the next origin was copied from, or made by the tag at, `source`.
  struct Origin {
    std::uint32_t output = 0;
    std::uint32_t source = 0;
    bool is_copy = false;
  };
  /// A branch that was not taken only because a setting was left at its default.
  struct Untaken {
    Span span;
    std::string setting;
  };

  /// With a need, it holds what could be made out: tags that failed stand as written, and so do all doubtful branches.
  std::string text;
  std::vector<Origin> origins;
  std::vector<Untaken> untaken;
  /// The value of the template's only tag, if it has nothing else; or else its text.
  Datum value;
  /// The first.
  std::optional<Need> need;
};

/// Needs a deep stack.
Rendering render(const Template& source, Host& host, Budget& budget);

}  // namespace viewshed::sources::jinja
