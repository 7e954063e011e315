#include "sources/reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "sources/formats/json.h"

namespace viewshed::sources {

bool InputFile::has_records(FieldNames fields) const {
  if (json.is_null()) return has_csv_header(text.text(), fields);
  const auto is_record = [fields](const Value& value) {
    return std::ranges::all_of(fields, [&](std::string_view field) { return value.has(field); });
  };
  return json.is_array() ? std::ranges::any_of(json.children, is_record) : is_record(json);
}

void InputFile::for_each_record(FieldNames fields, std::vector<Problem>& errors,
                                absl::FunctionRef<void(const Value&)> visit) const {
  if (json.is_null()) {
    read_csv(text, fields, errors, visit);
    return;
  }
  for_each_document(errors, [&](const Value& document) {
    if (document.is_array()) {
      std::ranges::for_each(document.children, visit);
    } else {
      visit(document);
    }
  });
}

void InputFile::for_each_document(std::vector<Problem>& errors, absl::FunctionRef<void(const Value&)> visit) const {
  // Finding the file's kind has looked at this one.
  json.forget_uses();
  visit(json);
  for (const Span span : later_documents.value_or(std::vector<Span>{{json.span.end, text.span.end}})) {
    const auto fault = read_json(text.at(span), [&](const Value& document) {
      visit(document);
      return true;
    });
    if (fault) errors.push_back(*fault);
  }
}

void for_each_line(const InputFile& file, absl::FunctionRef<void(std::string_view, Span)> visit) {
  const std::string_view text = file.text.text();
  const char line_break = absl::StrContains(text, '\n') ? '\n' : '\r';
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find(line_break, begin), text.size());
    const std::string_view line = absl::StripTrailingAsciiWhitespace(text.substr(begin, end - begin));
    const auto offset = static_cast<std::uint32_t>(file.text.span.begin + begin);
    visit(line, {offset, offset + static_cast<std::uint32_t>(line.size())});
    begin = end + 1;
  }
}

}  // namespace viewshed::sources
