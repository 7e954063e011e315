#include "report/audit_text.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <ostream>
#include <tuple>

#include "base/coverage_lines.h"
#include "base/wording.h"
#include "report/patterns.h"
#include "report/terminal.h"

namespace viewshed {
namespace {

using report::one_line;
using report::Paint;

constexpr std::size_t kNamesShown = 8;
constexpr std::size_t kChainEndsShown = 3;
// One path can hold the files of thousands of tables, each a finding. Past this many, they are only listed.
constexpr std::size_t kFindingsShownPerPath = 3;
// A longer report is grouped: for each rule, a few causes in full, and a line for each of some more.
constexpr std::size_t kMostFindingsUngrouped = 40;
constexpr std::size_t kCausesShownInFull = 5;
constexpr std::size_t kCausesListed = 25;
constexpr std::size_t kFewestFindingsTabled = 4;

std::string heading(const Finding& finding, const Paint& paint) {
  return paint.severity(finding.severity, absl::StrCat(to_string(finding.severity), "[", finding.rule, "]")) + ": ";
}

std::string source_text(std::string_view text) { return one_line(absl::StrReplaceAll(text, {{"\t", "    "}})); }

std::string chain_text(std::span<const std::string> chain) {
  if (chain.size() <= 2 * kChainEndsShown + 1) return absl::StrJoin(chain, " -> ");
  return absl::StrCat(chain_text(chain.first(kChainEndsShown)), " -> (", chain.size() - 2 * kChainEndsShown,
                      " more) -> ", chain_text(chain.last(kChainEndsShown)));
}

/// Lays out one finding around a gutter as wide as its largest line number.
class Diagnostic {
 public:
  Diagnostic(std::ostream& out, const Finding& finding, Paint paint) : out_(out), finding_(finding), paint_(paint) {
    std::uint32_t last_line = 0;
    for (const Label& label : finding.labels) last_line = std::max(last_line, label.position.line);
    gutter_.assign(absl::StrCat(last_line).size(), ' ');
  }

  /// `same_cause` names the other findings that this one stands for.
  void write(std::string_view same_cause = {}) {
    out_ << heading(finding_, paint_) << paint_.bold(one_line(finding_.message)) << '\n';
    if (finding_.labels.empty() && !finding_.position.file.empty()) write_position("-->", finding_.position);
    for (const Label& label : finding_.labels) write_label(label, &label == finding_.labels.data());

    write_field("estate", finding_.estate);
    write_field("path", chain_text(finding_.chain));
    if (finding_.tables_count > 2) write_field("tables", list_of(finding_.tables, finding_.tables_count, kNamesShown));
    write_field("exposes", list_of(finding_.columns, finding_.columns.size(), kNamesShown));
    write_field("reached by", list_of(finding_.reached_by, finding_.reached_by_count.value_or(0), kNamesShown));
    if (const auto count = finding_.exposed_to_count) {
      write_field("who gains",
                  *count == 0 ? "nobody, by today's grants" : list_of(finding_.exposed_to, *count, kNamesShown));
    }
    for (const std::string& note : finding_.notes) write_field("note", note);
    write_field("help", finding_.help);
    if (!finding_.fix.empty()) start_field("fix") << report::lines(finding_.fix, gutter_ + "        ") << '\n';
    write_field("would lose access", list_of(finding_.would_lose, finding_.would_lose_count.value_or(0), kNamesShown));
    write_field("confidence", to_string(finding_.confidence));
    write_field("same cause", same_cause);
    out_ << '\n';
  }

 private:
  void write_position(std::string_view arrow, const Position& position) {
    out_ << gutter_ << paint_.faint(arrow) << ' ' << report::to_string(position) << '\n';
  }

  void write_label(const Label& label, bool primary) {
    write_position(primary ? "-->" : ":::", label.position);
    const std::string number = absl::StrCat(label.position.line);
    const std::string before = source_text(label.before);
    const std::string marked = source_text(label.marked);
    const std::string pointer =
        absl::StrCat(std::string(std::max<std::size_t>(report::width(marked), 1), primary ? '^' : '-'),
                     label.message.empty() ? "" : " ", one_line(label.message));
    out_ << paint_.faint(gutter_ + " |") << '\n';
    out_ << paint_.faint(gutter_.substr(number.size()) + number + " | ") << before << marked << source_text(label.after)
         << '\n';
    out_ << paint_.faint(gutter_ + " | ") << std::string(report::width(before), ' ')
         << (primary ? paint_.severity(finding_.severity, pointer) : paint_.faint(pointer)) << '\n';
  }

  std::ostream& start_field(std::string_view name) {
    return out_ << gutter_ << paint_.faint(" = ") << paint_.bold(name) << ": ";
  }

  void write_field(std::string_view name, std::string_view value) {
    if (!value.empty()) start_field(name) << one_line(value) << '\n';
  }

  std::ostream& out_;
  const Finding& finding_;
  Paint paint_;
  std::string gutter_;
};

bool from_one_path(const Finding& a, const Finding& b) {
  return !a.uri.empty() && std::tie(a.rule, a.estate, a.object, a.uri) == std::tie(b.rule, b.estate, b.object, b.uri);
}

void write_further_targets(std::ostream& out, std::span<const Finding> findings, Paint paint) {
  std::vector<std::string> targets;
  for (const Finding& finding : findings) targets.push_back(finding.target);
  const Finding& first = findings.front();
  out << heading(first, paint) << "the same path in " << one_line(first.object) << " also reaches "
      << one_line(list_of(targets, targets.size(), kNamesShown)) << '\n'
      << "  = help: --verbose gives each as a finding\n\n";
}

void write_findings(std::ostream& out, std::span<const Finding> findings, Paint paint) {
  while (!findings.empty()) {
    const auto end = std::ranges::find_if_not(findings.subspan(1),
                                              [&](const Finding& next) { return from_one_path(findings[0], next); });
    const std::span<const Finding> run(findings.begin(), end);
    const std::size_t shown = run.size() > kFindingsShownPerPath + 1 ? kFindingsShownPerPath : run.size();
    for (const Finding& finding : run.first(shown)) Diagnostic(out, finding, paint).write();
    if (shown < run.size()) write_further_targets(out, run.subspan(shown), paint);
    findings = findings.subspan(run.size());
  }
}

using Group = std::vector<const Finding*>;

/// In the order of each group's first finding.
template <typename Key>
std::vector<Group> group_by(const Group& findings, Key key) {
  std::vector<Group> groups;
  absl::flat_hash_map<decltype(key(*findings[0])), std::size_t> index;
  for (const Finding* finding : findings) {
    const auto [entry, is_new] = index.try_emplace(key(*finding), groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(finding);
  }
  return groups;
}

std::vector<Group> by_rule(const std::vector<Finding>& findings) {
  Group all;
  for (const Finding& finding : findings) all.push_back(&finding);
  return group_by(all,
                  [](const Finding& finding) { return std::pair(finding.severity, std::string_view(finding.rule)); });
}

/// A path that reaches many tables is one cause. Otherwise, all that reach one table, mount or path are.
std::vector<Group> by_cause(const Group& findings) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  const auto path_of = [](const Finding& finding) { return Key(finding.estate, finding.object, finding.uri); };
  absl::flat_hash_map<Key, std::size_t> tables_reached;
  for (const Finding* finding : findings) ++tables_reached[path_of(*finding)];
  return group_by(findings, [&](const Finding& finding) {
    if (tables_reached[path_of(finding)] > kFindingsShownPerPath) return path_of(finding);
    if (!finding.target.empty()) return Key(finding.target_estate, finding.target, "");
    if (finding.mount.empty() && finding.uri.empty()) return path_of(finding);
    return Key(finding.estate, "", finding.mount.empty() ? finding.uri : finding.mount);
  });
}

std::string others_of(const Group& cause) {
  if (cause.size() == 1) return {};
  std::vector<std::string> names;
  for (const Finding* other : std::span(cause).subspan(1, std::min(cause.size() - 1, kNamesShown))) {
    names.push_back(other->object == cause[0]->object && !other->target.empty() ? other->target : other->object);
  }
  return absl::StrCat(count_of(cause.size() - 1, "more finding"), ": ", list_of(names, cause.size() - 1, kNamesShown));
}

void write_grouped(std::ostream& out, const Group& rule, Paint paint) {
  const std::vector<Group> causes = by_cause(rule);
  std::size_t left = rule.size();
  for (std::size_t i = 0; i < std::min(causes.size(), kCausesShownInFull + kCausesListed); ++i) {
    const Finding& first = *causes[i].front();
    left -= causes[i].size();
    if (i < kCausesShownInFull) {
      Diagnostic(out, first, paint).write(others_of(causes[i]));
      continue;
    }
    out << heading(first, paint) << one_line(first.message);
    if (!first.position.file.empty()) out << paint.faint(" (" + report::to_string(first.position) + ")");
    out << (causes[i].size() > 1 ? ", and " + count_of(causes[i].size() - 1, "more finding") : "") << '\n';
  }
  if (left > 0) out << heading(*rule.front(), paint) << "and " << count_of(left, "more finding") << '\n';
  if (causes.size() > kCausesShownInFull) out << '\n';
}

void write_table(std::ostream& out, const std::vector<Group>& rules, Paint paint) {
  constexpr std::size_t kWordWidth = 8;
  std::size_t rule_width = 0;
  for (const Group& rule : rules) rule_width = std::max(rule_width, rule.front()->rule.size());
  const auto padded = [](std::string_view text, std::size_t width) {
    return absl::StrCat(text, std::string(std::max(width, text.size()) - text.size() + 2, ' '));
  };
  out << paint.bold(padded("severity", kWordWidth) + padded("rule", rule_width) + "findings") << '\n';
  for (const Group& rule : rules) {
    const Severity severity = rule.front()->severity;
    out << paint.severity(severity, padded(to_string(severity), kWordWidth)) << padded(rule.front()->rule, rule_width)
        << absl::StrCat(absl::Dec(rule.size(), absl::kSpacePad8)) << '\n';
  }
  out << '\n';
}

std::string totals(const std::vector<Finding>& findings) {
  if (findings.empty()) return "No findings";
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::kHigh, Severity::kMedium, Severity::kLow}) {
    const auto count = std::ranges::count(findings, severity, &Finding::severity);
    if (count > 0) parts.push_back(absl::StrCat(count, " ", to_string(severity)));
  }
  return absl::StrCat(count_of(findings.size(), "finding"), " (", absl::StrJoin(parts, ", "), ")");
}

}  // namespace

std::string to_string(const Hidden& hidden) {
  std::vector<std::string> parts;
  if (!hidden.ignored.empty()) parts.push_back(absl::StrCat(hidden.ignored.size(), " ignored"));
  if (hidden.baseline > 0) parts.push_back(absl::StrCat(hidden.baseline, " in the baseline"));
  if (hidden.filtered > 0) parts.push_back(absl::StrCat(hidden.filtered, " filtered out"));
  return absl::StrJoin(parts, ", ");
}

void report::write_fixed(std::ostream& out, const std::vector<Finding>& fixed, TextStyle style) {
  const Paint paint{style.color};
  for (const Finding& finding : fixed) {
    out << paint.good("fixed[" + one_line(finding.rule) + "]") << ": " << one_line(finding.message) << '\n';
  }
  if (!fixed.empty()) out << '\n';
}

void report::write_coverage(std::ostream& out, const Coverage& coverage, TextStyle style) {
  const Paint paint{style.color};
  out << ". Checked " << coverage.analyzed << " of " << count_of(coverage.views, "view") << " and "
      << count_of(coverage.tables, "table") << ".\n";
  if (!coverage.broken.empty()) {
    out << "Broken, but checked: " << one_line(list_of(coverage.broken, coverage.broken.size(), kNamesShown)) << ".\n";
  }
  if (coverage.skipped_statements > 0) {
    out << "Skipped " << count_of(coverage.skipped_statements, "statement") << " that cannot change the warehouse.\n";
  }
  if (!coverage.warnings.empty())
    out << "Reading the sources gave " << count_of(coverage.warnings.size(), "warning") << ".\n";

  const Lines lines = style.verbose ? Lines::kEach : Lines::kGrouped;
  for (const std::string& line : file_lines(coverage, lines)) out << one_line(line) << ".\n";

  const auto write_list = [&](std::string_view title, const std::vector<std::string>& items) {
    if (!items.empty()) out << paint.bold(title) << '\n';
    for (const std::string& item : items) out << "  " << one_line(item) << '\n';
  };
  write_list("Accepted as not checked:", accepted_lines(coverage, lines));
  const std::vector<std::string> gaps = gap_lines(coverage, lines);
  write_list("Not checked:", gaps);
  if (!gaps.empty()) out << "  The answer is incomplete until each of these is closed, or accepted in viewshed.toml.\n";
  write_list(gaps.empty() ? "Not checked:" : "Not checked either, for lack of evidence:", coverage.notes);
}

std::vector<std::string> coverage_lines(const Coverage& coverage) {
  std::vector<std::string> lines;
  for (const std::string& gap : gap_lines(coverage, Lines::kEach)) lines.push_back("Not checked: " + gap);
  for (const std::string& note : coverage.notes) lines.push_back("Not checked: " + note);
  for (const std::string& gap : accepted_lines(coverage, Lines::kGrouped))
    lines.push_back("Accepted as not checked: " + gap);
  std::ranges::move(file_lines(coverage, Lines::kGrouped), std::back_inserter(lines));
  return lines;
}

void report::write_diagnostics(std::ostream& out, const std::vector<Finding>& findings, TextStyle style) {
  const Paint paint{style.color};
  if (style.verbose) {
    for (const Finding& finding : findings) Diagnostic(out, finding, paint).write();
    return;
  }
  const std::optional<std::vector<Finding>> folded = fold_patterns(findings);
  const std::vector<Finding>& shown = folded ? *folded : findings;
  if (shown.size() <= kMostFindingsUngrouped) {
    write_findings(out, shown, paint);
  } else {
    for (const Group& rule : by_rule(shown)) write_grouped(out, rule, paint);
    out << "These findings are grouped by cause. --verbose and --format json give each one.\n\n";
  }
}

void write_text(std::ostream& out, const Audit& audit, TextStyle style) {
  const Paint paint{style.color};
  report::write_diagnostics(out, audit.findings, style);
  report::write_fixed(out, audit.fixed, style);
  if (audit.findings.size() >= kFewestFindingsTabled) write_table(out, by_rule(audit.findings), paint);
  const std::string hidden = to_string(audit.hidden);
  out << paint.bold(totals(audit.findings)) << (hidden.empty() ? "" : ", ") << hidden;
  if (!audit.fixed.empty()) out << ", " << audit.fixed.size() << " fixed";
  report::write_coverage(out, audit.coverage, style);
}

}  // namespace viewshed
