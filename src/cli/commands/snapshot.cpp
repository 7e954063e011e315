#include <filesystem>
#include <fstream>

#include "inputs.h"

namespace viewshed::cli {
namespace {

/// An earlier snapshot in a source folder would be read as well, and objects that are gone would live on in each new
/// one.
void refuse_to_feed_on_output(const Arguments& arguments) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::is_regular_file(arguments.output, ignored)) return;
  std::string first_line;
  std::getline(std::ifstream(arguments.output), first_line);
  if (first_line.find("viewshed-snapshot") == std::string::npos) return;
  const fs::path output = fs::canonical(arguments.output, ignored);
  for (const Source& source : arguments.sources) {
    const fs::path within = output.lexically_relative(fs::canonical(source.path, ignored));
    if (within.empty() || *within.begin() == "..") continue;
    throw std::runtime_error("the earlier snapshot " + arguments.output + " lies in the source " + source.path +
                             " and would be merged into the new one; move or delete it");
  }
}

ExitCode run_snapshot(const Arguments& arguments) {
  refuse_to_feed_on_output(arguments);
  const Warehouse& warehouse = load(arguments);
  Output output(arguments.output);
  warehouse.snapshot(output.stream());
  output.commit();
  return exit_code(warehouse.errors().empty());
}

}  // namespace

Command snapshot_command() {
  return {.name = "snapshot",
          .summary = "Save the metadata from all sources in one file",
          .examples = {"thrift://metastore:9083 -o warehouse.jsonl"},
          .run = run_snapshot};
}

}  // namespace viewshed::cli
