#include "sources/script/substitution.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/limits.h"
#include "base/names.h"
#include "parser/boundaries.h"

namespace viewshed::sources::script {
namespace {

/// Copies a text from left to right, with changes.
class Rewriter {
 public:
  explicit Rewriter(std::string_view text) : text_(text) {}

  /// Returns where `replacement` stands in the result.
  Span replace(Span span, std::string_view replacement) {
    absl::StrAppend(&result_, Span{copied_, span.begin}.in(text_), replacement);
    copied_ = span.end;
    return {static_cast<std::uint32_t>(result_.size() - replacement.size()), Span::whole(result_).end};
  }
  void insert(std::uint32_t at, std::string_view text) { replace({at, at}, text); }

  [[nodiscard]] std::size_t size() const { return result_.size() + (text_.size() - copied_); }
  [[nodiscard]] std::string finish() const { return absl::StrCat(result_, text_.substr(copied_)); }

 private:
  std::string_view text_;
  std::string result_;
  std::uint32_t copied_ = 0;
};

class Substitution {
 public:
  Substitution(const Place& statement, const Syntax& syntax)
      : statement_(statement), syntax_(syntax), most_bytes_(statement.span.size() + limits::kMaxSettingBytes) {}

  [[nodiscard]] std::string_view text() const { return changed_ ? std::string_view(*changed_) : statement_.text(); }

  /// Past either limit the references stay, and count as unset.
  void replace_references(FindValue find) {
    for (int depth = 0; depth < limits::kMaxSiteFileDepth; ++depth) {
      Rewriter rewriter(text());
      for (auto reference = find_reference(text(), 0); reference; reference = find_reference(text(), reference->end)) {
        std::string name = variable_name(reference->in(text()));
        const std::string* value = find(name);
        if (value == nullptr) continue;
        rewriter.replace(*reference, *value);
        if (rewriter.size() > most_bytes_) return;
        values_.emplace_back(std::move(name), *value);
      }
      if (!take(rewriter)) return;
    }
  }

  /// Returns whether any had a value.
  bool replace_others(std::span<const Placeholder> placeholders, FindValue find_given) {
    Rewriter rewriter(text());
    for (const Placeholder& placeholder : placeholders) {
      if (placeholder.form == Placeholder::Form::kEngine) continue;
      std::string name = variable_name(placeholder.span.in(text()));
      const std::string* value = find_given(name);
      // Airflow's templates reach a job's parameters and variables through these.
      for (const std::string_view scope : {"params.", "var.value.", "var."}) {
        if (value == nullptr) value = find_given(absl::StripPrefix(name, scope));
      }
      if (value == nullptr) continue;
      rewriter.replace(placeholder.span,
                       is_given_as_string(placeholder, *value) ? quote_string(*value, syntax_) : *value);
      if (rewriter.size() > most_bytes_) return false;
      values_.emplace_back(std::move(name), *value);
    }
    return take(rewriter);
  }

  /// Moves the spans of `unset` along.
  void spell_for_parser(std::vector<Placeholder>& unset) {
    Rewriter rewriter(text());
    for (auto first = unset.begin(); first != unset.end();) {
      const Span token = first->token;
      const auto end = std::find_if(first, unset.end(), [token](const Placeholder& p) { return p.token != token; });
      const std::string_view quote = quote_for(*first);
      rewriter.insert(token.begin, quote);
      for (; first != end; ++first) first->span = rewriter.replace(first->span, spelling_of(*first));
      rewriter.insert(token.end, quote);
    }
    take(rewriter);
  }

  Substituted finish(std::vector<Placeholder> unset) && {
    Place result = statement_;
    if (changed_) {
      const SourceText& source = *statement_.source;
      result.span = Span::whole(*changed_);
      result.source = std::make_shared<const SourceText>(source.name(), *std::move(changed_),
                                                         source.position(statement_.span.begin));
    }
    for (Placeholder& placeholder : unset) {
      placeholder.span = {result.span.begin + placeholder.span.begin, result.span.begin + placeholder.span.end};
    }
    return {std::move(result), std::move(unset), std::move(values_)};
  }

 private:
  /// Returns whether the text changed.
  bool take(const Rewriter& rewriter) {
    std::string next = rewriter.finish();
    if (next == text()) return false;
    changed_ = std::move(next);
    return true;
  }

  static bool is_given_as_string(const Placeholder& placeholder, std::string_view value) {
    const bool is_number = !value.empty() && std::ranges::all_of(value, absl::ascii_isdigit) && value[0] != '0';
    return placeholder.form == Placeholder::Form::kParameter &&
           (placeholder.role != Placeholder::Role::kValue || !is_number);
  }

  [[nodiscard]] std::string_view quote_for(const Placeholder& placeholder) const {
    if (!placeholder.is_bare) return "";
    if (placeholder.role == Placeholder::Role::kName) return syntax_.dialect == Dialect::kTrino ? "\"" : "`";
    return placeholder.role == Placeholder::Role::kValue && placeholder.token == placeholder.span ? "" : "'";
  }

  [[nodiscard]] std::string spelling_of(const Placeholder& placeholder) const {
    const std::string_view written = placeholder.span.in(text());
    const bool may_stay = placeholder.role == Placeholder::Role::kName ||
                          (placeholder.role == Placeholder::Role::kValue && !placeholder.is_bare);
    if (may_stay && written.find_first_of("'\"`\r\n") == std::string_view::npos) return std::string(written);
    return absl::StrCat("${", variable_name(written), "}");
  }

  const Place& statement_;
  const Syntax& syntax_;
  std::size_t most_bytes_;
  std::optional<std::string> changed_;
  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace

Substituted substitute_references(const Place& statement, const Syntax& syntax, FindValue find) {
  if (!absl::StrContains(statement.text(), "${")) return {statement};
  Substitution substitution(statement, syntax);
  substitution.replace_references(find);
  std::vector<Placeholder> unset = find_placeholders(substitution.text(), syntax);
  std::erase_if(unset, [](const Placeholder& placeholder) { return placeholder.form != Placeholder::Form::kEngine; });
  return std::move(substitution).finish(std::move(unset));
}

Substituted substitute_placeholders(const Place& statement, const Syntax& syntax, FindValue find,
                                    FindValue find_given) {
  if (find_placeholder_forms(statement.text(), syntax.dialect).empty()) return {statement};
  Substitution substitution(statement, syntax);
  substitution.replace_references(find);
  std::vector<Placeholder> unset = find_placeholders(substitution.text(), syntax);
  if (substitution.replace_others(unset, find_given)) {
    substitution.replace_references(find);
    unset = find_placeholders(substitution.text(), syntax);
  }
  std::erase_if(unset, [](const Placeholder& placeholder) { return placeholder.is_doubtful; });
  if (!parser::starts_with_raw_command(substitution.text())) substitution.spell_for_parser(unset);
  return std::move(substitution).finish(std::move(unset));
}

}  // namespace viewshed::sources::script
