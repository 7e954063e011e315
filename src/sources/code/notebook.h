#pragma once

#include "sources/reader.h"

namespace viewshed::sources {

/// A notebook in any export, or a Spark job in Python or Scala.
bool is_notebook_or_job(const InputFile& file);
void read_notebook_or_job(const InputFile& file, Reading& reading);

}  // namespace viewshed::sources
