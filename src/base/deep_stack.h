#pragma once

#include <absl/functional/function_ref.h>

namespace viewshed {

/// A stack that holds a statement nested to the limit, lent to the calling thread. It costs far less than a thread, and
/// only the pages that are used take memory. For one thread at a time.
class DeepStack {
 public:
  DeepStack();
  DeepStack(const DeepStack&) = delete;
  DeepStack& operator=(const DeepStack&) = delete;
  ~DeepStack();

  /// Rethrows what `work` throws.
  void run(absl::FunctionRef<void()> work);

  /// From within `run`: runs `work` back on the caller's own stack, the only one that a runtime such as the JVM accepts
  /// calls from. Rethrows likewise.
  void run_outside(absl::FunctionRef<void()> work);

 private:
  struct Call;

  void* memory_;
  /// The call of `run` that is under way.
  Call* call_ = nullptr;
};

}  // namespace viewshed
