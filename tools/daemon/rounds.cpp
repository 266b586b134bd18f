#include "tools/daemon/rounds.h"

#include <chrono>

namespace rota {
namespace {

constexpr Duration kHurriedInterval = std::chrono::milliseconds(100);
constexpr Duration kPatienceCheck = std::chrono::milliseconds(20);

}  // namespace

Rounds::Rounds(Duration interval, Step step, Ending& ending)
    : thread_([this, interval, step = std::move(step), &ending](const std::stop_token& stop) {
        try {
          run(interval, step, stop);
        } catch (const std::exception&) {
          ending.fail(std::current_exception());
          const std::lock_guard lock(mutex_);
          has_thrown_ = true;
        }
      }) {}

bool Rounds::hurry(const std::function<bool()>& is_patient) {
  std::unique_lock lock(mutex_);
  awaited_ = started_ + 1;
  changed_.notify_all();
  while (succeeded_ < awaited_ && !has_thrown_ && is_patient()) changed_.wait_for(lock, kPatienceCheck);
  return succeeded_ >= std::exchange(awaited_, 0);
}

void Rounds::run(Duration interval, const Step& step, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t round = ++started_;
    lock.unlock();
    const bool has_succeeded = step(stop);
    lock.lock();
    if (has_succeeded) succeeded_ = round;
    changed_.notify_all();
    const Duration pause = awaited_ > succeeded_ ? kHurriedInterval : interval;
    changed_.wait_until(lock, stop, start + pause, [&] { return awaited_ > round; });
  }
}

}  // namespace rota
