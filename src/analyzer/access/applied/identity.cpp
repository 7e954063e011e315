#include "analyzer/access/applied/identity.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/words.h"
#include "resolver/constants.h"
#include "resolver/tree/tree.h"

namespace viewshed::analyzer::access {
namespace {

enum class Asks : std::uint8_t { kNothing, kName, kMembership, kOther };

constexpr auto kIdentityFunctions = std::to_array<std::pair<std::string_view, Asks>>({
    {"current_user", Asks::kName},
    {"logged_in_user", Asks::kName},
    {"session_user", Asks::kName},
    {"user", Asks::kName},
    {"is_account_group_member", Asks::kMembership},
    {"is_member", Asks::kMembership},
    {"current_groups", Asks::kOther},
    {"current_recipient", Asks::kOther},
    {"current_role", Asks::kOther},
    {"system_user", Asks::kOther},
});

/// Those of the functions above, and of IDENTIFIER. They rule out most words.
constexpr std::string_view kLastLetters = "eErRsStT";
static_assert(std::ranges::all_of(kIdentityFunctions, [](const auto& each) {
  return std::ranges::count(kLastLetters, each.first.back()) > 0;
}));

Asks what_it_asks(std::string_view name) {
  for (const auto& [function, asks] : kIdentityFunctions) {
    if (is_one_of(name, {function})) return asks;
  }
  return Asks::kNothing;
}

class IdentityCalls {
 public:
  IdentityCalls(const resolver::BoundText& text, const Asker& asker, resolver::TextEdits& edits)
      : source_(text.summary.text.source->text()), syntax_(text.syntax), asker_(asker), edits_(edits) {}

  /// Returns the obstacle, if there is one.
  std::string answer(const resolver::tree::Expr::Call& call, Span span) {
    const Asks asks = what_it_asks(call.name);
    const ast::Exprs arguments = call.call != nullptr ? call.call->arguments : ast::Exprs();
    if (asks == Asks::kMembership && arguments.size() == 1) return answer_membership(*arguments[0], span);
    if (asks != Asks::kName || !arguments.empty())
      return absl::StrCat("it calls ", call.name, ", which viewshed cannot evaluate");
    if (!asker_.match.taken_as.empty() || asker_.match.as_listed == Principals::kAnyone)
      return absl::StrCat("it calls ", call.name, ", and ", name(), " is not a single user");
    put(span, quote_string(name(), syntax_));
    return {};
  }

 private:
  [[nodiscard]] const std::string& name() const { return asker_.principals.name_of(asker_.match.as_listed); }

  [[nodiscard]] bool knows_all_groups() const {
    return asker_.principals.knows_groups() || !asker_.match.taken_as.empty();
  }

  std::string answer_membership(const ast::Expr& group, Span span) {
    const std::optional<std::string> constant = resolver::constant_text(group);
    if (!constant) return list_groups(group, span);
    const Verdict verdict = asker_.principals.group(*constant).verdict(asker_.match.in_full);
    if (verdict == Verdict::kUnknown || (verdict == Verdict::kDeny && !knows_all_groups()))
      return absl::StrCat("no source says whether ", name(), " is in the group ", *constant);
    put(span, verdict == Verdict::kAllow ? "TRUE" : "FALSE");
    return {};
  }

  std::string list_groups(const ast::Expr& group, Span span) {
    const Principals& principals = asker_.principals;
    // Databricks puts everybody in these, and compares names without case.
    std::set<std::string> groups = {"account users", "users"};
    bool is_sure = knows_all_groups() && principals.means_everyone({.name = "account users"});
    for (const auto& [stand_in, members, listed] : principals.memberships()) {
      const std::string& each = principals.name_of(stand_in);
      const Verdict verdict = members.verdict(asker_.match.in_full);
      is_sure &= verdict != Verdict::kUnknown;
      if (verdict == Verdict::kAllow) groups.insert(absl::AsciiStrToLower(each));
    }
    if (!is_sure) return absl::StrCat("no source gives all the groups of ", name());
    const auto quote = [this](std::string* out, const std::string& each) { *out += quote_string(each, syntax_); };
    edits_.replace({span.begin, group.span.begin}, "(lower(");
    edits_.replace({group.span.end, span.end}, absl::StrCat(") IN (", absl::StrJoin(groups, ", ", quote), "))"));
    return {};
  }

  /// A word may touch the parenthesis that goes away.
  void put(Span span, const std::string& value) {
    const bool touches =
        source_[span.begin] == '(' || (span.end < source_.size() && is_word_character(source_[span.end]));
    edits_.replace(span, touches ? absl::StrCat("(", value, ")") : value);
  }

  std::string_view source_;
  const Syntax& syntax_;
  const Asker& asker_;
  resolver::TextEdits& edits_;
};

}  // namespace

bool may_ask_who_reads(std::string_view text) {
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && is_word_character(text[end]);) ++end;
    const std::string_view word = text.substr(begin, end - begin);
    if (word.empty() || std::ranges::count(kLastLetters, word.back()) == 0) continue;
    // IDENTIFIER may spell any name in pieces.
    if (what_it_asks(word) != Asks::kNothing || is_one_of(word, {"identifier"})) return true;
  }
  return false;
}

IdentityAnswers answer_identity_calls(resolver::BoundText& text, const resolver::ViewGraph& graph, const Asker& asker,
                                      resolver::TextEdits& edits) {
  resolver::tree::Tree tree;
  graph.finish(text, nullptr, &tree);
  IdentityCalls calls(text, asker, edits);
  IdentityAnswers answers;
  absl::flat_hash_set<const ast::Call*> answered;
  for (const resolver::tree::Expr& expr : tree.exprs) {
    const auto* call = expr.as<resolver::tree::Expr::Call>();
    if (call == nullptr || call->builtin == nullptr || what_it_asks(call->name) == Asks::kNothing) continue;
    answers.any = true;
    answered.insert(call->call);
    if (answers.obstacle.empty()) answers.obstacle = calls.answer(*call, expr.span);
  }
  for (const auto& [call, binding] : text.calls) {
    if (binding.builtin == nullptr || answered.contains(call)) continue;
    if (call->name.empty() || what_it_asks(call->name.back().text) != Asks::kNothing)
      return {true, "it may depend on the current user, in a part of its SQL that is not analysed"};
  }
  return answers;
}

}  // namespace viewshed::analyzer::access
