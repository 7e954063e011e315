#include "sources/exports/ucx_tables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <utility>

#include "base/overloaded.h"
#include "base/wording.h"
#include "catalog/hadoop_path.h"
#include "catalog/table_directories.h"
#include "sources/exports/records.h"
#include "sources/merge.h"
#include "sources/metastore/decoder.h"

namespace viewshed::sources {
namespace {

constexpr FieldNames kColumns = {"database", "name", "object_type", "table_format"};

/// UCX stores what `java.net.URI` prints, where a space in the path is `%20` and a percent sign `%25`. A text that no
/// URI prints was not encoded, and stays as it is.
std::string decoded_location(std::string_view uri) {
  if (uri.find_first_of(" \"<>\\^`{|}") != std::string_view::npos) return std::string(uri);
  std::string_view rest = catalog::HadoopPath::parse(uri).path;
  std::string decoded(uri.substr(0, uri.size() - rest.size()));
  for (std::size_t mark = rest.find('%'); mark != std::string_view::npos; mark = rest.find('%')) {
    const std::string_view digits = rest.substr(mark + 1, 2);
    std::string byte;
    if (digits.size() < 2 || !absl::HexStringToBytes(digits, &byte)) return std::string(uri);
    absl::StrAppend(&decoded, rest.substr(0, mark), byte);
    rest.remove_prefix(mark + 3);
  }
  return absl::StrCat(decoded, rest);
}

/// `[k=v, k=v]`. Nothing is escaped, so a piece that does not start with a key continues the value before it.
metastore::Parameters storage_properties(std::string_view text) {
  metastore::Parameters parameters;
  std::string* value = nullptr;
  for (const std::string_view piece : absl::StrSplit(absl::StripSuffix(absl::StripPrefix(text, "["), "]"), ", ")) {
    const std::size_t equals = piece.find_first_of("= ()[]{}\"'");
    if (equals != 0 && equals != std::string_view::npos && piece[equals] == '=') {
      value = &(parameters[std::string(piece.substr(0, equals))] = piece.substr(equals + 1));
    } else if (value != nullptr) {
      absl::StrAppend(value, ", ", piece);
    }
  }
  return parameters;
}

class TablesReader {
 public:
  TablesReader(const InputFile& file, Reading& reading)
      : file_(file), reading_(reading), merger_(reading.facts, reading.report) {}

  void read(const Value& row) {
    if (row["database"].text.empty() || row["name"].text.empty() || row["object_type"].text.empty()) {
      reject_record(row, file_.text, "this row lacks its database, name or object_type", reading_);
      return;
    }
    if (file_.json.is_null() && !row.has("location")) {
      reject_record(row, file_.text, "this row has no location cell; export every column of the inventory", reading_);
      return;
    }
    if (const std::string_view catalog = row["catalog"].text_unless_null();
        !catalog.empty() && !names_metastore(catalog, Dialect::kSpark)) {
      ++in_other_catalogs_;
      row.ignore_all();
      return;
    }
    if (const Value& type = row["object_type"]; !metastore::is_known_table_type(type.text)) {
      mark_unknown("object type", type.text, file_.place_of(type), reading_);
    }
    // The first is where UCX has copied the table. The others mean nothing for a view.
    row.ignore({"upgraded_to", "table_format", "is_partitioned"});
    std::visit(Overloaded{[&](catalog::Table&& table) { add(row, std::move(table)); },
                          [&](catalog::View&& view) { add(row, std::move(view)); }},
               metastore::decode_table(stored_table(row), file_.text.source->name(), reading_.report.warnings));
  }

  void finish() {
    const auto warn = [this](std::string message) {
      reading_.report.warnings.push_back({ProblemCode::kIncompleteExport, std::move(message), file_.text.at({})});
    };
    reading_.facts.is_databricks = true;
    warn("UCX lists no columns or partitions; unless another source does, partitions outside their table go unseen");
    if (without_database_ > 0) {
      warn(absl::StrCat("for ", count_of(without_database_, "view"),
                        ", UCX does not say which database was current; bare names are taken from the view's own"));
    }
    if (in_other_catalogs_ > 0) {
      warn(absl::StrCat("left out ", count_of(in_other_catalogs_, "row"), " of catalogs other than hive_metastore"));
    }
  }

 private:
  [[nodiscard]] metastore::StoredTable stored_table(const Value& row) const {
    metastore::StoredTable stored{.database = row["database"].text,
                                  .name = row["name"].text,
                                  .type = row["object_type"].text,
                                  .parameters = storage_properties(row["storage_properties"].text_unless_null()),
                                  .location = decoded_location(row["location"].text_unless_null()),
                                  .view_original_text = std::string(row["view_text"].text_unless_null()),
                                  .place = file_.place_of(row["name"])};
    if (!absl::StrContains(stored.view_original_text, "/* Presto ")) stored.view_dialect = Dialect::kSpark;
    if (!stored.view_original_text.empty() && !absl::EndsWithIgnoreCase(stored.type, "VIEW"))
      stored.type = "VIRTUAL_VIEW";
    if (const auto path = stored.parameters.find("path"); path != stored.parameters.end()) {
      stored.serde_parameters.insert(stored.parameters.extract(path));
    }
    return stored;
  }

  void add(const Value& row, catalog::Table table) {
    table.external = absl::EqualsIgnoreCase(row["object_type"].text, "EXTERNAL");
    const std::string format = absl::AsciiStrToLower(row["table_format"].text_unless_null());
    table.storage.is_data_source = !format.empty() && format != "hive" && format != "unknown";
    if (table.storage.is_data_source) table.storage.format = format;
    if (!row["location"].text.empty()) table.location.place = file_.place_of(row["location"]);
    if (row["is_partitioned"].is_true()) {
      table.properties.push_back({std::string(catalog::kPartitionsListedApart), "true", table.place});
    }
    merger_.add(std::move(table));
  }

  void add(const Value& row, catalog::View view) {
    const std::string& properties = row["storage_properties"].text;
    if (view.syntax.dialect == Dialect::kTrino && !view.declined.empty()) {
      view.declined = "UCX holds only a placeholder for an Athena or Trino view; add a Glue export";
    } else if (!absl::StrContains(properties, "view.catalogAndNamespace.") &&
               !absl::StrContains(properties, "view.default.database")) {
      ++without_database_;
    }
    merger_.add(std::move(view));
  }

  const InputFile& file_;
  Reading& reading_;
  Merger merger_;
  std::size_t without_database_ = 0;
  std::size_t in_other_catalogs_ = 0;
};

}  // namespace

bool is_ucx_tables(const InputFile& file) { return file.has_records(kColumns); }

void read_ucx_tables(const InputFile& file, Reading& reading) {
  TablesReader reader(file, reading);
  read_records(file, kColumns, reading, [&](const Value& row) { reader.read(row); });
  reader.finish();
}

}  // namespace viewshed::sources
