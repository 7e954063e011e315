plain: CREATE VIEW a AS
  SELECT 1
single: 'CREATE VIEW b AS SELECT ''x'''
double: "CREATE VIEW c AS\nSELECT 'y' -- why\n, 2"
folded: &kept >-
  CREATE VIEW d AS
  SELECT 1 -- the rest is a comment
  , 2
again: *kept
commented: |+ # of YAML
  -- of SQL
  CREATE TABLE t (x INT) LOCATION 's3://lake/t';
  GRANT SELECT ON t TO USER ann;
---
- CREATE VIEW e AS SELECT 1
