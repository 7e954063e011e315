#include "base/problem.h"

namespace viewshed {

std::string_view to_string(ProblemCode code) {
  switch (code) {
    case ProblemCode::kSyntaxError: return "syntax-error";
    case ProblemCode::kLimitExceeded: return "limit-exceeded";
    case ProblemCode::kUnsupported: return "unsupported";
    case ProblemCode::kUndefinedVariable: return "undefined-variable";
    case ProblemCode::kInvalidInput: return "invalid-input";
    case ProblemCode::kIncompleteExport: return "incomplete-export";
    case ProblemCode::kUnreadFile: return "unread-file";
    case ProblemCode::kNotConstant: return "not-constant";
    case ProblemCode::kLookupFailed: return "lookup-failed";
    case ProblemCode::kUnknownLocation: return "unknown-location";
    case ProblemCode::kUnknownTable: return "unknown-table";
    case ProblemCode::kUnknownColumn: return "unknown-column";
    case ProblemCode::kAmbiguousName: return "ambiguous-name";
    case ProblemCode::kColumnCountMismatch: return "column-count-mismatch";
    case ProblemCode::kInvalidQuery: return "invalid-query";
    case ProblemCode::kCycle: return "cycle";
    case ProblemCode::kConflictingDefinition: return "conflicting-definition";
    case ProblemCode::kBrokenDependency: return "broken-dependency";
    case ProblemCode::kDialectMismatch: return "dialect-mismatch";
  }
  return {};
}

}  // namespace viewshed
