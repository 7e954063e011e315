#include "sources/embedded/yaml_strings.h"

namespace viewshed::sources {

bool is_yaml_with_sql(const InputFile& /*file*/) { return false; }

void read_yaml_strings(const InputFile& /*file*/, Reading& /*reading*/) {}

}  // namespace viewshed::sources
