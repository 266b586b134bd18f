#include "tools/http/reader_pool.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace rota {

ReaderPool::ReaderPool(std::size_t threads, std::size_t longest_line, ThreadClock scheduler)
    : longest_line_(longest_line), scheduler_(std::move(scheduler)) {
  while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { run(stop); });
}

bool ReaderPool::offer(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  if (line_.size() >= longest_line_) return false;
  line_.push_back({std::move(work), std::chrono::steady_clock::now()});
  news_.notify_one();
  return true;
}

void ReaderPool::run(const std::stop_token& stop) {
  become_reader_thread();
  const Pacer pacer(scheduler_, clock_of_this_thread(), [](auto length) { std::this_thread::sleep_for(length); });
  std::unique_lock lock(mutex_);
  while (news_.wait(lock, stop, [this] { return !line_.empty(); }) && !stop.stop_requested()) {
    Job job = std::move(line_.front());
    line_.pop_front();
    lock.unlock();
    scheduler_ ? pacer.run(job.work, std::chrono::steady_clock::now() - job.offered, stop) : job.work();
    job.work = nullptr;
    lock.lock();
  }
}

void become_reader_thread() {
  constexpr int kNiceness = 10;
  pthread_setname_np(pthread_self(), "rota-reader");
  // On Linux each thread has a priority of its own.
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kNiceness);
}

}  // namespace rota
