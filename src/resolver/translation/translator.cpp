#include "resolver/translation/translator.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "resolver/translation/casts.h"

namespace viewshed::resolver::translation {
namespace {

/// The words of a text, without its qualifiers and without those that change nothing.
std::vector<std::string> words_in(const Place& text, const Syntax& syntax) {
  static constexpr std::array kIdle = {"as", "inner", "outer", "asc"};
  std::vector<std::string> words;
  for (const parser::Lexeme& lexeme : parser::lex(text, syntax)) {
    const std::string word = absl::AsciiStrToLower(text.at(lexeme.span).text());
    if (word == "." && !words.empty()) {
      words.pop_back();
    } else if (word != "(" && word != ")" && std::ranges::find(kIdle, word) == kIdle.end()) {
      words.push_back(word == "!=" ? "<>" : word);
    }
  }
  return words;
}

}  // namespace

std::string enclosed(std::string_view query) {
  return absl::StrCat("(\n  ", absl::StrReplaceAll(query, {{"\n", "\n  "}}), "\n)");
}

std::string Translator::spell_all(std::span<const std::string> names) const {
  return absl::StrJoin(names, ", ", [this](std::string* out, const std::string& name) { *out += spell(name); });
}

void Translator::differs_in_shape(Difference::Kind kind, std::string what, Span span) {
  writer_.differs(kind, std::move(what), span);
  has_own_names_ = true;
}

std::string Translator::decline_relation(std::string what, Span span, std::string how) {
  return writer_.decline(std::move(what), span, std::move(how)).text;
}

Translator::Query Translator::write_root(std::string& definitions) {
  const Relation* root = tree_.root;
  if (const auto* with = root->as<Relation::With>()) {
    definitions = write_ctes(*with);
    root = with->input;
  }
  Shape shape;
  for (const tree::Output& output : tree_.outputs) {
    if (output.is_rest) return write_query(*root, {});
    shape.names.emplace_back(text_.syntax.dialect == Dialect::kHive ? absl::AsciiStrToLower(output.name) : output.name);
    // A column of no type cannot be stored in a view.
    shape.types.push_back(is_void(output.type) && !writer_.to_spark() ? Type(Kind::kString) : output.type);
    const auto computed = std::ranges::find(root->outputs, output.id, &tree::Output::id);
    const bool is_stale = computed != root->outputs.end() && computed->type.known() && !is_void(computed->type) &&
                          !is_alike(computed->type, output.type);
    if (is_stale && writer_.is_from(kFromHive)) {
      decline_relation(absl::StrCat("a column, ", output.name, ", that is stored as ", output.type.str(),
                                    " and is now ", computed->type.str()),
                       root->span);
    }
    if (is_interval(output.type))
      decline_relation("a column of an interval type", root->span, "the engines have other intervals");
  }
  const bool takes_all = std::ranges::equal(tree_.outputs, root->outputs, {}, &tree::Output::id, &tree::Output::id);
  return takes_all ? write_query(*root, shape) : write_over(*root, tree_.outputs, shape, nullptr);
}

Template Translator::with_holes(std::string_view text) const {
  Template result;
  bool is_hole = false;
  for (const std::string_view part : absl::StrSplit(text, absl::ByChar('\0'))) {
    std::size_t hole = 0;
    if (is_hole && absl::SimpleAtoi(part, &hole) && hole < holes_.size()) {
      result.pieces.back().view = holes_[hole];
    } else if (!part.empty()) {
      result.pieces.push_back({.text = std::string(part), .is_generated = true});
    }
    is_hole = !is_hole;
  }
  return result;
}

void Translator::check_spelling() {
  using Kind = parser::Lexeme::Kind;
  const Place& place = text_.summary.text;
  bool follows_string = false;
  for (const parser::Lexeme& lexeme : parser::lex(place, text_.syntax)) {
    const std::string_view written = lexeme.span.in(place.source->text());
    const auto refuse = [&](std::string what) {
      differs_in_shape(Difference::Kind::kSyntax, std::move(what), lexeme.span);
    };
    const bool is_string = lexeme.kind == Kind::kString;
    if (lexeme.kind == Kind::kQuotedName && absl::StrContains(written, '\0'))
      decline_relation("a name with a NUL character", lexeme.span);
    if (written == "&&" || (is_string && written.starts_with('_')))
      refuse(is_string ? "a string with a character set" : "the operator &&");
    if (writer_.to_spark()) continue;
    if (is_string && written.starts_with('"')) refuse("a string in double quotes");
    if (is_string && written.starts_with('\'') && absl::StrContains(written, '\\') &&
        text_.syntax.dialect != Dialect::kTrino)
      refuse("a string with escapes");
    if (is_string && follows_string) refuse("strings side by side");
    follows_string = is_string;
    if (absl::EqualsIgnoreCase(written, "minus")) refuse("MINUS");
    if (written == "==" || written == "<=>" || written == "!") refuse(absl::StrCat("the operator ", written));
  }
}

Translation Translator::run() && {
  Translation result;
  const ast::Statement& statement = *text_.parsed.statement;
  if (!text_.stands_for.empty()) {
    decline_relation(std::string(text_.stands_for), statement.span);
  } else if (!std::holds_alternative<ast::QueryStatement>(statement.node)) {
    decline_relation("a statement other than a query", statement.span);
  } else {
    writer_.subject.span = statement.span;
    reaches_.reserve(tree_.columns.size());
    std::string definitions;
    const Query query = write_root(definitions);
    // Only Spark takes enough of the others' syntax for their text to be mended in places.
    const bool is_edited =
        edited_ == writer_.differences_met() && (writer_.to_spark() || edits_.empty()) && target_.name_relation;
    check_spelling();
    result.definitions = with_holes(definitions);
    result.query = with_holes(query.text);
    const auto has_authors_words = [&] {
      const Place translated =
          Place::whole("translation", absl::StrCat(definitions.empty() ? "" : "WITH ", definitions, " ", query.text));
      return words_in(text_.summary.text, text_.syntax) == words_in(translated, syntax_of(target_.language));
    };
    if (is_edited && !has_own_names_ && (writer_.to_spark() || has_authors_words())) result.edits = std::move(edits_);
  }
  writer_.finish(result);
  return result;
}

}  // namespace viewshed::resolver::translation

namespace viewshed::resolver {

const Difference* Translation::first(Difference::Kind kind) const {
  const auto found = std::ranges::find(differences, kind, &Difference::kind);
  return found == differences.end() ? nullptr : &*found;
}

Template Translation::whole() const {
  Template all = definitions;
  if (!all.pieces.empty()) {
    all.pieces.insert(all.pieces.begin(), {.text = "WITH ", .is_generated = true});
    all.pieces.push_back({.text = "\n", .is_generated = true});
  }
  all.pieces.insert(all.pieces.end(), query.pieces.begin(), query.pieces.end());
  return all;
}

Translation translate(BoundText& text, const ViewGraph& graph, const TranslationTarget& target) {
  tree::Tree tree;
  graph.finish(text, nullptr, &tree);
  return translation::Translator(text, tree, target, graph.catalog().hive_version()).run();
}

std::string describe_refusal(const Difference& declined, Language language) {
  return absl::StrCat("uses ", declined.what, ", which has no equal in ", to_string(language),
                      declined.how.empty() ? "" : ": ", declined.how);
}

}  // namespace viewshed::resolver
