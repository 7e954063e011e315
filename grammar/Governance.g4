// What only Unity Catalog has.
parser grammar Governance;

// GOVERNED_CREATE, GOVERNED_ALTER, GOVERNED_DROP: the verb of `CREATE CATALOG c`, `ALTER SHARE s ...` or
//   `DROP VOLUME v`. Given to a statement's first word, when a `governedKind` follows. They pick this rule over
//   `create`, `alter` and `drop` at the first token.
securing
  : GOVERNED_CREATE governedKind ifNotExists? tableName governedClause*
  | GOVERNED_ALTER governedKind tableName (setOwner | rename | tagChange | sharing | SET? governedClause+ FORCE?)
  | GOVERNED_DROP governedKind ifExists? tableName (RESTRICT | CASCADE | FORCE)?
  ;

governedKind : CATALOG | EXTERNAL? VOLUME | EXTERNAL LOCATION | STORAGE? CREDENTIAL | SHARE ;

governedClause
  : (MANAGED? LOCATION | URL) string
  | WITH '(' STORAGE? CREDENTIAL name ')'
  | STORAGE CREDENTIAL name
  | COMMENT string
  | DEFAULT COLLATION name
  | (ENABLE | DISABLE | INHERIT) PREDICTIVE OPTIMIZATION
  | USING (SHARE path | identifier)
  | (OPTIONS | PROPERTIES | DBPROPERTIES | WITH (DBPROPERTIES | PROPERTIES)?) properties
  ;

sharing : (ADD | ALTER | REMOVE) (TABLE | MATERIALIZED? VIEW | SCHEMA | VOLUME)? tableName sharingOption* ;

// The word is HISTORY, or FEED.
sharingOption : COMMENT string | PARTITION settings (',' settings)* | AS path | (WITH | WITHOUT) (CHANGE DATA)? WORD ;

mask : MASK path (USING COLUMNS settings)? ;

dropMask : DROP MASK ;

rowFilter : ROW FILTER path ON settings ;

dropRowFilter : DROP ROW FILTER ;

tagChange : (SET | UNSET) TAGS properties ;

// TAG_VERB: SET or UNSET in `SET TAG ON TABLE t pii`. Given to a statement's first word, before TAG. It picks this rule
//   over the SET CATALOG of `use` at the first token.
tagging : TAG_VERB TAG ON (CATALOG | SCHEMA | DATABASE | TABLE | VIEW | VOLUME | FUNCTION | COLUMN) tableName tag ;

tag : (name | STRING) ('=' (name | STRING | NUMBER))? ;

// POLICY_VERB: CREATE or DROP in `DROP POLICY p ON TABLE t`. Given to a statement's first word, before POLICY or OR
//   REPLACE POLICY. It picks this rule over `create` and `drop` at the first token.
policy : POLICY_VERB (OR REPLACE)? POLICY name ON (CATALOG | SCHEMA | TABLE) tableName (COMMENT string)? policyBody? ;

policyBody
  : (ROW FILTER | COLUMN MASK) path TO principalList (EXCEPT principalList)? FOR TABLES (WHEN tagTest)?
    (MATCH COLUMNS matchedColumn (',' matchedColumn)*)? (ON COLUMN name)? (USING COLUMNS settings)?
  ;

principalList : principal (',' principal)* ;

matchedColumn : tagTest (AS? identifier)? ;

// Only its text is kept.
tagTest : NOT* (TRUE | FALSE | WORD? settings) ((AND | OR) NOT* (TRUE | FALSE | WORD? settings))* ;
