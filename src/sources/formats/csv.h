#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>
#include <vector>

#include "base/problem.h"
#include "sources/formats/value.h"

/// Tables separated by commas, semicolons, tabs or bars. The header is found by its column names, so a title may stand
/// above it. Empty rows, ruled lines, fences and repeats of the header are passed over. Cells lose their padding.
namespace viewshed::sources {

/// Whether a header that has all of `columns` stands near the start of `text`.
bool has_csv_header(std::string_view text, FieldNames columns);

/// Visits each row below that header as an object. A row that cannot be read is added to `errors` instead.
void read_csv(const Place& text, FieldNames columns, std::vector<Problem>& errors,
              absl::FunctionRef<void(const Value&)> visit);

}  // namespace viewshed::sources
