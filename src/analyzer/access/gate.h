#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/access/people.h"
#include "resolver/summary.h"

namespace viewshed::analyzer::access {

enum class Action : std::uint8_t {
  // On a table, view or function.
  kSelect,
  kDescribe,
  kShowCreate,
  /// To find it in a listing.
  kSee,
  /// To name it in a view of one's own.
  kRepublish,
  kInsert,
  kUpdate,
  kDelete,
  /// Also on a database.
  kAlter,
  kDrop,
  /// The object does not exist yet.
  kCreateTable,
  kCreateView,
  // On a database.
  kList,
  kUse,
};

/// A table, view or function; or a database, whose `name.name` is empty.
struct Object {
  ObjectName name;
  const catalog::Table* table = nullptr;
  /// Also set for a SQL function.
  const resolver::Summary* view = nullptr;
  const catalog::Function* function = nullptr;
  /// Its name is empty if no source gives one.
  catalog::Principal owner;

  [[nodiscard]] static Object of(const catalog::Table& table);
  [[nodiscard]] static Object of(const resolver::Summary& view);
  [[nodiscard]] static Object of(const catalog::Function& function);
  /// The input must be a table or a view.
  [[nodiscard]] static Object of(const resolver::Input& input);
  [[nodiscard]] static Object database(const std::string& name, const catalog::EstateFacts& facts);

  [[nodiscard]] bool is_database() const { return name.name.empty(); }
  [[nodiscard]] std::string str() const { return is_database() ? name.database : name.str(); }
  /// In lower case. Empty if the schema is not known.
  [[nodiscard]] std::vector<std::string> columns() const;
};

/// Stands for the columns of a schema that is not known.
inline constexpr std::string_view kOtherColumns = "*";

/// The columns of `input` that the text of `summary` uses, in lower case. Nothing if that may be all.
std::optional<std::vector<std::string>> columns_used(const resolver::Summary& summary, const resolver::Input& input);

/// Gathers what decides one person's verdict.
struct Why {
  PersonId person = People::kAnyone;
  std::vector<std::string> reasons;
  /// Where the first reason with a place stands, and the object or policy that it is about.
  Place place;
  std::string object;

  void add(std::string reason) { reasons.push_back(std::move(reason)); }
  void add(std::string_view reason, const Place& stated, std::string_view about);
};

/// A table's directory, or that of a partition outside it.
struct TableFiles {
  const catalog::StoredPath* stored = nullptr;
  catalog::ResolvedPath path;
};

/// `catalog` is the table's own.
std::vector<TableFiles> files_of(const catalog::Table& table, const catalog::Catalog& catalog);

/// The same; or, for a table with no known files, one entry with no path. Some openings need none.
std::vector<TableFiles> files_or_none(const catalog::Table& table, const catalog::Catalog& catalog);

/// One thing that lets some people at a table's files without naming it.
struct Opening {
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
};

struct GateOptions {
  std::span<const Asker> askers;
  /// As in `CheckOptions`.
  bool filter_listings = false;
  std::string compute;
  /// Where no compute to choose from enforces table ACLs, answer as that compute does, and not as the ACLs say.
  bool acls_may_lapse = false;
  /// Where no source grants USAGE at all, everyone is taken to have it, so that a partial export hides no reader.
  bool assume_usage = false;
};

/// One access model, applied to one estate. Each answer is for everybody at once; a `Why` asks for one person's
/// reasons. Not for sharing between threads. The summaries of views that it is shown must outlive it.
class Gate {
 public:
  [[nodiscard]] static std::unique_ptr<Gate> make(Model model, const Evidence& evidence, const GateOptions& options);

  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  virtual ~Gate() = default;

  [[nodiscard]] Model model() const { return model_; }
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] const People& people() const { return people_; }
  [[nodiscard]] const Audience& everyone() const { return people_.everyone(); }

  /// Who may select each of `columns`; with none, any column; with nothing, all. Nothing beneath a view is checked.
  Audience selects(const Object& object, const std::optional<std::vector<std::string>>& columns, Why* why = nullptr);

  /// Who passes all that is checked beneath the view, at any depth. Each view is judged once.
  Audience runs(const resolver::Summary& view);

  /// What `runs` rests on for one person: the reasons of the checks that have `verdict`.
  std::vector<std::string> explain_run(const resolver::Summary& root, PersonId person, Verdict verdict);

  /// Who gets rows from selecting some column of the table or view.
  Audience reads(const Object& object);

  /// Who could use the view, as far as this one input goes, if it named `table`.
  Audience would_pass(const resolver::Summary& view, const catalog::Table& table);

  // What a model defines.

  /// Whether the export that decides who selects was given.
  [[nodiscard]] virtual bool has_grants() const = 0;
  virtual Audience permits(Action action, const Object& object, Why* why) = 0;
  /// Who may read a path that their own statement names, or, with `view`, that a stored view names.
  virtual Audience reads_path(const resolver::PathRead& read, const resolver::Summary* view, Why* why) = 0;
  /// Who may point a table at the path, or write there.
  virtual Audience may_locate(std::string_view written, const catalog::ResolvedPath& path, Why* why) = 0;
  virtual Audience may_run_code(const resolver::CodeCall& /*call*/, Why* /*why*/) { return everyone(); }
  /// Who may make a table over another system, such as by JDBC.
  virtual Audience may_connect(Why* /*why*/) { return everyone(); }

  /// The columns, if rights can differ between them. `selects_column` then decides in the place of `permits`.
  virtual std::vector<std::string> guarded_columns(const Object& /*object*/) { return {}; }
  virtual Audience selects_column(const Object& object, std::string_view column, Why* why);

  /// Those for whom the object's own policy or text masks the column, or filters the rows, and those it names to
  /// refuse.
  virtual Audience masked(const Object& /*object*/, std::string_view /*column*/) { return {}; }
  virtual Audience filtered(const Object& /*object*/) { return {}; }
  virtual Crowd denied(const Object& /*object*/) { return {}; }
  /// The columns of a table that a policy may mask.
  virtual std::vector<std::string> masked_columns(const Object& /*table*/) { return {}; }

  /// The table is of this estate unless `is_foreign`.
  virtual std::vector<Opening> openings(const catalog::Table& table, const TableFiles& files, bool is_foreign) = 0;
  /// Those whose use of files is the warehouse's own work.
  [[nodiscard]] virtual Crowd services() const { return {}; }
  /// The compute or credential without which a view's read by path fails. Empty if there is nothing to say.
  virtual std::string means_of(const resolver::PathRead& /*read*/, const resolver::Summary& /*view*/) { return {}; }

  /// What every verdict takes for granted.
  [[nodiscard]] virtual std::vector<std::string> assumptions() const { return {}; }
  /// The routes that could not be examined, each as `what: why`.
  virtual std::vector<std::string> gaps() = 0;

 protected:
  Gate(Model model, const Evidence& evidence, const GateOptions& options);

  /// Whether anything that the view names is checked for the one who runs it.
  virtual bool checks_beneath(const resolver::Summary& view) = 0;
  /// Who passes that check on `input`, if the model spares some the need to select it.
  virtual std::optional<Audience> spared(const resolver::Summary& /*view*/, const Object& /*input*/, Why* /*why*/) {
    return std::nullopt;
  }

  /// The identity in which a view's body runs, if not the reader's.
  struct Runner {
    /// Nothing if it is not known; `description` then says why.
    std::optional<PersonId> person;
    std::string description;
  };
  virtual std::optional<Runner> runner_of(const resolver::Summary& /*view*/) { return std::nullopt; }
  /// Why even those who fail the checks beneath the view may get its rows. Empty if they do not.
  virtual std::string may_skip_checks(const resolver::Summary& /*view*/) { return {}; }
  /// Who may start at this view, given the limit on changes of identity.
  virtual Audience within_hops(const resolver::Summary& /*view*/, Why* /*why*/) { return everyone(); }

 private:
  bool checks_inputs_of(const resolver::Summary& view);
  Audience passes_input(const resolver::Summary& view, const resolver::Input& input, Why* why);
  Audience for_readers(const resolver::Summary& view, const Audience& for_runner);
  Audience judge(const resolver::Summary& view);
  const Audience& beneath(const resolver::Summary& root);

  Model model_;
  Evidence evidence_;
  People people_;
  /// Nothing while a view waits for those beneath it.
  absl::node_hash_map<const resolver::Summary*, std::optional<Audience>> beneath_;
};

}  // namespace viewshed::analyzer::access
