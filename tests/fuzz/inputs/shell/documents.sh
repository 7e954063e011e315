db=mart
hive <<EOF >log
CREATE VIEW $db.a AS SELECT \`x\` FROM t WHERE y = "it's";
EOF
hive --hivevar db=raw <<-'EOF'
	CREATE VIEW ${db}.b AS SELECT `x` FROM t;
	EOF
cat <<EOF | tee copy.hql | spark-sql
CREATE VIEW $db.c AS SELECT 1
EOF
beeline <<< "CREATE VIEW $db.d AS SELECT 1"
echo "CREATE VIEW $db.e" AS SELECT 1 | impala-shell -f -
printf 'CREATE VIEW %s AS\nSELECT %d;\n' f 1 g 2 | hive
{ echo 'USE x;'; echo -e 'CREATE VIEW h AS\nSELECT 1;'; } | hive
hive -f <(echo 'CREATE VIEW i AS SELECT 1')
ssh edge <<END
hive -e 'CREATE VIEW j AS SELECT 1'
END
