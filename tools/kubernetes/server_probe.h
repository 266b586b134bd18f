#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

#include "tools/kubernetes/api_client.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {

// Finds out within seconds whether the API server answers, and tells `troubles`, which must outlive it. Watches cannot:
// one on a quiet server is as silent as one on a frozen server. It sends nothing while nobody asks.
class ServerProbe {
 public:
  ServerProbe(const ApiServer& server, TroubleLog& troubles);

  // Has the server tried again soon. It does not wait, and is safe on any thread.
  void ask();

 private:
  bool await_question(const std::stop_token& stop);
  void run(ApiClient& client, const std::stop_token& stop);

  TroubleLog& troubles_;
  std::mutex mutex_;
  std::condition_variable_any asked_;
  bool is_asked_ = false;
  std::jthread thread_;
};

}  // namespace rota
