db=outer
run() { local db=inner; echo "running $1"; hive --database $db -e "$1" || run "$1"; }
function quiet {
  shift
  beeline --silent=true "$@"
}
view_of() { echo "CREATE VIEW $1 AS SELECT ${2:-0}"; }
unused() { hive -e 'CREATE VIEW d AS SELECT 4'; }
run 'CREATE VIEW a AS SELECT 1'
quiet label -e "CREATE VIEW $db.b AS SELECT 2"
run "$(view_of c)"
