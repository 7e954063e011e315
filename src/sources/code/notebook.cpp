#include "sources/code/notebook.h"

#include <utility>

#include "base/parallel.h"
#include "sources/code/cells.h"
#include "sources/code/interpreter.h"
#include "sources/code/recorder.h"

namespace viewshed::sources {

bool is_notebook_or_job(const InputFile& file) { return code::is_jupyter(file) || code::is_source_file(file); }

void read_notebook_or_job(const InputFile& file, Reading& reading) {
  code::Notebook notebook = code::is_jupyter(file) ? code::split_jupyter(file) : code::split_source_file(file);
  code::Recorder recorder(file, notebook, reading);
  run_on_deep_stack([&] { code::Interpreter(file, recorder).run(std::move(notebook)); });
  std::move(recorder).finish();
}

}  // namespace viewshed::sources
