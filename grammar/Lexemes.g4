lexer grammar Lexemes;

// Names may start with digits, so `1a` is a name and `t.1a` holds no number.
NUMBER : (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('E' [+-]? DIGITS)? ('BD' | [DFLSY])? {!word_ahead()}? ;

STRING
  : '\'' ('\\' . | ~['\\])* '\'' {backslash_escapes}?
  | '"' ('\\' . | ~["\\])* '"' {backslash_escapes && !double_quotes_name}?
  | 'R' ('\'' ~'\''* '\'' | '"' ~'"'* '"') {backslash_escapes}?
  | 'U&'? '\'' ('\'\'' | ~'\'')* '\'' {!backslash_escapes && !ahead(1, '\'')}?
  | '"' ('""' | ~'"')* '"' {!backslash_escapes && !double_quotes_name && !ahead(1, '"')}?
  | '$$' {spark && !ahead(1, 0x7B)}? ('$'? ~'$')* '$$'
  ;

QUOTED
  : '`' ('``' | ~'`')* '`' {!ahead(1, '`')}?
  | '"' ('""' | ~'"')* '"' {double_quotes_name && !ahead(1, '"')}?
  ;

// A variable that was given no value stands where a parameter may.
VARIABLE : '${' ~[}$'"` \t\r\n]+ '}' -> type(QUESTION) ;

WORD : ([A-Z0-9_] | WIDE_LETTER)+ ;

SPACE : [ \t\n\u000B\f\r\u00A0\u2000-\u200B\u2028\u2029\u202F\u3000\uFEFF]+ -> skip ;

LINE_COMMENT : '--' ('\\\n' {spark}? | ~[\r\n])* -> skip ;

// Hints are comments: none can change what a query reads.
BLOCK_COMMENT : (NESTING_COMMENT {spark}? | '/*' ('*'* ~[*/] | '/')* '*'+ '/' {!spark}?) -> skip ;

INVALID : . ;

fragment NESTING_COMMENT
  : '/*' ({!ahead(3, '+')}? NESTING_COMMENT | '/' {!ahead(1, '*') || ahead(2, '+')}? | '*' {!ahead(1, '/')}? | ~[*/])* '*/'
  ;

fragment DIGITS : [0-9]+ ;

fragment WIDE_LETTER options { caseInsensitive = false; } : ~[\u0000-\u007F\u00A0\u2000-\u203F\u3000\uFEFF] ;
