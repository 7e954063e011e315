parser grammar Definitions;

create
  : (CREATE (OR (REPLACE | REFRESH))? | REPLACE)
    ( GLOBAL | TEMPORARY | TEMP | EXTERNAL | MANAGED | TRANSACTIONAL | MATERIALIZED | STREAMING | INCREMENTAL | LIVE
    | PRIVATE | PROTECTED | MULTI | DIALECT | AGGREGATE
    )*
    (createTable | createView | createDatabase | createFunction | createMacro | createRole)
  ;

// IF_CLAUSE: IF before EXISTS or NOT EXISTS, as in `DROP TABLE IF EXISTS t`. Without it, IF would name the object.
ifNotExists : IF_CLAUSE NOT EXISTS ;

ifExists : IF_CLAUSE EXISTS ;

createDatabase : (DATABASE | SCHEMA | NAMESPACE) ifNotExists? tableName (AUTHORIZATION principal)? objectClause* ;

// DATA_WITH: the WITH of Trino's `AS SELECT 1 WITH NO DATA`. Given if DATA or NO DATA follows and ends the statement.
//   Any other WITH there would go on with the query, as in `WITH ROLLUP`.
createTable
  : TABLE ifNotExists? tableName columns? objectClause*
    ((AS | FLOW (AUTO CDC | INSERT ONCE? BY NAME))? query (DATA_WITH NO? DATA)?)?
  ;

createView : VIEW ifNotExists? tableName columns? objectClause* (SHOW VIEW WORD)? (AS viewBody)? ;

// The string is a metric view's YAML.
// DEFERRED_BODY: all the text after the AS of `CREATE VIEW v AS SELECT 1`, or of ALTER VIEW, as one token. Given only
//   if the caller asks for `ViewBodies::kDefer`. The view is then defined even if its query is broken, and the query is
//   parsed when the view is resolved.
viewBody : query | STRING | DEFERRED_BODY ;

cache : CACHE LAZY? TABLE tableName (OPTIONS properties)? (AS? viewBody)? ;

columns : '(' (tableConstraint | column) (',' (tableConstraint | column))* ')' ;

column : name (type collation?)? columnOption* ;

columnOption
  : NOT? NULL
  | COMMENT string
  | (DEFAULT | BLOCK_SIZE) expression
  | (ENCODING | COMPRESSION) identifier
  | GENERATED (ALWAYS | BY DEFAULT) AS (IDENTITY settings? | '(' expression ')')
  | CONSTRAINT name
  | PRIMARY KEY
  | NON? UNIQUE
  | check
  | (FOREIGN KEY)? references
  | constraintState
  | mask
  | WITH properties
  ;

tableConstraint
  : (CONSTRAINT name)?
    (((NON UNIQUE)? PRIMARY KEY | UNIQUE) settings | FOREIGN KEY nameList references | check | expectation) constraintState*
  ;

check : CHECK '(' expression ')' ;

expectation : EXPECT '(' expression ')' (ON VIOLATION (DROP ROW | FAIL UPDATE))? ;

references : REFERENCES path nameList? ;

constraintState
  : ENABLE | DISABLE | VALIDATE | NOVALIDATE | RELY | NORELY | NOT? (ENFORCED | DEFERRABLE) | INITIALLY DEFERRED
  | MATCH FULL | ON (UPDATE | DELETE) NO ACTION
  ;

// The clauses of databases, tables, views and directories, which engines take in differing orders.
objectClause
  : USING (path | STRING)
  | (OPTIONS | WITH SERDEPROPERTIES | TBLPROPERTIES | WITH (DBPROPERTIES | PROPERTIES)?) properties
  | (LOCATION | MANAGEDLOCATION | MANAGED LOCATION) string (WITH '(' CREDENTIAL name ')')?
  | PARTITIONED (BY SPEC? '(' partitionField (',' partitionField)* ')' | ON nameList)
  | buckets
  | rowFormat
  | STORED (AS fileFormat | BY (STRING | identifier))
  | LIKE tableName
  | (SHALLOW | DEEP)? CLONE tableName (TIME_TRAVEL+ AS OF (NUMBER | STRING))?
  | WITH SCHEMA (BINDING | COMPENSATION | TYPE? EVOLUTION)
  | SECURITY (DEFINER | INVOKER)
  | remark
  ;

// Clauses that change neither the place of data nor its shape.
remark
  : COMMENT string
  | SORT_CLAUSE BY (WORD? settings | AUTO | NONE)
  | PARTITION_CLAUSE BY (settings | kuduPartitions (','? kuduPartitions)*)
  | (NON UNIQUE)? PRIMARY KEY settings
  | caching
  | (CLUSTERED | DISTRIBUTED | SORTED) ON nameList
  | WRITE LOCALLY? ORDERED BY (settings | path sortOrder? (',' path sortOrder?)*)
  | SKEWED BY nameList ON settings
  | STORED AS DIRECTORIES
  | LIKE FILE? identifier STRING
  | DEFAULT COLLATION name
  | (ENABLE | DISABLE) REWRITE
  | WITH? rowFilter
  | SCHEDULE REFRESH? (CRON STRING (ZONE_AT TIME ZONE STRING)? | EVERY NUMBER identifier)
  | TRIGGER ON UPDATE (AT WORD EVERY interval)?
  | REFRESH POLICY (INCREMENTAL WORD? | AUTO | FULL)
  | GRACE WORD interval
  | WHEN STALE identifier
  | WITH METRICS
  | LANGUAGE WORD
  | LIFECYCLE NUMBER
  ;

// The word is HASH.
kuduPartitions : WORD nameList? PARTITIONS NUMBER | RANGE settings settings? ;

caching : CACHED IN STRING (WITH REPLICATION '=' NUMBER)? | UNCACHED ;

partitionField : name (settings | ('.' (WORD | QUOTED))+ | type collation? columnOption*)? ;

buckets : CLUSTERED BY nameList (SORTED BY '(' path sortOrder? (',' path sortOrder?)* ')')? INTO NUMBER BUCKETS ;

rowFormat : ROW FORMAT (SERDE STRING (WITH SERDEPROPERTIES properties)? | DELIMITED delimiter*) ;

delimiter
  : (FIELDS | COLLECTION ITEMS | MAP KEYS | LINES) TERMINATED BY STRING
  | ESCAPED BY STRING
  | NULL DEFINED AS STRING
  ;

fileFormat
  : INPUTFORMAT STRING OUTPUTFORMAT STRING (SERDE STRING)? (INPUTDRIVER STRING OUTPUTDRIVER STRING)?
  | identifier
  ;

partitionSpec : PARTITION '(' partitionKey (',' partitionKey)* ')' ;

partitionKey : name (infix expression)? ;

// RETURN_QUERY: the RETURN of `CREATE FUNCTION f() RETURN SELECT 1`. Given to a RETURN that ends the head, if the rest
//   of the statement is a query. `RETURN (SELECT 1) + 1` starts like a query but is an expression.
createFunction
  : FUNCTION ifNotExists? tableName
    ( AS string (USING resource (',' resource)*)?
    | parameters functionClause* (RETURN expression | RETURN_QUERY query | AS string)
    | nativeFunction
    )
  ;

// Impala's, in a library or a jar.
nativeFunction : (settings RETURNS type (WORD type)?)? LOCATION string (WORD '=' STRING)+ ;

resource : (JAR | FILE | ARCHIVE) string ;

parameters : '(' (column (',' column)*)? ')' ;

functionClause
  : RETURNS (TABLE columns? | type collation?)
  | LANGUAGE identifier
  | NOT? DETERMINISTIC
  | (COMMENT | HANDLER) string
  | CONTAINS SQL
  | READS SQL DATA
  | SQL? SECURITY (DEFINER | INVOKER)
  | PARAMETER STYLE identifier
  | ENVIRONMENT settings
  ;

createMacro : MACRO ifNotExists? tableName parameters expression ;

drop
  : DROP (TEMPORARY | TEMP)? (DATABASE | SCHEMA | NAMESPACE | TABLE | MATERIALIZED? VIEW | AGGREGATE? FUNCTION | MACRO | ROLE)
    ifExists? tableName settings? (RESTRICT | CASCADE)? PURGE? replication?
  ;

replication : FOR METADATA? REPLICATION '(' STRING ')' ;

use : (USE (CATALOG | DATABASE | SCHEMA | NAMESPACE)? | SET CATALOG) (tableName | STRING) ;
