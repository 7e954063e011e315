#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <ostream>
#include <streambuf>
#include <string>

#include "draft.h"

namespace viewshed::cli {

/// Passes writes on, and keeps the cause of the first that fails: it may be on another thread, whose `errno` is lost.
class CauseKeeper : public std::streambuf {
 public:
  explicit CauseKeeper(std::streambuf& next) : next_(next) {}

  [[nodiscard]] int cause() const { return cause_; }

 protected:
  int_type overflow(int_type character) override;
  std::streamsize xsputn(const char* text, std::streamsize size) override;
  int sync() override;

 private:
  bool note(bool succeeded);

  std::streambuf& next_;
  int cause_ = 0;
};

/// Where results go. A regular file appears whole, or stays as it was. Failures throw `std::system_error`.
class Output {
 public:
  /// Standard output if `path` is empty.
  explicit Output(std::string path);

  [[nodiscard]] std::ostream& stream() { return stream_; }
  [[nodiscard]] bool is_terminal() const;

  /// Throws if a write has failed.
  void check();

  /// Flushes, and puts the file in place.
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::filesystem::path destination_;
  std::optional<Draft> draft_;
  std::filebuf file_;
  CauseKeeper keeper_;
  std::ostream stream_{&keeper_};
};

}  // namespace viewshed::cli
