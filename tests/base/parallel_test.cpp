#include "base/parallel.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace viewshed {
namespace {

TEST(ParallelFor, VisitsEachIndexOnce) {
  std::vector<int> visits(1001);
  parallel_for(visits.size(), 4, [&](std::size_t i) { ++visits[i]; });
  EXPECT_EQ(visits, std::vector<int>(1001, 1));
}

TEST(ParallelFor, LeavesEachThreadFreeToUseTheCallersCores) {
  const auto usable_cores = [] {
    cpu_set_t cores;
    EXPECT_EQ(sched_getaffinity(0, sizeof cores, &cores), 0);
    return CPU_COUNT(&cores);
  };
  const int before = usable_cores();
  const std::thread::id caller = std::this_thread::get_id();
  for (int round = 0; round < 50; ++round) {
    std::atomic<bool> has_helped = false;
    parallel_for(64, 2, [&](std::size_t) {
      if (std::this_thread::get_id() != caller) has_helped = true;
      while (!has_helped) std::this_thread::yield();
      EXPECT_EQ(usable_cores(), before);
    });
  }
  EXPECT_EQ(usable_cores(), before);
}

TEST(ParallelFor, PassesOnAFailure) {
  const auto fail_once = [](std::size_t i) {
    if (i == 900) throw std::runtime_error("failed");
  };
  EXPECT_THROW(parallel_for(1000, 4, fail_once), std::runtime_error);
}

}  // namespace
}  // namespace viewshed
