#include "draft.h"

#include <unistd.h>

#include <atomic>
#include <utility>

namespace viewshed::cli {
namespace {

std::atomic<const char*> draft_path = nullptr;

void remove_draft_and_end(int signal) {
  Draft::remove_now();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void Draft::remove_now() {
  if (const char* path = draft_path) unlink(path);
}

Draft::Draft(std::string path) : path_(std::move(path)) {
  draft_path = path_.c_str();
  for (std::size_t i = 0; i < kEndingSignals.size(); ++i) {
    earlier_handlers_[i] = std::signal(kEndingSignals[i], remove_draft_and_end);
    // As under nohup.
    if (earlier_handlers_[i] == SIG_IGN) std::signal(kEndingSignals[i], SIG_IGN);
  }
}

Draft::~Draft() {
  unlink(path_.c_str());
  for (std::size_t i = 0; i < kEndingSignals.size(); ++i) std::signal(kEndingSignals[i], earlier_handlers_[i]);
  draft_path = nullptr;
}

}  // namespace viewshed::cli
