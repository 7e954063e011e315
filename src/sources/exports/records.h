#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "sources/reader.h"

/// A reader of an export passes only what it takes from a `Value`, or tells it to `ignore`. Any other key, kind or
/// privilege marks its record and is a gap, which is reported once for each file.
namespace viewshed::sources {

/// Whose verdicts on what a record can change. What is left empty stands for anybody, or anything.
struct RecordScope {
  catalog::Principal principal;
  ObjectName object;
};

/// Visits each record, as `InputFile::for_each_record` does, and then calls `mark_unused` on it.
void read_records(const InputFile& file, FieldNames fields, Reading& reading,
                  absl::FunctionRef<void(const Value&)> visit);

/// The same for the replies of an API. A page token is a gap unless a later page of the same list follows it.
void read_pages(const InputFile& file, Reading& reading, absl::FunctionRef<void(const Value&)> visit);

/// The member by which a reply says that more pages follow, or null. Takes all its keys that are about paging.
const Value* take_page_token(const Value& page);

/// Marks the record for each part of it that was neither taken nor ignored, and is not empty. `text` holds it.
/// A later call on an enclosing record passes over this one.
void mark_unused(const Value& record, const Place& text, Reading& reading, const RecordScope& scope = {});

/// Marks a record because viewshed does not know what `word` means. `what` is a noun, such as `privilege`.
void mark_unknown(std::string_view what, std::string_view word, Place place, Reading& reading,
                  const RecordScope& scope = {});

/// Reports a record that cannot be used at all, and so has no keys worth naming.
void reject_record(const Value& record, const Place& text, std::string message, Reading& reading);

}  // namespace viewshed::sources
