hive=/opt/hive/bin/hive
RUN="beeline -u jdbc:hive2://h:10000 --silent=true"
args=(--database x -e)
$hive -e 'CREATE VIEW a AS SELECT 1'
$RUN -e 'CREATE VIEW b AS SELECT 1'
"${HIVE_HOME}/bin/hive" "${args[@]}" 'CREATE VIEW c AS SELECT 1'
$SPARK_SQL -e 'CREATE VIEW d AS SELECT 1'
sudo -u hive TZ=UTC spark-sql -e 'CREATE VIEW e AS SELECT 1' >log 2>&1 &
docker exec -it hive beeline -e 'CREATE VIEW f AS SELECT 1'
su - hive -c "hive -e 'CREATE VIEW g AS SELECT 1'"
ssh -p 22 edge "hive -e \"CREATE VIEW h AS SELECT 1\""
out=`nohup hive -e "CREATE VIEW i AS SELECT 1"`
eval "hive -e 'CREATE VIEW j AS SELECT 1'"
if ! timeout 60 hive -e 'CREATE VIEW k AS SELECT 1'; then exit 1; fi
