parser grammar Queries;

query : externalFunctions? with? queryBody ;

// Athena's functions in Lambda and SageMaker.
// USING_FUNCTION: USING before EXTERNAL FUNCTION. No other USING can start a query.
externalFunctions : USING_FUNCTION externalFunction (','? externalFunction)* ;

externalFunction : EXTERNAL FUNCTION name parameters RETURNS type identifier STRING ;

// RECURSIVE_CTES: the RECURSIVE of `WITH RECURSIVE t AS (...)`. Given between WITH and an identifier. In
//   `WITH recursive AS (...)` it names the CTE.
with : WITH RECURSIVE_CTES? cte (',' cte)* ;

cte : identifier nameList? (MAX RECURSION LEVEL NUMBER)? AS? subquery ;

queryBody : term (setOperator term)* pipeStep* ;

// MINUS_OPERATOR: the MINUS of `SELECT 1 MINUS SELECT 2`. Given in clause position, before ALL, DISTINCT, SELECT,
//   VALUES, TABLE or `(`. Elsewhere it is a name. For ALL_ROWS, see `arguments` in Expressions.g4.
setOperator : (UNION | INTERSECT | EXCEPT | MINUS_OPERATOR) (ALL_ROWS | DISTINCT)? (BY NAME)? ;

term
  : ( select (from | lateralView*)
    | from (select lateralView* | changeFeed)?
    | values alias?
    | TABLE tableName
    | subquery
    )
    clause*
  ;

select : SELECT (DISTINCT | ALL_ROWS)? (selectItems | transform) | transform ;

selectItems : selectItem (',' selectItem)* ;

selectItem : expression (AS (name | nameList) | identifier)? ;

// TRANSFORM_CLAUSE: the TRANSFORM of `TRANSFORM (a) USING 'cat'`. Given if `USING 'script'`, `RECORDWRITER 'class'` or
//   ROW FORMAT follows its `)`. Spark's `transform(xs, x -> x)` stays a call.
// MAP_CLAUSE: MAP or REDUCE in `FROM t MAP a USING 'cat'`. Given where a SELECT could start, once `USING 'script'` is
//   met within the same brackets. Elsewhere the word is an alias, a function or a type.
transform
  : (TRANSFORM_CLAUSE '(' (DISTINCT | ALL_ROWS)? expressions? ')' | MAP_CLAUSE expressions)
    rowFormat? (RECORDWRITER STRING)? USING string
    (AS (scriptColumn (',' scriptColumn)* | '(' scriptColumn (',' scriptColumn)* ')'))?
    rowFormat? (RECORDREADER STRING)?
  ;

scriptColumn : identifier (type (COMMENT STRING)?)? ;

// VALUES_CLAUSE: the VALUES of `VALUES (1), (2)`. Given before an expression, where a query or a relation can start, or
//   after a value as in `INSERT INTO t VALUES (1)`. Elsewhere `values` is a name.
// LIST_COMMA: a comma between rows of VALUES, or between the column names of a LATERAL VIEW. In a FROM clause a plain
//   comma is a join. Among rows it is given unless VALUES or LATERAL follows. For names, see `generatedNames`.
values : VALUES_CLAUSE expression (LIST_COMMA expression)* ;

// Without its role, the first word of each of these clauses would be an alias, as in `FROM t limit WHERE a`.
// QUALIFY_CLAUSE: the QUALIFY of `QUALIFY n = 1`. Given in clause position, before an expression.
// GROUP_CLAUSE: the GROUP of `GROUP BY a`. Given before BY.
// WINDOW_CLAUSE: the WINDOW of `WINDOW w AS (...)`. Given in clause position, before an identifier and AS.
// LIMIT_CLAUSE: the LIMIT of `LIMIT 10`. Given in clause position, before an expression.
// OFFSET_CLAUSE: the OFFSET of `OFFSET 10`. Given in clause position, before an expression.
// FETCH_CLAUSE: the FETCH of `FETCH FIRST 10 ROWS ONLY`. Given in clause position, before FIRST or NEXT.
// GROUP and LIMIT also get their roles in clause position at the end of the statement, so `FROM t LIMIT` is an error.
clause
  : (WHERE | HAVING | QUALIFY_CLAUSE) expression
  | GROUP_CLAUSE BY (DISTINCT | ALL_ROWS)? groupKeys (WITH (ROLLUP | CUBE))? groupingSets?
  | WINDOW_CLAUSE namedWindow (',' namedWindow)*
  | sortClause
  | LIMIT_CLAUSE expression (',' expression)?
  | OFFSET_CLAUSE expression (ROW | ROWS)?
  | FETCH_CLAUSE (FIRST | NEXT) (NUMBER | '?')? (ROW | ROWS) (ONLY | WITH TIES)
  ;

// ROLLUP and CUBE are read as calls.
groupKeys : (groupingSets | expression) (',' (groupingSets | expression))* ;

// GROUPING_CLAUSE: GROUPING before SETS, as in `GROUPING SETS ((a), ())`. `grouping(a)` stays a call.
groupingSets : GROUPING_CLAUSE SETS '(' groupKeys ')' ;

namedWindow : identifier AS window ;

pipeStep
  : '|>'
    ( select clause*
    | clause+
    | EXTEND selectItems
    | SET assignment (',' assignment)*
    | DROP path (',' path)*
    | AS identifier
    | AGGREGATE selectItems? (GROUP_CLAUSE BY selectItems)?
    | joinStep+
    | sample
    | setOperator term
    )
  ;

// UNIQUEJOIN_CLAUSE: the UNIQUEJOIN of Hive's `FROM UNIQUEJOIN a (a.k), b (b.k)`. Given where a relation starts, before
//   an identifier. Without it, the word would name a table.
from : FROM (joined | UNIQUEJOIN_CLAUSE uniqueJoinSource (',' uniqueJoinSource)+) ;

uniqueJoinSource : PRESERVE? tableName identifier? '(' expressions ')' ;

joined : relation joinStep* ;

// JOIN_WORD: LEFT, RIGHT, FULL, INNER, CROSS, NATURAL, SEMI, ANTI or OUTER, as in `a LEFT OUTER JOIN b`. Given to a run
//   of these words that starts in clause position and leads to JOIN. Without it, LEFT would be the alias of `a`. One
//   that ends the statement in a FROM clause gets it too, so `FROM a LEFT` is an error.
joinStep
  : (',' | JOIN_WORD* JOIN) relation
  | ON expression
  | USING nameList
  | lateralView
  | pivot
  | unpivot
  ;

// LATERAL_RELATION: the LATERAL of `FROM t, LATERAL (SELECT t.a)`. Given where a relation starts, before `(`, TABLE, a
//   call or a dotted name. Without it, LATERAL would name a table.
// STREAM_RELATION: the STREAM of `FROM STREAM db.t` and `FROM STREAM(t)`. Given where a relation starts, if what
//   follows cannot be just an alias. `FROM stream s` could be a table with an alias, so the catalog settles that one.
relation
  : (LATERAL_RELATION | STREAM_RELATION)?
    ( tableName (arguments (WITH ORDINALITY)? | partitionedInput | timeTravel? (WITH properties)?)
    | subquery
    | '(' joined ')' (WITH properties)?
    | values
    | jsonTable
    | TABLE ('(' tableName arguments? ')' | subquery)
    )
    sample? watermark? (alias sample? watermark?)?
  ;

// The options that say nothing of columns are taken out before: see src/parser/tokens/call_options.cpp.
// JSON_TABLE_CALL: the name in Trino's `FROM JSON_TABLE(j, '$' COLUMNS (a INT))`. Given before `(`, after FROM, JOIN, a
//   comma or `(`. An ordinary call cannot hold a list of columns.
jsonTable : JSON_TABLE_CALL '(' argument (',' argument)* jsonColumns (WORD DEFAULT? settings)? ')' ;

// JSON_COLUMNS: the COLUMNS of `'$' COLUMNS (a INT)`. Given inside JSON_TABLE, after a value or JSON_NESTED. Elsewhere
//   `columns` is a name.
jsonColumns : JSON_COLUMNS '(' jsonColumn (',' jsonColumn)* ')' ;

// JSON_NESTED: the whole phrase `NESTED PATH '$.a'`, in which PATH is optional. Given where a column starts. In
//   `nested INT` the word names a column.
// JSON_DEFAULT: the DEFAULT of `a INT DEFAULT 0 ON EMPTY`. Given after a value or type in a list of JSON columns. ON
//   EMPTY and ON ERROR are taken out, so this token is all that parts one default from the next.
jsonColumn : JSON_NESTED (AS name)? jsonColumns | name (FOR ORDINALITY | type (JSON_DEFAULT expression)*) ;

// Hive's partitioned table functions: `noop(ON t PARTITION BY a)`.
// INPUT_OPEN: that `(`. Given between an identifier and ON, outside a head. A relation follows it, not arguments.
partitionedInput : INPUT_OPEN ON relation ((SORT_CLAUSE | PARTITION_CLAUSE) BY argument (separator argument)*)? ')' ;

// TIME_TRAVEL: FOR and VERSION in `t FOR VERSION AS OF 3`. Given to VERSION, TIMESTAMP, SYSTEM_VERSION or SYSTEM_TIME
//   before AS OF and an expression, and to a FOR before that word. Without it, VERSION would be an alias.
timeTravel : TIME_TRAVEL+ AS OF expression | '@' (NUMBER | WORD) ;

alias : (AS name | identifier) nameList? ;

// SAMPLE_CLAUSE: the TABLESAMPLE of `t TABLESAMPLE (10 PERCENT)`. Given in clause position, when `(` is one of the next
//   two tokens. Without it, the word would be an alias.
// SAMPLE_BUCKET: the BUCKET of `(BUCKET 1 OUT OF 4)`. Given before a number and OUT. Without it, BUCKET would start an
//   expression.
// REPEATABLE_CLAUSE: the REPEATABLE of `(10 PERCENT) REPEATABLE (7)`. Given after `)`, when the second token after it
//   is a number. Without it, the word would be an alias.
sample
  : SAMPLE_CLAUSE (BERNOULLI | SYSTEM)?
    '(' (SAMPLE_BUCKET NUMBER OUT OF NUMBER (ON expressions)? | expression (PERCENT | ROWS)?) ')'
    (REPEATABLE_CLAUSE '(' NUMBER ')')?
  ;

// LATERAL_VIEW: LATERAL before VIEW, as in `t LATERAL VIEW explode(xs) e AS x`. Without it, LATERAL would be an alias.
// OUTER_VIEW: the OUTER of `LATERAL VIEW OUTER explode(xs)`. Given after LATERAL VIEW, unless `(` follows. Without it,
//   OUTER would name the function.
lateralView : LATERAL_VIEW VIEW OUTER_VIEW? tableName arguments (identifier generatedNames? | AS generatedList) ;

// LIST_COMMA: the comma of `explode(m) e AS k, v`. Given after a column's name, if the next name cannot be taken for a
//   relation: no dot, `(`, AS or plain word follows it. A plain comma here is a join.
generatedNames : AS generatedList | identifier (LIST_COMMA name)* ;

generatedList : name (LIST_COMMA name)* | nameList ;

// PIVOT_CLAUSE: the PIVOT of `t PIVOT (sum(a) FOR k IN (1, 2))`. Given in clause position, before `(`. Without it,
//   PIVOT would be an alias with a list of columns.
pivot : PIVOT_CLAUSE '(' selectItems FOR (path | pathList) IN '(' selectItems ')' ')' alias? ;

// UNPIVOT_CLAUSE: the UNPIVOT of `t UNPIVOT (v FOR k IN (a, b))`. Given in clause position, before `(`, INCLUDE NULLS
//   or EXCLUDE NULLS. Without it, UNPIVOT would be an alias.
unpivot
  : UNPIVOT_CLAUSE ((INCLUDE | EXCLUDE) NULLS)? '(' (name | nameList) FOR name IN '(' selectItems ')' ')' alias?
  ;
