#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/secrets.h"
#include "sources/files.h"
#include "sources/formats/json.h"
#include "viewshed/viewshed.h"

namespace viewshed {
namespace {

using sources::Value;

Finding finding_of(const Value& json) {
  const auto text = [&](std::string_view key) { return mask_secrets(json[key].text); };
  Finding finding;
  finding.rule = text("rule");
  finding.severity = severity_named(text("severity")).value_or(Severity::kHigh);
  finding.confidence = confidence_named(text("confidence")).value_or(Confidence::kHigh);
  finding.object = text("object");
  finding.estate = text("estate");
  finding.target = text("target");
  finding.target_estate = text("target_estate");
  finding.uri = text("uri");
  for (const Value& table : json["tables"].children) finding.tables.push_back(mask_secrets(table.text));
  finding.tables_count = std::max<std::size_t>(json["tables_count"].count(), finding.tables.size());
  finding.message = text("message");
  finding.fingerprint = text("fingerprint");
  return finding;
}

std::string error_at(const Place& place, std::string_view message) {
  const LineColumn at = place.source->position(place.span.begin);
  return mask_secrets(absl::StrCat(place.source->name(), ":", at.line, ":", at.column, ": ", message));
}

}  // namespace

Result<std::vector<Finding>> read_baseline(const Source& report) {
  const absl::StatusOr<Place> text =
      report.text ? sources::text_of(report.path, *report.text) : sources::read_text(report.path);
  if (!text.ok()) {
    return {.error =
                mask_secrets(absl::StrCat("cannot read the baseline ", report.path, ": ", text.status().message()))};
  }
  Value json;
  const std::optional<Problem> fault = sources::read_json(*text, [&](Value document) {
    json = std::move(document);
    return false;
  });
  if (fault || !json["findings"].is_array()) {
    const std::string message = (fault ? fault->message + "; " : "") + "a baseline is a report made with --format json";
    return {.error = error_at(fault ? fault->place : *text, message)};
  }
  if (json["version"].count() != 1) {
    return {.error = error_at(text->at(json["version"].span), "this viewshed reads baselines of version 1")};
  }
  std::vector<Finding> findings;
  for (const Value& finding : json["findings"].children) {
    if (finding["fingerprint"].text.empty()) {
      return {.error = error_at(text->at(finding.span), "the finding has no fingerprint")};
    }
    findings.push_back(finding_of(finding));
  }
  return {std::move(findings)};
}

}  // namespace viewshed
