#include "base/deep_stack.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <exception>
#include <new>
#include <utility>

#include "base/limits.h"

// Null unless the process runs under AddressSanitizer, which must be told of each change of stack.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace viewshed {
namespace {

namespace context = boost::context;

constexpr std::size_t kGuardBytes = std::size_t{1} << 20U;
constexpr std::size_t kMappedBytes = kGuardBytes + limits::kWorkerStackBytes;

struct StackBounds {
  const void* bottom = nullptr;
  std::size_t bytes = 0;
};

void leaving_stack(void** saved, StackBounds next) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(saved, next.bottom, next.bytes);
}

StackBounds entered_stack(void* saved) {
  StackBounds left;
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(saved, &left.bottom, &left.bytes);
  return left;
}

void move_over(context::fiber& to, StackBounds bounds) {
  void* saved = nullptr;
  leaving_stack(&saved, bounds);
  to = std::move(to).resume();
  entered_stack(saved);
}

/// Lends the same memory to each fiber.
struct LentStack {
  char* bottom;

  [[nodiscard]] context::stack_context allocate() const {
    return {.size = limits::kWorkerStackBytes, .sp = bottom + limits::kWorkerStackBytes};
  }
  static void deallocate(context::stack_context& /*stack*/) {}
};

}  // namespace

struct DeepStack::Call {
  context::fiber caller;
  StackBounds caller_bounds;
  /// What the side that is entered next should do.
  const absl::FunctionRef<void()>* work = nullptr;
  /// An exception cannot pass from one stack to the other.
  std::exception_ptr failure;

  void do_work() noexcept {
    try {
      (*work)();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  void rethrow() {
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
  }
};

DeepStack::DeepStack()
    : memory_(mmap(nullptr, kMappedBytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
  if (memory_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(memory_, kGuardBytes, PROT_NONE);
}

DeepStack::~DeepStack() { munmap(memory_, kMappedBytes); }

void DeepStack::run(absl::FunctionRef<void()> work) {
  Call call{.work = &work};
  const LentStack stack{static_cast<char*>(memory_) + kGuardBytes};
  context::fiber deep(std::allocator_arg, LentStack(stack), [&call](context::fiber&& caller) {
    call.caller_bounds = entered_stack(nullptr);
    call.caller = std::move(caller);
    call.do_work();
    leaving_stack(nullptr, call.caller_bounds);
    return std::move(call.caller);
  });
  call_ = &call;
  const StackBounds bounds{stack.bottom, limits::kWorkerStackBytes};
  for (move_over(deep, bounds); deep; move_over(deep, bounds)) call.do_work();
  call_ = nullptr;
  call.rethrow();
}

void DeepStack::run_outside(absl::FunctionRef<void()> work) {
  call_->work = &work;
  move_over(call_->caller, call_->caller_bounds);
  call_->rethrow();
}

}  // namespace viewshed
