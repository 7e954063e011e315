#include "folder.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <set>
#include <stdexcept>
#include <system_error>

#include "draft.h"

namespace viewshed::cli {
namespace {

/// Lists the files of the plan, a path a line.
constexpr std::string_view kManifest = ".viewshed-plan";

/// Makes Ctrl-C and `kill` wait, so that a folder never holds parts of two plans.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : kEndingSignals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &earlier_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

class Staging {
 public:
  explicit Staging(const std::filesystem::path& folder) {
    std::string name = folder / ".viewshed-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
    path_ = name;
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  void write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream file(path_ / name, std::ios::binary);
    file << text;
    file.close();
    if (!file) throw std::system_error(errno, std::generic_category());
  }

  void put_in_place(const std::filesystem::path& name) const {
    std::filesystem::rename(path_ / name, path_.parent_path() / name);
  }

 private:
  std::filesystem::path path_;
};

/// The folder may have come from someone else, so only what truly lies in it counts.
std::set<std::filesystem::path> earlier_files(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> names;
  std::ifstream manifest(folder / kManifest);
  const std::filesystem::path root = std::filesystem::canonical(folder);
  for (std::string line; std::getline(manifest, line);) {
    if (line.ends_with('\r')) line.pop_back();
    const std::filesystem::path name(line);
    if (name.is_relative() && std::filesystem::is_regular_file(root / name) &&
        std::filesystem::canonical(root / name) == root / name) {
      names.insert(name);
    }
  }
  return names;
}

/// Throws if writing `name` would replace something, or lead out of the folder.
void check_is_free(const std::filesystem::path& folder, const std::filesystem::path& name) {
  for (std::filesystem::path part = name; !part.empty(); part = part.parent_path()) {
    const std::filesystem::file_status status = std::filesystem::symlink_status(folder / part);
    if (!std::filesystem::exists(status) || (part != name && std::filesystem::is_directory(status))) continue;
    throw std::runtime_error((folder / part).string() + " is not of an earlier plan; move it, or give another folder");
  }
}

void replace_plan(const std::filesystem::path& folder, std::span<const Plan::File> files) {
  std::filesystem::create_directories(folder);
  std::set<std::filesystem::path> stale = earlier_files(folder);
  const Staging staging(folder);
  std::string manifest;
  for (const Plan::File& file : files) {
    if (stale.erase(file.path) == 0) check_is_free(folder, file.path);
    staging.write(file.path, file.text);
    manifest += file.path + '\n';
  }
  staging.write(kManifest, manifest);
  // In this order the manifest lists all the plans' files at every moment, so a run that is killed can be repeated.
  for (std::filesystem::path name : stale) {
    std::error_code is_not_empty;
    while (!name.empty() && std::filesystem::remove(folder / name, is_not_empty)) name = name.parent_path();
  }
  staging.put_in_place(kManifest);
  for (const Plan::File& file : files) {
    std::filesystem::create_directories((folder / file.path).parent_path());
    staging.put_in_place(file.path);
  }
}

}  // namespace

void write_folder(const std::filesystem::path& folder, std::span<const Plan::File> files) {
  const HeldSignals held;
  try {
    replace_plan(folder, files);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write the folder " + folder.string());
  }
}

}  // namespace viewshed::cli
