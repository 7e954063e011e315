a='CREATE VIEW a AS SELECT 1;'
b='CREATE VIEW b AS SELECT 2;'
case "$1" in
  a|A) hive -e "$a" ;;
  (b) hive -e "$b";;
  all) hive -e "$a$b" ;;
esac
if [[ $2 =~ ^(c|C)$ && -n $3 ]]; then
  sql='CREATE VIEW c AS SELECT 3'
elif [ "$2" = d ]; then
  sql='CREATE VIEW d AS SELECT 4'
fi
[ -n "$4" ] && sql="$sql; CREATE VIEW e AS SELECT 5"
hive -e "$sql"
