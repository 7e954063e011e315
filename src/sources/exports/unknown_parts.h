#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "sources/reader.h"

namespace viewshed::sources {

/// Gathers the keys and kinds in a file that its reader does not know, so that each is one gap, at its first place.
class UnknownParts {
 public:
  explicit UnknownParts(const InputFile& file) : file_(file) {}

  /// `what` is such as `the table type X`.
  void add(std::string what, const Value& at);
  void report(Reading& reading) const;

 private:
  struct Uses {
    Place first;
    std::size_t count = 0;
  };

  const InputFile& file_;
  std::map<std::string, Uses> found_;
};

}  // namespace viewshed::sources
