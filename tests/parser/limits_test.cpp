#include "base/limits.h"

#include <absl/strings/str_cat.h>

#include <random>

#include "base/parallel.h"
#include "parser/parser.h"
#include "parser/tree_text.h"
#include "support/files.h"

namespace viewshed::parser {
namespace {

constexpr Syntax kSpark{Dialect::kSpark};

/// The statement is `head`, then `before` and `after` repeated around `core`.
struct Shape {
  std::string_view head, before, core, after, tail;

  [[nodiscard]] Place sized(int count) const {
    std::string sql(head);
    for (int i = 0; i < count; ++i) sql += before;
    sql += core;
    for (int i = 0; i < count; ++i) sql += after;
    return Place::whole("sql", absl::StrCat(sql, tail));
  }
};

constexpr Shape kNestings[] = {
    {"SELECT ", "(", "1", ")"},
    {"SELECT ", "f(", "1", ")"},
    {"SELECT ", "a[", "1", "]"},
    {"SELECT ", "CAST(", "1", " AS INT)"},
    {"SELECT ", "CASE WHEN a THEN ", "1", " END"},
    {"SELECT ", "(SELECT ", "1", ")"},
    {"SELECT ", "a IN (SELECT ", "1", ")"},
    {"SELECT ", "NOT ", "a", ""},
    {"SELECT ", "- ", "a", ""},
    {"SELECT ", "x -> ", "1", ""},
    {"SELECT ", "a BETWEEN ", "1", " AND 2"},
    {"SELECT ", "", "f()", ".a"},
    {"SELECT ", "", "a", "[0]"},
    {"SELECT ", "", "a", "::INT"},
    {"SELECT ", "", "a", " IS NULL"},
    {"SELECT a::", "ARRAY<", "INT", ">"},
    {"SELECT a::", "ROW(a ", "INT", ")"},
    {"SELECT 1 GROUP BY ", "GROUPING SETS (", "a", ")"},
    {"", "(", "SELECT 1", ")"},
    {"", "SELECT * FROM (", "SELECT 1", ")"},
    {"", "WITH c AS (", "SELECT 1", ") SELECT 1"},
    {"SELECT 1 FROM ", "(a JOIN ", "b", ")"},
    {"SELECT 1 FROM a JOIN b", " JOIN c", " ON x", " ON x"},
    {"CREATE TABLE t (a INT DEFAULT 1) CLUSTER BY ", "(", "a", ")"},
    {"CREATE FUNCTION f() RETURNS ", "STRUCT<a:", "INT", ">", " RETURN 1"},
};

TEST(Nesting, IsAcceptedAtTheLimitAndRefusedPastIt) {
  run_on_deep_stack([] {
    for (const Shape& shape : kNestings) {
      const Place example = shape.sized(2);
      SCOPED_TRACE(example.text());
      const auto at_limit = parse_statement(shape.sized(limits::kMaxNesting), kSpark).error;
      EXPECT_FALSE(at_limit) << at_limit->message;
      for (const int depth : {limits::kMaxNesting + 1, 20'000}) {
        const auto error = parse_statement(shape.sized(depth), kSpark).error;
        ASSERT_TRUE(error);
        EXPECT_EQ(error->code, ProblemCode::kLimitExceeded) << error->message;
      }
    }
  });
}

TEST(Nesting, CountsPostfixChainsAcrossParentheses) {
  const Place chain = Shape{"", "", "", "[0]"}.sized(limits::kMaxNesting / 2);
  const std::string closing = absl::StrCat(")", chain.text());
  EXPECT_FALSE(parse_statement(Shape{"SELECT ", "(", "a", closing}.sized(2), kSpark).error);
  EXPECT_TRUE(parse_statement(Shape{"SELECT ", "(", "a", closing}.sized(3), kSpark).error);
}

TEST(LongLists, StayFlat) {
  const auto query = [](const Parsed& parsed) { return *std::get<ast::QueryStatement>(parsed.statement->node).query; };
  const auto select = [&](const Parsed& parsed) { return std::get<ast::Select>(query(parsed).body); };
  const auto parse = [](const Shape& shape, int count) { return parse_statement(shape.sized(count), kSpark); };
  EXPECT_EQ(select(parse({"SELECT 1 WHERE ", "NOT a = 1 OR ", "b"}, 20'000)).where->as<ast::Chain>()->operators.size(),
            20'000);
  EXPECT_EQ(select(parse({"SELECT 1 WHERE a IN (", "1, ", "1)"}, 99'999)).where->as<ast::Operation>()->operands.size(),
            100'001);
  EXPECT_EQ(select(parse({"SELECT ", "a b, ", "c"}, 9'999)).items.size(), 10'000);
  EXPECT_EQ(std::get<ast::Joined>(select(parse({"SELECT 1 FROM a", " JOIN b ON c"}, 3'000)).from->node).steps.size(),
            3'000);
  EXPECT_EQ(std::get<ast::SetOperation>(query(parse({"SELECT 1", " UNION ALL SELECT 1"}, 2'999)).body).operands.size(),
            3'000);
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// Whatever a statement is, the parser must answer; and if it parses, it must keep every read of `hidden`.
void expect_sound(const std::string& sql, Dialect dialect) {
  const Place text = Place::whole("sql", sql);
  const Parsed parsed = parse_statement(text, {dialect});
  if (parsed.error) {
    EXPECT_LE(parsed.error->place.span.begin, parsed.error->place.span.end) << sql;
    EXPECT_LE(parsed.error->place.span.end, sql.size()) << sql;
    return;
  }
  const std::string tree = tree_text(*parsed.statement);
  const auto& node = parsed.statement->node;
  if (std::holds_alternative<ast::Inert>(node) || std::holds_alternative<ast::Set>(node) ||
      std::holds_alternative<ast::CreateFunction>(node))
    return;
  // The branches of an INSERT share their FROM, and AGGREGATE shares its keys with its outputs.
  const bool shares_nodes = std::holds_alternative<ast::Insert>(node) || occurrences(tree, "(aggregate ") > 0;
  EXPECT_GE(occurrences(tree, "(table hidden)"), occurrences(sql, "FROM hidden")) << sql;
  const auto listed =
      std::ranges::count_if(parsed.table_refs, [&](const auto* table) { return table->name.span.in(sql) == "hidden"; });
  EXPECT_EQ(listed, occurrences(sql, "FROM hidden")) << sql;
  if (!shares_nodes) {
    EXPECT_EQ(occurrences(tree, "(table hidden)"), listed) << sql;
    EXPECT_EQ(occurrences(tree, "(call ") + occurrences(tree, "(call)"), parsed.calls.size()) << sql;
  }
}

TEST(DamagedStatements, AreRefusedOrKeepEveryRead) {
  std::vector<std::vector<std::string>> seeds;
  for (const char* file : {"expressions", "queries", "statements", "engines"}) {
    for (const std::string& line :
         test::read_lines(test::project_path(absl::StrCat("tests/parser/cases/", file, ".txt")))) {
      if (line.starts_with("===") || line.starts_with("  => ")) continue;
      const Place text =
          Place::whole("sql", absl::StrCat(file == std::string_view("expressions") ? "SELECT " : "", line));
      auto& words = seeds.emplace_back();
      for (const Lexeme& lexeme : lex(text, kSpark)) words.emplace_back(text.at(lexeme.span).text());
    }
  }
  const auto joined = [](const std::vector<std::string>& words) {
    std::string sql;
    for (const std::string& word : words) absl::StrAppend(&sql, word, " ");
    return sql;
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const auto& seed : seeds) {
    for (std::size_t i = 0; i < seed.size() && !HasFailure(); ++i) {
      auto words = seed;
      words[i] = "(SELECT a FROM hidden)";
      expect_sound(joined(words), Dialect::kSpark);
      const auto& other = seeds[random() % seeds.size()];
      words[i] = other[random() % other.size()];
      expect_sound(joined(words), Dialect::kHive);
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(i));
      expect_sound(joined(words), Dialect::kSpark);
    }
  }
}

}  // namespace
}  // namespace viewshed::parser
