#include "output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>
#include <utility>

namespace viewshed::cli {
namespace {

namespace fs = std::filesystem;

mode_t mode_for(const fs::file_status& existing) {
  if (fs::exists(existing)) return static_cast<mode_t>(existing.permissions());
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

}  // namespace

CauseKeeper::int_type CauseKeeper::overflow(int_type character) {
  const char byte = traits_type::to_char_type(character);
  return character == traits_type::eof() || xsputn(&byte, 1) == 1 ? traits_type::not_eof(character)
                                                                  : traits_type::eof();
}

std::streamsize CauseKeeper::xsputn(const char* text, std::streamsize size) {
  return note(next_.sputn(text, size) == size) ? size : 0;
}

int CauseKeeper::sync() { return note(next_.pubsync() == 0) ? 0 : -1; }

bool CauseKeeper::note(bool succeeded) {
  if (!succeeded && cause_ == 0) cause_ = errno;
  return succeeded;
}

Output::Output(std::string path) : path_(std::move(path)), keeper_(path_.empty() ? *std::cout.rdbuf() : file_) {
  if (path_.empty()) return;
  std::error_code error;
  const fs::file_status existing = fs::status(path_, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    // A device or a pipe cannot be replaced.
    if (file_.open(path_, std::ios::out | std::ios::binary) == nullptr) fail(errno);
    return;
  }
  destination_ = fs::weakly_canonical(path_, error);
  if (error) fail(error.value());
  std::string draft = destination_.parent_path() / ".viewshed-XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) fail(errno);
  draft_.emplace(draft);
  file_.open(draft, std::ios::out | std::ios::binary);
  fchmod(descriptor, mode_for(existing));
  close(descriptor);
}

bool Output::is_terminal() const { return path_.empty() && isatty(STDOUT_FILENO) != 0; }

void Output::check() {
  if (!stream_) fail(keeper_.cause());
}

void Output::commit() {
  stream().flush();
  check();
  if (path_.empty()) return;
  if (file_.close() == nullptr) fail(errno);
  if (draft_ && std::rename(draft_->path().c_str(), destination_.c_str()) != 0) fail(errno);
  draft_.reset();
}

void Output::fail(int error) const {
  throw std::system_error(error, std::generic_category(), "cannot write " + (path_.empty() ? "the output" : path_));
}

}  // namespace viewshed::cli
