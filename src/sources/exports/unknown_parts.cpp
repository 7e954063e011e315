#include "sources/exports/unknown_parts.h"

#include <absl/strings/str_cat.h>

#include <utility>

#include "base/wording.h"

namespace viewshed::sources {

void UnknownParts::add(std::string what, const Value& at) {
  Uses& uses = found_[std::move(what)];
  if (uses.count++ == 0) uses.first = file_.place_of(at);
}

void UnknownParts::report(Reading& reading) const {
  for (const auto& [what, uses] : found_) {
    const std::string elsewhere =
        uses.count == 1 ? "" : absl::StrCat(", here and in ", count_of(uses.count - 1, "more place"), ",");
    reading.add_error(absl::StrCat(what, elsewhere,
                                   " is not known to viewshed, and may change what is read; if it is harmless, "
                                   "accept this gap or take it out of the export"),
                      uses.first, ProblemCode::kUnsupported);
  }
}

}  // namespace viewshed::sources
