// What Databricks' pipelines add: flows, which keep writing a query's rows to a table.
parser grammar Flows;

// FLOW_CREATE: the CREATE of `CREATE FLOW f AS ...`. Given to a statement's first word, before FLOW. It picks this rule
//   over `create` at the first token.
flow
  : (FLOW_CREATE FLOW tableName (COMMENT string)? AS)?
    (APPLY CHANGES | AUTO CDC) ONCE? INTO tableName query
  | FLOW_CREATE FLOW tableName (COMMENT string)? AS INSERT ONCE? INTO ONCE? tableName (BY NAME)? query
  ;

// With the FROM clause before it, this is a query: its rows are those that the changes leave.
// CHANGE_KEYS: the KEYS of `FROM s KEYS (id) SEQUENCE BY ts`. Given to the last `KEYS (` before SEQUENCE BY, unless it
//   follows a dot, AS, `(`, a comma or WATERMARK. Without it, KEYS would be an alias with a list of columns.
changeFeed : CHANGE_KEYS pathList changeClause+ ;

changeClause
  : (WHERE | APPLY AS identifier WHEN) expression
  | IGNORE NULL identifier (ON changedColumns)?
  | SYSTEM? SEQUENCE BY expressions
  | COLUMNS changedColumns
  | STORED AS (SCD TYPE NUMBER | WORD)
  | TRACK identifier ON changedColumns
  ;

changedColumns : star | pathList | path (',' path)* ;

// WATERMARK_CLAUSE: the WATERMARK of `t WATERMARK ts DELAY OF INTERVAL 1 HOUR`. Given to the last WATERMARK before
//   DELAY OF that does not stand where a name does. Without it, WATERMARK would be an alias.
watermark : WATERMARK_CLAUSE expression (AS name)? DELAY OF interval ;
