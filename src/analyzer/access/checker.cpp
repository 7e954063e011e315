#include "analyzer/access/checker.h"

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "analyzer/access/request.h"
#include "base/wording.h"
#include "catalog/glob.h"
#include "catalog/warehouse.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer::access {
namespace {

bool fits_pattern(std::string_view pattern, std::string_view name) {
  const std::vector<std::string> choices = absl::StrSplit(absl::StrReplaceAll(pattern, {{".*", "*"}, {"%", "*"}}), '|');
  return pattern.empty() || std::ranges::any_of(choices, [name](const std::string& choice) {
           return catalog::glob::is_well_formed(choice) && catalog::glob::matches(choice, name);
         });
}

/// One statement, for one person. The verdict is the least of its parts, and their reasons are its reasons.
class Trial {
 public:
  Trial(Gate& gate, resolver::ViewGraph& graph, const People::Identity& identity)
      : gate_(gate), graph_(graph), identity_(identity) {}

  void add(Verdict verdict, std::vector<std::string> reasons) {
    if (verdict < decision_.verdict) decision_.reasons.clear();
    decision_.verdict = std::min(decision_.verdict, verdict);
    if (verdict == decision_.verdict) std::ranges::move(reasons, std::back_inserter(decision_.reasons));
  }

  void judge(const Request& request) {
    for (const std::string& doubt : request.doubts) add(Verdict::kUnknown, {doubt});
    for (const Request::Need& need : request.needs) require(need.action, need.object);
    for (const Request::Read& read : request.reads) {
      // Hive does not look into a CTE that nothing uses. Spark does.
      const bool is_hive = request.text->syntax.dialect == Dialect::kHive || gate_.model() == Model::kSqlStandard;
      if (!read.is_unused || !is_hive || gate_.model() == Model::kDatabricks) judge_read(request, *read.input);
    }
    for (const resolver::CodeCall& call : request.text->summary.code) {
      require([&](Why* why) { return gate_.may_run_code(call, why); });
    }
    for (const std::string& location : request.locations) {
      const auto path = graph_.catalog().file_systems().resolve(location, catalog::FileSystems::Globs::kLiteral);
      require([&](Why* why) { return gate_.may_locate(location, path, why); });
    }
    if (request.connects) require([this](Why* why) { return gate_.may_connect(why); });
    // Only Databricks has grants on functions.
    for (const std::string& name : request.text->summary.unknown_functions) {
      if (gate_.model() == Model::kDatabricks) add(Verdict::kUnknown, {"no source defines the function " + name});
    }
    if (request.listing) list(*request.listing);
    if (decision_.verdict == Verdict::kAllow) add(Verdict::kAllow, std::move(restrictions_));
    add(decision_.verdict, request.notes);
  }

  /// `gap` is one that could turn the verdict either way, or empty.
  Decision finish(std::string gap) && {
    if (decision_.reasons.empty()) decision_.reasons.emplace_back("the statement needs no privilege");
    if (!gap.empty()) {
      if (decision_.verdict != Verdict::kUnknown) {
        const bool allows = decision_.verdict == Verdict::kAllow;
        decision_.reasons.insert(decision_.reasons.begin(),
                                 absl::StrCat("by what was read, the statement is ", allows ? "allowed" : "denied"));
      }
      decision_.reasons.insert(decision_.reasons.begin(), std::move(gap));
      decision_.verdict = Verdict::kUnknown;
    }
    if (!identity_.taken_as.empty()) {
      add(decision_.verdict, {absl::StrCat(gate_.people().name_of(person()), " is taken as a member of that ",
                                           identity_.taken_as, ", and of nothing else")});
    }
    add(decision_.verdict, gate_.assumptions());
    absl::flat_hash_set<std::string> seen;
    std::erase_if(decision_.reasons, [&seen](const std::string& reason) { return !seen.insert(reason).second; });
    if (decision_.verdict == Verdict::kDeny) decision_.visible.reset();
    return std::move(decision_);
  }

 private:
  [[nodiscard]] PersonId person() const { return identity_.in_full; }

  void add(const Audience& audience, std::vector<std::string> reasons) {
    const Verdict verdict = audience.verdict(person());
    if (verdict == Verdict::kUnknown) {
      std::vector<std::string> conditions = audience.conditions(person());
      if (conditions.empty() || audience.verdict(identity_.as_listed) != verdict) {
        conditions.push_back(absl::StrCat("no source gives the groups or roles of ", gate_.people().name_of(person()),
                                          "; add a group file, or ask about a group"));
      }
      reasons.insert(reasons.begin(), conditions.begin(), conditions.end());
    }
    if (verdict == Verdict::kDeny && identity_.taken_as.empty()) note_memberless(audience, reasons);
    add(verdict, std::move(reasons));
  }

  void note_memberless(const Audience& audience, std::vector<std::string>& reasons) const {
    const People& people = gate_.people();
    if (audience.possible().contains(People::kAnyone)) return;
    std::vector<std::string> names;
    (audience.possible() & people.memberless()).for_each([&](PersonId group) {
      names.push_back(people.name_of(group));
    });
    if (names.empty()) return;
    reasons.push_back(absl::StrCat("assumes that ", people.name_of(person()), " is outside ",
                                   list_of(names, names.size()), ", of which no source lists a member"));
  }

  void require(absl::FunctionRef<Audience(Why*)> audience_of) {
    Why why{person()};
    const Audience audience = audience_of(&why);
    add(audience, std::move(why.reasons));
  }

  void require(Action action, const Object& object) {
    require([&](Why* why) { return gate_.permits(action, object, why); });
  }

  void judge_read(const Request& request, const resolver::Input& input) {
    if (input.path) return require([&](Why* why) { return gate_.reads_path(*input.path, nullptr, why); });
    if (input.table == nullptr && input.view == nullptr) return;
    const Object object = Object::of(input);
    const Model model = gate_.model();
    if (request.explains && model == Model::kDatabricks) return require(Action::kDescribe, object);
    if (request.explains && model == Model::kStorage && input.table != nullptr)
      return require(Action::kDescribe, object);
    if (request.defines_view && model != Model::kRanger && model != Model::kLakeFormation) {
      judge_republishing(object);
      if (!request.materializes) return;
    }

    const auto columns = columns_used(request.text->summary, input);
    require([&](Why* why) { return gate_.selects(object, columns, why); });
    note_restrictions(object, columns);
    if (input.view == nullptr) return;
    const Audience audience = gate_.runs(*input.view);
    add(audience, gate_.explain_run(*input.view, person(), audience.verdict(person())));
    if (model == Model::kRanger) {
      for (const ObjectName& name : resolver::trace_relations(*input.view).reads) {
        note_restrictions(Object::of(*graph_.catalog().find_relation(name).table), std::nullopt);
      }
    }
  }

  void judge_republishing(const Object& object) {
    if (object.function != nullptr) return require(Action::kSelect, object);
    require(Action::kRepublish, object);
    if (object.view == nullptr || gate_.model() == Model::kDatabricks) return;
    // Hive wants the same of the base tables beneath.
    const resolver::Lineage lineage = resolver::trace_relations(*object.view);
    for (const ObjectName& name : lineage.reads)
      require(Action::kRepublish, Object::of(*graph_.catalog().find_relation(name).table));
    for (const ObjectName& name : lineage.views) {
      const Object between = Object::of(graph_.resolve(*graph_.catalog().find_relation(name).view));
      require([&](Why* /*why*/) {
        return gate_.permits(Action::kRepublish, between, nullptr) |
               gate_.everyone().in_doubt(
                   absl::StrCat("Hive may also want the grant option on ", name.str(), ", which lies between"));
      });
    }
    if (!lineage.complete) add(Verdict::kUnknown, {absl::StrCat("what ", object.str(), " reads is not fully known")});
  }

  void note_restrictions(const Object& object, const std::optional<std::vector<std::string>>& columns) {
    const auto note = [this](const Audience& bound, std::string_view what, std::string_view is, std::string_view how) {
      const Verdict verdict = bound.verdict(identity_.as_listed);
      if (verdict == Verdict::kDeny) return;
      restrictions_.push_back(absl::StrCat(what, verdict == Verdict::kAllow ? is : " may be ", how));
    };
    for (const std::string& column : columns ? *columns : object.columns()) {
      note(gate_.masked(object, column), absl::StrCat(object.str(), ".", column), " is ", "masked");
    }
    note(gate_.filtered(object), "the rows of " + object.str(), " are ", "filtered");
  }

  void show_if(Action action, const Object& object, std::string name) {
    const Audience audience = gate_.permits(action, object, nullptr);
    if (audience.verdict(person()) == Verdict::kDeny) return;
    if (audience.verdict(person()) == Verdict::kUnknown) add(audience, {name + " may not be listed"});
    decision_.visible->push_back(std::move(name));
  }

  void list(const Request::Listing& listing) {
    const auto* estate = dynamic_cast<const catalog::Estate*>(&graph_.catalog());
    if (estate == nullptr) return add(Verdict::kUnknown, {"this catalog cannot list its tables"});
    const catalog::EstateFacts& facts = estate->facts();
    decision_.visible.emplace();
    if (listing.of_databases) {
      const bool is_filtered = gate_.model() == Model::kRanger || gate_.model() == Model::kDatabricks;
      for (const auto& [name, database] : facts.databases) {
        if (!fits_pattern(listing.pattern, name)) continue;
        if (!is_filtered) decision_.visible->push_back(name);
        if (is_filtered)
          show_if(gate_.model() == Model::kRanger ? Action::kUse : Action::kSee, Object::database(name, facts), name);
      }
      return;
    }
    bool exists =
        listing.database.empty() || listing.database == "default" || facts.databases.contains(listing.database);
    const auto is_asked = [&](const ObjectName& name) {
      exists |= name.database == listing.database;
      return (listing.database.empty() || name.database == listing.database) &&
             fits_pattern(listing.pattern, name.name);
    };
    const auto show = [&](const Object& object) {
      show_if(Action::kSee, object, listing.database.empty() ? object.str() : object.name.name);
    };
    if (!listing.is_query) require(Action::kList, Object::database(listing.database, facts));
    for (const catalog::Table* table : estate->tables()) {
      if (is_asked(table->name) && !listing.only_views) show(Object::of(*table));
    }
    for (const catalog::View* view : estate->views()) {
      if (is_asked(view->name)) show(Object::of(graph_.resolve(*view)));
    }
    if (!exists) add(Verdict::kUnknown, {absl::StrCat("no source defines the database ", listing.database)});
    std::ranges::sort(*decision_.visible);
  }

  Gate& gate_;
  resolver::ViewGraph& graph_;
  People::Identity identity_;
  Decision decision_{.verdict = Verdict::kAllow};
  std::vector<std::string> restrictions_;
};

}  // namespace

Checker::Checker(resolver::ViewGraph& graph, const catalog::EstateFacts& facts, CheckerOptions options)
    : graph_(graph), facts_(facts), options_(std::move(options)) {}

std::string Checker::fault() const {
  if (options_.filter_listings && options_.model != Model::kStorage)
    return "only the model storage filters listings on request";
  if (options_.compute.empty()) return {};
  if (options_.model != Model::kDatabricks) return "only the model databricks has compute to choose from";
  const bool exists = std::ranges::count(facts_.access.compute, options_.compute, &catalog::Compute::name) > 0;
  return exists ? "" : "no source gives a cluster or warehouse named " + options_.compute;
}

Asker Checker::normalized(Asker asker) const {
  absl::AsciiStrToLower(&asker.role);
  if (options_.model != Model::kSqlStandard || asker.role == "all") asker.role.clear();
  return asker;
}

void Checker::expect(std::span<const Asker> askers) {
  for (const Asker& written : askers) {
    const Asker asker = normalized(written);
    const bool is_known =
        gate_ != nullptr && asker.role.empty() && gate_->people().identify(asker).as_listed != People::kAnyone;
    if (!is_known && askers_.insert(asker).second) gate_.reset();
  }
}

Decision Checker::decide(const Asker& written, const resolver::Statement& statement) {
  const Asker asker = normalized(written);
  if (const std::string wrong = fault(); !wrong.empty()) return {.reasons = {wrong}};
  expect({&asker, 1});
  if (gate_ == nullptr) {
    const std::vector<Asker> askers(askers_.begin(), askers_.end());
    gate_ = Gate::make(options_.model, {graph_.catalog(), facts_, facts_.grants},
                       {.askers = askers,
                        .filter_listings = options_.filter_listings,
                        .compute = options_.compute,
                        .acls_may_lapse = true});
  }
  const People::Identity identity = gate_->people().identify(asker);
  if (identity.holds_role != Verdict::kAllow && asker.role.empty()) {
    return {.reasons = {absl::StrCat("several ARNs end in ", asker.user, "; give the whole one")}};
  }
  Trial trial(*gate_, graph_, identity);
  if (identity.holds_role != Verdict::kAllow) {
    trial.add(identity.holds_role, {identity.holds_role == Verdict::kDeny
                                        ? absl::StrCat(asker.user, " does not hold the role ", asker.role)
                                        : absl::StrCat("no source gives the members of the role ", asker.role)});
  }
  const Request request = request_of(statement, graph_, facts_);
  trial.judge(request);
  return std::move(trial).finish(options_.gaps.touching(request, gate_->people(), identity.in_full));
}

}  // namespace viewshed::analyzer::access
