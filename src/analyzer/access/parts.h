#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/access/evidence.h"
#include "analyzer/access/object.h"
#include "analyzer/access/principals.h"

/// The three parts of an access model. Nothing else reads a grant or a policy. Each answer is for everybody at once;
/// an `Explanation`, which may be null, asks for one principal's reasons.
namespace viewshed::analyzer::access {

enum class Action : std::uint8_t {
  // On a table, view or function.
  kSelect,
  kDescribe,
  /// Its partitions and properties.
  kShowDetails,
  kShowCreate,
  /// To find it in a listing. Also on a database.
  kSee,
  /// To name it in a new view.
  kRepublish,
  /// To let others read it, through a view that runs as its owner.
  kLend,
  /// The object is only the name of a resource link.
  kFollowLink,
  kInsert,
  kUpdate,
  kDelete,
  kTruncate,
  /// Also on a database.
  kAlter,
  kDrop,
  /// The object does not exist yet.
  kCreateTable,
  kCreateView,
  // On a database.
  kList,
  kUse,
  /// The object is only the name of what is called, such as TRANSFORM.
  kRunCode,
  /// To make a table over another system, such as by JDBC. There is no object.
  kConnect,
};

/// Gathers what decides one principal's verdict.
struct Explanation {
  PrincipalId principal = Principals::kAnyone;
  std::vector<std::string> reasons;
  /// Where the first reason with a place stands, and the object or policy that it is about.
  Place place;
  std::string object;

  void add(std::string reason) { reasons.push_back(std::move(reason)); }
  void add(std::string_view reason, const Place& stated, std::string_view about);
};

/// Whether there is an explanation, and its principal is, or may be, among `audience`.
inline bool concerns(const Explanation* why, const Audience& audience) {
  return why != nullptr && audience.possible().contains(why->principal);
}
/// Whether there is one, and its principal is surely outside.
inline bool leaves_out(const Explanation* why, const Audience& audience) {
  return why != nullptr && !audience.possible().contains(why->principal);
}

struct ControlOptions {
  /// As in `CheckOptions`.
  bool filter_listings = false;
  std::string compute;
  /// The question is about a statement that runs here and now, not about who could ever read. So where no compute
  /// enforces table ACLs, the answer is that compute's; and what is bound to another workspace is out of reach.
  bool is_for_statement = false;
  /// Where no source grants USAGE at all, everyone is taken to have it, so that a partial export hides no reader.
  bool assume_usage = false;
};

/// What every part is made from. All of it outlives the part.
struct Context {
  Evidence evidence;
  const Principals& principals;
  const ControlOptions& options;
};

class Part {
 public:
  explicit Part(const Context& context) : context_(context) {}
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  /// What every verdict takes for granted.
  [[nodiscard]] virtual std::vector<std::string> assumptions() const { return {}; }
  /// The routes that could not be examined, each as `what: why`.
  virtual std::vector<std::string> gaps() { return {}; }

 protected:
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const catalog::EstateFacts& facts() const { return context_.evidence.facts; }
  [[nodiscard]] const catalog::Catalog& estate() const { return context_.evidence.catalog; }
  [[nodiscard]] const Principals& principals() const { return context_.principals; }
  [[nodiscard]] const Audience& everyone() const { return context_.principals.everyone(); }
  [[nodiscard]] const std::string& name_of(const Explanation& why) const { return principals().name_of(why.principal); }
  [[nodiscard]] catalog::ResolvedPath resolve(std::string_view uri) const {
    return estate().file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral);
  }

 private:
  Context context_;
};

/// A mask or a row filter, with those whom it binds.
struct Restriction {
  /// In lower case. Empty for a row filter.
  std::string column;
  Audience bound;
  /// False for a mask that is not known to hide the value.
  bool hides = true;
};

/// What a mask or a row filter does for one reader.
struct Treatment {
  /// In lower case. Empty for a row filter, and `kOtherColumns` for a mask that may be on any column.
  std::string column;
  /// The name of the policy or function.
  std::string policy;
  /// An expression over the object's columns.
  std::string sql;
  Dialect dialect = Dialect::kHive;
  /// In the place of `sql`: a SQL function, and its arguments, which are names of columns and constants in Spark SQL.
  const catalog::Function* function = nullptr;
  std::vector<std::string> arguments;
  /// Why it cannot be applied. Empty if it can.
  std::string obstacle;
};

/// One thing that a catalog policy states about reading an object, as it is written.
struct AccessRule {
  enum class Kind : std::uint8_t { kGrant, kColumnGrant, kDeny, kMask, kRowFilter };
  Kind kind = Kind::kGrant;
  std::string principal;
  /// Such as `SELECT on database hr`.
  std::string source;
  Place place;

  /// `a mask for temps (SOURCE)`.
  [[nodiscard]] std::string str() const;
};

/// A right that reading an object needs, as REVOKE can take it away.
struct Right {
  /// Any of them gives it.
  std::vector<const catalog::Grant*> grants;
  /// Those who have it with no grant, such as owners.
  PrincipalSet regardless;
};

/// Who may do this to a named object, with which masks and row filters?
class CatalogPolicy : public Part {
 public:
  using Part::Part;

  /// Whether the export that decides who selects was given.
  [[nodiscard]] virtual bool has_grants() const = 0;
  virtual Audience permits(Action action, const Object& object, Explanation* why) = 0;

  /// The object's columns, if rights can differ between them.
  virtual std::vector<std::string> guarded_columns(const Object& /*object*/) { return {}; }
  virtual Audience selects(const Object& object, const Columns& /*columns*/, Explanation* why) {
    return permits(Action::kSelect, object, why);
  }

  /// Those of the object's own policies or text.
  virtual std::vector<Restriction> restrictions_on(const Object& /*object*/) { return {}; }
  /// Those of its policies that may bind the reader. Asked only if the object has restrictions, or tags are lacking.
  virtual std::vector<Treatment> treatments_of(const Object& /*object*/, PrincipalId /*reader*/) { return {}; }
  /// Those whom a rule singles out to refuse them the object.
  virtual PrincipalSet denied(const Object& /*object*/) { return {}; }
  /// Those who may create a table in some database.
  virtual Audience creators() { return {}; }

  virtual std::vector<AccessRule> rules_on(const Object& /*object*/) { return {}; }
  /// The right to select it, then any to use what holds it. None if the model's rules are no SQL grants.
  virtual std::vector<Right> rights_to_read(const Object& /*object*/) { return {}; }
  /// Whether everyone is only taken to have the use of what holds the object; see `ControlOptions::assume_usage`.
  [[nodiscard]] virtual bool assumes_usage(const Object& /*object*/) { return false; }
  /// Whether its assumptions bear on the object.
  [[nodiscard]] virtual bool assumes_about(const Object& /*object*/) const { return true; }
  /// Whether some rules go by tags, and no source says what carries them.
  [[nodiscard]] virtual bool lacks_tags() const { return false; }

 protected:
  /// `selects`, from the answer for each column. `guarded` are all the object's.
  Audience selects_each(const Columns& columns, const std::vector<std::string>& guarded, Explanation* why,
                        absl::FunctionRef<Audience(std::string_view column, Explanation*)> of_column) const;
};

struct PathRequest {
  enum class Use : std::uint8_t {
    kRead,
    /// To make a table or a partition there.
    kLocate,
    /// To point an existing table there.
    kRelocate,
    /// To move its files into a table.
    kLoad,
    kWrite,
  };
  Use use = Use::kRead;
  const resolver::PathRead& path;
  /// The stored view that names it. Null for the statement's own path.
  const resolver::Summary* view = nullptr;
  /// That of the table which is given the path.
  std::string_view database;
};

/// One thing that lets some people at a table's files without naming it.
struct StorageRoute {
  enum class Kind : std::uint8_t {
    /// File permissions, or a grant on files.
    kPermission,
    /// Compute that enforces no table ACL.
    kCompute,
    /// They may create a table over the files.
    kClaim,
    /// They may give themselves access.
    kControl,
  };

  Kind kind = Kind::kPermission;
  /// Equal for all the tables that one cause opens: `the ACL entry group:contractors`, `cluster sandbox`.
  std::string cause;
  /// The name of what has to change. Empty if that is the directory.
  std::string object;
  Place place;
  Audience who;
  /// The mount point through which they read, or `dbfs:/`.
  std::string mount;
  /// The compute and credential that they use.
  std::string means;
  /// It makes readers by name of those whom the finer grants leave out.
  bool voids_grants = false;
  /// The compute's access mode does not say whether it enforces table ACLs.
  bool may_enforce = false;
  /// It needs no account at all.
  bool is_public = false;
  /// What they control is the table itself, not its files.
  bool is_by_name = false;
  /// The SQL grants that open it, if it comes from any.
  std::vector<const catalog::Grant*> grants;
};

/// Who may open this location, with which credential?
class StoragePolicy : public Part {
 public:
  using Part::Part;

  struct Target {
    const catalog::Table& table;
    const TableFiles& files;
    /// The table is of another estate.
    bool is_foreign = false;
    /// As the catalog policy gives them.
    absl::FunctionRef<const Audience&()> creators;
    /// Without it, routes of the kind `kControl` may be left out.
    bool wants_control = false;
  };

  virtual Audience permits(const PathRequest& request, Explanation* why) = 0;
  virtual std::vector<StorageRoute> routes_to(const Target& target) = 0;
  /// Further routes, each of which many tables have. A route lives as long as the policy, and the list until the next
  /// call.
  virtual std::span<const StorageRoute* const> shared_routes_to(const Target& /*target*/) { return {}; }

  /// Those whose use of files is the warehouse's own work.
  [[nodiscard]] virtual PrincipalSet services() const { return {}; }
  /// Those outside the organisation, whom a grant to everyone does not mean.
  [[nodiscard]] virtual PrincipalSet outsiders() const { return {}; }
  /// The compute or credential without which a view's read by path fails.
  virtual std::string credential_for(const resolver::PathRead& read, const resolver::Summary& view) = 0;
  /// Whether the exports show that only administrators can read by path under a mount.
  virtual bool closes_mounts() { return false; }
};

/// For a model that has no say about paths.
class NoPaths final : public StoragePolicy {
 public:
  using StoragePolicy::StoragePolicy;
  Audience permits(const PathRequest& /*request*/, Explanation* /*why*/) override { return everyone(); }
  std::vector<StorageRoute> routes_to(const Target& /*target*/) override { return {}; }
  std::string credential_for(const resolver::PathRead& /*read*/, const resolver::Summary& /*view*/) override {
    return {};
  }
};

/// As whom does this view's body run, and what is checked there?
class ViewSecurity : public Part {
 public:
  using Part::Part;

  struct Execution {
    enum class Kind : std::uint8_t {
      /// No table that it names is checked.
      kUnchecked,
      kInvoker,
      kDefiner,
      /// `description` says what is missing.
      kUnknown,
    };
    Kind kind = Kind::kInvoker;
    PrincipalId definer = Principals::kAnyone;
    std::string description;
    /// Why even those who fail the checks may get its rows. Empty if they do not.
    std::string doubt;
    /// The masks and row filters beneath it are those of its definer, not of its reader.
    bool restricts_definer = false;
  };

  virtual Execution execution_of(const resolver::Summary& view) = 0;
  /// Whether a definer needs `Action::kLend` for a reader other than themselves.
  [[nodiscard]] virtual bool needs_grant_option() const { return false; }

  /// Who passes the check on `input`, if the view spares some the need to select it.
  virtual std::optional<Audience> exemption(const resolver::Summary& /*view*/, const Object& /*input*/,
                                            Explanation* /*why*/) {
    return std::nullopt;
  }
  /// Who may do this to a view that the catalog policy does not guard.
  virtual std::optional<Audience> permits(Action /*action*/, const resolver::Summary& /*view*/, Explanation* /*why*/) {
    return std::nullopt;
  }
  /// Who may start at this view, given a limit on changes of identity.
  virtual Audience may_start(const resolver::Summary& /*view*/, Explanation* /*why*/) { return everyone(); }
};

/// The parts may refer to one another, though not while they are destroyed.
struct Parts {
  std::unique_ptr<StoragePolicy> storage;
  std::unique_ptr<CatalogPolicy> catalog;
  std::unique_ptr<ViewSecurity> views;
  /// For views that Trino runs, if it runs them otherwise.
  std::unique_ptr<ViewSecurity> views_in_trino;
};

}  // namespace viewshed::analyzer::access
