#include "sources/formats/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace viewshed::sources {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
/// How far into a file its header may stand.
constexpr std::size_t kHeaderBytes = 8192;

class RowReader {
 public:
  RowReader(std::string_view text, char separator, std::size_t start)
      : text_(text), separator_(separator), at_(start) {}

  [[nodiscard]] bool done() const { return at_ >= text_.size(); }

  /// `fault` says what is wrong with the row, if anything.
  Value next(std::string_view& fault) {
    Value row{.kind = Value::Kind::kObject};
    const std::size_t begin = at_;
    for (bool has_more = true; has_more;) {
      while (at_ < text_.size() && text_[at_] == ' ') ++at_;
      row.children.push_back(at_ < text_.size() && text_[at_] == '"' ? quoted_cell(fault) : plain_cell());
      has_more = at_ < text_.size() && text_[at_] == separator_;
      at_ = std::min(at_ + 1, text_.size());
    }
    row.span = span(begin, std::max<std::size_t>(begin, row.children.back().span.end));
    return row;
  }

 private:
  static Span span(std::size_t begin, std::size_t end) {
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }

  Value plain_cell() {
    const std::size_t begin = at_;
    while (at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
    const std::string_view cell = absl::StripTrailingAsciiWhitespace(text_.substr(begin, at_ - begin));
    return {.kind = Value::Kind::kString, .text = std::string(cell), .span = span(begin, begin + cell.size())};
  }

  Value quoted_cell(std::string_view& fault) {
    Value cell{.kind = Value::Kind::kString};
    const std::size_t begin = ++at_;
    for (;; cell.text += text_[at_++]) {
      const std::size_t quote = text_.find('"', at_);
      if (quote == kNone) {
        fault = "a quote in this row is never closed; the file may have been cut short";
        at_ = text_.size();
        return cell;
      }
      cell.text += text_.substr(at_, quote - at_);
      at_ = quote + 1;
      if (at_ == text_.size() || text_[at_] != '"') break;
    }
    cell.span = span(begin, at_ - 1);
    if (!plain_cell().text.empty())
      fault = "text follows a closing quote in this row; a quote inside a cell must be doubled";
    return cell;
  }

  std::string_view text_;
  char separator_;
  std::size_t at_;
};

struct Header {
  char separator;
  std::size_t offset;
};

std::optional<Header> find_header(std::string_view text, FieldNames columns) {
  text = text.substr(0, kHeaderBytes);
  // Each line is tried alone, so that a stray quote in a title cannot hide the header.
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of("\r\n", begin), text.size());
    for (const char separator : {',', ';', '\t', '|'}) {
      if (text.substr(begin, end - begin).find(separator) == kNone) continue;
      std::string_view fault;
      const Value row = RowReader(text.substr(0, end), separator, begin).next(fault);
      const auto is_present = [&](std::string_view column) {
        return std::ranges::any_of(row.children, [&](const Value& cell) { return same_field_name(cell.text, column); });
      };
      if (std::ranges::all_of(columns, is_present)) return Header{separator, begin};
    }
  }
  return std::nullopt;
}

bool holds_no_data(const Value& row, const std::vector<std::string>& header) {
  const auto is_rule = [](const Value& cell) { return cell.text.find_first_not_of("+-=:` ") == kNone; };
  const auto repeats = [](const Value& cell, std::string_view name) {
    return same_field_name(absl::StripPrefix(cell.text, "\xEF\xBB\xBF"), name);
  };
  return std::ranges::all_of(row.children, is_rule) || std::ranges::equal(row.children, header, repeats);
}

}  // namespace

bool has_csv_header(std::string_view text, FieldNames columns) { return find_header(text, columns).has_value(); }

void read_csv(const Place& text, FieldNames columns, std::vector<Problem>& errors,
              absl::FunctionRef<void(const Value&)> visit) {
  const std::optional<Header> header = find_header(text.text(), columns);
  if (!header) return;
  RowReader reader(text.source->text().substr(0, text.span.end), header->separator, text.span.begin + header->offset);
  std::string_view header_fault;
  const std::vector<std::string> names = reader.next(header_fault).strings();
  while (!reader.done()) {
    std::string_view fault;
    Value row = reader.next(fault);
    if (fault.empty() && holds_no_data(row, names)) continue;
    while (row.children.size() > names.size() && row.children.back().text.empty()) row.children.pop_back();
    if (!fault.empty()) {
      errors.push_back({ProblemCode::kInvalidInput, std::string(fault), text.at(row.span)});
    } else if (row.children.size() > names.size()) {
      errors.push_back({ProblemCode::kInvalidInput,
                        absl::StrCat("this row has ", row.children.size(), " cells, but the header has ", names.size(),
                                     "; a cell that holds the separator must be quoted"),
                        text.at(row.span)});
    } else {
      for (std::size_t i = 0; i < row.children.size(); ++i) row.children[i].key = names[i];
      visit(row);
    }
  }
}

}  // namespace viewshed::sources
