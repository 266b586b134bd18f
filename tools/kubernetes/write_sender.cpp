#include "tools/kubernetes/write_sender.h"

#include <algorithm>

#include "replay/log/point.h"

namespace rota {

WriteSender::WriteSender(const ApiServer& server, Reporter reporter, Outlets outlets,
                         std::function<Monotonic::time_point()> deadline, std::stop_token stop)
    : reporter_(std::move(reporter)),
      outlets_(std::move(outlets)),
      deadline_(std::move(deadline)),
      stop_(std::move(stop)),
      connection_(server, stop_) {}

void WriteSender::send(std::vector<Effect> effects) {
  {
    const std::lock_guard lock(mutex_);
    const Monotonic::time_point now = Monotonic::now();
    for (Effect& effect : effects) queue_.push(std::move(effect), now);
  }
  connection_.wake();
}

void WriteSender::limit(RateLimit limit) {
  {
    const std::lock_guard lock(mutex_);
    queue_.limit(limit);
  }
  connection_.wake();
}

void WriteSender::run() {
  while (true) {
    start_writes();
    // Only advance() sends, so this is checked right before it: fetching a credential may have taken long.
    const Monotonic::time_point now = Monotonic::now();
    if (stop_.stop_requested() || now >= deadline_()) break;
    const std::vector<ApiConnection::Finished> finished = connection_.advance();
    if (finished.empty()) {
      // While a third of the replies gather, the rest keep the server busy.
      connection_.wait(time_to_next_chance(), in_flight_.size() / 3);
    } else {
      answer(finished);
    }
  }
  connection_.abandon("stopped");
}

void WriteSender::start_writes() {
  while (true) {
    std::unique_lock lock(mutex_);
    const Monotonic::time_point now = Monotonic::now();
    const std::optional<WriteQueue::Write> write = queue_.pop(now);
    lock.unlock();
    if (!write) return;
    const Time decided = wall_clock() - std::chrono::floor<Duration>(now - write->queued);
    in_flight_[++last_tag_] = {write->effect.ticket, lane_of(write->effect.action), now};
    connection_.start(last_tag_, request_for(write->effect.action, reporter_, decided));
  }
}

void WriteSender::answer(const std::vector<ApiConnection::Finished>& finished) {
  const Monotonic::time_point now = Monotonic::now();
  DaemonStatistics& statistics = outlets_.statistics;
  std::vector<Input> answers;
  for (const auto& [tag, reply] : finished) {
    const InFlight write = in_flight_.extract(tag).mapped();
    Answered answered = answer_from(write.ticket, reply);
    if (write.lane == WriteLane::Bind) statistics.bind.observe(now - write.started);
    if (answered.verdict != Verdict::Done) {
      ++(write.lane == WriteLane::Bind ? statistics.bind_errors : statistics.request_errors);
    }
    if (answered.verdict == Verdict::Unknown || answered.verdict == Verdict::Refused) {
      constexpr auto kDoing = names("bind a pod", "write a ResourceClaim", "write a ResourceClaim",
                                    "change a pod or a volume", "set a pod's condition", "post an Event");
      outlets_.troubles.request_failed(kDoing.at(index_of(write.lane)), reply);
    }
    if (answered.verdict == Verdict::Done) outlets_.troubles.request_worked();
    if (write.ticket != 0) answers.emplace_back(std::move(answered));
    const std::lock_guard lock(mutex_);
    queue_.finished(write.lane, now);
  }
  if (!answers.empty()) outlets_.deliver(std::move(answers));
}

Duration WriteSender::time_to_next_chance() {
  const Monotonic::time_point deadline = deadline_();
  const std::lock_guard lock(mutex_);
  return time_until(std::min(queue_.next_chance(Monotonic::now()).value_or(deadline), deadline));
}

}  // namespace rota
