// The part of the Hive metastore's protocol that viewshed uses. No call here can change a metastore.
// Only method names, field ids and wire types travel, so the other names are our own, and other fields are skipped.
namespace cpp viewshed.sources.metastore.wire

typedef map<string, string> Parameters

// A list with a `cpp_type` grows as its items arrive. Without one, Thrift first makes as many as the reply claims.
typedef list cpp_type "std::vector<std::string>" <string> Strings

// Each of Hive's exceptions has this shape, and their ids differ between versions.
exception Refusal { 1: string message }

struct Database {
  1: string name
  3: string location
  4: Parameters parameters
  6: string owner
  7: i32 owner_kind
  10: string managed_location
}

struct Column {
  1: string name
  2: string type
  3: string comment
}
typedef list cpp_type "std::vector<class Column>" <Column> ColumnList

struct SerDe {
  2: string library
  3: Parameters parameters
}

struct Storage {
  1: ColumnList columns
  2: string location
  3: string input_format
  4: string output_format
  6: i32 buckets
  7: SerDe serde
}

struct Table {
  1: string name
  2: string database
  3: string owner
  7: Storage storage
  8: ColumnList partition_keys
  9: Parameters parameters
  10: string view_original_text
  11: string view_expanded_text
  12: string type
  18: i32 owner_kind = 1
}
typedef list cpp_type "std::vector<class Table>" <Table> TableList

struct PartitionStorage { 2: string location }

struct Partition {
  1: Strings values
  6: PartitionStorage storage
}
typedef list cpp_type "std::vector<class Partition>" <Partition> PartitionList

struct Resource { 2: string uri }
typedef list cpp_type "std::vector<class Resource>" <Resource> ResourceList

struct Function {
  1: string name
  2: string database
  3: string implementation
  4: string owner
  5: i32 owner_kind
  8: ResourceList resources
}
typedef list cpp_type "std::vector<class Function>" <Function> FunctionList

struct Securable {
  1: optional i32 kind
  2: optional string database
  3: optional string name
  4: optional Strings partition_values
  5: optional string column
  6: optional string catalog
}

struct GrantDetails {
  1: string privilege
  3: string grantor
  5: bool grant_option
}

struct Grant {
  1: Securable on
  2: string principal
  3: i32 principal_kind
  4: GrantDetails details
}
typedef list cpp_type "std::vector<class Grant>" <Grant> GrantList

struct RoleMember {
  2: string name
  3: i32 kind
  4: bool admin_option
}
typedef list cpp_type "std::vector<class RoleMember>" <RoleMember> RoleMemberList

struct Capabilities { 1: list<i32> values }

struct TablesRequest {
  1: string database
  2: Strings names
  3: Capabilities capabilities
  4: optional string catalog
}

struct RoleRequest { 1: string role }

struct Names { 1: Strings items }
struct Tables { 1: TableList items }
struct Functions { 1: FunctionList items }
struct RoleMembers { 1: RoleMemberList items }

service Metastore {
  Strings set_ugi(1: string user, 2: Strings groups) throws (1: Refusal a)
  Names get_catalogs() throws (1: Refusal a)
  Strings get_all_databases() throws (1: Refusal a)
  Strings get_databases(1: string pattern) throws (1: Refusal a)
  Database get_database(1: string name) throws (1: Refusal a, 2: Refusal b)
  Strings get_all_tables(1: string database) throws (1: Refusal a)
  Tables get_table_objects_by_name_req(1: TablesRequest request) throws (1: Refusal a, 2: Refusal b, 3: Refusal c)
  TableList get_table_objects_by_name(1: string database, 2: Strings names)
      throws (1: Refusal a, 2: Refusal b, 3: Refusal c)
  ColumnList get_fields(1: string database, 2: string table) throws (1: Refusal a, 2: Refusal b, 3: Refusal c)
  Strings get_partition_names(1: string database, 2: string table, 3: i16 limit)
      throws (1: Refusal a, 2: Refusal b)
  PartitionList get_partitions_by_names(1: string database, 2: string table, 3: Strings names)
      throws (1: Refusal a, 2: Refusal b, 3: Refusal c)
  Functions get_all_functions() throws (1: Refusal a)
  Strings get_functions(1: string database, 2: string pattern) throws (1: Refusal a)
  Function get_function(1: string database, 2: string name) throws (1: Refusal a, 2: Refusal b)
  Strings get_role_names() throws (1: Refusal a)
  RoleMembers get_principals_in_role(1: RoleRequest request) throws (1: Refusal a)
  // With the principal's two arguments left out, and an empty object, this lists every grant.
  GrantList list_privileges(3: Securable on) throws (1: Refusal a)
}
