#include "sources/dbt/config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace viewshed::sources::dbt {
namespace {

using jinja::Datum;

constexpr auto kKeysThatMatter = std::to_array<std::string_view>({"alias",
                                                                  "catalog",
                                                                  "custom_location",
                                                                  "database",
                                                                  "enabled",
                                                                  "external_location",
                                                                  "file_format",
                                                                  "format",
                                                                  "grants",
                                                                  "identifier",
                                                                  "include_full_name_in_path",
                                                                  "lf_grants",
                                                                  "location",
                                                                  "location_root",
                                                                  "materialized",
                                                                  "properties",
                                                                  "s3_data_dir",
                                                                  "s3_data_naming",
                                                                  "schema",
                                                                  "table_type",
                                                                  "target_database",
                                                                  "target_schema"});

bool is_pre_hook(std::string_view key) { return key == "pre_hook" || key == "pre-hook" || key == "sql_header"; }

/// What YAML makes of a scalar without quotes.
Datum plain_scalar(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "yes" || word == "on") return Datum::boolean(true);
  if (word == "false" || word == "no" || word == "off") return Datum::boolean(false);
  std::int64_t number = 0;
  if (absl::SimpleAtoi(text, &number) && absl::StrCat(number) == text) return Datum::integer(number);
  const bool is_decimal = !text.empty() && text.find_first_not_of("0123456789.-") == std::string::npos &&
                          std::ranges::count(text, '.') == 1;
  return {.kind = is_decimal ? Datum::Kind::kDecimal : Datum::Kind::kString, .text = text};
}

bool is_written_plain(const Value& value, const Place& file) {
  const std::string_view all = file.source->text();
  const std::string_view written = value.span.in(all);
  const bool is_json_string = value.span.begin > 0 && all[value.span.begin - 1] == '"';
  return !is_json_string && written.ends_with(value.text) && !written.starts_with('|') && !written.starts_with('>');
}

}  // namespace

const Value& member(const Value& object, std::string_view name) {
  static const Value absent;
  for (const Value& child : object.children | std::views::reverse) {
    if (child.key == name) return child;
  }
  return absent;
}

Datum datum_of(const Value& value, const Place& file) {
  if (value.is_null()) return {};
  if (!value.is_array() && !value.is_object()) {
    return is_written_plain(value, file) ? plain_scalar(value.text) : Datum::string(value.text);
  }
  std::vector<Datum> items;
  for (const Value& child : value.children) {
    items.push_back(datum_of(child, file));
    items.back().key = child.key;
  }
  return Datum::collection(value.is_array() ? Datum::Kind::kList : Datum::Kind::kDict, std::move(items));
}

Place placed(std::string text, const Place& at) {
  const Span whole = Span::whole(text);
  return {std::make_shared<const SourceText>(at.source->name(), std::move(text), at.source->position(at.span.begin)),
          whole};
}

std::vector<Place> hooks_in(const Datum& setting, const Place& at) {
  std::vector<Place> hooks;
  for (const Datum& hook : setting.is_sequence() ? setting.items() : std::span(&setting, 1)) {
    const Datum* sql = hook.is(Datum::Kind::kDict) ? hook.find("sql") : &hook;
    if (sql != nullptr && sql->is(Datum::Kind::kString)) hooks.push_back(placed(sql->text, at));
  }
  return hooks;
}

bool Config::is_hook(std::string_view key) { return is_pre_hook(key) || key == "post_hook" || key == "post-hook"; }

bool Config::matters(std::string_view key) {
  return is_hook(key) || std::ranges::find(kKeysThatMatter, key) != kKeysThatMatter.end();
}

void Config::set(std::string_view key, Entry entry) {
  if (!matters(key)) return;
  if (is_hook(key)) {
    std::ranges::move(hooks_in(entry.value, entry.place),
                      std::back_inserter(is_pre_hook(key) ? pre_hooks : post_hooks));
  } else if (key == "grants" && !entry.need) {
    for (const Datum& principals : entry.value.items()) {
      std::vector<Entry>& holders = grants[absl::AsciiStrToUpper(absl::StripPrefix(principals.key, "+"))];
      if (!principals.key.starts_with('+')) holders.clear();
      for (const Datum& principal : principals.is_sequence() ? principals.items() : std::span(&principals, 1)) {
        if (!principal.text.empty()) holders.push_back({principal, entry.place});
      }
    }
  } else {
    entries.insert_or_assign(std::string(key == "catalog" ? "database" : key), std::move(entry));
  }
}

const Config::Entry* Config::entry(std::string_view key) const {
  const auto found = entries.find(key);
  return found == entries.end() ? nullptr : &found->second;
}

const Datum* Config::find(std::string_view key) const {
  const Entry* found = entry(key);
  return found == nullptr || found->need ? nullptr : &found->value;
}

std::string Config::text(std::string_view key) const {
  const Datum* value = find(key);
  return value == nullptr ? std::string() : std::string(absl::StripAsciiWhitespace(value->text));
}

const jinja::Need* Config::need() const {
  for (const auto& [key, entry] : entries) {
    if (entry.need && key != "enabled") return &*entry.need;
  }
  return nullptr;
}

}  // namespace viewshed::sources::dbt
