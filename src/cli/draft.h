#pragma once

#include <array>
#include <csignal>
#include <string>

namespace viewshed::cli {

inline constexpr std::array kEndingSignals = {SIGHUP, SIGINT, SIGTERM};

/// Removes a file when it is destroyed, or if Ctrl-C or `kill` ends the program first. Only one exists at a time.
class Draft {
 public:
  explicit Draft(std::string path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// For a program that must end at once. Safe in a signal handler.
  static void remove_now();

 private:
  std::string path_;
  std::array<void (*)(int), kEndingSignals.size()> earlier_handlers_{};
};

}  // namespace viewshed::cli
