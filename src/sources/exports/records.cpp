#include "sources/exports/records.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <utility>

namespace viewshed::sources {
namespace {

/// A file of some other format could have a new key on every line.
constexpr std::size_t kMostUnknownsNamed = 20;

void mark(std::string message, Place place, Reading& reading, const RecordScope& scope) {
  if (reading.unknowns.size() >= kMostUnknownsNamed && !reading.unknowns.contains(message)) {
    message =
        "the rest of this export has more fields or records that viewshed does not know; check that it is the right "
        "export (docs/exports.md)";
  }
  if (reading.unknowns.insert(message).second) reading.add_error(message, std::move(place), ProblemCode::kUnsupported);
  std::vector<catalog::MarkedRecord>& marks = reading.facts.access.marked_records;
  const bool is_repeat = !marks.empty() && marks.back().gap == message && marks.back().principal == scope.principal &&
                         marks.back().object == scope.object;
  if (!is_repeat) marks.push_back({std::move(message), scope.principal, scope.object});
}

bool says_nothing(const Value& value) {
  return !value.is_object() && value.children.empty() && value.text_unless_null().empty();
}

/// What people and their tools add to a table: remarks, and a column of row numbers.
bool is_annotation(const Value& member) {
  return is_any_field(member.key, {"comment", "comments", "description", "note", "notes", "remarks"}) ||
         (is_any_field(member.key, {"", "#", "index", "Unnamed: 0"}) && !member.text.empty() &&
          std::ranges::all_of(member.text, absl::ascii_isdigit));
}

/// `key` is the nearest at or above `holder`, for the items of an array, which have none.
void mark_unused_parts(const Value& holder, std::string_view key, const Place& text, Reading& reading,
                       const RecordScope& scope) {
  for (const Value& part : holder.children) {
    if (part.use == Value::Use::kIgnored || says_nothing(part)) continue;
    const std::string_view name = holder.is_array() ? key : part.key;
    const bool is_listed_record = holder.is_array() && part.is_object() && part.use == Value::Use::kUnused;
    if (part.use == Value::Use::kTaken || is_listed_record) {
      mark_unused_parts(part, name, text, reading, scope);
    } else if (!is_annotation(part)) {
      const bool is_of_known_key = holder.is_array() || part.use == Value::Use::kMisread;
      // The place leaves out the value, which could be a secret.
      mark_unknown(is_of_known_key ? "form of the value of" : "field", name,
                   text.at({part.span.begin, part.span.begin}), reading, scope);
    }
  }
}

/// The name of the list that the reply is a page of. Empty if it holds none.
std::string list_in(const Value& page) {
  const auto list = std::ranges::find_if(page.children, &Value::is_array);
  return list == page.children.end() ? "" : list->key;
}

}  // namespace

void mark_unknown(std::string_view what, std::string_view word, Place place, Reading& reading,
                  const RecordScope& scope) {
  mark(absl::StrCat("viewshed does not know the ", what, " `", word,
                    "`; if it changes no definition and nobody's access, remove it or accept this gap"),
       std::move(place), reading, scope);
}

void mark_unused(const Value& record, const Place& text, Reading& reading, const RecordScope& scope) {
  if (record.use == Value::Use::kIgnored || says_nothing(record)) return;
  if (!record.is_object() && !record.is_array()) {
    mark("this is a lone value, where a record is expected; remove it", text.at({record.span.begin, record.span.begin}),
         reading, scope);
  }
  mark_unused_parts(record, record.key, text, reading, scope);
  record.ignore_all();
}

void reject_record(const Value& record, const Place& text, std::string message, Reading& reading) {
  reading.add_error(std::move(message), text.at(record.span));
  record.ignore_all();
}

void read_records(const InputFile& file, FieldNames fields, Reading& reading,
                  absl::FunctionRef<void(const Value&)> visit) {
  file.for_each_record(fields, reading.report.errors, [&](const Value& record) {
    visit(record);
    mark_unused(record, file.text, reading);
  });
}

const Value* take_page_token(const Value& page) {
  // The SDKs of AWS add the last to each reply.
  page.ignore({"prev_page_token", "ResponseMetadata"});
  const Value* token = nullptr;
  for (const Value& member : page.children) {
    const bool is_flag = is_any_field(member.key, {"has_more", "has_next_page", "IsTruncated"});
    if (!is_flag && !is_any_field(member.key, {"NextToken", "next_page_token", "Marker", "NextMarker"})) continue;
    member.ignore_all();
    if (is_flag ? member.is_true() : !says_nothing(member)) token = &member;
  }
  return token;
}

void read_pages(const InputFile& file, Reading& reading, absl::FunctionRef<void(const Value&)> visit) {
  std::map<std::string, Place> open_tokens;
  std::string latest_list;
  read_records(file, {}, reading, [&](const Value& page) {
    const Value* token = take_page_token(page);
    // Databricks leaves an empty list out, so a page with nothing else continues the page before it.
    const bool is_blank =
        std::ranges::all_of(page.children, [](const Value& member) { return member.use == Value::Use::kIgnored; });
    if (!is_blank) latest_list = list_in(page);
    if (!latest_list.empty()) open_tokens.erase(latest_list);
    if (token != nullptr) open_tokens[latest_list] = file.place_of(*token);
    visit(page);
  });
  for (const auto& [list, token] : open_tokens) {
    reading.add_error(
        "the export has a page token but not the next page, so only part of the list was read; fetch all pages into "
        "one file (docs/exports.md)",
        token, ProblemCode::kIncompleteExport);
  }
}

}  // namespace viewshed::sources
