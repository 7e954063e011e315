parser grammar Queries;

query : externalFunctions? with? queryBody ;

// Athena's functions in Lambda and SageMaker.
externalFunctions : USING_FUNCTION externalFunction (','? externalFunction)* ;

externalFunction : EXTERNAL FUNCTION name parameters RETURNS type identifier STRING ;

with : WITH RECURSIVE_CTES? cte (',' cte)* ;

cte : identifier nameList? (MAX RECURSION LEVEL NUMBER)? AS? subquery ;

queryBody : term (setOperator term)* pipeStep* ;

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

transform
  : (TRANSFORM_CLAUSE '(' (DISTINCT | ALL_ROWS)? expressions? ')' | MAP_CLAUSE expressions)
    rowFormat? (RECORDWRITER STRING)? USING string
    (AS (scriptColumn (',' scriptColumn)* | '(' scriptColumn (',' scriptColumn)* ')'))?
    rowFormat? (RECORDREADER STRING)?
  ;

scriptColumn : identifier (type (COMMENT STRING)?)? ;

values : VALUES_CLAUSE expression (LIST_COMMA expression)* ;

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

from : FROM (joined | UNIQUEJOIN_CLAUSE uniqueJoinSource (',' uniqueJoinSource)+) ;

uniqueJoinSource : PRESERVE? tableName identifier? '(' expressions ')' ;

joined : relation joinStep* ;

joinStep
  : (',' | JOIN_WORD* JOIN) relation
  | ON expression
  | USING nameList
  | lateralView
  | pivot
  | unpivot
  ;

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
jsonTable : JSON_TABLE_CALL '(' argument (',' argument)* jsonColumns (WORD DEFAULT? settings)? ')' ;

jsonColumns : JSON_COLUMNS '(' jsonColumn (',' jsonColumn)* ')' ;

jsonColumn : JSON_NESTED (AS name)? jsonColumns | name (FOR ORDINALITY | type (JSON_DEFAULT expression)*) ;

// Hive's partitioned table functions: `noop(ON t PARTITION BY a)`.
partitionedInput : INPUT_OPEN ON relation ((SORT_CLAUSE | PARTITION_CLAUSE) BY argument (separator argument)*)? ')' ;

timeTravel : TIME_TRAVEL+ AS OF expression | '@' (NUMBER | WORD) ;

alias : (AS name | identifier) nameList? ;

sample
  : SAMPLE_CLAUSE (BERNOULLI | SYSTEM)?
    '(' (SAMPLE_BUCKET NUMBER OUT OF NUMBER (ON expressions)? | expression (PERCENT | ROWS)?) ')'
    (REPEATABLE_CLAUSE '(' NUMBER ')')?
  ;

lateralView : LATERAL_VIEW VIEW OUTER_VIEW? tableName arguments (identifier generatedNames? | AS generatedList) ;

generatedNames : AS generatedList | identifier (LIST_COMMA name)* ;

generatedList : name (LIST_COMMA name)* | nameList ;

pivot : PIVOT_CLAUSE '(' selectItems FOR (path | pathList) IN '(' selectItems ')' ')' alias? ;

unpivot
  : UNPIVOT_CLAUSE ((INCLUDE | EXCLUDE) NULLS)? '(' (name | nameList) FOR name IN '(' selectItems ')' ')' alias?
  ;
