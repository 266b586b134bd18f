#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace rota {

// Durations, counted in YuniKorn's buckets. It takes no lock, so the engine's thread can afford it.
class LatencyHistogram {
 public:
  static constexpr std::array<double, 8> kBoundsInSeconds{0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000};

  void observe(std::chrono::nanoseconds taken) {
    const double seconds = std::chrono::duration<double>(taken).count();
    std::size_t bucket = 0;
    while (bucket < kBoundsInSeconds.size() && seconds > kBoundsInSeconds[bucket]) ++bucket;
    ++counts_[bucket];
    nanoseconds_ += taken.count();
  }

  // Of that bucket alone. The one after the last bound has none.
  std::uint64_t count_in(std::size_t bucket) const { return counts_.at(bucket); }
  double sum_in_seconds() const { return static_cast<double>(nanoseconds_) / 1e9; }

 private:
  std::array<std::atomic<std::uint64_t>, kBoundsInSeconds.size() + 1> counts_{};
  std::atomic<std::int64_t> nanoseconds_ = 0;
};

// What the daemon measures about itself, since its start. Any thread may write or read any of it.
struct DaemonStatistics {
  LatencyHistogram turn;       // A turn of the loop, with its commit.
  LatencyHistogram bind;       // From sending a bind to its answer.
  LatencyHistogram watch_lag;  // For each turn, how long its oldest watch event had waited since it arrived.
  std::atomic<std::uint64_t> bind_errors = 0;     // Binds with any answer but success, or none.
  std::atomic<std::uint64_t> request_errors = 0;  // Other writes to the API server that failed.
  std::atomic<std::uint64_t> watch_errors = 0;    // Lists and watches that failed.
  std::atomic<bool> leading = true;               // False on a standby.
};

}  // namespace rota
