#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include "replay/log/log_reader.h"

namespace rota {

// Snapshots in memory, for a log that has too few and cannot be given more: another release's are of no use, and old
// ones are thinned out. They are left along the way of each replay, so a long stretch is replayed only once.
// Any thread may use it.
class Waypoints {
 public:
  // They are `spacing` events apart, and twice as far each time that they outgrow `most_bytes`.
  explicit Waypoints(Seq spacing = 100'000, std::size_t most_bytes = std::size_t{256} << 20U)
      : spacing_(spacing), most_bytes_(most_bytes) {}

  // `seq` is the end of a frame, or the base. Each call must be about the same log. Throws what its reader does.
  State state_at(const LogReader& log, Seq seq);

  std::size_t bytes() const { return bytes_; }

 private:
  State nearest_start(const LogReader& log, Seq seq) const;
  void keep(const State& state);

  std::mutex mutex_;  // Guards the rest.
  Seq spacing_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::map<Seq, std::string> snapshots_;
};

}  // namespace rota
