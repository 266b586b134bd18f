#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "replay/log/follower.h"
#include "replay/views/first_wait.h"

namespace rota {

// What the metrics and the health check need from the events since the daemon's start, and the state does not keep.
// Any thread may use it.
class Observations : public EventListener {
 public:
  // How long real pods waited for their first node.
  struct Waits {
    static constexpr std::array<double, 14> kBoundsInSeconds{0.1,  1,     5,     15,    60,     300,    900,
                                                             3600, 14400, 43200, 86400, 172800, 345600, 604800};

    std::array<std::uint64_t, kBoundsInSeconds.size()> within{};  // Cumulative.
    std::uint64_t count = 0;
    double seconds = 0;
  };

  void before_event(const State& state, Seq seq, const Event& event) override;

  // Of the leaves that still exist.
  ByName<Waits> waits_by_queue() const;
  // When something else last bound one of our pods while Rota was scheduling them.
  std::optional<Time> last_bind_by_other() const;

 private:
  void add_wait(const Pod& pod, Duration wait);

  mutable std::mutex mutex_;
  FirstWaits first_waits_;
  ByName<Waits> waits_;
  std::optional<Time> last_bind_by_other_;
};

}  // namespace rota
