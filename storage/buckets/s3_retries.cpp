#include "storage/buckets/s3_retries.h"

#include <algorithm>
#include <array>
#include <condition_variable>

#include "storage/buckets/s3_replies.h"

namespace rota::buckets {
namespace {

constexpr std::array kPassingStatuses{408, 429, 500, 502, 503, 504};
constexpr std::array kPassingCodes{
    "ConditionalRequestConflict", "OperationAborted", "RequestTimeout", "SlowDown", "Throttling",
    "IDPCommunicationError"};

bool may_pass(const Reply& reply) {
  return reply.is_connection_broken || std::ranges::count(kPassingStatuses, reply.status) > 0 ||
         std::count(kPassingCodes.begin(), kPassingCodes.end(), error_in(reply).code) > 0;
}

void pause_unless_stopped(std::chrono::milliseconds pause, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
}

}  // namespace

Reply send_with_retries(Connections& connections, Request request, const std::stop_token& stop) {
  const Patience& patience = connections.settings().patience;
  std::chrono::milliseconds pause = patience.first_pause;
  for (int tries = 1;; ++tries, pause *= 2) {
    Reply reply = connections.send(request, stop);
    if (tries >= patience.tries || !may_pass(reply)) return reply;
    // A server that refuses a large body hangs up in the middle of it, and its reply may be lost in the reset.
    if (reply.is_connection_broken) request.asks_before_sending = true;
    pause_unless_stopped(pause, stop);
  }
}

}  // namespace rota::buckets
