#include "sources/code/notebook.h"

namespace viewshed::sources {

bool is_notebook_or_job(const InputFile& /*file*/) { return false; }

void read_notebook_or_job(const InputFile& /*file*/, Reading& /*reading*/) {}

}  // namespace viewshed::sources
