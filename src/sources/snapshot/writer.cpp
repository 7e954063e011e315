#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "base/masked_texts.h"
#include "base/overloaded.h"
#include "resolver/expansion/secrets.h"
#include "sources/snapshot/records.h"
#include "sources/snapshot/snapshot.h"
#include "sources/snapshot/used_settings.h"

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
  RecordWriter(std::ostream& out, const KnownSecrets& known) : out_(out), known_(known), texts_(known) {}

  template <typename... Facts>
  void record(std::string_view kind, const Facts&... facts) {
    begin(kind);
    (write_members(facts), ...);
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
    (*this)(key, is_secret_setting(name, value) ? kSecretMask : value);
  }

  /// Text that does not show where its secret lies cannot be quoted.
  void setting_place(std::string_view key, std::string_view name, std::string_view value, const Place& place) {
    const bool may_leak = place.source && value != kSecretMask && is_secret_setting(name, value) &&
                          absl::StrContains(texts_.masked(place.at(with_context(place))), value);
    member(key, [&] { return may_leak ? write_position(place) : write(place); });
  }

  /// A query is masked on its own, as it is audited, so that a fault elsewhere in its file cannot change it.
  void query(std::string_view key, const Place& body) {
    member(key, [&] { return body.source && write_excerpt(body, resolver::masked_query(body, syntax_, known_)); });
  }

  /// A setting that is not stored must not be quoted beside something that is.
  void leave_out_line_of(const Place& place) {
    if (place.source) lines_left_out_.emplace(place.source.get(), place.source->line_at(place.span.begin).begin);
  }

 private:
  template <typename Fact>
  void write_members(const Fact& fact) {
    if constexpr (std::same_as<Fact, catalog::View>) syntax_ = fact.syntax;
    describe(*this, fact);
  }

  /// Takes the key back if `write_value` says that there was nothing to write.
  void member(std::string_view key, absl::FunctionRef<bool()> write_value) {
    const std::size_t start = line_.size();
    absl::StrAppend(&line_, line_.back() == '{' ? "\"" : ",\"", key, "\":");
    if (!write_value()) line_.resize(start);
  }

  bool object(absl::FunctionRef<void()> write_inside) {
    line_ += '{';
    write_inside();
    line_ += '}';
    return !line_.ends_with("{}");
  }

  bool write(std::string_view text) { return write_masked(known_.mask(text)); }

  bool write_masked(const std::string& safe) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(safe, is_plain)) {
      absl::StrAppend(&line_, "\"", safe, "\"");
    } else {
      line_ += nlohmann::json(safe).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    return !safe.empty();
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
      return object([&] { write_members(fact); });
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

  /// Masked already: a piece of a line, read on its own, could seem to hold other secrets than it does.
  bool write_excerpt(const Place& place, const std::string& text) {
    const auto piece = [this](std::string_view key, const std::string& safe) {
      member(key, [&] { return write_masked(safe); });
    };
    const Span context = with_context(place);
    return object([&] {
      piece("text", text);
      add_position(place);
      piece("before", texts_.masked(place.at({context.begin, place.span.begin})));
      piece("after", texts_.masked(place.at({place.span.end, context.end})));
    });
  }

  void add_position(const Place& place) {
    const LineColumn position = place.source->position(place.span.begin);
    (*this)("file", place.source->name());
    (*this)("line", position.line);
    (*this)("column", position.column);
  }

  [[nodiscard]] Span with_context(const Place& place) const {
    const std::string_view text = place.source->text();
    const auto [begin, end] = place.span;
    const std::uint32_t line_begin = place.source->line_at(begin).begin;
    const Span last_line = place.source->line_at(end);
    for (const std::uint32_t line : {line_begin, last_line.begin}) {
      if (lines_left_out_.contains({place.source.get(), line})) return place.span;
    }
    const std::uint32_t line_end = std::max(last_line.end, end);
    return {character_start(text, begin - std::min(begin - line_begin, kContextBytes), line_begin),
            character_start(text, end + std::min(line_end - end, kContextBytes), end)};
  }

  std::ostream& out_;
  const KnownSecrets& known_;
  MaskedTexts texts_;
  absl::flat_hash_set<std::pair<const SourceText*, std::uint32_t>> lines_left_out_;
  /// Of the view that is being written.
  Syntax syntax_;
  std::string line_;
  Place latest_place_;
  std::size_t records_ = 0;
};

/// One that holds a secret is kept for the finding that it gives.
bool is_stored(const catalog::Property& setting, const KnownSecrets& known) {
  return snapshot::is_used_setting(setting.key) || is_secret_setting(setting.key, setting.value) ||
         known.occur_in(setting.value);
}

void leave_out_settings(const catalog::Estate& estate, RecordWriter& writer) {
  const catalog::EstateFacts& facts = estate.facts();
  std::vector<const catalog::Properties*> lists = {&facts.settings, &facts.script_settings};
  for (const catalog::Compute& compute : facts.access.compute) lists.push_back(&compute.settings);
  for (const catalog::Properties* settings : lists) {
    for (const catalog::Property& setting : *settings) {
      if (!is_stored(setting, estate.secrets())) writer.leave_out_line_of(setting.place);
    }
  }
}

void write_estate(const catalog::Estate& estate, RecordWriter& writer) {
  const auto is_left_out = [&](const catalog::Property& setting) { return !is_stored(setting, estate.secrets()); };
  const auto write_setting = [&](std::string_view kind, const catalog::Property& setting) {
    if (!is_left_out(setting)) writer.record(kind, setting);
  };
  const auto write_compute = [&](std::string_view kind, const catalog::Compute& whole) {
    catalog::Compute compute = whole;
    std::erase_if(compute.settings, is_left_out);
    writer.record(kind, compute);
  };
  const auto write_other = [&](std::string_view kind, const auto&... facts) { writer.record(kind, facts...); };
  snapshot::for_each_record(estate, Overloaded{write_setting, write_compute, write_other});
}

}  // namespace

void write_snapshot(const catalog::Warehouse& warehouse, std::ostream& out) {
  RecordWriter writer(out, warehouse.secrets());
  writer.begin(snapshot::kFormat);
  writer("version", snapshot::kVersion);
  writer.end();
  for (const auto& estate : warehouse.estates()) leave_out_settings(*estate, writer);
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
