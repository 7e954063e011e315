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
// One path can hold the files of thousands of tables, each a finding. Past this many, they are only counted.
constexpr std::size_t kFindingsShownPerCause = 6;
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

std::string who_gains(const Finding& finding) {
  constexpr std::size_t kAdmissionsShown = 4;
  const std::size_t count = finding.exposed_to_count.value_or(0);
  if (count == 0) return finding.exposed_to_count ? "nobody, with the current grants" : "";
  if (finding.admitted.empty())
    return (finding.everyone ? "everyone: " : "") + list_of(finding.exposed_to, count, kNamesShown);
  std::vector<std::string> parts;
  std::size_t told = 0;
  for (const auto& [principal, members, by] :
       std::span(finding.admitted).first(std::min(finding.admitted.size(), kAdmissionsShown))) {
    const std::string group = members == 0 ? principal : absl::StrCat(principal, " (", members, ")");
    parts.push_back(absl::StrCat(finding.everyone && parts.empty() ? "everyone (" + principal + ")" : group,
                                 by.empty() ? "" : ", by ", by));
    told += std::max<std::size_t>(members, 1);
  }
  if (told < count) parts.push_back(absl::StrCat("and ", count - told, " more"));
  return absl::StrJoin(parts, "; ");
}

std::string used_by(const Finding& finding) {
  if (!finding.uses) return {};
  if (*finding.uses == 0) return "nobody in the query log";
  return absl::StrCat(list_of(finding.used_by, finding.used_by.size(), kNamesShown), " (", *finding.uses,
                      *finding.uses == 1 ? " query)" : " queries)");
}

using Group = std::vector<const Finding*>;

/// Lays out one finding around a gutter as wide as its largest line number.
class Diagnostic {
 public:
  Diagnostic(std::ostream& out, const Finding& finding, Paint paint) : out_(out), finding_(finding), paint_(paint) {
    std::uint32_t last_line = 0;
    for (const Label& label : finding.labels) last_line = std::max(last_line, label.position.line);
    gutter_.assign(absl::StrCat(last_line).size(), ' ');
  }

  /// `beneath` are the other findings of its cause, and `alike` names further causes that it stands for.
  void write(std::span<const Finding* const> beneath = {}, std::string_view alike = {}) {
    out_ << heading(finding_, paint_) << paint_.bold(one_line(finding_.message)) << '\n';
    if (finding_.labels.empty() && !finding_.position.file.empty()) write_position("-->", finding_.position);
    for (const Label& label : finding_.labels) write_label(label, &label == finding_.labels.data());

    write_field("estate", finding_.estate);
    write_field("path", chain_text(finding_.chain));
    if (finding_.tables_count > 2) write_field("tables", list_of(finding_.tables, finding_.tables_count, kNamesShown));
    write_field("exposes", list_of(finding_.columns, finding_.columns.size(), kNamesShown));
    write_field("labels", list_of(finding_.data_labels, finding_.data_labels.size(), kNamesShown));
    write_field("reached by", list_of(finding_.reached_by, finding_.reached_by_count.value_or(0), kNamesShown));
    write_field("who gains", who_gains(finding_));
    const auto is_admitted = [this](const std::string& name) {
      return std::ranges::count(finding_.admitted, name, &Admission::principal) > 0;
    };
    if (!finding_.admitted.empty() && !finding_.everyone && !std::ranges::all_of(finding_.exposed_to, is_admitted))
      write_field("they are", list_of(finding_.exposed_to, finding_.exposed_to_count.value_or(0), kNamesShown));
    write_field("used by", used_by(finding_));
    for (const std::string& change : finding_.because) write_field("because", change);
    for (const std::string& note : finding_.notes) write_field("note", note);
    write_field("help", finding_.help);
    if (!finding_.fix.empty()) start_field("fix") << report::lines(finding_.fix, gutter_ + "        ") << '\n';
    write_field("would lose access", list_of(finding_.would_lose, finding_.would_lose_count.value_or(0), kNamesShown));
    write_field("confidence", to_string(finding_.confidence));
    for (const Finding* other : beneath.first(std::min(beneath.size(), kFindingsShownPerCause))) write_beneath(*other);
    if (beneath.size() > kFindingsShownPerCause)
      write_field("same cause",
                  count_of(beneath.size() - kFindingsShownPerCause, "more finding") + ", which --verbose gives");
    write_field("like it", alike);
    out_ << '\n';
  }

 private:
  void write_beneath(const Finding& other) {
    start_field("same cause") << heading(other, paint_) << one_line(other.message) << '\n';
    const std::string indent = gutter_ + "     ";
    const auto write_more = [&](std::string_view name, const std::string& value, const std::string& shown) {
      if (!value.empty() && value != shown)
        out_ << indent << name << ": " << report::lines(value, indent + "     ") << '\n';
    };
    write_more("who gains", one_line(who_gains(other)), one_line(who_gains(finding_)));
    write_more("fix", other.fix, finding_.fix);
  }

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

/// The findings that one change closes. Those of a lint have no cause, but a path that reaches many tables is one.
std::vector<Group> by_cause(const std::vector<Finding>& findings) {
  Group all;
  all.reserve(findings.size());
  for (const Finding& finding : findings) all.push_back(&finding);
  return group_by(all, [](const Finding& finding) {
    if (!finding.cause.empty()) return finding.cause;
    return finding.uri.empty()
               ? finding.fingerprint + finding.message
               : absl::StrCat(finding.rule, "\n", finding.estate, "\n", finding.object, "\n", finding.uri);
  });
}

/// The other findings of each cause, by the fingerprint of its first.
using Beneath = absl::flat_hash_map<std::string, Group>;

/// Those that reach one table, mount or path.
std::vector<Group> by_target(const Group& findings) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  return group_by(findings, [&](const Finding& finding) {
    if (!finding.target.empty()) return Key(finding.target_estate, finding.target, "");
    if (finding.mount.empty() && finding.uri.empty()) return Key(finding.estate, finding.object, "");
    return Key(finding.estate, "", finding.mount.empty() ? finding.uri : finding.mount);
  });
}

std::string others_of(const Group& alike) {
  if (alike.size() == 1) return {};
  std::vector<std::string> names;
  for (const Finding* other : std::span(alike).subspan(1, std::min(alike.size() - 1, kNamesShown)))
    names.push_back(other->object);
  return list_of(names, alike.size() - 1, kNamesShown);
}

void write_grouped(std::ostream& out, const Group& rule, Beneath& beneath, Paint paint) {
  const std::vector<Group> targets = by_target(rule);
  std::size_t left = rule.size();
  for (std::size_t i = 0; i < std::min(targets.size(), kCausesShownInFull + kCausesListed); ++i) {
    const Finding& first = *targets[i].front();
    left -= targets[i].size();
    if (i < kCausesShownInFull) {
      Diagnostic(out, first, paint).write(beneath[first.fingerprint], others_of(targets[i]));
      continue;
    }
    out << heading(first, paint) << one_line(first.message);
    if (!first.position.file.empty()) out << paint.faint(" (" + report::to_string(first.position) + ")");
    out << (targets[i].size() > 1 ? absl::StrCat(", and ", targets[i].size() - 1, " more like it") : "") << '\n';
  }
  if (left > 0) out << heading(*rule.front(), paint) << "and " << count_of(left, "more cause") << '\n';
  if (targets.size() > kCausesShownInFull) out << '\n';
}

void write_assertions(std::ostream& out, const std::vector<AssertionResult>& assertions, Paint paint) {
  for (const auto& [name, status] : assertions) {
    const std::string_view word = to_string(status);
    using enum AssertionResult::Status;
    out << (status == kProved ? paint.good(word)
                              : paint.severity(status == kBroken ? Severity::kHigh : Severity::kMedium, word))
        << ": " << one_line(name) << '\n';
  }
  if (!assertions.empty()) out << '\n';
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
    for (const std::string& change : finding.because) out << "  because " << one_line(change) << '\n';
    for (const std::string& note : finding.notes)
      out << "  " << paint.severity(Severity::kMedium, "but") << ' ' << one_line(note) << '\n';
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
  if (!gaps.empty())
    out << "  The answer is incomplete, because viewshed skipped all or part of each item above. Fix each one, or "
           "accept it in viewshed.toml (docs/gaps.md).\n";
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
  std::vector<Finding> firsts;
  Beneath beneath;
  for (const Group& cause : by_cause(findings)) {
    firsts.push_back(*cause.front());
    if (cause.size() > 1) beneath[cause.front()->fingerprint].assign(cause.begin() + 1, cause.end());
  }
  const std::vector<Finding> shown = fold_patterns(firsts).value_or(std::move(firsts));
  if (shown.size() <= kMostFindingsUngrouped) {
    for (const Finding& finding : shown) Diagnostic(out, finding, paint).write(beneath[finding.fingerprint]);
  } else {
    for (const Group& rule : by_rule(shown)) write_grouped(out, rule, beneath, paint);
    out << "These findings are grouped by cause. --verbose and --format json give each one.\n\n";
  }
}

void write_text(std::ostream& out, const Audit& audit, TextStyle style) {
  const Paint paint{style.color};
  report::write_diagnostics(out, audit.findings, style);
  report::write_fixed(out, audit.fixed, style);
  write_assertions(out, audit.assertions, paint);
  if (audit.findings.size() >= kFewestFindingsTabled) write_table(out, by_rule(audit.findings), paint);
  const std::string hidden = to_string(audit.hidden);
  out << paint.bold(totals(audit.findings)) << (hidden.empty() ? "" : ", ") << hidden;
  if (!audit.fixed.empty()) out << ", " << audit.fixed.size() << " fixed";
  report::write_coverage(out, audit.coverage, style);
}

}  // namespace viewshed
