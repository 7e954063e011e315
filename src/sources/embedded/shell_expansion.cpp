#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "sources/embedded/shell_tracer.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

/// Collects the arguments that the words of a command become.
class FieldBuilder {
 public:
  void add(const TracedText& text) {
    if (!std::exchange(is_open_, true)) fields_.emplace_back();
    fields_.back().append(text);
  }

  /// What an expansion without quotes gives is split at white space.
  void add_split(const TracedText& text) {
    for (std::size_t begin = 0; begin < text.size();) {
      const std::size_t end = std::min(text.text().find_first_of(" \t\n", begin), text.size());
      if (end > begin) add(text.slice(begin, end));
      if (end < text.size()) end_field();
      begin = end + 1;
    }
  }

  void end_field() { is_open_ = false; }
  std::vector<TracedText> take() && { return std::move(fields_); }

 private:
  std::vector<TracedText> fields_;
  bool is_open_ = false;
};

}  // namespace

std::size_t ShellTracer::count_choices(const Command& command) const {
  std::size_t most = 1;
  const auto look_at = [&](const Word& word) {
    for (const WordPart& part : word) {
      const Variable* variable = part.kind == WordPart::Kind::kVariable ? variables_.find(part.name) : nullptr;
      if (variable != nullptr && !variable->is_array) most = std::max(most, variable->texts.size());
    }
  };
  std::ranges::for_each(command.words, look_at);
  for (const Redirection& redirection : command.redirections) look_at(*redirection.word);
  return most;
}

ShellTracer::Fields ShellTracer::values_of(const WordPart& part) {
  Fields values;
  if (!spend(sizeof(TracedText) + variables_.depth())) return values;
  switch (part.kind) {
    case WordPart::Kind::kText: values = {part.text}; break;
    case WordPart::Kind::kVariable: values = values_of_variable(part); break;
    case WordPart::Kind::kComputed:
      values = {TracedText::placeholder(part.name, part.origin, TracedText::Unknown::kUnnamed)};
      break;
    case WordPart::Kind::kOutput: values = {output_of(part.commands)}; break;
    case WordPart::Kind::kOutputFile:
      values = {TracedText::made(absl::StrCat("/dev/fd/", part.origin), part.origin)};
      write_file(values[0].text(), output_of(part.commands), false);
      break;
    case WordPart::Kind::kArray: values = expand_to_fields(part.commands[0].words); break;
  }
  for (const TracedText& value : values) spend(sizeof(TracedText) + value.size());
  return values;
}

ShellTracer::Fields ShellTracer::values_of_variable(const WordPart& part) {
  Fields values;
  if (part.name.empty() || (!absl::ascii_isalpha(part.name[0]) && part.name[0] != '_')) {
    values = values_of_argument(part);
  } else if (const Variable* variable = variables_.find(part.name); variable == nullptr) {
    return {TracedText::placeholder(part.name, part.origin, TracedText::Unknown::kVariable)};
  } else if (variable->is_array && part.takes_all_items) {
    values = variable->texts;
  } else if (!variable->texts.empty()) {
    values = {variable->texts[variable->is_array ? 0 : std::min(choice_, variable->texts.size() - 1)]};
  }
  if (!part.fallback.empty() && std::ranges::all_of(values, &TracedText::empty)) return {expand(part.fallback)};
  return values;
}

ShellTracer::Fields ShellTracer::values_of_argument(const WordPart& part) const {
  std::size_t number = 0;
  const bool is_numbered = absl::SimpleAtoi(part.name, &number);
  const bool is_all = part.name == "@" || part.name == "*";
  if (frames_.empty() || !frames_.back().arguments || (number == 0 && !is_all)) {
    const std::string name = is_numbered ? absl::StrCat("argument", number) : is_all ? "arguments" : "number";
    return {TracedText::placeholder(name, part.origin, TracedText::Unknown::kUnnamed)};
  }
  const Fields& arguments = *frames_.back().arguments;
  if (is_all) return arguments;
  return {number <= arguments.size() ? arguments[number - 1] : TracedText()};
}

TracedText ShellTracer::expand(const Word& word) {
  TracedText text;
  for (const WordPart& part : word) {
    const Fields values = values_of(part);
    for (const TracedText& value : values) {
      if (&value != values.data()) text.push_back(' ', part.origin);
      text.append(value);
    }
  }
  return text;
}

ShellTracer::Fields ShellTracer::expand_to_fields(std::span<const Word> words) {
  FieldBuilder fields;
  for (const Word& word : words) {
    for (const WordPart& part : word) {
      if (part.is_quoted && part.name == "*") {
        fields.add(expand({part}));
        continue;
      }
      const Fields values = values_of(part);
      for (const TracedText& value : values) {
        if (&value != values.data()) fields.end_field();
        part.is_quoted || part.kind == WordPart::Kind::kText ? fields.add(value) : fields.add_split(value);
      }
    }
    fields.end_field();
  }
  Fields result = std::move(fields).take();
  spend(result.size() * sizeof(TracedText));
  return result;
}

TracedText ShellTracer::contents_of(std::string_view path) {
  const Variable* file = variables_.find(ShellVariables::file(path));
  if (file == nullptr) {
    files_read_[origin_].emplace_back(path);
    return TracedText::placeholder("file", origin_, TracedText::Unknown::kFile);
  }
  TracedText contents;
  if (!spend(file->bytes())) return contents;
  for (const TracedText& text : file->texts) {
    if (!contents.empty()) contents.append(TracedText::made("\n;\n", origin_));
    contents.append(text);
  }
  return contents;
}

void ShellTracer::write_file(std::string_view path, const TracedText& text, bool appends) {
  const std::string name = ShellVariables::file(path);
  const Variable* before = appends ? variables_.find(name) : nullptr;
  Variable file = before != nullptr ? *before : Variable{Fields(1)};
  if (!spend(file.bytes() + file.texts.size() * text.size())) return;
  for (TracedText& each : file.texts) each.append(text);
  variables_.set(name, std::move(file));
}

}  // namespace viewshed::sources::embedded
