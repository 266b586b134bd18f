#pragma once

#include <stop_token>
#include <thread>

namespace rota {

// Turns SIGTERM and SIGINT into a request to stop. Make it before any other thread, since they inherit its signal mask.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::stop_source stop_;
  std::jthread waiter_;
};

}  // namespace rota
