#include "analyzer/access/applied/apply.h"

#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analyzer/access/applied/policy_text.h"
#include "resolver/expansion/rewrite.h"

namespace viewshed::analyzer::access {
namespace {

using resolver::Input;
using resolver::Summary;

const void* address_of(const Input& input) {
  return input.table != nullptr ? static_cast<const void*>(input.table) : input.view->view;
}

/// How a text reads a relation, if a subquery cannot be read that way. Else empty.
std::string_view special_read(const ast::Relation& relation, const resolver::RelationBinding& binding) {
  const auto* table = std::get_if<ast::TableRef>(&relation.node);
  if (table == nullptr || binding.other_columns || table->as_of != nullptr)
    return "at an earlier version, or through its history";
  if (binding.is_through_link) return "through a resource link";
  if (relation.is_sampled) return "by TABLESAMPLE";
  if (relation.is_stream || relation.watermark != nullptr) return "as a stream";
  return table->options.empty() ? "" : "with options";
}

class Application {
 public:
  Application(const resolver::Statement& statement, resolver::ViewGraph& graph, AccessControl& control,
              const Asker& asker)
      : statement_(statement), graph_(graph), control_(control), asker_(asker) {}

  Enforcement run(const Summary& root) && {
    Node top{.text = &root, .beneath = asker_.match.in_full};
    for (Node* node : lowest_first(top)) {
      if (node->text != nullptr) rewrite_view(*node);
      guard(*node);
      note_guards_beneath(*node);
    }
    note_guards_beneath(top);
    if (top.is_above_guard || hides_a_partition_column(root)) refuse_file_columns();
    if (changes_an_input(top)) rewrite_statement(top);

    const auto key = [](const Obligation& each) {
      return std::tie(each.table, each.column, each.policy, each.expression);
    };
    std::ranges::sort(result_.obligations, {}, key);
    result_.obligations.erase(std::ranges::unique(result_.obligations, {}, key).begin(), result_.obligations.end());
    if (!result_.obstacles.empty() || !changes_an_input(top)) result_.overlay.reset();
    return std::move(result_);
  }

 private:
  /// Whose policies hold. Nothing if that is not known.
  using Reader = std::optional<PrincipalId>;

  /// A table, view or function, as one reader reads it.
  struct Node {
    /// Null for a table.
    const Summary* text = nullptr;
    ViewChecks* checks = nullptr;
    Reader reader;
    /// The reader of its inputs.
    Reader beneath;
    absl::InlinedVector<std::pair<const Summary*, const Input*>, 1> mentions;
    /// One for each input of `text`; null for a path.
    absl::InlinedVector<Node*, 2> inputs;
    /// What is read in its place. Null if it is read as it is.
    const catalog::View* stand_in = nullptr;
    bool is_guarded = false;
    bool is_above_guard = false;

    [[nodiscard]] const Input& input() const { return *mentions.front().second; }
  };

  Overlay& overlay() {
    if (result_.overlay == nullptr) result_.overlay = std::make_unique<Overlay>(graph_, statement_);
    return *result_.overlay;
  }

  void refuse(std::string obstacle) { result_.obstacles.push_back(std::move(obstacle)); }

  static Reader reader_beneath(const Node& view) {
    const ViewChecks::Execution execution = view.checks->execution_of(*view.text);
    if (execution.kind == ViewChecks::Execution::Kind::kUnknown || !execution.doubt.empty()) return std::nullopt;
    return execution.restricts_definer ? execution.definer : view.reader;
  }

  std::vector<Node*> lowest_first(Node& top) {
    std::vector<Node*> order;
    for (std::vector<Node*> path = {&top}; !path.empty();) {
      Node& above = *path.back();
      if (above.text == nullptr || above.inputs.size() == above.text->inputs.size()) {
        if (&above != &top) order.push_back(&above);
        path.pop_back();
        continue;
      }
      const Input& input = above.text->inputs[above.inputs.size()];
      above.inputs.push_back(nullptr);
      if (input.table == nullptr && input.view == nullptr) continue;
      ViewChecks* checks = nullptr;
      if (input.view != nullptr) {
        checks = &above == &top ? &control_.checks_of(*input.view, statement_.syntax.dialect)
                                : &above.checks->checks_of(*input.view);
      }
      const auto [entry, is_new] =
          nodes_.try_emplace({address_of(input), checks, above.beneath},
                             Node{.text = input.view, .checks = checks, .reader = above.beneath});
      Node& node = entry->second;
      above.inputs.back() = &node;
      node.mentions.emplace_back(above.text, &input);
      if (!is_new) continue;
      if (node.text != nullptr) node.beneath = reader_beneath(node);
      path.push_back(&node);
    }
    return order;
  }

  static bool changes_an_input(const Node& node) {
    return std::ranges::any_of(node.inputs,
                               [](const Node* input) { return input != nullptr && input->stand_in != nullptr; });
  }

  static void note_guards_beneath(Node& node) {
    node.is_above_guard = std::ranges::any_of(node.inputs, [](const Node* input) {
      return input != nullptr && (input->is_guarded || input->is_above_guard);
    });
  }

  bool hides_a_partition_column(const Summary& statement) {
    return std::ranges::any_of(statement.inputs, [this](const Input& input) {
      if (input.table == nullptr || input.table->partition_column_count == 0) return false;
      const Object table = Object::of(input);
      std::vector<std::string> keys = table.columns();
      if (control_.catalog().guarded_columns(table).empty() || keys.size() < input.table->partition_column_count)
        return false;
      keys.erase(keys.begin(), keys.end() - static_cast<std::ptrdiff_t>(input.table->partition_column_count));
      return !control_.selects(table, Columns::named(std::move(keys))).sure().contains(asker_.match.in_full);
    });
  }

  /// A file's path shows its partition's stored values, and a subquery has no such columns.
  void refuse_file_columns() {
    std::set<std::string> users;
    const auto check = [&](resolver::BoundText text, std::string name) {
      resolver::tree::Tree tree;
      graph_.finish(text, nullptr, &tree);
      if (std::ranges::any_of(tree.exprs, is_file_column)) users.insert(std::move(name));
    };
    check(graph_.prepare(statement_), "the statement");
    for (const auto& [key, node] : nodes_) {
      // A function runs on the rows of whatever calls it.
      if (node.text != nullptr && (node.is_above_guard || node.text->function != nullptr))
        check(resolver::bind(*node.text->view, graph_.catalog()), node.text->view->name.str());
    }
    for (const std::string& name : users)
      refuse(name + " asks which file a row lies in, and that may show values that this user must not see");
  }

  void redirect_inputs(const Node& node, const catalog::View& reader) {
    for (const Node* input : node.inputs) {
      if (input != nullptr && input->stand_in != nullptr)
        overlay().redirect(reader, address_of(input->input()), *input->stand_in);
    }
  }

  /// `text` is the node's own, bound again in the overlay. It must read just what it was meant to.
  void check_reads(const Node& node, const resolver::BoundText& text, const std::string& name) {
    bool agrees = text.summary.inputs.size() == node.inputs.size();
    for (std::size_t i = 0; agrees && i < node.inputs.size(); ++i) {
      const Input& before = node.text->inputs[i];
      const catalog::View* stand_in = node.inputs[i] != nullptr ? node.inputs[i]->stand_in : nullptr;
      const catalog::View* view = before.view != nullptr ? before.view->view : nullptr;
      agrees = stand_in != nullptr ? text.input_views[i] == stand_in
                                   : text.input_views[i] == view && text.summary.inputs[i].table == before.table;
    }
    if (!agrees) return refuse(absl::StrCat("with policies applied, ", name, " would read other objects"));
    std::map<Span, std::string> obstacles;
    for (const auto& [relation, binding] : text.relations) {
      const Node* input = binding.input != resolver::Origin::kNoInput ? node.inputs[binding.input] : nullptr;
      const std::string_view how = input != nullptr && input->is_guarded ? special_read(*relation, binding) : "";
      if (how.empty()) continue;
      obstacles[relation->span] = absl::StrCat("the policies on ", input->stand_in->name.str(),
                                               " cannot be applied: ", name, " reads it ", how);
    }
    for (auto& [span, obstacle] : obstacles) refuse(std::move(obstacle));
  }

  void rewrite_statement(const Node& top) {
    redirect_inputs(top, *overlay().statement().as_run);
    const resolver::BoundText text = resolver::bind(overlay().statement(), overlay());
    check_reads(top, text, "the statement");
    if (!result_.obstacles.empty()) return;
    // Hive would read such a CTE in the place of a table that a policy names.
    if (std::ranges::any_of(text.ctes, [](const ast::Cte* cte) { return absl::StrContains(cte->name.text, '.'); }))
      return refuse("policies cannot be applied beside a CTE with a dot in its name");
    const auto& node = text.parsed.statement->node;
    if (std::holds_alternative<ast::CreateView>(node) || std::holds_alternative<ast::Alter>(node))
      return refuse("one user's masks and row filters cannot be written into a view's definition");
    const auto* modify = std::get_if<ast::Modify>(&node);
    const std::uint32_t target =
        modify != nullptr ? text.relations.at(modify->target).input : resolver::Origin::kNoInput;
    if (target != resolver::Origin::kNoInput && top.inputs[target] != nullptr &&
        top.inputs[target]->stand_in != nullptr)
      refuse(absl::StrCat("the policies on ", top.inputs[target]->stand_in->name.str(),
                          " cannot be applied: the statement changes its rows"));
  }

  /// The view's text with the asker's name and memberships in it. Nothing if it asks for none.
  std::optional<Place> answered_body(const Summary& summary) {
    const catalog::View& view = *summary.view;
    if (view.data_source || !may_ask_who_reads(view.body.text())) return std::nullopt;
    resolver::BoundText text = resolver::bind(view, graph_.catalog());
    resolver::TextEdits edits(view.body.source->text());
    const IdentityAnswers answers = answer_identity_calls(text, graph_, asker_, edits);
    if (!answers.obstacle.empty())
      refuse(absl::StrCat(view.name.str(), " cannot be written out for this user: ", answers.obstacle));
    if (!answers.any || !answers.obstacle.empty()) return std::nullopt;
    return Place::whole(view.name.str(), resolver::text_of(edits.apply(view.body.span)));
  }

  /// Gives the view a copy, if it or anything beneath it differs for this user.
  void rewrite_view(Node& node) {
    const Summary& summary = *node.text;
    const std::optional<Place> body = answered_body(summary);
    if (!body && !changes_an_input(node)) return;
    const std::string name = summary.view->name.str();
    if (summary.function != nullptr)
      return refuse(absl::StrCat("the function ", name, " depends on who calls it, and functions are not expanded"));
    if (summary.view->materialized)
      return refuse(absl::StrCat(name, " stores its rows, and its query depends on who runs it"));
    catalog::View copy = *summary.view;
    if (body) {
      copy.body = *body;
      // A name that was made from the text must outlast the edit.
      const bool names_columns = copy.columns.empty() && summary.unknown_columns.empty();
      for (std::size_t i = 0; names_columns && i < summary.columns.size(); ++i)
        copy.columns.push_back({summary.columns[i].name, {}});
    }
    node.stand_in = &overlay().add(std::move(copy));
    redirect_inputs(node, *node.stand_in);
    check_reads(node, resolver::bind(*node.stand_in, overlay()), name);
  }

  static bool is_used(const Node& node, const std::string& column) {
    return std::ranges::any_of(node.mentions, [&column](const auto& mention) {
      const Columns used = columns_used(*mention.first, *mention.second);
      return used.kind != Columns::Kind::kNamed || std::ranges::count(used.names, column) > 0;
    });
  }

  /// Lists the treatment, and adds its text to those by column.
  void take(const Object& object, const Treatment& treatment, PolicyText text,
            std::map<std::string, PolicyText>& texts) {
    if (text.obstacle.empty() && !texts.empty() && texts.begin()->second.syntax != text.syntax)
      text.obstacle = "another policy there is written in another dialect";
    if (text.obstacle.empty() && texts.try_emplace(treatment.column, text).first->second.sql != text.sql)
      text.obstacle = "another policy there differs from it";
    const bool is_mask = !treatment.column.empty();
    result_.obligations.push_back({is_mask ? Obligation::Kind::kMask : Obligation::Kind::kRowFilter, object.str(),
                                   treatment.column, text.obstacle.empty() ? text.sql : "", treatment.policy});
    std::ranges::move(text.reads, std::back_inserter(result_.reads));
    if (text.obstacle.empty()) return;
    refuse(absl::StrCat(is_mask ? "the mask" : "the row filter", treatment.policy.empty() ? "" : " ", treatment.policy,
                        " on ", object.str(), is_mask ? "." : "", treatment.column,
                        " cannot be applied: ", text.obstacle));
  }

  /// Puts a view in front of the object, if a policy binds its reader. The filter sees the stored values.
  void guard(Node& node) {
    if (node.text != nullptr && (node.text->function != nullptr || node.text->view->temporary)) return;
    const Object object = Object::of(node.input());
    if (control_.restrictions_on(object).empty() && !control_.catalog().lacks_tags()) return;
    if (!node.reader)
      return refuse(absl::StrCat("no source says which user's policies apply to ", object.str(),
                                 " when it is read through these views"));

    const PolicyWriter writer(object, graph_, control_, asker_, node.reader == asker_.match.in_full);
    std::map<std::string, PolicyText> texts;
    // Nothing reads them, so their masks need not be known.
    std::vector<std::string> blanked;
    for (const Treatment& each : control_.catalog().treatments_of(object, *node.reader)) {
      if (writer.column_named(each.column) != nullptr && !is_used(node, each.column)) {
        blanked.push_back(each.column);
      } else {
        take(object, each, writer.write(each), texts);
      }
    }
    if (texts.empty() && blanked.empty()) return;

    const Syntax syntax = texts.empty() ? statement_.syntax : texts.begin()->second.syntax;
    std::vector<std::string> items;
    for (const catalog::Field& column : writer.columns()) {
      const std::string key = absl::AsciiStrToLower(column.name);
      std::string value = std::ranges::count(blanked, key) > 0 ? null_for(column, syntax) : "";
      if (const auto mask = texts.find(key); mask != texts.end()) value = mask->second.sql;
      items.push_back(absl::StrCat(value, value.empty() ? "" : " AS ", spelled(column.name, syntax)));
    }
    std::string query = absl::StrCat("SELECT ", items.empty() ? "*" : absl::StrJoin(items, ", "), " FROM ",
                                     spelled(object.name, syntax));
    if (const auto filter = texts.find(""); filter != texts.end())
      absl::StrAppend(&query, " WHERE ", filter->second.sql);
    const Place body = Place::whole("the policies on " + object.str(), std::move(query));
    const catalog::View& view = overlay().add({.name = object.name, .body = body, .syntax = syntax, .place = body});
    if (node.stand_in != nullptr) overlay().redirect(view, address_of(node.input()), *node.stand_in);
    node.stand_in = &view;
    node.is_guarded = true;
  }

  const resolver::Statement& statement_;
  resolver::ViewGraph& graph_;
  AccessControl& control_;
  const Asker& asker_;
  absl::node_hash_map<std::tuple<const void*, ViewChecks*, Reader>, Node> nodes_;
  Enforcement result_;
};

}  // namespace

Enforcement apply_policies(const resolver::Statement& statement, const resolver::Summary& root,
                           resolver::ViewGraph& graph, AccessControl& control, const Asker& asker) {
  return Application(statement, graph, control, asker).run(root);
}

}  // namespace viewshed::analyzer::access
