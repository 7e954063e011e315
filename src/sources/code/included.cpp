#include "sources/code/included.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "sources/files.h"
#include "sources/formats/json.h"

namespace viewshed::sources::code {
namespace {

constexpr std::size_t kLongestNotebookPath = 1024;

std::string_view path_among(std::string_view arguments) {
  if (arguments.starts_with('"') || arguments.starts_with('\'')) {
    return arguments.substr(1, arguments.find(arguments[0], 1) - 1);
  }
  return arguments.substr(0, arguments.find_first_of(" \t\r\n"));
}

/// A path in the workspace starts with folders that a checkout does not have, so each of its ends is tried under each
/// folder above the caller. The longest end comes first, and the only source of that name last.
std::vector<std::filesystem::path> places_of(std::string_view path, const std::filesystem::path& folder) {
  if (path.starts_with('.')) return {folder / path};
  std::vector<std::filesystem::path> places;
  for (std::string_view end = absl::StripPrefix(path, "/"); !end.empty();
       end.remove_prefix(std::min(end.find('/'), end.size() - 1) + 1)) {
    for (std::filesystem::path above = folder;; above = above.parent_path()) {
      places.push_back(above / end);
      if (above == above.parent_path()) break;
    }
  }
  places.push_back("**" / std::filesystem::path(path).filename());
  return places;
}

}  // namespace

std::optional<InputFile> open_included(const InputFile& run, std::string_view caller, std::string_view arguments) {
  const std::string_view path = path_among(arguments);
  if (!run.open_source || path.empty() || path.size() > kLongestNotebookPath) return std::nullopt;
  for (const std::filesystem::path& place : places_of(path, std::filesystem::path(caller).parent_path())) {
    for (const std::string_view ending : {"", ".py", ".sql", ".scala", ".ipynb", ".r", ".R"}) {
      const std::filesystem::path whole = normal_path(absl::StrCat(place.string(), ending));
      std::optional<Place> text = run.open_source(whole.string());
      if (!text) continue;
      InputFile file{.text = *std::move(text), .extension = absl::AsciiStrToLower(whole.extension().string())};
      // A fault in it is reported where it is read on its own.
      if (file.extension == ".ipynb") {
        read_json(file.text, [&file](Value json) {
          file.json = std::move(json);
          return false;
        });
      }
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace viewshed::sources::code
