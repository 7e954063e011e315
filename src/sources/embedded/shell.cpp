#include "sources/embedded/shell.h"

namespace viewshed::sources {

bool is_shell_with_sql(const InputFile& /*file*/) { return false; }

void read_shell(const InputFile& /*file*/, Reading& /*reading*/) {}

}  // namespace viewshed::sources
