#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "storage/buckets/s3_connections.h"
#include "storage/buckets/s3_replies.h"

namespace rota::buckets {

// The keys to sign with: fixed ones, or those lent for a web identity, which are renewed halfway through their life.
// Any thread may use it.
class Credentials {
 public:
  using Clock = std::function<Instant()>;

  explicit Credentials(Connections& connections, Clock now = system_time)
      : connections_(connections), now_(std::move(now)) {}

  // Throws BucketError, which does not name the bucket, if there are none that are still valid.
  Keys current(const std::stop_token& stop);

  // The store no longer knows these keys. False if no others can be had.
  bool replace(const Keys& refused);

 private:
  struct Loan {
    Keys keys;
    Instant expiry;
  };

  static Instant system_time();
  Loan borrow(const WebIdentity& identity, const std::stop_token& stop) const;

  Connections& connections_;
  Clock now_;
  std::mutex mutex_;
  std::condition_variable_any renewal_ended_;
  bool is_renewing_ = false;
  Loan loan_;
  Instant renew_at_;
};

}  // namespace rota::buckets
