#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "engine/model/ids.h"
#include "engine/model/time.h"

namespace rota {

// How a data directory stands to its replica. It logs when trouble begins and ends. Safe on any thread.
class ReplicaStatus {
 public:
  using Clock = std::chrono::steady_clock;

  struct Reading {
    Seq shipped = 0;  // The bucket holds this directory's history up to here.
    Duration lag{};   // Since the two were last known to be level, or since the start.
    bool was_level = false;
    std::uint64_t errors = 0;
    std::string trouble;  // Empty unless the last try failed.
  };

  explicit ReplicaStatus(std::string url) : url_(std::move(url)) {}

  const std::string& url() const { return url_; }
  Reading read() const;
  // What a health check should say. Empty if all is well.
  std::string fault() const;

  void note_shipped(Seq seq);
  // Of what there was at that moment, neither side lacks anything that it should have.
  void note_level(Clock::time_point moment);
  void note_trouble(std::string trouble);
  // For a failure that keeps no frame from the bucket.
  void note_mishap(const std::string& mishap);

 private:
  static bool is_due(std::optional<Clock::time_point>& warned);

  std::string url_;
  mutable std::mutex mutex_;  // Guards the rest.
  Reading reading_;
  Clock::time_point level_at_ = Clock::now();
  std::optional<Clock::time_point> trouble_warned_;
  std::optional<Clock::time_point> mishap_warned_;
};

}  // namespace rota
