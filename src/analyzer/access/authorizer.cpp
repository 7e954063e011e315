#include "analyzer/access/authorizer.h"

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "analyzer/access/applied/apply.h"
#include "analyzer/access/request.h"
#include "base/wording.h"
#include "catalog/glob.h"
#include "catalog/warehouse.h"
#include "resolver/graph_walk.h"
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
class Authorization {
 public:
  Authorization(AccessControl& control, resolver::ViewGraph& graph, const Principals::Match& identity, Dialect dialect)
      : control_(control), rules_(control.info().statements), graph_(graph), identity_(identity), dialect_(dialect) {}

  void add(Verdict verdict, std::vector<std::string> reasons) {
    if (verdict < decision_.verdict) decision_.reasons.clear();
    decision_.verdict = std::min(decision_.verdict, verdict);
    if (verdict == decision_.verdict) std::ranges::move(reasons, std::back_inserter(decision_.reasons));
  }

  void judge(const Request& request) {
    for (const std::string& doubt : request.doubts) add(Verdict::kUnknown, {doubt});
    const auto is_assumed_about = [this](const resolver::Input& input) {
      return (input.table == nullptr && input.view == nullptr) || control_.catalog().assumes_about(Object::of(input));
    };
    rests_on_assumptions_ = request.reads.empty() && request.needs.empty();
    for (const Request::Read& read : request.reads) rests_on_assumptions_ |= is_assumed_about(*read.input);
    for (const Request::Need& need : request.needs) {
      rests_on_assumptions_ |= control_.catalog().assumes_about(need.object);
      require(need.action, need.object);
    }
    const bool checks_unused =
        rules_.unused_ctes == StatementRules::UnusedCtes::kCheckedBySpark
            ? dialect_ != Dialect::kHive
            : rules_.unused_ctes == StatementRules::UnusedCtes::kChecked || dialect_ == Dialect::kTrino;
    for (const Request::Read& read : request.reads) {
      if (!read.is_unused || checks_unused) judge_read(request, *read.input);
    }
    for (const resolver::CodeCall& call : request.text->summary.code)
      require(Action::kRunCode, {.name = {"", call.name}});
    for (const auto& [uri, use] : request.locations) {
      const resolver::PathRead path{
          .uri = uri, .location = graph_.catalog().file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral)};
      const std::string_view database =
          request.needs.empty() ? std::string_view() : request.needs.front().object.name.database;
      require([&](Explanation* why) { return control_.storage().permits({use, path, nullptr, database}, why); });
    }
    for (const std::string& name : request.text->summary.unknown_functions) {
      if (rules_.guards_functions) add(Verdict::kUnknown, {"no source defines the function " + name});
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
                                 absl::StrCat("judging only by the sources that could be read, the statement is ",
                                              allows ? "allowed" : "denied"));
      }
      decision_.reasons.insert(decision_.reasons.begin(), std::move(gap));
      decision_.verdict = Verdict::kUnknown;
    }
    if (!identity_.taken_as.empty()) {
      add(decision_.verdict,
          {absl::StrCat(control_.principals().name_of(person()), " is treated as a user who belongs to that ",
                        identity_.taken_as, " and to no other")});
    }
    if (rests_on_assumptions_) add(decision_.verdict, control_.assumptions());
    absl::flat_hash_set<std::string> seen;
    std::erase_if(decision_.reasons, [&seen](const std::string& reason) { return !seen.insert(reason).second; });
    if (decision_.verdict == Verdict::kDeny) decision_.visible.reset();
    return std::move(decision_);
  }

 private:
  [[nodiscard]] PrincipalId person() const { return identity_.in_full; }

  void add(const Audience& audience, std::vector<std::string> reasons) {
    const Verdict verdict = audience.verdict(person());
    if (verdict == Verdict::kUnknown) {
      std::vector<std::string> conditions = audience.conditions(person());
      if (conditions.empty() || audience.verdict(identity_.as_listed) != verdict) {
        conditions.push_back(absl::StrCat("no source gives the groups or roles of ",
                                          control_.principals().name_of(person()),
                                          "; add a group file, or ask about a group"));
      }
      reasons.insert(reasons.begin(), conditions.begin(), conditions.end());
    }
    if (verdict == Verdict::kDeny && identity_.taken_as.empty()) note_memberless(audience, reasons);
    add(verdict, std::move(reasons));
  }

  void note_memberless(const Audience& audience, std::vector<std::string>& reasons) const {
    const Principals& principals = control_.principals();
    if (audience.possible().contains(Principals::kAnyone)) return;
    std::vector<std::string> names;
    (audience.possible() & principals.memberless()).for_each([&](PrincipalId group) {
      names.push_back(principals.name_of(group));
    });
    if (names.empty()) return;
    reasons.push_back(absl::StrCat("assumes that ", principals.name_of(person()), " is not in ",
                                   list_of(names, names.size()), ", whose members were not given"));
  }

  void require(absl::FunctionRef<Audience(Explanation*)> audience_of) {
    Explanation why{person()};
    const Audience audience = audience_of(&why);
    add(audience, std::move(why.reasons));
  }

  void require(Action action, const Object& object) {
    require([&](Explanation* why) { return control_.permits(action, object, why); });
  }

  void judge_read(const Request& request, const resolver::Input& input) {
    if (input.path)
      return require([&](Explanation* why) { return control_.storage().permits({.path = *input.path}, why); });
    if (input.table == nullptr && input.view == nullptr) return;
    const Object object = Object::of(input);
    const bool only_describes = rules_.explain == StatementRules::Explain::kDescribesAll ||
                                (rules_.explain == StatementRules::Explain::kDescribesTables && input.table != nullptr);
    if (request.explains && only_describes) return require(Action::kDescribe, object);
    // Trino asks for the grant option only when somebody else reads the view.
    if (request.defines_view && rules_.new_view != StatementRules::NewView::kSelects && dialect_ != Dialect::kTrino) {
      judge_republishing(object);
      if (!request.materializes) return;
    }

    const Columns columns = columns_used(request.text->summary, input);
    require([&](Explanation* why) { return control_.selects(object, columns, why); });
    note_restrictions(object, columns);
    if (input.view == nullptr) return;
    ViewChecks& checks = control_.checks_of(*input.view, dialect_);
    const Audience audience = checks.passing(*input.view);
    add(audience, checks.explain(*input.view, person(), audience.verdict(person())));
    note_restrictions_beneath(*input.view);
  }

  /// Stops at a view beneath which the masks are somebody else's.
  void note_restrictions_beneath(const resolver::Summary& root) {
    PrincipalSet reader;
    reader.insert(identity_.as_listed);
    const auto next_of = [&](const resolver::Summary& view) {
      if (control_.checks_of(view, dialect_).bound_through(view, reader) != reader) return resolver::Views();
      for (const resolver::Input& input : view.inputs) {
        if (input.table != nullptr) note_restrictions(Object::of(input), Columns::all());
      }
      return resolver::views_named_by(view);
    };
    const resolver::NearestFirst walk(std::array{&root}, next_of);
  }

  void judge_republishing(const Object& object) {
    if (object.function != nullptr) return require(Action::kSelect, object);
    require(Action::kRepublish, object);
    if (object.view == nullptr || rules_.new_view != StatementRules::NewView::kRepublishesAllBeneath) return;
    const resolver::Lineage lineage = resolver::trace_relations(*object.view);
    for (const ObjectName& name : lineage.reads)
      require(Action::kRepublish, Object::of(*graph_.catalog().find_relation(name).table));
    for (const ObjectName& name : lineage.views) {
      const Object between = Object::of(graph_.resolve(*graph_.catalog().find_relation(name).view));
      require([&](Explanation* /*why*/) {
        return control_.permits(Action::kRepublish, between, nullptr) |
               control_.everyone().in_doubt(
                   absl::StrCat("Hive may also require the grant option on ", name.str(), ", an intermediate view"));
      });
    }
    if (!lineage.complete) add(Verdict::kUnknown, {absl::StrCat("what ", object.str(), " reads is not fully known")});
  }

  void note_restrictions(const Object& object, const Columns& columns) {
    if (control_.restrictions_on(object).empty()) return;
    const auto note = [this](const Audience& bound, std::string_view what, std::string_view is, std::string_view how) {
      const Verdict verdict = bound.verdict(identity_.as_listed);
      if (verdict == Verdict::kDeny) return;
      restrictions_.push_back(absl::StrCat(what, verdict == Verdict::kAllow ? is : " may be ", how));
    };
    for (const std::string& column : columns.kind == Columns::Kind::kNamed ? columns.names : object.columns()) {
      note(control_.masked(object, column), absl::StrCat(object.str(), ".", column), " is ", "masked");
    }
    note(control_.filtered(object), "the rows of " + object.str(), " are ", "filtered");
  }

  void show_if(Action action, const Object& object, std::string name) {
    const Audience audience = control_.permits(action, object, nullptr);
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
      for (const auto& [name, database] : facts.databases) {
        if (fits_pattern(listing.pattern, name)) show_if(Action::kSee, Object::database(name, facts), name);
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

  AccessControl& control_;
  const StatementRules& rules_;
  resolver::ViewGraph& graph_;
  Principals::Match identity_;
  Dialect dialect_;
  Decision decision_{.verdict = Verdict::kAllow};
  std::vector<std::string> restrictions_;
  bool rests_on_assumptions_ = true;
};

}  // namespace

Authorizer::Authorizer(resolver::ViewGraph& graph, const catalog::EstateFacts& facts, AuthorizerOptions options)
    : graph_(graph),
      facts_(facts),
      options_(std::move(options)),
      rows_(models_for(facts, {&options_.model, 1})),
      model_(*rows_.front()) {}

std::string Authorizer::fault() const {
  const auto only_for = [](bool StatementRules::* option, std::string_view what) {
    const auto takes_it = [option](const ModelInfo& model) { return model.statements.*option; };
    return absl::StrCat("only the model ", to_string(std::ranges::find_if(all_models(), takes_it)->model), what);
  };
  if (options_.filter_listings && !model_.statements.filters_listings)
    return only_for(&StatementRules::filters_listings, " filters listings on request");
  if (options_.compute.empty()) return {};
  if (!model_.statements.has_compute) return only_for(&StatementRules::has_compute, " has compute to choose from");
  const bool exists = std::ranges::count(facts_.access.compute, options_.compute, &catalog::Compute::name) > 0;
  return exists ? "" : "no source gives a cluster or warehouse named " + options_.compute;
}

Identity Authorizer::normalized(Identity identity) const {
  absl::AsciiStrToLower(&identity.role);
  if (!model_.statements.has_set_role || identity.role == "all") identity.role.clear();
  return identity;
}

void Authorizer::expect(std::span<const Identity> identities) {
  for (const Identity& written : identities) {
    const Identity identity = normalized(written);
    const auto has_number = [&identity](const auto& control) {
      return control->principals().identify(identity).as_listed != Principals::kAnyone;
    };
    const bool is_known = identity.role.empty() && std::ranges::any_of(controls_, has_number);
    if (!is_known && identities_.insert(identity).second) controls_.clear();
  }
}

Decision Authorizer::decide(const Identity& written, const resolver::Statement& statement, Enforcement* enforcement,
                            const resolver::BoundText* resolved) {
  const Identity identity = normalized(written);
  const auto undecided = [enforcement](const std::string& why) {
    if (enforcement != nullptr) enforcement->obstacles = {why};
    return Decision{.reasons = {why}};
  };
  if (const std::string wrong = fault(); !wrong.empty()) return undecided(wrong);
  expect({&identity, 1});
  if (controls_.empty()) {
    const std::vector<Identity> identities(identities_.begin(), identities_.end());
    const ControlOptions options{options_.filter_listings, options_.compute, /*is_for_statement=*/true};
    for (const ModelInfo* row : rows_)
      controls_.push_back(
          std::make_unique<AccessControl>(*row, Evidence{graph_.catalog(), facts_}, options, identities));
  }
  const auto knows_user = [&identity](const auto& each) { return each->principals().knows(identity); };
  const auto knowing = controls_.size() == 1 ? controls_.begin() : std::ranges::find_if(controls_, knows_user);
  AccessControl& control = knowing == controls_.end() ? *controls_.front() : **knowing;
  const Principals& principals = control.principals();
  const Principals::Match match = principals.identify(identity);
  if (match.holds_role != Verdict::kAllow && identity.role.empty()) {
    return undecided(absl::StrCat("several ARNs end in ", identity.user, "; give the full ARN"));
  }
  Authorization authorization(control, graph_, match, statement.syntax.dialect);
  if (match.holds_role != Verdict::kAllow) {
    authorization.add(
        match.holds_role,
        {match.holds_role == Verdict::kDeny ? absl::StrCat(identity.user, " does not hold the role ", identity.role)
                                            : absl::StrCat("no source gives the members of the role ", identity.role)});
  }
  const Request request = request_of(statement, graph_, facts_, resolved);
  authorization.judge(request);
  if (enforcement != nullptr) {
    // A request resolves only the text that it takes its reads from.
    std::optional<resolver::Summary> whole;
    if (request.reads.empty() || request.explains) whole = graph_.resolve(statement);
    const resolver::Summary& root = whole ? *whole : request.text->summary;
    *enforcement = root.complete ? apply_policies(statement, root, graph_, control, {principals, match})
                                 : Enforcement{.is_unresolved = true};
  }
  Decision decision = std::move(authorization).finish(options_.gaps.touching(request, principals, match.in_full));
  if (std::string warning = warning_about(identity, std::array{&principals}); !warning.empty())
    decision.warnings = {std::move(warning)};
  return decision;
}

}  // namespace viewshed::analyzer::access
