"""What guarded_spark.py does under the extension. A step is SQL, or Python if it starts with `>`.

`{root}` is the folder of all files. The sources are collected between KNOWN and LATER.
"""

KNOWN = [
    "CREATE DATABASE hr",
    "CREATE DATABASE mart",
    "CREATE TABLE hr.pay (id INT, day INT) USING parquet PARTITIONED BY (day) LOCATION '{root}/hr/pay'",
    "INSERT INTO hr.pay VALUES (1, 1), (2, 2)",
    "CREATE TABLE hr.bonus USING delta LOCATION '{root}/hr/bonus' AS SELECT 1 AS id",
    "ALTER TABLE hr.bonus SET TBLPROPERTIES (delta.enableChangeDataFeed = true)",
    "CREATE TABLE hr.old STORED AS TEXTFILE LOCATION '{root}/hr/old' AS SELECT 1 AS id",
    "CREATE TABLE hr.notes USING json LOCATION '{root}/hr/the 100% notes' AS SELECT 1 AS id",
    "CREATE TABLE hr.managed USING parquet AS SELECT 1 AS id",
    "CREATE TABLE hr.events (id INT) USING parquet LOCATION '{root}/hr/events'",
    "CREATE VIEW mart.good AS SELECT id FROM hr.pay",
    "CREATE VIEW mart.raw AS SELECT id FROM parquet.`{root}/hr/pay`",
]
LATER = [
    "CREATE VIEW mart.innocent AS SELECT id FROM mart.raw",
    "CREATE VIEW mart.raw_bonus AS SELECT id FROM delta.`{root}/hr/bonus`",
    "CREATE VIEW mart.raw_notes AS SELECT id FROM json.`{root}/hr/the 100% notes`",
    "CREATE VIEW mart.nested AS SELECT (SELECT max(id) FROM parquet.`{root}/hr/pay`) AS id",
    "CREATE VIEW mart.to_mend AS SELECT id FROM parquet.`{root}/hr/pay`",
    "CREATE TABLE mart.twin (id INT) USING parquet LOCATION '{root}/hr/pay/day=1'",
    "CREATE TABLE mart.hive_twin (id INT) STORED AS TEXTFILE LOCATION '{root}/hr/old'",
    "CREATE TABLE mart.delta_twin USING delta LOCATION '{root}/hr/bonus'",
    "CREATE VIEW mart.over_twin AS SELECT id FROM mart.twin",
    "CREATE TABLE mart.own (id INT, day INT) USING parquet PARTITIONED BY (day)",
]

PAY, BONUS, OLD = (f"the query reads the files of hr.{table} by path" for table in ("pay", "bonus", "old"))
TO_PAY, TO_BONUS = (f"the query writes to the files of hr.{table} by path" for table in ("pay", "bonus"))
OVER_PAY, OVER_BONUS = (f"table mart.mine lies over the files of hr.{table}" for table in ("pay", "bonus"))
RAW = "view mart.raw reads the files of hr.pay by path"
RAW_BONUS = "view mart.raw_bonus reads the files of hr.bonus by path"

REFUSED = {
    "SELECT * FROM parquet.`{root}/hr/pay`": PAY,
    "SELECT * FROM mart.raw": RAW,
    "> spark.table('mart.raw')": RAW,
    "> spark.read.parquet('{root}/hr/pay')": PAY,
    "SELECT * FROM delta.`{root}/hr/bonus`": BONUS,
    "SELECT * FROM mart.raw_bonus": RAW_BONUS,
    "> spark.table('mart.raw_bonus')": RAW_BONUS,
    "> spark.read.format('delta').load('{root}/hr/bonus')": BONUS,
    # Other ways to read.
    "SELECT * FROM mart.innocent": RAW,
    "SELECT * FROM mart.nested": "view mart.nested reads the files of hr.pay by path",
    "SELECT * FROM mart.raw_notes": "view mart.raw_notes reads the files of hr.notes by path",
    "WITH c AS (SELECT id FROM mart.raw) SELECT 1 WHERE 1 IN (SELECT id FROM c)": RAW,
    "INSERT INTO mart.own SELECT id, 1 FROM parquet.`{root}/hr/pay`": PAY,
    "CACHE TABLE cached AS SELECT * FROM parquet.`{root}/hr/pay`": PAY,
    "MERGE INTO hr.bonus b USING parquet.`{root}/hr/pay` p ON b.id = p.id WHEN MATCHED THEN DELETE": PAY,
    "> spark.read.parquet('file://{root}/hr/old/../pay/day=*/*.parquet')": PAY,
    "> spark.read.parquet('hr/pay/day=2')": PAY,
    "> spark.read.format('binaryFile').option('recursiveFileLookup', 'true').load('{root}/hr')": "the query reads the",
    "> spark.read.csv('{root}/hr/old')": OLD,
    "> spark.read.parquet('{root}/hr/bonus')": BONUS,
    "> spark.read.format('delta').option('versionAsOf', 0).load('{root}/hr/bonus')": BONUS,
    "> spark.read.format('delta').options(readChangeFeed=True, startingVersion=1).load('{root}/hr/bonus')": BONUS,
    "> spark._jvm.io.delta.tables.DeltaTable.forPath(spark._jsparkSession, '{root}/hr/bonus')": BONUS,
    "> spark.readStream.schema('id INT').parquet('{root}/hr/pay')": PAY,
    "> spark.readStream.format('delta').load('{root}/hr/bonus')": BONUS,
    "> with_setting('spark.sql.sources.useV1SourceList', '').read.parquet('{root}/hr/pay')": PAY,
    "> with_setting('spark.viewshed.mode', 'warn').read.parquet('{root}/hr/pay')": PAY,
    "CREATE VIEW mart.mine AS SELECT * FROM parquet.`{root}/hr/pay`": "view mart.mine reads the files of hr.pay",
    "CREATE TEMPORARY VIEW mine USING parquet OPTIONS (path '{root}/hr/pay')": "view mine reads the files of hr.pay",
    "LOAD DATA INPATH '{root}/hr/pay/day=1' INTO TABLE hr.old": PAY,
    # Writes.
    "> one.write.mode('overwrite').parquet('{root}/hr/pay')": TO_PAY,
    "> one.write.format('delta').mode('append').save('{root}/hr/bonus')": TO_BONUS,
    "> stream(spark.readStream.table('hr.pay').select('id'), 'delta').start('{root}/hr/bonus')": TO_BONUS,
    "> stream(spark.readStream.table('hr.pay'), 'parquet').start('{root}/hr/pay/day=1')": TO_PAY,
    "INSERT OVERWRITE DIRECTORY '{root}/hr/pay' USING parquet SELECT 1": TO_PAY,
    "INSERT OVERWRITE LOCAL DIRECTORY 'hr/pay' SELECT 1": TO_PAY,
    "INSERT INTO delta.`{root}/hr/bonus` VALUES (5)": TO_BONUS,
    "DELETE FROM delta.`{root}/hr/bonus`": "the files of hr.bonus by path",
    "VACUUM delta.`{root}/hr/bonus`": "the query uses the files of hr.bonus by path",
    "CONVERT TO DELTA parquet.`{root}/hr/pay` PARTITIONED BY (day INT)": TO_PAY,
    # Tables of another name.
    "SELECT * FROM mart.twin": "table mart.twin lies over the files of hr.pay",
    "INSERT INTO mart.twin VALUES (5)": "table mart.twin lies over the files of hr.pay",
    "SELECT * FROM mart.hive_twin": "table mart.hive_twin lies over the files of hr.old",
    "INSERT INTO mart.hive_twin VALUES (5)": "table mart.hive_twin lies over the files of hr.old",
    "SELECT * FROM mart.delta_twin": "table mart.delta_twin lies over the files of hr.bonus",
    "SELECT * FROM mart.over_twin": "view mart.over_twin reads table mart.twin, which lies over the files of hr.pay",
    "CREATE TABLE mart.mine USING parquet LOCATION '{root}/hr/pay'": OVER_PAY,
    "CREATE TABLE mart.mine USING parquet LOCATION '../../hr/pay'": OVER_PAY,
    "CREATE TABLE mart.mine USING delta LOCATION '{root}/hr/bonus'": OVER_BONUS,
    "CREATE TABLE mart.mine SHALLOW CLONE hr.bonus": OVER_BONUS,
    "CREATE TABLE mart.mine LIKE hr.pay LOCATION '{root}/hr/pay'": OVER_PAY,
    "CREATE TABLE mart.mine STORED AS TEXTFILE LOCATION '{root}/hr/pay' AS SELECT 1 AS id": OVER_PAY,
    "> one.write.option('path', '{root}/hr/pay').mode('overwrite').saveAsTable('mart.mine')": OVER_PAY,
    "> one.write.format('delta').option('path', '{root}/hr/bonus').saveAsTable('mart.mine')": OVER_BONUS,
    "> spark.catalog.createTable('mart.mine', '{root}/hr/pay')": OVER_PAY,
    "ALTER TABLE mart.own SET LOCATION '{root}/hr/pay'": "table mart.own lies over the files of hr.pay",
    "ALTER TABLE mart.own ADD PARTITION (day = 9) LOCATION '{root}/hr/pay/day=1'": "table mart.own lies over",
    "ALTER TABLE hr.old SET LOCATION '{root}/hr'": "table hr.old lies over the files of",
}

# They run in order, after the refused steps, so their rows show that those changed nothing. None is for any rows.
PASSED = {
    "SELECT id FROM hr.pay ORDER BY id": [1, 2],
    "SELECT * FROM hr.bonus": [1],
    "SELECT * FROM HR.OLD": [1],
    "SELECT * FROM hr.notes": [1],
    "> spark.table('mart.good').where('id = 2').cache()": [2],
    "INSERT INTO hr.pay PARTITION (day = 3) VALUES (3)": None,
    "ALTER TABLE hr.pay ADD PARTITION (day = 4) LOCATION 'four'": None,
    "ANALYZE TABLE hr.pay COMPUTE STATISTICS FOR COLUMNS id": None,
    "INSERT INTO hr.old VALUES (2)": None,
    "> one.write.mode('overwrite').saveAsTable('hr.managed')": None,
    "INSERT INTO hr.bonus VALUES (2)": None,
    "MERGE INTO hr.bonus b USING hr.pay p ON b.id = p.id WHEN MATCHED THEN UPDATE SET id = b.id + 10": None,
    "OPTIMIZE hr.bonus": None,
    "SELECT * FROM hr.bonus ORDER BY id": [11, 12],
    "SELECT * FROM hr.bonus VERSION AS OF 0": [1],
    "SELECT id FROM table_changes('hr.bonus', 2, 2)": [2],
    "> stream(spark.readStream.table('hr.managed'), 'parquet').toTable('hr.events').awaitTermination()": None,
    "> stream(spark.readStream.table('hr.events'), 'delta').toTable('hr.bonus').awaitTermination()": None,
    "SELECT min(id) FROM hr.bonus": [7],
    # Files of no known table.
    "> one.write.csv('{root}/hr/pay2')": None,
    "> spark.read.csv('{root}/hr/pay2', inferSchema=True)": [7],
    "CREATE TABLE mart.fresh USING parquet LOCATION '{root}/fresh' AS SELECT id FROM hr.managed": None,
    "SELECT * FROM parquet.`{root}/fresh`": [7],
    "> one.write.format('noop').mode('append').save('project:dataset.table')": None,
    "EXPLAIN ALTER TABLE mart.fresh SET LOCATION '{root}/elsewhere'": None,
    # What was refused can be looked at, and put right.
    "DESCRIBE EXTENDED mart.raw": None,
    "DESCRIBE EXTENDED mart.delta_twin": None,
    "SHOW TABLE EXTENDED IN mart LIKE '*'": None,
    "ALTER VIEW mart.to_mend AS SELECT max(id) AS id FROM hr.pay": None,
    "SELECT * FROM mart.to_mend": [3],
    "DROP VIEW mart.nested": None,
    "DROP TABLE mart.hive_twin": None,
    "DROP TABLE mart.delta_twin": None,
}

WARNED = {
    "> spark.table('mart.raw').where('id = 1').select('id')": RAW,
    "SELECT id FROM mart.raw WHERE id = 1": RAW,
    "SELECT id FROM delta.`{root}/hr/bonus` VERSION AS OF 0": BONUS,
}

# Settings, and the error that each gives.
WRONG = [
    ({"mode": "refuse"}, "spark.viewshed.mode must be warn or deny, not refuse"),
    ({"mdoe": "deny"}, "spark.viewshed.mdoe is no setting"),
    ({"sources": ""}, "spark.viewshed.sources must name"),
    ({"sources": "absent.jsonl"}, "spark.viewshed.sources cannot be loaded: absent.jsonl"),
    ({"estate": "west"}, "no source is in the estate west"),
]
