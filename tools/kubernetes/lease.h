#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "engine/model/ids.h"
#include "tools/kubernetes/api_client.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {

// The Lease says which log its holder writes and how far, so that a successor can tell what its own log lacks.
struct LeasedLog {
  std::string id;
  Seq head = 0;
  // With a replica, others may have written to this log too.
  bool has_replica = false;
  std::optional<std::string> last_writer;  // See replay/replica/last_writer.h.
};

struct LeaseOptions {
  std::string name_space;
  std::string name;
  std::string identity;  // Unique to this process and its data directory.
  Duration duration{};
  std::function<LeasedLog()> log;
  std::function<Monotonic::time_point()> now = Monotonic::now;
};

// What a candidate does about its log while it waits. Both are optional.
struct Candidacy {
  // Called each time that the Lease is free. It may take a while, and says whether to try for it.
  std::function<bool()> prepare;
  // Called after each look that has not won it.
  std::function<void()> stand_by;
};

// Elects one writer through a Kubernetes Lease. No step compares two machines' clocks, or reads the date.
// The methods that take a client must not run at the same time. Any thread may call the rest.
class Lease {
 public:
  // `troubles` must outlive it.
  Lease(LeaseOptions options, TroubleLog& troubles);

  // Blocks until we hold it. Returns false if the client is told to stop first.
  bool acquire(ApiClient& client, const Candidacy& candidacy = {});
  // Renews it until the deadline passes or the client is told to stop.
  void keep(ApiClient& client);
  // Lets a successor take over at once, if we are the holder. Tries once.
  void release(ApiClient& client);
  // The id of the log that it names, or empty. Unset if it cannot be read. Tries once.
  std::optional<std::string> named_log(ApiClient& client);

  // When we must have stopped writing, which is a third of the duration before anyone else may start. Once it has
  // passed, only acquire() moves it.
  Monotonic::time_point deadline() const;
  bool is_held() const;
  // When someone else may start.
  Monotonic::time_point expiry() const { return deadline() + options_.duration / 3; }
  // Whether acquire() is waiting for another holder.
  bool stands_by() const { return stands_by_; }
  // Whoever else was last seen to hold it. Empty if nobody was, or we have held it since.
  std::string other_holder() const;
  const std::string& identity() const { return options_.identity; }

  // After acquire(): whether someone has scheduled, since our log's last event, without writing to our log.
  bool owes_gap() const { return owes_gap_; }
  // The sequence number of that Gap in a log with a replica. No other term has used it, or any above it.
  Seq term_start() const { return term_start_; }
  // Likewise: the last holder's last renewal, if our log has all that it had then. Else the epoch.
  Time log_whole_until() const { return log_whole_until_; }
  void gap_recorded() { owes_gap_ = false; }
  // Before release(): our log has turned out not to be the one that goes on.
  void disown_log() { owes_gap_ = true; }

 private:
  enum class Attempt : std::uint8_t { Held, Taken, Failed };

  // Unset after a failure. Null if there is no Lease.
  std::optional<YamlNode> read(ApiClient& client);
  bool try_to_acquire(ApiClient& client, const std::function<bool()>& prepare);
  Attempt renew(ApiClient& client);
  // `first` is false for a renewal.
  Attempt write(ApiClient& client, YamlNode record, bool first);
  bool is_free(const YamlNode& record);
  bool shows_unlogged_history(const YamlNode& record, const LeasedLog& log) const;
  bool may_hide_unshipped_history(const YamlNode& record, const LeasedLog& log) const;
  void sign(YamlNode& record) const;
  Attempt failed(ApiClient& client, std::string_view doing, const ApiReply& reply);
  ApiReply send(ApiClient& client, const char* method, std::string body = {}) const;

  LeaseOptions options_;
  TroubleLog& troubles_;
  std::atomic<bool> owes_gap_ = false;
  std::atomic<bool> stands_by_ = false;
  std::atomic<Seq> term_start_ = 0;  // The highest that we have seen or chosen.
  Time log_whole_until_;
  Duration retry_after_{};

  std::string seen_version_;       // Of the record that another holder last wrote.
  Monotonic::time_point free_at_;  // If that record has not changed by then.

  mutable std::mutex mutex_;
  Monotonic::time_point deadline_;
  std::string seen_holder_;  // Those who take a client may read it without the lock.
};

}  // namespace rota
