// What Databricks' pipelines add: flows, which keep writing a query's rows to a table.
parser grammar Flows;

flow
  : (FLOW_CREATE FLOW tableName (COMMENT string)? AS)?
    (APPLY CHANGES | AUTO CDC) ONCE? INTO tableName query
  | FLOW_CREATE FLOW tableName (COMMENT string)? AS INSERT ONCE? INTO ONCE? tableName (BY NAME)? query
  ;

// With the FROM clause before it, this is a query: its rows are those that the changes leave.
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

watermark : WATERMARK_CLAUSE expression (AS name)? DELAY OF interval ;
