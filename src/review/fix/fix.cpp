#include "review/fix/fix.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "review/changes.h"
#include "review/fix/cut.h"
#include "review/fix/losses.h"

namespace viewshed::review {
namespace {

constexpr int kMostRounds = 12;
constexpr int kRoundsThatDefer = 3;
/// Each statement is left out in turn only while statements times tables, views and grants stay below this.
constexpr std::size_t kMostWorkToPrune = 2'000'000;

class Fixer {
 public:
  explicit Fixer(const Task& task) : task_(task), original_(task, {}), losses_(original_) {}

  Remedy run() && {
    for (int round = 0, cuts = 0; round < kMostRounds; ++round) {
      if (!add(alterations(last())) && !add(cut(last(), task_.brief.assertions, cuts++ < kRoundsThatDefer)) &&
          !add(cut(last(), task_.brief.assertions, false)))
        break;
      last_.reset();
      last_ = std::make_unique<Simulation>(task_, changes_);
      losses_.expect(*last_);
    }
    const bool is_minimal = prune();
    return {statements(), last().audit().findings, is_minimal, last().audit().coverage};
  }

 private:
  Simulation& last() { return last_ ? *last_ : original_; }

  /// Returns whether any was new. A change of a view takes the place of those that it makes pointless.
  bool add(std::vector<Change> more) {
    const std::size_t before = tried_.size();
    for (Change& change : more) {
      // An engine would put a variable's value in the place of `${…}`, even in a name.
      const bool is_safe = !absl::StrContains(change.sql, "${") && !task_.warehouse.secrets().occur_in(change.sql);
      if (is_safe && tried_.emplace(change.estate, change.sql).second) changes_.push_back(std::move(change));
    }
    std::ranges::stable_sort(changes_, {}, &Change::kind);
    std::map<std::pair<std::string, catalog::Securable>, Change*> final_word;
    for (Change& change : std::views::reverse(changes_)) {
      const auto later = final_word.find({change.estate, change.on});
      if (later != final_word.end()) {
        later->second->closes.merge(change.closes);
        change.sql.clear();
      } else if (change.model == nullptr) {
        final_word[{change.estate, change.on}] = &change;
      }
    }
    std::erase_if(changes_, [](const Change& change) { return change.sql.empty(); });
    return tried_.size() > before;
  }

  /// Takes out each statement without which no more is open. Returns false if there are too many to try.
  bool prune() {
    std::size_t size = 0;
    for (const auto& estate : task_.warehouse.estates())
      size += estate->tables().size() + estate->views().size() + estate->facts().grants.size() +
              estate->facts().access.group_members.size();
    if (changes_.size() > 1 && size * changes_.size() > kMostWorkToPrune) return false;
    absl::flat_hash_set<std::string> faults = last().faults();
    const auto is_known = [&faults](const std::string& fault) { return faults.contains(fault); };
    for (bool has_shrunk = true; std::exchange(has_shrunk, false);) {
      for (std::size_t i = 0; i < changes_.size();) {
        std::vector<Change> fewer = changes_;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
        auto simulation = std::make_unique<Simulation>(task_, fewer);
        absl::flat_hash_set<std::string> left = simulation->faults();
        if (!std::ranges::all_of(left, is_known)) {
          ++i;
          continue;
        }
        pass_on(changes_[i], fewer, left);
        changes_ = std::move(fewer);
        faults = std::move(left);
        last_ = std::move(simulation);
        has_shrunk = true;
      }
    }
    return true;
  }

  /// What a needless statement closed is closed by those on the same people or object.
  static void pass_on(const Change& needless, std::span<Change> others, const absl::flat_hash_set<std::string>& left) {
    for (Change& other : others) {
      const bool is_alike =
          other.on == needless.on || (!other.principal.name.empty() && other.principal == needless.principal);
      if (other.estate != needless.estate || !is_alike) continue;
      for (const auto& closed : needless.closes) {
        if (!left.contains(lasting_name_of(closed.second))) other.closes.insert(closed);
      }
    }
  }

  /// Empty unless those who gained by the finding still get its data.
  std::string note_on(Finding finding) {
    if (finding.target.empty() || finding.exposed_to.empty() || finding.rule == "assertion-broken") return {};
    const std::size_t dot = finding.target.rfind('.');
    for (const auto& estate : last().warehouse().estates()) {
      const catalog::Table* table =
          estate->find_relation({finding.target.substr(0, dot), finding.target.substr(dot + 1)}).table;
      if (table != nullptr && estate->estate_name() == finding.target_estate)
        return note_who_keeps(finding, last().exposure().readers().routes_to(*table, *estate));
    }
    return {};
  }

  std::vector<Remedy::Statement> statements() {
    absl::flat_hash_set<std::string> remaining;
    for (const Finding& finding : last().audit().findings) remaining.insert(lasting_name_of(finding));
    std::vector<Remedy::Statement> all(changes_.size());
    // From the end, so that an ALTER VIEW is not blamed for what a REVOKE takes.
    for (std::size_t i = changes_.size(); i-- > 0;) {
      const Change& change = changes_[i];
      Remedy::Statement& statement =
          all[i] = {.sql = change.sql, .estate = change.estate, .losses = losses_.by(change, last())};
      absl::flat_hash_set<std::string> named;
      for (const auto& [fingerprint, finding] : change.closes) {
        if (!named.insert(lasting_name_of(finding)).second) continue;
        const bool remains = remaining.contains(lasting_name_of(finding));
        statement.closes.push_back({finding.rule, finding.object, finding.message, fingerprint, remains});
        std::string note = remains ? "" : note_on(finding);
        if (!note.empty() && std::ranges::count(statement.notes, note) == 0) statement.notes.push_back(std::move(note));
      }
      std::ranges::sort(statement.closes, {},
                        [](const Remedy::Closed& closed) { return std::tie(closed.rule, closed.message); });
    }
    return all;
  }

  const Task& task_;
  Simulation original_;
  Losses losses_;
  std::unique_ptr<Simulation> last_;
  std::vector<Change> changes_;
  std::set<std::pair<std::string, std::string>> tried_;
};

}  // namespace

Remedy fix(const Task& task) { return Fixer(task).run(); }

}  // namespace viewshed::review
