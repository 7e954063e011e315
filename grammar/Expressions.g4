parser grammar Expressions;

expression
  : (NOT | '!' | '-' | '+' | '~')* primary
    (postfix | test | infix (NOT | '!' | '-' | '+' | '~')* primary)*
  ;

expressions : expression (',' expression)* ;

// `>>` is two tokens, since it also closes two types. The AND of BETWEEN is an operator like any other.
// DIV_OPERATOR: the DIV of `a DIV 2`. Given between a value and an expression. In `SELECT a div FROM t` it is an alias.
// NOT_OPERATOR: the NOT or `!` of `a NOT IN (1)`. Given after a value and before IN, BETWEEN, LIKE, RLIKE, REGEXP or
//   ILIKE. In `DEFAULT 0 NOT NULL` the expression must end at NOT.
// LIKE_OPERATOR: RLIKE, REGEXP or ILIKE, as in `a RLIKE 'x'`. Given after a value or NOT_OPERATOR, when an expression
//   follows. Elsewhere these words are names.
// ESCAPE_OPERATOR: the ESCAPE of `a LIKE 'x' ESCAPE '!'`. Given between a value and a string. Elsewhere it is a name.
// DISTINCT_IS: the IS of `a IS NOT DISTINCT FROM b`. Given when DISTINCT or NOT DISTINCT follows. This IS takes a
//   second operand, and that of `test` does not.
// ZONE_AT: the AT of `ts AT TIME ZONE 'UTC'`. Given before TIME ZONE. Without it, AT would be an alias.
infix
  : OR | AND | '=' | '==' | '<>' | '!=' | '<=>' | '<' | LESS_EQUAL | GREATER_EQUAL | '>' ('>' '>'?)?
  | '+' | '-' | '*' | '/' | '%' | DIV_OPERATOR | '||' | '&' | '|' | '^' | '<<' | '->'
  | NOT_OPERATOR? (BETWEEN | IN | LIKE | LIKE_OPERATOR)
  | ESCAPE_OPERATOR
  | DISTINCT_IS (NOT | '!')? DISTINCT FROM
  | ZONE_AT TIME ZONE
  ;

test : IS (NOT | '!')? (NULL | TRUE | FALSE | UNKNOWN) ;

// COLLATE_OPERATOR: the COLLATE of `a COLLATE utf8_lcase`. Given between a value or type and an identifier. Without it,
//   COLLATE would be an alias.
// BARE_UNIT: the DAYS of Hive's `d + 14 DAYS`, an interval with no INTERVAL. Given to a unit after a number, a string
//   or `)`, if `+`, `-`, TO, AS, AND or OR follows it. Also given if the amount follows `+` or `-`: always in Hive, and
//   in other dialects only before `)`. Elsewhere the unit is an alias. For UNIT_TO and UNIT, see `interval`.
postfix
  : '.' ((WORD | QUOTED) call? | star)
  | '[' expressions? ']'
  | '?'? '::' type
  | ':' (name | '*' | '[' expression ']')
  | COLLATE_OPERATOR identifier
  | BARE_UNIT (UNIT_TO UNIT)?
  ;

// CHARSET_LITERAL: each token of Hive's `_UTF8 'text'` or `_UTF-8 0xE982B5`. Given where a value can start, outside a
//   head, if a word that begins with `_` has a string or a hex number after it. Without it, `_UTF-8` would be a
//   subtraction.
// EXISTS_OPERATOR: the EXISTS of `EXISTS (SELECT 1)`. Given before a QUERY_OPEN, except in `IF NOT EXISTS`. Spark's
//   `exists(xs, x -> x > 0)` stays a call.
// QUANTIFIER: ANY, SOME or ALL in `a > ALL (SELECT 1)` and `a LIKE ANY ('x', 'y')`. Given between a comparison and a
//   subquery, or between LIKE or LIKE_OPERATOR and `(`. The aggregate `any(x)` stays a call.
primary
  : identifier (call | STRING)?
  | NUMBER | STRING+ | CHARSET_LITERAL+ | NULL | TRUE | FALSE | '?' | ':' name
  | star
  | parenthesized
  | EXISTS_OPERATOR? subquery
  | QUANTIFIER (subquery | parenthesized)
  | caseExpression
  | cast
  | interval
  | dynamicName call?
  ;

// STAR_EXCEPT: the EXCEPT of `* EXCEPT (a, b)`. Given between `*` and a `(` that holds no query. Any other EXCEPT is
//   the set operator.
star : '*' (STAR_EXCEPT pathList)? ;

parenthesized : '(' (selectItem (',' selectItem)*)? ')' ;

// QUERY_OPEN: a `(` that holds a query, as in `(SELECT 1)`. Given by the words that follow it, and then to a `(`
//   directly around such a query, as in `((SELECT 1) UNION SELECT 2)`. No fixed lookahead tells that from
//   `((SELECT 1) + 2)`.
subquery : QUERY_OPEN query ')' ;

// CASE_END: the END of `CASE WHEN a THEN 1 END`. Given after a value, directly inside a CASE. Elsewhere `end` is a
//   name.
caseExpression : CASE expression? (WHEN expression THEN expression)+ (ELSE expression)? CASE_END ;

// CAST_OPERATOR: CAST or TRY_CAST before `(`, as in `CAST(a AS INT)`. In an ordinary call, a name would follow AS, not
//   a type.
cast : CAST_OPERATOR '(' expression AS type collation? (FORMAT STRING)? ')' ;

// INTERVAL_LITERAL: the INTERVAL of `INTERVAL 1 DAY` or `INTERVAL '1 day'`. Given before an amount with a unit, or
//   before a string. Elsewhere INTERVAL is a type or a name.
// UNIT: the DAY of `INTERVAL 1 DAY`. Given to the name of a unit after an amount or after UNIT_TO. Units are not
//   keywords, so without it the word would be an alias.
// UNIT_TO: the TO of `INTERVAL '1-2' YEAR TO MONTH`. Given between two units. Any other TO ends the expression.
interval : INTERVAL_LITERAL intervalValue (UNIT (UNIT_TO UNIT | (intervalValue UNIT)+)?)? ;

// These three are given together with INTERVAL_LITERAL. They tell `INTERVAL 1 DAY - 2 HOURS`, which is one interval,
// from `INTERVAL 1 DAY - 2`, which is a subtraction.
// INTERVAL_SIGN: the `+` or `-` before an amount, as in `INTERVAL -1 DAY`.
// INTERVAL_AMOUNT: a number or string before a unit, or the lone string of `INTERVAL '1 day'`. The first amount may
//   also be a name or `?`.
// INTERVAL_OPEN: the `(` of `INTERVAL (n + 1) DAY`. Given if a unit follows its `)`. Without it, this would be a call.
intervalValue : INTERVAL_SIGN? INTERVAL_AMOUNT | INTERVAL_OPEN expression ')' ;

call : arguments (withinGroup | filter | nullTreatment | over)* ;

// One shape for plain calls, for EXTRACT, TRIM, SUBSTRING, POSITION, OVERLAY and FLOOR, and for table functions.
// ALL_ROWS: the ALL of `count(ALL a)`, `SELECT ALL a` and `UNION ALL`. Given after a set operator. Also given before an
//   expression or `*`, if it follows SELECT, the `(` of a call or TRANSFORM, or Trino's GROUP BY. Elsewhere `all` is a
//   name.
// TRIM_SIDE: BOTH, LEADING or TRAILING in `TRIM(BOTH 'x' FROM a)`. Given after `TRIM(`, when FROM or an expression
//   follows. In `TRIM(both)` it is a column.
// ARGUMENT_NULLS: IGNORE or RESPECT in `first(a IGNORE NULLS)`. Given between a value and NULLS, unless it is a
//   NULL_TREATMENT. It belongs to the call around it, not to the value before it.
arguments
  : '(' (DISTINCT | ALL_ROWS)? TRIM_SIDE? (FROM? argument (separator argument)* (ARGUMENT_NULLS NULLS)?)? ')'
  ;

// POSITION_IN: the IN of `POSITION('x' IN a)`. Given directly inside the parentheses of POSITION. Without it, IN would
//   be the operator.
// INPUT_ARGUMENT: the `arg1` of `matchpath(ON t ORDER BY a arg1('x'))`. Given directly inside an INPUT_OPEN, to a word
//   between a value and `(`. Hive puts no comma after the last key, so the word itself is the separator.
separator : ',' | FROM | FOR | PLACING | POSITION_IN | TO | (SORT_CLAUSE | PARTITION_CLAUSE) BY | INPUT_ARGUMENT ;

// RETURNING_CLAUSE: the RETURNING of Trino's `JSON_VALUE(j, '$.a' RETURNING INT)`. Given after a value, directly inside
//   a JSON function. RETURNING is not a keyword, so the grammar could not name it otherwise.
argument : (expression ('=>' (expression | tableArgument))? | tableArgument) (AS name)? sortOrder? (RETURNING_CLAUSE type)? ;

tableArgument : TABLE (tableName | '(' tableName ')' | subquery) (WITH SINGLE PARTITION)? ;

// WITHIN_CLAUSE: the WITHIN of `listagg(a) WITHIN GROUP (ORDER BY a)`. Given before `GROUP (`. Without it, WITHIN would
//   be an alias.
withinGroup : WITHIN_CLAUSE GROUP '(' sortClause ')' ;

// FILTER_CLAUSE: the FILTER of `count(*) FILTER (WHERE a)`. Given before `(WHERE`. Elsewhere it is an alias or a
//   function.
filter : FILTER_CLAUSE '(' WHERE expression ')' ;

// NULL_TREATMENT: IGNORE or RESPECT in `lag(a) IGNORE NULLS`. Given between `)` and NULLS, unless the `)` of an outer
//   call comes next. Without it, the word would be an alias.
nullTreatment : NULL_TREATMENT NULLS ;

// OVER_CLAUSE: the OVER of `rank() OVER w`. Given after `)` or NULLS, and before `(` or an identifier. In
//   `SELECT f(a) over FROM t` it is an alias.
over : OVER_CLAUSE window ;

// PARTITION_CLAUSE: PARTITION before BY, as in `OVER (PARTITION BY a)`. Without it, PARTITION would name a window.
window : identifier | '(' identifier? (PARTITION_CLAUSE BY expressions)? sortClause* frame? ')' ;

// FRAME_CLAUSE: ROWS, RANGE or GROUPS in `OVER (ROWS 1 PRECEDING)`. Given inside a window's parentheses, first or after
//   a value, when BETWEEN or an expression follows. Elsewhere these words name a column or a window.
frame : FRAME_CLAUSE (BETWEEN frameBound AND frameBound | frameBound) (EXCLUDE (CURRENT ROW | GROUP | TIES | NO OTHERS))? ;

// UNBOUNDED and CURRENT are read as names.
frameBound : expression (PRECEDING | FOLLOWING | ROW) ;

// SORT_CLAUSE: ORDER, SORT, CLUSTER or DISTRIBUTE before BY, as in `ORDER BY a`. Without it, the word would be an
//   alias. An ORDER that ends the statement after a value gets it too, so `FROM t ORDER` is an error.
// KEYS_OPEN: the `(` of Hive's `SORT BY (a, b DESC)`. Given after SORT_CLAUSE BY, outside a head, if a key inside has
//   ASC or DESC. An expression in parentheses cannot hold those.
sortClause : SORT_CLAUSE BY (sortKey (',' sortKey)* | KEYS_OPEN sortKey (',' sortKey)* ')') ;

sortKey : expression sortOrder? ;

sortOrder : (ASC | DESC) (NULLS (FIRST | LAST))? | NULLS (FIRST | LAST) ;
