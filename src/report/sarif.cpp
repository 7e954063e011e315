#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>

#include "base/coverage_lines.h"
#include "base/wording.h"
#include "report/json.h"
#include "report/terminal.h"
#include "viewshed/write.h"

namespace viewshed {
namespace {

using report::Json;

// GitHub refuses a log with more results, or cuts a longer description.
constexpr std::size_t kMostResults = 25'000;
// It also refuses one of more than 10 MB, gzipped. The rest is for rules and notifications, and for a weaker gzip.
constexpr std::size_t kMostGzippedResultBytes = 8'500'000;
constexpr std::size_t kLongestDescription = 1024;
constexpr std::size_t kMostNotifications = 1000;
constexpr std::size_t kNamesInMessage = 8;

std::string_view level_of(Severity severity) {
  return severity == Severity::kHigh ? "error" : severity == Severity::kMedium ? "warning" : "note";
}

/// Within GitHub's bands: high is 7.0 to 8.9, and medium 4.0 to 6.9.
std::string_view score_of(Severity severity) {
  return severity == Severity::kHigh ? "8.0" : severity == Severity::kMedium ? "5.5" : "3.0";
}

/// In a message, brackets would make a link and braces a placeholder.
Json message(std::string_view text) {
  return {{"text", absl::StrReplaceAll(report::one_line(text),
                                       {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})}};
}

std::string full_message(const Finding& finding) {
  std::string text = report::sentence(finding.message);
  const auto add_list = [&](std::string_view lead, const std::vector<std::string>& names, std::size_t total) {
    if (!names.empty()) absl::StrAppend(&text, " ", lead, " ", list_of(names, total, kNamesInMessage), ".");
  };
  add_list("It exposes", finding.columns, finding.columns.size());
  add_list("The data is labelled", finding.data_labels, finding.data_labels.size());
  add_list("It is open to", finding.exposed_to, finding.exposed_to_count.value_or(0));
  add_list("It is reached by", finding.reached_by, finding.reached_by_count.value_or(0));
  for (const std::string& note : finding.notes) absl::StrAppend(&text, " ", report::sentence(note));
  if (!finding.help.empty()) absl::StrAppend(&text, " ", report::sentence(finding.help));
  return text;
}

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char byte : path) {
    const auto code = static_cast<unsigned char>(byte);
    if (absl::ascii_isalnum(code) || absl::StrContains("/-._~", byte)) {
      uri += byte;
    } else {
      absl::StrAppend(&uri, "%", absl::AsciiStrToUpper(absl::StrCat(absl::Hex(code, absl::kZeroPad2))));
    }
  }
  return uri;
}

/// How large some text would be if it were gzipped, to within one block.
class GzippedSize {
 public:
  GzippedSize() {
    if (deflateInit(&stream_, Z_DEFAULT_COMPRESSION) != Z_OK) throw std::bad_alloc();
  }
  GzippedSize(const GzippedSize&) = delete;
  GzippedSize& operator=(const GzippedSize&) = delete;
  ~GzippedSize() { deflateEnd(&stream_); }

  /// Returns the size so far.
  std::size_t add(std::string_view text) {
    stream_.next_in = reinterpret_cast<const Bytef*>(text.data());
    stream_.avail_in = static_cast<uInt>(text.size());
    while (stream_.avail_in > 0) {
      stream_.next_out = scratch_.data();
      stream_.avail_out = static_cast<uInt>(scratch_.size());
      deflate(&stream_, Z_NO_FLUSH);
    }
    return stream_.total_out;
  }

 private:
  z_stream stream_{};
  std::array<Bytef, 4096> scratch_{};
};

class Log {
 public:
  Log(const Background& background, std::string_view root) : background_(background), root_(root) {
    for (const Definition& view : background.definitions) views_[{view.estate, view.name}] = &view;
  }

  Json result(const Finding& finding) {
    const std::size_t rule = rule_index(finding);
    const std::uint32_t end_column = finding.labels.empty() ? 0 : finding.labels.front().end_column;
    Json where = location(finding, finding.object, finding.position, end_column);
    if (!finding.object.empty()) where["logicalLocations"] = {{{"fullyQualifiedName", finding.object}}};
    Json json = {{"ruleId", rules_[rule]["id"]},
                 {"ruleIndex", rule},
                 {"level", level_of(finding.severity)},
                 {"message", message(full_message(finding))},
                 {"locations", Json::array({where})},
                 {"partialFingerprints", {{"primaryLocationLineHash", finding.fingerprint}}}};
    for (std::size_t i = 1; i < finding.labels.size(); ++i) {
      Json related = location(finding, finding.labels[i]);
      related["id"] = i;
      json["relatedLocations"].push_back(std::move(related));
    }
    if (!finding.chain.empty()) json["codeFlows"] = {{{"threadFlows", {{{"locations", flow(finding, where)}}}}}};
    json["properties"] = report::json_of(finding);
    for (const char* repeated : {"message", "position", "notes", "help", "fingerprint"})
      json["properties"].erase(repeated);
    return json;
  }

  /// Once every result has been made.
  Json tool() {
    for (const RuleInfo& rule : background_.rules) rule_index(rule, rule.severity);
    return {{"driver", {{"name", "viewshed"}, {"semanticVersion", VIEWSHED_VERSION}, {"rules", rules_}}}};
  }

 private:
  std::size_t rule_index(const Finding& finding) {
    const auto rule = std::ranges::find(background_.rules, finding.rule, &RuleInfo::id);
    if (rule != background_.rules.end()) return rule_index(*rule, finding.severity);
    return rule_index({.id = finding.rule, .severity = finding.severity, .summary = finding.rule}, finding.severity);
  }

  /// GitHub scores a rule, not a result, so each further severity of a rule is a rule of its own.
  std::size_t rule_index(const RuleInfo& rule, Severity severity) {
    const std::string id =
        severity == rule.severity ? std::string(rule.id) : absl::StrCat(rule.id, "/", to_string(severity));
    const auto [entry, is_new] = rule_indexes_.try_emplace(id, rules_.size());
    if (!is_new) return entry->second;
    const std::string description = absl::StrCat(rule.summary, " ", rule.why);
    Json properties = {{"tags", {"migration"}}, {"precision", "high"}};
    if (background_.target.empty()) {
      properties["tags"] = {"security"};
      properties["security-severity"] = score_of(severity);
    }
    rules_.push_back({{"id", id},
                      {"shortDescription", {{"text", rule.summary}}},
                      {"fullDescription", {{"text", description.substr(0, kLongestDescription)}}},
                      {"help", {{"text", absl::StrCat(description, "\n\n", rule.remedy)}}},
                      {"defaultConfiguration", {{"level", level_of(severity)}}},
                      {"properties", std::move(properties)}});
    return entry->second;
  }

  [[nodiscard]] const Definition* view_named(const Finding& finding, std::string_view name) const {
    const auto found = views_.find({finding.estate, name});
    return found == views_.end() ? nullptr : found->second;
  }

  [[nodiscard]] std::string uri_of(const std::string& file) const {
    const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
    if (path.is_relative()) return percent_encoded(path.string());
    const std::filesystem::path within = path.lexically_relative(root_);
    if (within.empty() || *within.begin() == "..") return "file://" + percent_encoded(path.string());
    return percent_encoded(within.string());
  }

  /// A stored view's text has the position `EXPORT#VIEW`, which is no file: its name in the export stands for it.
  /// What is in no file at all gets the made-up one `metastore/OBJECT`, since GitHub drops a result that has none.
  [[nodiscard]] Json location(const Finding& finding, const std::string& object, Position position,
                              std::uint32_t end_column = 0) const {
    const Definition* view = view_named(finding, object);
    if (view != nullptr && view->position.line > 0 && position.file.ends_with("#" + object)) {
      position = view->position;
      end_column = 0;
    }
    const bool in_file = !position.file.empty() && !position.file.starts_with("thrift://");
    const std::uint32_t line = std::max(position.line, 1U);
    const std::uint32_t column = std::max(position.column, 1U);
    const std::string uri =
        in_file ? uri_of(position.file) : "metastore/" + percent_encoded(absl::StrReplaceAll(object, {{"/", "_"}}));
    return {{"physicalLocation",
             {{"artifactLocation", {{"uri", uri}}},
              {"region",
               {{"startLine", line},
                {"startColumn", column},
                {"endLine", line},
                {"endColumn", std::max(end_column, column + 1)}}}}}};
  }

  [[nodiscard]] Json location(const Finding& finding, const Label& label) const {
    Json json = location(finding, finding.object, label.position, label.end_column);
    if (!label.message.empty()) json["message"] = message(label.message);
    return json;
  }

  /// A step that is no view stands at the cause; the last, at what is exposed.
  [[nodiscard]] Json flow(const Finding& finding, const Json& cause) const {
    Json steps = Json::array();
    for (const std::string& step : finding.chain) {
      Json where = {{"physicalLocation", cause["physicalLocation"]}};
      if (const Definition* view = view_named(finding, step)) {
        if (step != finding.object) where = location(finding, step, view->position);
      } else if (&step == &finding.chain.back() && finding.labels.size() > 1) {
        where = location(finding, finding.labels[1]);
      }
      where["message"] = message(step);
      steps.push_back({{"location", std::move(where)}});
    }
    return steps;
  }

  const Background& background_;
  std::filesystem::path root_;
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, const Definition*> views_;
  Json rules_ = Json::array();
  absl::flat_hash_map<std::string, std::size_t> rule_indexes_;
};

Json notifications(const Audit& audit, std::size_t listed) {
  Json all = Json::array();
  std::size_t count = 0;
  const auto add = [&](std::string_view level, const std::string& text) {
    if (++count <= kMostNotifications) all.push_back({{"level", level}, {"message", message(text)}});
  };
  if (audit.findings.size() > listed) {
    add("error", absl::StrCat("Only the most severe ", listed, " of ", audit.findings.size(), " findings are listed."));
  }
  for (const std::string& note : audit.coverage.notes) add("note", absl::StrCat("Not checked: ", note, "."));
  for (const std::string& gap : gap_lines(audit.coverage, Lines::kEach))
    add("warning", absl::StrCat("Not checked: ", gap, "."));
  for (const std::string& gap : accepted_lines(audit.coverage, Lines::kGrouped)) {
    add("note", absl::StrCat("Accepted as not checked: ", gap));
  }
  for (const std::string& line : file_lines(audit.coverage, Lines::kGrouped)) add("note", line + ".");
  for (const Error& warning : audit.coverage.warnings) add("warning", report::sentence(warning.message));
  if (count > kMostNotifications) {
    const std::string rest = absl::StrCat("And ", count - kMostNotifications, " more, which --format json gives.");
    all.push_back({{"level", "warning"}, {"message", message(rest)}});
  }
  return all;
}

}  // namespace

void write_sarif(std::ostream& out, const Audit& audit, const Background& background, std::string_view root) {
  Log log(background, root);
  out << R"({"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":[)";
  GzippedSize size;
  std::size_t listed = 0;
  for (; listed < std::min(audit.findings.size(), kMostResults); ++listed) {
    const std::string result = (listed == 0 ? "\n  " : ",\n  ") + report::dump(log.result(audit.findings[listed]));
    if (size.add(result) > kMostGzippedResultBytes) break;
    out << result;
  }
  const Coverage& coverage = audit.coverage;
  const Json rest = {
      {"tool", log.tool()},
      {"columnKind", "unicodeCodePoints"},
      {"invocations", {{{"executionSuccessful", true}, {"toolExecutionNotifications", notifications(audit, listed)}}}},
      {"properties",
       {{"tables", coverage.tables},
        {"views", coverage.views},
        {"analyzed", coverage.analyzed},
        {"declined", coverage.declined.size()},
        {"complete", coverage.is_complete()},
        {"hidden", report::json_of(audit.hidden)}}}};
  for (const auto& [key, value] : rest.items())
    out << (key == "tool" ? "],\n \"" : ",\n \"") << key << "\":" << report::dump(value);
  out << "}]}\n";
}

}  // namespace viewshed
