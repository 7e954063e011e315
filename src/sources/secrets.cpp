#include "sources/secrets.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <type_traits>

#include "base/parallel.h"
#include "base/secrets/keys.h"
#include "parser/parser.h"
#include "sources/snapshot/records.h"
#include "sources/snapshot/used_settings.h"

namespace viewshed::sources {
namespace {

using Rarity = KnownSecrets::Rarity;

/// Walks every member of every fact, by the snapshot's description of them. So a new kind of fact cannot be missed.
template <typename Visitor>
class FactWalk {
 public:
  explicit FactWalk(Visitor& visitor) : visitor_(visitor) {}

  void walk(const catalog::Warehouse& warehouse) {
    for (const auto& estate : warehouse.estates()) {
      snapshot::for_each_record(*estate,
                                [this](std::string_view kind, const auto&... facts) { ((*this)(kind, facts), ...); });
    }
    (*this)("errors", warehouse.report().errors);
    (*this)("warnings", warehouse.report().warnings);
  }

  template <typename Fact>
  void operator()(std::string_view key, const Fact& fact) {
    if constexpr (requires { visitor_.visit(key, fact); }) visitor_.visit(key, fact);
    constexpr bool kIsLeaf = std::is_scalar_v<Fact> || std::is_same_v<Fact, std::string> ||
                             std::is_same_v<Fact, Place> || std::is_same_v<Fact, catalog::Type> ||
                             std::is_same_v<Fact, catalog::Field> || std::is_same_v<Fact, catalog::Property>;
    if constexpr (!kIsLeaf) snapshot::describe(*this, fact);
  }

  template <typename Item>
  void operator()(std::string_view key, const std::vector<Item>& items) {
    for (const Item& item : items) (*this)(key, item);
  }

  template <typename Fact>
  void operator()(std::string_view key, const std::optional<Fact>& fact) {
    if (fact) (*this)(key, *fact);
  }

  void query(std::string_view key, const Place& body) { (*this)(key, body); }

 private:
  Visitor& visitor_;
};

class SecretLearner {
 public:
  explicit SecretLearner(KnownSecrets& known) : known_(known) {}

  void visit(std::string_view /*key*/, const std::string& text) {
    if (absl::StrContains(text, ':') || absl::StrContains(text, '=')) known_.learn_from(text);
  }

  void visit(std::string_view key, const catalog::Property& property) {
    known_.learn_setting(property.key, property.value);
    visit(key, property.place);
  }

  void visit(std::string_view /*key*/, const Place& place) {
    if (place.source && seen_.insert(place.source.get()).second)
      texts_.push_back({place.source->text(), place.source.get()});
  }

  /// A query is read on its own too, so that a fault elsewhere in its file hides nothing in it.
  void visit(std::string_view /*key*/, const catalog::View& view) { texts_.push_back({view.body.text()}); }

  void read_texts(unsigned threads) {
    parallel_for(texts_.size(), threads, [this](std::size_t i) {
      Text& each = texts_[i];
      each.secrets = each.whole != nullptr ? each.whole->secrets() : find_secrets(each.text);
    });
    for (const Text& each : texts_) known_.learn(each.text, each.secrets);
  }

 private:
  struct Text {
    std::string_view text;
    /// Null if it is only a part of one.
    const SourceText* whole = nullptr;
    std::vector<Secret> secrets;
  };

  KnownSecrets& known_;
  absl::flat_hash_set<const SourceText*> seen_;
  std::vector<Text> texts_;
};

/// A weak password is often the name of a user, a database or a folder.
class NameSparer {
 public:
  explicit NameSparer(KnownSecrets& known) : known_(known) {}

  void visit(std::string_view key, const std::string& text) {
    if (secrets::is_any(key, {"uri", "source", "mount_point", "path", "values"})) {
      spare_path(text);
    } else if (secrets::is_any(key, {"name", "database", "group", "member", "role", "format", "serde", "privilege"})) {
      spare_name(text, Rarity::kLongName);
    }
  }

  void visit(std::string_view key, const catalog::Property& property) {
    spare_name(property.key, Rarity::kLongName);
    if (snapshot::is_used_setting(property.key) && !is_secret_setting(property.key, property.value))
      spare_path(property.value);
    visit(key, property.place);
  }

  void visit(std::string_view /*key*/, const Place& place) {
    if (!place.source || !seen_.insert(place.source.get()).second) return;
    spare_name(place.source->name(), Rarity::kLongName);
    spare_references(place.source->text());
  }

  void visit(std::string_view /*key*/, const catalog::Table& table) {
    spare_name(table.name.str(), Rarity::kRandom);
    // A query may have named a column after a literal.
    const Rarity rarest = table.origin == catalog::Table::Origin::kQuery ? Rarity::kPlainWord : Rarity::kLongName;
    for (const catalog::Field& column : table.columns) {
      spare_name(column.name, rarest);
      if (!column.type.children().empty()) known_.spare(column.type.str(), rarest);
    }
  }

  void visit(std::string_view /*key*/, const catalog::View& view) {
    spare_name(view.name.str(), Rarity::kRandom);
    for (const catalog::Field& column : view.columns) {
      if (known_.mentions(column.name) && !absl::StrContainsIgnoreCase(view.body.text(), "'" + column.name + "'"))
        spare_name(column.name, Rarity::kLongName);
    }
    if (!known_.mentions(view.body.text())) return;
    for (const parser::Lexeme& token : parser::lex(view.body, view.syntax)) {
      using enum parser::Lexeme::Kind;
      if (token.kind == kInvalid) return;
      if (token.kind == kKeyword || token.kind == kName) spare_name(view.body.at(token.span).text(), Rarity::kLongName);
      if (token.kind != kQuotedName) continue;
      absl::StrContains(token.value, '/') ? spare_path(token.value) : spare_name(token.value, Rarity::kLongName);
    }
  }

 private:
  /// A name that an engine made from an expression is no reason to show a literal in it.
  void spare_name(std::string_view name, Rarity rarest) {
    if (known_.mentions(name) && !absl::StrContains(name, '(')) known_.spare(mask_secrets(name), rarest);
  }

  /// Code keeps the name of a stored secret in a variable such as `secret_key`.
  void spare_references(std::string_view text) {
    constexpr std::size_t kReach = 256;
    for (const std::string_view opener : {"secret(", "SECRET(", "secrets.get(", "{{secrets/"}) {
      for (std::size_t at = text.find(opener); at != std::string_view::npos; at = text.find(opener, at + 1)) {
        // `set_secret` is given the secret itself.
        const std::string_view before = text.substr(0, at);
        if (before.ends_with('_') && !absl::EndsWithIgnoreCase(before, "try_")) continue;
        const std::string_view rest = text.substr(at + opener.size(), kReach);
        const std::string_view names = rest.substr(0, rest.find_first_of(")}"));
        if (names.size() < rest.size()) spare_name(names, Rarity::kLongName);
      }
    }
  }

  void spare_path(std::string_view path) {
    if (!known_.mentions(path)) return;
    const std::string masked = mask_secrets(path);
    known_.spare(masked.substr(0, masked.find_first_of("?;")), Rarity::kWord);
  }

  KnownSecrets& known_;
  absl::flat_hash_set<const SourceText*> seen_;
};

}  // namespace

void learn_secrets(const catalog::Warehouse& warehouse, std::span<const Place> texts, unsigned threads,
                   KnownSecrets& known) {
  SecretLearner learner(known);
  FactWalk<SecretLearner>(learner).walk(warehouse);
  for (const Place& text : texts) learner.visit({}, text);
  learner.read_texts(threads);
  if (known.empty()) return;
  NameSparer sparer(known);
  FactWalk<NameSparer>(sparer).walk(warehouse);
}

}  // namespace viewshed::sources
