#pragma once

#include <cstddef>

/// Every limit on input. `docs/limits.md` states them for users.
namespace viewshed::limits {

/// Levels of parentheses, subqueries, expressions or types within one statement.
inline constexpr int kMaxNesting = 1000;

/// The same, where Hive's CTEs each name a later one, which nests them deeper than the text shows.
inline constexpr int kMaxQueryDepth = 4 * kMaxNesting;

/// The clauses of one definition, such as `TBLPROPERTIES`. No engine has so many kinds; it keeps joining them linear.
inline constexpr int kMaxObjectClauses = 64;

/// The fields, elements, keys and values within one type, at all levels.
inline constexpr std::size_t kMaxTypeParts = 200'000;

/// The columns that one `*` or PIVOT stands for. Views that each join the last to itself double them.
inline constexpr std::size_t kMaxColumns = 100'000;

/// One input file. Spans are 32-bit offsets.
inline constexpr std::size_t kMaxFileBytes = std::size_t{4000} << 20U;

/// The text of one expansion.
inline constexpr std::size_t kMaxExpansionBytes = std::size_t{64} << 20U;

/// The paths that the braces of one glob stand for.
inline constexpr std::size_t kMaxGlobAlternatives = 10'000;

/// The text that expanding the braces of one glob produces.
inline constexpr std::size_t kMaxGlobBytes = std::size_t{32} << 20U;

/// Levels of `xi:include`, and of `${…}` references, in a site file.
inline constexpr int kMaxSiteFileDepth = 20;

/// The text that references add to one setting or statement.
inline constexpr std::size_t kMaxSettingBytes = std::size_t{1} << 20U;

/// The memory that the aliases of one YAML file add to it.
inline constexpr std::size_t kMaxYamlAliasBytes = std::size_t{256} << 20U;

/// One list in a metastore's reply: a database's tables, a table's partitions, all grants.
inline constexpr std::size_t kMaxMetastoreListItems = 10'000'000;

/// The views in a chain up to which `who` lists every way. Higher up, it lists only those who had none.
inline constexpr std::size_t kMaxListedViewChain = 32;

/// The paths of one view that get a fix of their own. Each try at a fix resolves the whole view again.
inline constexpr std::size_t kMaxPathsFixed = 16;

/// The paths of one view that a migration tries one by one to replace by tables. More are tried all at once.
inline constexpr std::size_t kMaxPathsTriedApart = 64;

/// The stack of each worker thread, which holds `kMaxNesting` levels in any build.
inline constexpr std::size_t kWorkerStackBytes = std::size_t{64} << 20U;

/// One expression in another engine's SQL, where a rule may have to repeat its arguments.
inline constexpr std::size_t kMaxTranslatedExpressionBytes = std::size_t{4} << 20U;

}  // namespace viewshed::limits
