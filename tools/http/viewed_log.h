#pragma once

#include <mutex>
#include <shared_mutex>
#include <span>

#include "replay/log/event_listener.h"
#include "tools/http/waypoints.h"

namespace rota {

// A log that this process only reads, and the state at its end. One thread calls catch_up(), and any the rest.
class ViewedLog {
 public:
  // Throws what the reader does.
  explicit ViewedLog(LogReader log);

  LogReader reader() const;
  // The time of its last frame.
  Time end() const;

  // Like Follower::read().
  template <typename Look>
  auto read(Look&& look) const {
    const std::shared_lock lock(state_mutex_);
    return look(static_cast<const State&>(state_));
  }
  State state_at(const LogReader& log, Seq seq) const { return waypoints_.state_at(log, seq); }

  // Folds what a writer has added. If it cannot be read, it throws StorageError or BucketError and stays usable. After
  // any other exception, such as an InputError for another log in the same place, it is of no use.
  void catch_up(std::span<EventListener* const> listeners);

 private:
  mutable Waypoints waypoints_;
  mutable std::mutex log_mutex_;
  LogReader log_;  // Never behind the state.
  mutable std::shared_mutex state_mutex_;
  State state_;
};

}  // namespace rota
