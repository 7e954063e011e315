// Statements that read or write rows.
parser grammar Changes;

// In a multi-insert the query is a bare FROM.
queryOrChange : externalFunctions? with? (queryBody insert* | insert | merge | update | delete) ;

// UPSERT is given the role of INSERT.
insert : INSERT (INTO | OVERWRITE) (directoryTarget | tableTarget) query ;

directoryTarget : LOCAL? DIRECTORY (string objectClause* | objectClause+) ;

tableTarget
  : TABLE? tableName (WITH properties)? partitionSpec? ifNotExists? (nameList | BY NAME)?
    (REPLACE (WHERE expression | USING nameList))?
  ;

merge : MERGE (WITH SCHEMA EVOLUTION)? INTO changedTable USING relation ON expression mergeCase+ ;

mergeCase
  : WHEN NOT? MATCHED (BY (SOURCE | TARGET))? (AND expression)? THEN
    ( DELETE
    | UPDATE SET ('*' | assignment (',' assignment)*)
    | INSERT ('*' | pathList? (VALUES | VALUES_CLAUSE) '(' expressions ')')
    )
  ;

update : UPDATE changedTable SET assignment (',' assignment)* (WHERE expression)? ;

delete : DELETE FROM changedTable (WHERE expression)? ;

changedTable : tableName alias? ;

assignment : path '=' expression ;

load : LOAD DATA LOCAL? INPATH string OVERWRITE? INTO TABLE tableName partitionSpec? (INPUTFORMAT STRING SERDE STRING)? ;

unload : UNLOAD subquery TO string (WITH properties)? ;

copy
  : COPY INTO tableName (BY POSITION | nameList)?
    FROM (copySource | QUERY_OPEN SELECT selectItems FROM copySource ')')
    FILEFORMAT '='? identifier (identifier | '=' | STRING | NUMBER | settings)*
  ;

copySource : string (WITH settings)? ;

// Settings that say nothing of where data lies. They cannot hold a query.
settings : '(' (settings | ~('(' | ')' | QUERY_OPEN | ';' | INVALID))* ')' ;
