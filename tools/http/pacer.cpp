#include "tools/http/pacer.h"

#include <pthread.h>

#include <ctime>

#include "replay/views/interruption.h"

namespace rota {
namespace {

using std::chrono::nanoseconds;

constexpr nanoseconds kNap = std::chrono::milliseconds(20);
// Scheduling is busy if it works for this much in the length of a nap.
constexpr nanoseconds kBusyPartOfNap = kNap / 4;
constexpr nanoseconds kLongestDelay = std::chrono::milliseconds(500);

}  // namespace

ThreadClock clock_of_this_thread() {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  return [clock]() -> nanoseconds {
    timespec used{};  // It stays 0 once the thread has ended.
    clock_gettime(clock, &used);
    return std::chrono::seconds(used.tv_sec) + nanoseconds(used.tv_nsec);
  };
}

void Pacer::run(const std::function<void()>& job, nanoseconds lost, const std::stop_token& stop) const {
  bool is_busy = false;
  for (; lost < kLongestDelay && !stop.stop_requested(); lost += kNap) {
    if (!is_busy) {
      const nanoseconds began = own_();
      if (run_unless_busy(job)) return;
      lost += own_() - began;
    }
    const nanoseconds before = scheduler_();
    sleep_(kNap);
    is_busy = scheduler_() - before >= kBusyPartOfNap;
  }
  job();
}

bool Pacer::run_unless_busy(const std::function<void()>& job) const {
  nanoseconds worked = own_();
  nanoseconds scheduled = scheduler_();
  return run_unless_interrupted(job, [&] {
    if (scheduler_() - scheduled >= kBusyPartOfNap) return true;
    if (own_() - worked >= kNap) {
      worked = own_();
      scheduled = scheduler_();
    }
    return false;
  });
}

}  // namespace rota
