Resources:
  Harbour:
    Type: AWS::Glue::Database
    Properties: {DatabaseInput: {Name: harbour}}
  A:
    Type: AWS::Athena::NamedQuery
    Properties:
      Database: !Ref Harbour
      QueryString: !Sub |
        CREATE VIEW "a" AS SELECT '${Stage}' FROM ${Harbour}.trips
  B:
    Type: AWS::Athena::NamedQuery
    Properties:
      Database: {Ref: Mart}
      QueryString:
        Fn::Sub:
          - CREATE VIEW b AS SELECT * FROM ${From}
          - From: !Join ['.', [!Ref Harbour, trips]]
  C:
    Type: AWS::Athena::NamedQuery
    Properties:
      Database: plain
      QueryString: !Join
        - ' '
        - - CREATE VIEW c AS SELECT 1
          - UNION ALL SELECT
          - !Ref Stage
