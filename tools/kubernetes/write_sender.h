#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <vector>

#include "tools/kubernetes/api_connection.h"
#include "tools/kubernetes/watcher.h"
#include "tools/kubernetes/write_queue.h"
#include "tools/kubernetes/writes.h"

namespace rota {

// Tries each write once, in the order that WriteQueue gives, and delivers its answer.
class WriteSender {
 public:
  // `deadline` says until when writes may be sent. Until it has passed, it may move on.
  WriteSender(const ApiServer& server, Reporter reporter, Outlets outlets,
              std::function<Monotonic::time_point()> deadline, std::stop_token stop);

  // Any thread may call these two.
  void send(std::vector<Effect> effects);
  void limit(RateLimit limit);

  // Until a stop is requested or the deadline passes. Writes that are left get no answer.
  void run();

 private:
  struct InFlight {
    Ticket ticket = 0;
    WriteLane lane{};
    Monotonic::time_point started;
  };

  void start_writes();
  void answer(const std::vector<ApiConnection::Finished>& finished);
  Duration time_to_next_chance();

  Reporter reporter_;
  Outlets outlets_;
  std::function<Monotonic::time_point()> deadline_;
  std::stop_token stop_;
  ApiConnection connection_;
  std::map<ApiConnection::Tag, InFlight> in_flight_;
  ApiConnection::Tag last_tag_ = 0;

  std::mutex mutex_;
  WriteQueue queue_;
};

}  // namespace rota
