#include <algorithm>
#include <atomic>
#include <ctime>
#include <future>
#include <iostream>
#include <sstream>
#include <thread>
#include <utility>

#include "inputs.h"
#include "viewshed/write.h"

namespace viewshed::cli {
namespace {

/// Calls `write` for each index, on several threads, and puts the texts out in order. Printing costs a third of the
/// run.
void write_each(Output& output, std::size_t count, unsigned threads,
                const std::function<void(std::ostream&, std::size_t)>& write) {
  constexpr std::size_t kPerPart = 8;
  struct Part {
    std::string text;
    std::atomic<bool> is_ready = false;
  };
  std::vector<Part> parts((count + kPerPart - 1) / kPerPart);
  // Answers differ widely in size, so each thread takes the next part that is free.
  std::atomic<std::size_t> next = 0;
  const auto make_a_part = [&] {
    const std::size_t part = next++;
    if (part >= parts.size()) return false;
    std::ostringstream text;
    for (std::size_t i = part * kPerPart; i < std::min(count, (part + 1) * kPerPart); ++i) write(text, i);
    parts[part].text = std::move(text).str();
    parts[part].is_ready = true;
    return true;
  };
  std::size_t put = 0;
  const auto put_out_ready_parts = [&] {
    for (; put < parts.size() && parts[put].is_ready; ++put) {
      output.stream() << std::exchange(parts[put].text, {});
      output.check();
    }
  };
  const std::size_t wanted = threads == 0 ? std::thread::hardware_concurrency() : threads;
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(wanted, parts.size())) {
    helpers.push_back(std::async(std::launch::async, [&] {
      while (make_a_part()) {
      }
    }));
  }
  while (make_a_part()) put_out_ready_parts();
  for (std::future<void>& helper : helpers) helper.get();
  put_out_ready_parts();
}

/// One picture holds all the subjects.
ExitCode draw(const Arguments& arguments) {
  check_subject(arguments);
  const Warehouse& warehouse = load(arguments);
  const Graph graph = warehouse.graph(subjects_of(arguments, warehouse));
  Output output(arguments.output);
  (arguments.format == "dot" ? write_dot : write_mermaid)(output.stream(), graph);
  output.commit();
  if (!graph.complete && !arguments.quiet) std::clog << "viewshed: the graph is incomplete; --format text says why\n";
  return exit_code(graph.complete);
}

OpenLineageNames names_of(const Arguments& arguments) {
  constexpr std::string_view kThrift = "thrift://";
  OpenLineageNames names;
  for (const Source& source : arguments.sources) {
    if (!source.path.starts_with(kThrift)) continue;
    names.metastore = "hive://" + source.path.substr(kThrift.size(),
                                                     source.path.find_first_of(",/?", kThrift.size()) - kThrift.size());
  }
  names.metastore = printable(arguments.value("--namespace").value_or(names.metastore));
  names.event_time = arguments.value("--event-time").value_or(names.event_time);
  std::tm parts{};
  const char* rest = strptime(names.event_time.c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts);
  if (rest == nullptr || *rest != '\0') throw UsageError("--event-time takes a time such as 2030-01-31T12:00:00Z");
  return names;
}

ExitCode run_lineage(const Arguments& arguments) {
  if (arguments.format == "dot" || arguments.format == "mermaid") return draw(arguments);
  const OpenLineageNames names = names_of(arguments);
  const LineageDetail detail = arguments.format == "openlineage" ? LineageDetail::kRoles : LineageDetail::kNames;
  const auto answer = [&](const Warehouse& warehouse, std::span<const Subject> batch, Output& output) {
    std::vector<Lineage> answers = warehouse.lineage(batch, detail);
    const Graph graph = arguments.format == "text" ? warehouse.graph(batch) : Graph();
    const bool complete = std::ranges::all_of(answers, &Lineage::complete);
    write_each(output, answers.size(), arguments.options.threads, [&](std::ostream& out, std::size_t i) {
      // Moved, so that freeing it is shared among the threads too.
      const Lineage lineage = std::move(answers[i]);
      if (arguments.format == "text") write_text(out, lineage, graph, graph.roots[i]);
      if (arguments.format == "jsonl") write_json(out, lineage);
      if (arguments.format == "openlineage") write_openlineage(out, lineage, names);
    });
    return complete;
  };
  return answer_each_subject(arguments, answer);
}

}  // namespace

Command lineage_command() {
  return {.name = "lineage",
          .summary = "Show the tables, paths and columns that are read",
          .operands = Operands::kOptionalSources,
          .formats = {"text", "jsonl", "dot", "mermaid", "openlineage"},
          .flags = subject_flags(
              {{.name = "--namespace", .value = "URI", .help = "For OpenLineage: the metastore, as hive://host:port"},
               {.name = "--event-time", .value = "TIME", .help = "For OpenLineage (default 1970-01-01T00:00:00Z)"}}),
          .examples = {"ddl/ --view mart.report", "ddl/ --all --format dot | dot -Tsvg > views.svg",
                       "ddl/ --queries log.jsonl"},
          .run = run_lineage};
}

}  // namespace viewshed::cli
