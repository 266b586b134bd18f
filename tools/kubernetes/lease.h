#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "engine/model/ids.h"
#include "tools/kubernetes/api_client.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {

struct LeaseOptions {
  std::string name_space;
  std::string name;
  std::string identity;  // Unique to this process.
  Duration duration{};
  // The Lease says which log its holder writes and how far, so that a successor can tell what its own log lacks.
  std::string log_id;
  std::function<Seq()> log_head;
  std::function<Monotonic::time_point()> now = Monotonic::now;
};

// Elects one writer through a Kubernetes Lease. No step compares two machines' clocks, or reads the date.
// acquire(), keep() and release() must not run at the same time. Any thread may call the rest.
class Lease {
 public:
  // `troubles` must outlive it.
  Lease(LeaseOptions options, TroubleLog& troubles);

  // Blocks until we hold it. Returns false if the client is told to stop first.
  bool acquire(ApiClient& client);
  // Renews it until the deadline passes or the client is told to stop.
  void keep(ApiClient& client);
  // Lets a successor take over at once, if we are the holder. Tries once.
  void release(ApiClient& client);

  // When we must have stopped writing, which is a third of the duration before anyone else may start. Once it has
  // passed, only acquire() moves it.
  Monotonic::time_point deadline() const;
  bool is_held() const;

  // After acquire(): whether someone has scheduled, since our log's last event, without writing to our log.
  bool owes_gap() const { return owes_gap_; }
  void gap_recorded() { owes_gap_ = false; }

 private:
  enum class Attempt : std::uint8_t { Held, Taken, Failed };

  // `first` is false for a renewal.
  Attempt try_to_hold(ApiClient& client, bool first);
  bool is_free(const YamlNode& record);
  bool shows_unlogged_history(const YamlNode& record) const;
  void sign(YamlNode& record) const;
  Attempt failed(ApiClient& client, std::string_view doing, const ApiReply& reply);
  ApiReply send(ApiClient& client, const char* method, std::string body = {}) const;

  LeaseOptions options_;
  TroubleLog& troubles_;
  std::atomic<bool> owes_gap_ = false;
  Duration retry_after_{};

  std::string seen_version_;  // Of the record that another holder last wrote.
  std::string seen_holder_;
  Monotonic::time_point free_at_;  // If that record has not changed by then.

  mutable std::mutex mutex_;
  Monotonic::time_point deadline_;
};

}  // namespace rota
