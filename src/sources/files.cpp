#include "sources/files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

#include "base/limits.h"
#include "sources/decoding.h"

namespace viewshed::sources {
namespace {

namespace fs = std::filesystem;

absl::Status last_error() { return absl::InvalidArgumentError(std::generic_category().message(errno)); }

absl::Status too_large() {
  return absl::InvalidArgumentError(
      absl::StrCat("the file is larger than the limit of ", limits::kMaxFileBytes >> 20U, " MiB; split it"));
}

absl::StatusOr<Place> read_stream(std::FILE* stream, std::string name, std::size_t expected_size,
                                  const std::string& encoding) {
  if (expected_size > limits::kMaxFileBytes) return too_large();
  std::string text;
  text.reserve(expected_size);
  std::array<char, std::size_t{1} << 16U> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream)) {
    text.append(block.data(), size);
    if (text.size() > limits::kMaxFileBytes) return too_large();
  }
  if (std::ferror(stream) != 0) return last_error();
  return text_of(std::move(name), std::move(text), encoding);
}

/// Takes a run of digits, without its leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view number = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(number.size());
  while (number.starts_with('0')) number.remove_prefix(1);
  return number;
}

bool is_kept_by_tool(const fs::path& folder) {
  constexpr auto kNames = std::to_array<std::string_view>({".git",
                                                           ".hg",
                                                           ".svn",
                                                           ".idea",
                                                           ".venv",
                                                           ".tox",
                                                           ".terraform",
                                                           ".terragrunt-cache",
                                                           ".ipynb_checkpoints",
                                                           ".mypy_cache",
                                                           ".pytest_cache",
                                                           ".ruff_cache",
                                                           ".gradle",
                                                           ".m2",
                                                           ".databricks",
                                                           ".history",
                                                           "__pycache__",
                                                           "__MACOSX",
                                                           "node_modules",
                                                           "site-packages"});
  return std::ranges::find(kNames, folder.filename().string()) != kNames.end();
}

absl::Status add_folder(const fs::path& folder, bool is_hidden, std::set<fs::path>& entered, FolderListing& listing) {
  std::error_code error;
  if (!entered.insert(fs::canonical(folder, error)).second) return absl::OkStatus();
  std::vector<std::string> names;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  if (error) return absl::InvalidArgumentError(absl::StrCat("cannot read ", folder.string(), ": ", error.message()));
  std::ranges::sort(names, natural_less);
  for (const std::string& name : names) {
    const fs::path path = folder / name;
    const fs::file_status status = fs::status(path, error);
    const bool hides = is_hidden || name.starts_with('.');
    if (is_kept_by_tool(path) || fs::is_other(status)) {
      listing.skipped.push_back(path.string());
    } else if (!fs::is_directory(status)) {
      (hides ? listing.hidden : listing.files).push_back(path.string());
    } else if (absl::Status added = add_folder(path, hides, entered, listing); !added.ok()) {
      return added;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Place> text_of(std::string name, std::string bytes, const std::string& encoding) {
  // Whatever the user's own files are in, these two formats are in UTF-8.
  const bool is_utf8 = name.ends_with(".ipynb") || bytes.starts_with(R"({"record":"viewshed-snapshot")");
  absl::StatusOr<std::string> text = decode(std::move(bytes), is_utf8 ? "" : encoding);
  if (!text.ok()) return text.status();
  return Place::whole(std::move(name), *std::move(text));
}

absl::StatusOr<Place> read_text(const std::string& path, const std::string& encoding) {
  if (path == "-") return read_stream(stdin, "<stdin>", 0, encoding);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) return last_error();
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(path, no_size);
  return read_stream(file.get(), path, no_size ? 0 : size, encoding);
}

absl::StatusOr<FolderListing> list_folder(const fs::path& folder) {
  FolderListing listing;
  std::set<fs::path> entered;
  if (absl::Status added = add_folder(folder, false, entered, listing); !added.ok()) return added;
  return listing;
}

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view first = a;
  std::string_view second = b;
  while (!first.empty() && !second.empty()) {
    const auto x = static_cast<unsigned char>(absl::ascii_tolower(static_cast<unsigned char>(first.front())));
    const auto y = static_cast<unsigned char>(absl::ascii_tolower(static_cast<unsigned char>(second.front())));
    if (absl::ascii_isdigit(x) && absl::ascii_isdigit(y)) {
      const std::string_view m = take_number(first);
      const std::string_view n = take_number(second);
      if (m != n) return std::pair(m.size(), m) < std::pair(n.size(), n);
    } else if (x != y) {
      return x < y;
    } else {
      first.remove_prefix(1);
      second.remove_prefix(1);
    }
  }
  return first.size() != second.size() ? first.empty() : a < b;
}

}  // namespace viewshed::sources
