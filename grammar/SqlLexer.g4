// The specification of tokens. The product scans by hand (src/parser/tokens/scanner.cpp), which is twenty times
// faster, and a test holds the two together.
lexer grammar SqlLexer;

options { caseInsensitive = true; }

import Keywords, Lexemes;

// Roles that src/parser/tokens/ gives to tokens from their neighbours. A keyword with no role is a name.
// Engines let nearly any keyword be a name, and a role lets the parser choose its way by the next token alone.
//
// Each role is explained beside a parser rule that takes it. Those comments use three terms:
//  - "After a value": the token before ends a name, a literal or a bracket, as `t` does in `FROM t LIMIT 1`.
//  - "Head": the part of a definition or grant before any query, such as `CREATE TABLE t (limit INT)`.
//  - "Clause position": after a value or `|>`, and neither in a head nor between the `<` and `>` of a type.
tokens {
  // Brackets and lists.
  QUERY_OPEN, INPUT_OPEN, KEYS_OPEN, INTERVAL_OPEN, TYPE_OPEN, TYPE_CLOSE, CASE_END, LIST_COMMA,
  // Expressions.
  CAST_OPERATOR, COLLATE_OPERATOR, DIV_OPERATOR, ESCAPE_OPERATOR, EXISTS_OPERATOR, LIKE_OPERATOR, NOT_OPERATOR,
  DISTINCT_IS, ZONE_AT, QUANTIFIER, STAR_EXCEPT, DYNAMIC_NAME, TYPE_WORD, CHARSET_LITERAL,
  INTERVAL_LITERAL, INTERVAL_SIGN, INTERVAL_AMOUNT, UNIT, UNIT_TO, BARE_UNIT,
  // Calls.
  ALL_ROWS, TRIM_SIDE, POSITION_IN, INPUT_ARGUMENT, NULL_TREATMENT, WITHIN_CLAUSE, FILTER_CLAUSE, OVER_CLAUSE,
  ARGUMENT_NULLS, PARTITION_CLAUSE, FRAME_CLAUSE, RETURNING_CLAUSE,
  // Queries.
  RECURSIVE_CTES, MINUS_OPERATOR, TRANSFORM_CLAUSE, MAP_CLAUSE, VALUES_CLAUSE, GROUP_CLAUSE, GROUPING_CLAUSE,
  QUALIFY_CLAUSE, WINDOW_CLAUSE, SORT_CLAUSE, LIMIT_CLAUSE, OFFSET_CLAUSE, FETCH_CLAUSE, USING_FUNCTION, CHANGE_KEYS,
  // Relations.
  JOIN_WORD, UNIQUEJOIN_CLAUSE, LATERAL_VIEW, OUTER_VIEW, LATERAL_RELATION, STREAM_RELATION, PIVOT_CLAUSE,
  UNPIVOT_CLAUSE, SAMPLE_CLAUSE, SAMPLE_BUCKET, REPEATABLE_CLAUSE, TIME_TRAVEL, WATERMARK_CLAUSE,
  JSON_TABLE_CALL, JSON_COLUMNS, JSON_NESTED, JSON_DEFAULT,
  // Definitions.
  IF_CLAUSE, DATA_WITH, RETURN_QUERY, DEFERRED_BODY, FLOW_CREATE,
  GOVERNED_CREATE, GOVERNED_ALTER, GOVERNED_DROP, POLICY_VERB, TAG_VERB
}

@lexer::members {
bool spark = false;
bool backslash_escapes = false;
bool double_quotes_name = false;

bool ahead(ssize_t distance, size_t character) { return _input->LA(distance) == character; }

bool word_ahead() {
  const size_t c = _input->LA(1);
  if (c < 0x80) return isalnum(static_cast<int>(c)) || c == '_';
  return c != EOF && c != 0xA0 && c != 0x3000 && c != 0xFEFF && (c < 0x2000 || c > 0x203F);
}
}

LEFT_PAREN : '(' ;
RIGHT_PAREN : ')' ;
LEFT_BRACKET : '[' ;
RIGHT_BRACKET : ']' ;
COMMA : ',' ;
DOT : '.' ;
SEMICOLON : ';' ;
COLON : ':' ;
DOUBLE_COLON : '::' ;
QUESTION : '?' ;
AT_SIGN : '@' ;
EQUAL : '=' ;
DOUBLE_EQUAL : '==' ;
LESS_GREATER : '<>' ;
BANG_EQUAL : '!=' ;
NULL_SAFE_EQUAL : '<=>' ;
LESS : '<' ;
LESS_EQUAL : '<=' | '!>' ;
GREATER : '>' ;
GREATER_EQUAL : '>=' | '!<' ;
SHIFT_LEFT : '<<' ;
PLUS : '+' ;
DASH : '-' ;
STAR : '*' ;
SLASH : '/' ;
PERCENT_SIGN : '%' ;
AMPERSAND : '&' ;
BAR : '|' ;
DOUBLE_BAR : '||' ;
CARET : '^' ;
TILDE : '~' ;
BANG : '!' ;
ARROW : '->' ;
FAT_ARROW : '=>' ;
PIPE : '|>' ;
