#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "base/masked_texts.h"
#include "sources/snapshot/access_schema.h"
#include "sources/snapshot/snapshot.h"

namespace viewshed::sources {
namespace {

using catalog::Type;
using snapshot::describe;
using snapshot::name_of;

/// How much of its line is kept on each side of a place: more than a report shows.
constexpr std::uint32_t kContextBytes = 96;

/// Writes one record at a time. A member that is empty, false or zero is left out.
class RecordWriter {
 public:
  explicit RecordWriter(std::ostream& out) : out_(out) {}

  template <typename... Facts>
  void record(std::string_view kind, const Facts&... facts) {
    begin(kind);
    (describe(*this, facts), ...);
    end();
  }

  void begin(std::string_view kind) {
    line_ = "{";
    latest_place_ = {};
    (*this)("record", kind);
  }

  void end() {
    line_ += "}\n";
    out_ << line_;
    ++records_;
  }

  [[nodiscard]] std::size_t records() const { return records_; }
  [[nodiscard]] Problem masked(const Problem& problem) {
    return {problem.code, texts_.message_of(problem), problem.place};
  }

  void operator()(std::string_view key, const auto& value) {
    member(key, [&] { return write(value); });
  }

  void setting(std::string_view key, std::string_view name, std::string_view value) {
    (*this)(key, mask_setting(name, value));
  }

  /// Text that does not show where its secret lies cannot be quoted.
  void setting_place(std::string_view key, std::string_view name, std::string_view value, const Place& place) {
    const bool may_leak = place.source && value != kSecretMask && is_secret_setting(name, value) &&
                          absl::StrContains(texts_.masked(place.at(with_context(place))), value);
    member(key, [&] { return may_leak ? write_position(place) : write(place); });
  }

  /// A query is masked on its own, as it is audited, so that a fault elsewhere in its file cannot change it.
  void query(std::string_view key, const Place& body) {
    member(key, [&] { return body.source && write_excerpt(body, body.text()); });
  }

 private:
  /// Takes the key back if `write_value` says that there was nothing to write.
  void member(std::string_view key, absl::FunctionRef<bool()> write_value) {
    const std::size_t start = line_.size();
    absl::StrAppend(&line_, line_.back() == '{' ? "\"" : ",\"", key, "\":");
    if (!write_value()) line_.resize(start);
  }

  bool object(absl::FunctionRef<void()> write_members) {
    line_ += '{';
    write_members();
    line_ += '}';
    return !line_.ends_with("{}");
  }

  bool write(std::string_view text) {
    const std::string safe = mask_secrets(text);
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(safe, is_plain)) {
      absl::StrAppend(&line_, "\"", safe, "\"");
    } else {
      line_ += nlohmann::json(safe).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    return !text.empty();
  }
  bool write(const std::string& text) { return write(std::string_view(text)); }

  template <std::integral Number>
  bool write(const Number& number) {
    if constexpr (std::same_as<Number, bool>) {
      line_ += number ? "true" : "false";
    } else {
      absl::StrAppend(&line_, number);
    }
    return number != Number();
  }

  template <typename Item>
  bool write(const std::vector<Item>& items) {
    line_ += '[';
    for (const Item& item : items) {
      if (&item != items.data()) line_ += ',';
      write(item);
    }
    line_ += ']';
    return !items.empty();
  }

  template <typename Fact>
  bool write(const std::optional<Fact>& fact) {
    if (fact) write(*fact);
    return fact.has_value();
  }

  template <typename Fact>
  bool write(const Fact& fact) {
    if constexpr (std::same_as<Fact, catalog::Principal::Kind>) {
      return write(name_of(fact)) && fact != Fact::kUnstated;
    } else if constexpr (std::is_enum_v<Fact>) {
      return write(name_of(fact));
    } else {
      return object([&] { describe(*this, fact); });
    }
  }

  /// Hive's spelling, unless a field's name would make it read back differently.
  bool write(const Type& type) {
    const std::string text = type.str();
    if (type.children().empty() || catalog::parse_hive_type(text) == type) return write(text) && type.known();
    return object(
        [&] { (*this)(text.substr(0, text.find('<')), std::vector(type.children().begin(), type.children().end())); });
  }

  bool write(const Place& place) {
    if (!place.source) return false;
    if (place.source == latest_place_.source && place.span == latest_place_.span) return write(snapshot::kSamePlace);
    latest_place_ = place;
    // A report marks only the first line of a place.
    const Span line = place.source->line_at(place.span.begin);
    const Place marked = place.at({place.span.begin, std::clamp(line.end, place.span.begin, place.span.end)});
    return write_excerpt(marked, texts_.masked(marked));
  }

  bool write_position(const Place& place) {
    latest_place_ = {};
    return object([&] { add_position(place); });
  }

  bool write_excerpt(const Place& place, std::string_view text) {
    const Span context = with_context(place);
    return object([&] {
      (*this)("text", text);
      add_position(place);
      (*this)("before", texts_.masked(place.at({context.begin, place.span.begin})));
      (*this)("after", texts_.masked(place.at({place.span.end, context.end})));
    });
  }

  void add_position(const Place& place) {
    const LineColumn position = place.source->position(place.span.begin);
    (*this)("file", place.source->name());
    (*this)("line", position.line);
    (*this)("column", position.column);
  }

  static Span with_context(const Place& place) {
    const std::string_view text = place.source->text();
    const auto [begin, end] = place.span;
    const std::uint32_t line_begin = place.source->line_at(begin).begin;
    const std::uint32_t line_end = std::max(place.source->line_at(end).end, end);
    return {character_start(text, begin - std::min(begin - line_begin, kContextBytes), line_begin),
            character_start(text, end + std::min(line_end - end, kContextBytes), end)};
  }

  std::ostream& out_;
  MaskedTexts texts_;
  std::string line_;
  Place latest_place_;
  std::size_t records_ = 0;
};

/// A script's variable has had its effect already, and nothing shows whether its value was used as a secret.
bool is_worth_keeping(const catalog::Property& setting) {
  const bool is_variable = !absl::StrContains(setting.key, '.') || absl::StrContains(setting.key, ':');
  return !is_variable || is_secret_setting(setting.key, setting.value) || !find_secrets(setting.value).empty();
}

void write_estate(const catalog::Estate& estate, RecordWriter& writer) {
  const catalog::EstateFacts& facts = estate.facts();
  const auto write_all = [&writer](std::string_view kind, const auto& list) {
    for (const auto& fact : list) writer.record(kind, fact);
  };
  writer.record("estate", facts);
  write_all("setting", facts.settings);
  for (const catalog::Property& setting : facts.script_settings) {
    if (is_worth_keeping(setting)) writer.record("script-setting", setting);
  }
  write_all("mount", facts.mounts);
  write_all("path-use", facts.path_uses);
  write_all("drill-workspace", facts.drill_workspaces);
  for (const auto& [name, database] : facts.databases) writer.record("database", database);
  for (const catalog::Table* table : estate.tables()) {
    writer.record("table", *table);
    for (const catalog::Partition& partition : table->partitions) writer.record("partition", table->name, partition);
  }
  for (const catalog::Table* link : estate.links()) writer.record("table", *link);
  for (const catalog::View* view : estate.views()) writer.record("view", *view);

  std::vector<const catalog::Function*> functions;
  functions.reserve(facts.functions.size());
  for (const auto& [name, function] : facts.functions) functions.push_back(&function);
  std::ranges::sort(functions, {}, &catalog::Function::name);
  for (const catalog::Function* function : functions) writer.record("function", *function);

  for (const std::string& role : facts.roles) {
    writer.begin("role");
    writer("name", role);
    writer.end();
  }
  write_all("role-member", facts.role_members);
  write_all("grant", facts.grants);

  if (facts.access.given != catalog::AccessFacts::Given()) writer.record("given", facts.access.given);
  snapshot::for_each_list(facts.access, write_all);
  for (const catalog::FileListing& listing : facts.access.listings) {
    writer.record("file-listing", listing);
    write_all("file", listing.files);
  }
}

}  // namespace

void write_snapshot(const catalog::Warehouse& warehouse, std::ostream& out) {
  RecordWriter writer(out);
  writer.begin(snapshot::kFormat);
  writer("version", snapshot::kVersion);
  writer.end();
  for (const auto& estate : warehouse.estates()) write_estate(*estate, writer);

  const catalog::LoadReport& report = warehouse.report();
  for (const Problem& error : report.errors) writer.record("error", writer.masked(error));
  for (const Problem& warning : report.warnings) writer.record("warning", writer.masked(warning));
  if (!report.files_skipped.empty() || report.statements_skipped > 0 || !report.assumptions.empty() ||
      !report.accepted.empty()) {
    writer.record("skipped", report);
  }
  writer.begin("end");
  writer("records", writer.records());
  writer.end();
}

}  // namespace viewshed::sources
