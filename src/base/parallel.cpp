#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/limits.h"

namespace viewshed {
namespace {

// Fewer items than this are done sooner than a thread starts.
constexpr std::size_t kItemsPerThread = 16;
// The work is dealt out in at least this many turns, so that no thread waits long for the last.
constexpr std::size_t kFewestTurns = 512;
constexpr std::size_t kMostItemsPerTurn = 16;

/// std::thread cannot size its stack.
class DeepThread {
 public:
  explicit DeepThread(absl::FunctionRef<void()> work) : work_(work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, limits::kWorkerStackBytes);
    const int error = pthread_create(&thread_, &attributes, &DeepThread::run, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  DeepThread(const DeepThread&) = delete;
  DeepThread& operator=(const DeepThread&) = delete;
  ~DeepThread() {
    if (!joined_) pthread_join(thread_, nullptr);
  }

  /// Linux may queue a new thread behind its busy parent for milliseconds, though another core is idle. This moves it
  /// off the caller's core once, and leaves it as free as it was. It is only a hint, so a refusal is ignored.
  void leave_callers_core() {
    const std::scoped_lock lock(mutex_);
    const int core = sched_getcpu();
    cpu_set_t allowed;
    if (has_started_ || core < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (pthread_setaffinity_np(thread_, sizeof others, &others) == 0)
      pthread_setaffinity_np(thread_, sizeof allowed, &allowed);
  }

  void join() {
    pthread_join(thread_, nullptr);
    joined_ = true;
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static void* run(void* argument) {
    auto& self = *static_cast<DeepThread*>(argument);
    try {
      {
        const std::scoped_lock lock(self.mutex_);
        self.has_started_ = true;
      }
      self.work_();
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return nullptr;
  }

  absl::FunctionRef<void()> work_;
  pthread_t thread_{};
  std::mutex mutex_;
  bool has_started_ = false;
  bool joined_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void parallel_for(std::size_t count, unsigned threads, absl::FunctionRef<void(std::size_t)> work) {
  std::atomic<std::size_t> next = 0;
  const std::size_t turn = std::clamp<std::size_t>(count / kFewestTurns, 1, kMostItemsPerTurn);
  const auto drain = [&] {
    for (std::size_t begin = 0; (begin = next.fetch_add(turn)) < count;) {
      for (std::size_t i = begin; i < std::min(count, begin + turn); ++i) work(i);
    }
  };
  const std::size_t useful = count / kItemsPerThread;
  if (threads == 0 && useful > 1) threads = std::thread::hardware_concurrency();
  std::list<DeepThread> helpers;
  for (std::size_t i = 1; i < std::min<std::size_t>(threads, useful); ++i)
    helpers.emplace_back(drain).leave_callers_core();
  drain();
  for (DeepThread& helper : helpers) helper.join();
}

void run_on_deep_stack(absl::FunctionRef<void()> work) { DeepThread(work).join(); }

void free_on_deep_stack(absl::FunctionRef<void()> work) noexcept {
  try {
    run_on_deep_stack(work);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the members are then freed on the caller's stack.
  }
}

}  // namespace viewshed
