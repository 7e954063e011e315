#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/readers.h"
#include "analyzer/excerpts.h"
#include "analyzer/facts.h"
#include "viewshed/results.h"

namespace viewshed::analyzer {

/// The most that a finding lists.
inline constexpr std::size_t kTablesNamed = 100;

/// A finding as its rule states it. `finish` adds what all rules have in common.
struct Draft : Finding {
  struct Mark {
    Place place;
    std::string message;
    /// It is shown only if a secret is masked in it. A file's format may hide from the scanner that a value is one.
    bool holds_secret = false;
  };

  /// The cause, then related places. They give `position` and `labels`.
  std::vector<Mark> marks;
  /// Quoted at the end of `message`.
  const Problem* problem = nullptr;
  /// What tells the cause from others of the same rule, object, target and URI. No position and no secret.
  std::string identity;
  /// The views above these inherit the finding.
  const resolver::Summary* view = nullptr;
  std::vector<const catalog::Table*> inherited_from_tables;

  /// For a read by path that is a bypass: any one table that it is about, the read, the view's estate, and the table
  /// that `fix` names.
  catalog::TableOverlap exposed;
  const resolver::Input* path = nullptr;
  const catalog::Catalog* path_estate = nullptr;
  const catalog::Table* fix_reads = nullptr;
  /// `chain` starts at somebody who gains.
  bool chain_is_whole = false;
  /// Whom it reaches, if that is as bad as everyone: `outsiders`.
  std::string_view wide_audience;

  /// The tables that it exposes, each with the columns that get out raw, or `*` for all.
  struct Exposed {
    const catalog::Table* table = nullptr;
    const catalog::Catalog* estate = nullptr;
    std::vector<std::string> columns = {std::string(access::kOtherColumns)};
  };
  std::vector<Exposed> data;
  /// Where those who gain come in. With `opens_upwards`, they may also come in at any view above these.
  std::vector<access::EntryPoint> entry_points;
  bool opens_upwards = false;
  /// The tables, and summaries of views, any use of which takes its route.
  std::vector<const void*> routes;

  [[nodiscard]] bool is_labelled_and_wide() const {
    return !data_labels.empty() && (everyone || !wide_audience.empty());
  }

  /// Sets `tables` and `tables_count`.
  void set_tables(std::vector<std::string> names);
};

/// 64-bit FNV-1a, in hex. Baselines store it, so it must never change, and library hashes make no such promise.
std::string fingerprint_of(std::string_view text);

class Findings {
 public:
  /// The reference is good until the next call.
  Draft& add(const RuleInfo& rule, std::string object, std::string_view estate, std::string message);

  /// A finding in the text of `view`, which the views above it inherit. The message follows the view's title.
  Draft& add(const RuleInfo& rule, const ResolvedView& view, std::string_view predicate);

  void add(Draft draft) { drafts_.push_back(std::move(draft)); }
  void append(Findings other);

  /// For when not all views are known, so that nothing can be said of those above.
  void leave_out_readers() {
    for (Draft& draft : drafts_) draft.view = nullptr;
  }

  /// Without repeats, gravest first, then by what is exposed and who gains. `views` are all there are. `complete` is
  /// called once for each finding.
  [[nodiscard]] std::vector<Finding> finish(std::span<const ResolvedView> views, Excerpts& excerpts,
                                            const std::function<void(Draft&)>& complete = {}) &&;

 private:
  std::vector<Draft> drafts_;
};

}  // namespace viewshed::analyzer
