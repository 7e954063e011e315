#include "analyzer/access/request.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "analyzer/excerpts.h"
#include "base/overloaded.h"
#include "catalog/storage.h"
#include "resolver/binding/inputs.h"
#include "resolver/binding/walk.h"
#include "resolver/constants.h"

namespace viewshed::analyzer::access {
namespace {

using resolver::BoundText;
using Use = PathRequest::Use;

/// Finds the inputs that are named outside the CTEs which nothing uses.
class UsedInputs final : private resolver::Walker {
 public:
  UsedInputs(const BoundText& text, std::vector<const ast::Query*> roots) : text_(text), pending_(std::move(roots)) {
    while (!pending_.empty()) {
      const ast::Query* query = pending_.back();
      pending_.pop_back();
      visit_query(*query);
    }
    for (const auto& [relation, binding] : text.relations) named_.insert(binding.input);
  }

  [[nodiscard]] bool lacks(std::uint32_t input) const { return named_.contains(input) && !used_.contains(input); }

 private:
  void visit_query(const ast::Query& query) override { visit_query_body(query); }

  void visit_relation(const ast::Relation& relation) override {
    if (const auto binding = text_.relations.find(&relation); binding != text_.relations.end()) {
      used_.insert(binding->second.input);
      const ast::Cte* cte = binding->second.cte;
      if (cte != nullptr && ctes_.insert(cte).second) pending_.push_back(cte->query);
    }
    Walker::visit_relation(relation);
  }

  const BoundText& text_;
  std::vector<const ast::Query*> pending_;
  absl::flat_hash_set<const ast::Cte*> ctes_;
  absl::flat_hash_set<std::uint32_t> named_;
  absl::flat_hash_set<std::uint32_t> used_;
};

/// The words of SHOW, DESCRIBE and their like, of which the parser keeps no tree.
class Words {
 public:
  Words(const Place& text, const Syntax& syntax) : text_(text), lexemes_(parser::lex(text, syntax)) {
    while (!lexemes_.empty() && spelling(lexemes_.back()) == ";") lexemes_.pop_back();
  }

  [[nodiscard]] bool at_end() const { return next_ == lexemes_.size(); }
  [[nodiscard]] Place rest() const { return text_.at({lexemes_.at(next_).span.begin, text_.span.end}); }
  void skip() { ++next_; }

  /// A word before a dot is part of a name.
  bool take(std::initializer_list<std::string_view> words) {
    if (at_end() || (next_ + 1 < lexemes_.size() && spelling(lexemes_[next_ + 1]) == "." && *words.begin() != "."))
      return false;
    const auto is_next = [this](std::string_view word) {
      return absl::EqualsIgnoreCase(spelling(lexemes_[next_]), word);
    };
    const bool found = std::ranges::any_of(words, is_next);
    next_ += found ? 1 : 0;
    return found;
  }

  /// As `take`, for a word that is a name when nothing follows it.
  bool take_modifier(std::initializer_list<std::string_view> words) {
    return next_ + 1 < lexemes_.size() && take(words);
  }

  std::optional<std::string> take_string() {
    if (at_end() || lexemes_[next_].kind != Kind::kString) return std::nullopt;
    return lexemes_[next_++].value;
  }

  std::vector<std::string> take_name() {
    std::vector<std::string> parts;
    do {
      if (at_end()) break;
      const parser::Lexeme& lexeme = lexemes_[next_];
      if (lexeme.kind != Kind::kKeyword && lexeme.kind != Kind::kName && lexeme.kind != Kind::kQuotedName) break;
      parts.emplace_back(lexeme.kind == Kind::kQuotedName ? lexeme.value : spelling(lexeme));
      ++next_;
    } while (take({"."}));
    return parts;
  }

 private:
  using Kind = parser::Lexeme::Kind;
  [[nodiscard]] std::string_view spelling(const parser::Lexeme& lexeme) const { return text_.at(lexeme.span).text(); }

  Place text_;
  std::vector<parser::Lexeme> lexemes_;
  std::size_t next_ = 0;
};

class RequestReader {
 public:
  RequestReader(const resolver::Statement& statement, resolver::ViewGraph& graph, const catalog::EstateFacts& facts)
      : statement_(statement), graph_(graph), facts_(facts) {}

  Request read(const BoundText* resolved) && {
    is_resolved_ = resolved != nullptr && resolved->summary.complete &&
                   std::holds_alternative<ast::QueryStatement>(resolved->parsed.statement->node);
    request_.text = std::make_unique<BoundText>(is_resolved_ ? *resolved : graph_.prepare(statement_));
    for (resolver::Input& input : text().summary.inputs) {
      if (is_resolved_ && input.view != nullptr) input.view = &graph_.resolve(*input.view->view);
    }
    const ast::Statement* parsed = text().parsed.statement;
    if (parsed == nullptr) {
      doubt(*text().parsed.error);
      return std::move(request_);
    }
    std::visit(
        Overloaded{[this](const ast::Inert& inert) { read_command(inert.verb); },
                   [this](const ast::QueryStatement& query) { read_query(*query.query); },
                   [this](const ast::Insert& insert) { read_insert(insert); },
                   [this](const ast::Modify& modify) { read_modify(modify); },
                   [this](const ast::LoadFiles& load) { read_load(load); },
                   [this](const ast::CreateTable& table) { read_create_table(table); },
                   [this](const ast::CreateView& view) { read_create_view(view); },
                   [this](const ast::Alter& alter) { read_alter(alter); },
                   [this](const ast::Drop& drop) { need(Action::kDrop, drop.kind, parts_of(drop.name)); },
                   [this](const ast::Use& use) { need(Action::kUse, ast::ObjectKind::kDatabase, parts_of(use.name)); },
                   [this](const ast::Set&) { not_modelled(); }, [this](const ast::CreateDatabase&) { not_modelled(); },
                   [this](const ast::CreateFunction&) { not_modelled(); },
                   [this](const ast::CreateRole&) { not_modelled(); }, [this](const ast::Grant&) { not_modelled(); },
                   [this](const ast::GrantRole&) { not_modelled(); }, [this](const ast::Securing&) { not_modelled(); },
                   [this](const ast::Policy&) { not_modelled(); }},
        parsed->node);
    return std::move(request_);
  }

 private:
  BoundText& text() { return *request_.text; }
  std::vector<std::string> parts_of(const ast::TableName& name) { return resolver::name_parts(name, text().syntax); }
  void not_modelled() {
    request_.doubts.emplace_back("viewshed does not know which privileges this kind of statement needs");
  }
  void doubt(const Problem& problem) { request_.doubts.push_back(Excerpts().message_of(problem)); }

  /// `roots` are empty if every input counts.
  void add_reads(std::vector<const ast::Query*> roots, bool lists = false) {
    if (!is_resolved_) graph_.finish(text());
    std::optional<UsedInputs> used;
    if (!text().ctes.empty() && !roots.empty()) used.emplace(text(), std::move(roots));
    const resolver::Summary& summary = text().summary;
    for (std::uint32_t i = 0; i < summary.inputs.size(); ++i) {
      const resolver::Input& input = summary.inputs[i];
      const bool is_listing = lists && !input.path && (input.view == nullptr || input.view->function == nullptr);
      if (!is_listing) request_.reads.push_back({&input, used && used->lacks(i)});
    }
    for (const ObjectName& link : summary.links) request_.needs.push_back({Action::kFollowLink, {.name = link}});
    for (const Problem& problem : summary.problems) {
      const bool is_expected =
          lists && (problem.code == ProblemCode::kUnknownTable || problem.code == ProblemCode::kUnknownColumn);
      if (problem.code != ProblemCode::kDialectMismatch && !is_expected) doubt(problem);
    }
    for (const auto& [call, binding] : text().calls) {
      if (binding.function != nullptr && !binding.function->definition) {
        request_.needs.push_back({Action::kSelect, Object::of(*binding.function)});
      }
    }
    std::ranges::stable_sort(request_.needs, {}, [](const Request::Need& need) { return need.object.name; });
  }

  std::string database_of(const std::vector<std::string>& parts) {
    if (parts.empty()) return text().database;
    std::vector<std::string> table = parts;
    table.emplace_back("t");
    return resolver::object_name(table, text()).database;
  }

  void need(Action action, ast::ObjectKind kind, const std::vector<std::string>& parts) {
    if (kind == ast::ObjectKind::kFunction || kind == ast::ObjectKind::kRole || parts.empty()) return not_modelled();
    if (kind != ast::ObjectKind::kDatabase) return need(action, parts);
    request_.needs.push_back({action, Object::database(database_of(parts), facts_)});
  }

  void need(Action action, const std::vector<std::string>& parts) {
    if (parts.empty()) return not_modelled();
    const catalog::RelationLookup found = resolver::InputList(text(), graph_.catalog()).find(parts);
    if (found.link && action != Action::kDrop) request_.needs.push_back({Action::kFollowLink, {.name = *found.link}});
    if (found.link && !found.link->name.empty() && action == Action::kDrop)
      return request_.needs.push_back({action, {.name = *found.link}});
    if (found.table != nullptr) return request_.needs.push_back({action, Object::of(*found.table)});
    if (found.view != nullptr) return request_.needs.push_back({action, Object::of(graph_.resolve(*found.view))});
    if (absl::StrContains(parts.back(), '/'))
      return locate(parts.back(), action <= Action::kSee ? Use::kRead : Use::kWrite);
    const std::string name = resolver::object_name(parts, text()).str();
    request_.doubts.push_back(found.failure.empty() ? absl::StrCat("table or view ", name, " does not exist")
                                                    : absl::StrCat("cannot look up ", name, ": ", found.failure));
  }

  /// Replacing what exists is a change to it.
  void need_to_create(Action action, const ast::TableName& name, bool replaces) {
    const std::vector<std::string> parts = parts_of(name);
    if (parts.empty()) return not_modelled();
    if (absl::StrContains(parts.back(), '/')) return locate(parts.back(), Use::kWrite);
    const ObjectName created = resolver::object_name(parts, text());
    request_.needs.push_back({action, {.name = created}});
    const catalog::RelationLookup old = graph_.catalog().find_relation(created);
    if (replaces && (old.table != nullptr || old.view != nullptr)) need(Action::kAlter, parts);
  }

  void locate(std::string_view uri, Use use) { request_.locations.push_back({std::string(uri), use}); }

  void add_locations(const ast::Storage& storage, Use use) {
    if (storage.location.present()) locate(storage.location.value, use);
    for (const ast::Property& option : storage.options) {
      if (absl::EqualsIgnoreCase(option.key, "path")) locate(option.value, use);
    }
  }

  /// Iceberg reads whichever files this one lists.
  void add_locations(const ast::Properties& properties) {
    for (const ast::Property& property : properties) {
      if (absl::EqualsIgnoreCase(property.key, "metadata_location")) locate(property.value, Use::kLocate);
    }
  }

  void read_query(const ast::Query& query) {
    const auto& tables = text().parsed.table_refs;
    const std::string name = tables.size() == 1 ? absl::StrJoin(parts_of(tables[0]->name), ".") : "";
    const bool only_views = absl::EqualsIgnoreCase(name, "information_schema.views");
    if (!only_views && !absl::EqualsIgnoreCase(name, "information_schema.tables")) return add_reads({&query});

    // The listing is no table of the catalog, but paths and functions beside it are still read.
    add_reads({&query}, /*lists=*/true);
    Request::Listing& listing = request_.listing.emplace(Request::Listing{.only_views = only_views, .is_query = true});
    const auto* select = std::get_if<ast::Select>(&query.body);
    if (select == nullptr || select->where == nullptr) return;
    Words words(statement_.text.at(select->where->span), statement_.syntax);
    const std::vector<std::string> column = words.take_name();
    if (!column.empty() && absl::EqualsIgnoreCase(column.back(), "table_schema") && words.take({"=", "LIKE"})) {
      const std::optional<std::string> schema = words.take_string();
      if (schema && !absl::StrContains(*schema, '%') &&
          (words.at_end() || !absl::StrContainsIgnoreCase(words.rest().text(), "or "))) {
        listing.database = absl::StripPrefix(absl::AsciiStrToLower(*schema), "hive.");
        if (listing.database == "hive") listing.database = "default";
      }
    }
    if (listing.database.empty() || !words.at_end())
      request_.notes.emplace_back(
          "only TABLE_SCHEMA = '…' is applied to the listing; the rest of the WHERE clause is ignored");
  }

  void read_insert(const ast::Insert& insert) {
    std::vector<const ast::Query*> roots;
    for (const ast::Insert::Target& target : insert.targets) {
      roots.push_back(target.query);
      if (target.table.span.empty()) {
        locate(target.directory.value, Use::kWrite);
        continue;
      }
      need(Action::kInsert, parts_of(target.table));
      if (target.overwrite) need(Action::kDelete, parts_of(target.table));
    }
    add_reads(std::move(roots));
  }

  void read_modify(const ast::Modify& modify) {
    const std::vector<std::string> target = parts_of(std::get<ast::TableRef>(modify.target->node).name);
    bool deletes = modify.kind == ast::Modify::Kind::kDelete;
    bool updates = modify.kind == ast::Modify::Kind::kUpdate;
    bool inserts = false;
    // The tree of a MERGE does not keep which clauses it has.
    for (Words words(statement_.text, statement_.syntax);
         modify.kind == ast::Modify::Kind::kMerge && !words.at_end();) {
      if (!words.take({"THEN"})) {
        words.skip();
        continue;
      }
      deletes |= words.take({"DELETE"});
      updates |= words.take({"UPDATE"});
      inserts |= words.take({"INSERT"});
    }
    if (deletes) need(Action::kDelete, target);
    if (updates) need(Action::kUpdate, target);
    if (inserts) need(Action::kInsert, target);
    add_reads({});
  }

  void read_load(const ast::LoadFiles& load) {
    need(Action::kInsert, parts_of(load.table));
    // LOAD DATA moves the files, and COPY INTO only reads them.
    if (Words(statement_.text, statement_.syntax).take({"LOAD"})) locate(load.path.value, Use::kLoad);
    add_reads({});
  }

  void read_create_table(const ast::CreateTable& table) {
    if (!table.temporary) need_to_create(Action::kCreateTable, table.name, table.replace);
    add_locations(table.storage, Use::kLocate);
    if (table.query != nullptr) add_locations(table.storage, Use::kWrite);
    add_locations(table.properties);
    if (!catalog::has_files({.format = std::string(table.storage.provider.value), .is_data_source = true})) {
      request_.needs.push_back({Action::kConnect});
    }
    if (table.like != nullptr) need(Action::kSelect, parts_of(*table.like));
    if (table.query != nullptr) add_reads({table.query});
  }

  void read_create_view(const ast::CreateView& view) {
    if (!view.temporary) need_to_create(Action::kCreateView, view.name, view.replace);
    request_.defines_view = !view.temporary;
    request_.materializes = view.materialized;
    add_locations(view.body.query != nullptr ? view.storage : ast::Storage(), Use::kLocate);
    add_reads(view.body.query != nullptr ? std::vector{view.body.query} : std::vector<const ast::Query*>());
  }

  void read_alter(const ast::Alter& alter) {
    need(Action::kAlter, alter.kind, parts_of(alter.name));
    if (const auto* change = std::get_if<ast::Alter::SetQuery>(&alter.action)) {
      request_.defines_view = true;
      add_reads({change->body.query});
    } else if (const auto* set = std::get_if<ast::Alter::SetStorage>(&alter.action)) {
      add_locations(set->storage, Use::kRelocate);
    } else if (const auto* tagging = std::get_if<ast::Alter::SetProperties>(&alter.action)) {
      add_locations(tagging->properties);
    } else if (const auto* add = std::get_if<ast::Alter::AddPartitions>(&alter.action)) {
      for (const ast::PartitionSpec& partition : add->partitions) {
        if (partition.location.present()) locate(partition.location.value, Use::kLocate);
      }
    } else if (const auto* exchange = std::get_if<ast::Alter::ExchangePartition>(&alter.action)) {
      need(Action::kSelect, parts_of(exchange->from));
      need(Action::kDelete, parts_of(exchange->from));
    }
  }

  void read_command(std::string_view verb) {
    Words words(statement_.text, statement_.syntax);
    words.skip();
    if (verb == "SHOW") return read_show(words);
    if (verb == "DESCRIBE" || verb == "DESC") return read_describe(words);
    if (verb == "TRUNCATE") {
      words.take_modifier({"TABLE"});
      return need(Action::kTruncate, words.take_name());
    }
    while (verb == "EXPLAIN" &&
           words.take_modifier({"EXTENDED", "FORMATTED", "DEPENDENCY", "COST", "CODEGEN", "CBO", "PLAN", "FOR"})) {
    }
    if (verb != "EXPLAIN" || words.at_end() || words.take({"EXPLAIN"})) return not_modelled();
    const bool runs = words.take_modifier({"ANALYZE"});
    request_ = request_of({words.rest(), statement_.syntax, statement_.database}, graph_, facts_);
    request_.explains = !runs;
  }

  void read_describe(Words& words) {
    const bool of_database = words.take_modifier({"DATABASE", "SCHEMA", "NAMESPACE"});
    if (words.take_modifier({"FUNCTION", "QUERY", "SELECT", "WITH"})) return not_modelled();
    while (words.take_modifier({"TABLE", "EXTENDED", "FORMATTED", "DETAIL", "HISTORY"})) {
    }
    need(Action::kDescribe, of_database ? ast::ObjectKind::kDatabase : ast::ObjectKind::kTable, words.take_name());
  }

  void read_show(Words& words) {
    if (words.take({"CREATE"}) && words.take({"TABLE", "VIEW"})) return need(Action::kShowCreate, words.take_name());
    if (words.take({"PARTITIONS", "TBLPROPERTIES"})) return need(Action::kShowDetails, words.take_name());
    if (words.take({"COLUMNS"}) && words.take({"FROM", "IN"})) {
      std::vector<std::string> name = words.take_name();
      if (words.take({"FROM", "IN"}) && name.size() == 1) name.insert(name.begin(), database_of(words.take_name()));
      return need(Action::kDescribe, name);
    }
    Request::Listing listing{.of_databases = words.take({"DATABASES", "SCHEMAS"}), .only_views = words.take({"VIEWS"})};
    if (!listing.of_databases && !listing.only_views && !words.take({"TABLES"})) return not_modelled();
    if (!listing.of_databases)
      listing.database = database_of(words.take({"FROM", "IN"}) ? words.take_name() : std::vector<std::string>());
    words.take({"LIKE"});
    listing.pattern = absl::AsciiStrToLower(words.take_string().value_or(""));
    listing.is_query = statement_.syntax.dialect == Dialect::kDrill;
    if (!words.at_end()) request_.notes.emplace_back("the end of the statement is not applied to the listing");
    request_.listing = std::move(listing);
  }

  const resolver::Statement& statement_;
  resolver::ViewGraph& graph_;
  const catalog::EstateFacts& facts_;
  Request request_;
  bool is_resolved_ = false;
};

}  // namespace

Request request_of(const resolver::Statement& statement, resolver::ViewGraph& graph, const catalog::EstateFacts& facts,
                   const BoundText* resolved) {
  return RequestReader(statement, graph, facts).read(resolved);
}

}  // namespace viewshed::analyzer::access
