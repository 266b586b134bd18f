#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "tools/http/event_settings.h"
#include "tools/http/event_tally.h"
#include "tools/http/log_source.h"

namespace rota {

// The newest event records, with ids that survive restarts. Until somebody asks for them it only counts, so a daemon
// whose events nobody reads pays no memory for them. Any thread may use it.
class EventFeed : public EventListener {
 public:
  explicit EventFeed(std::filesystem::path marks_file) : marks_file_(std::move(marks_file)) {}

  void before_event(const State& state, Seq seq, const Event& event) override;
  void after_frame(const State& state) override;

  // Both may replay a part of the log, the first time. count() learns the ids, and fill() the records as well.
  void count(const LogSource& source);
  void fill(const LogSource& source);

  // Does nothing before count().
  void save_marks(std::string_view log_id);

  // The rest is for a filled feed.
  // The reply of /ws/v1/events/batch, as it was after the event `until`.
  std::string batch_json(std::string_view log_id, std::uint64_t start, std::uint64_t count, Seq until) const;
  // The id from which `count` records, or all that are kept, lead up to the present.
  std::uint64_t id_before(std::uint64_t count) const;
  // About `bytes` of JSON Lines from the id `next`, which it moves on. Unset if that record is no longer kept.
  std::optional<std::string> lines_from(std::uint64_t& next, std::size_t bytes) const;

 private:
  // These two need `mutex_`.
  void note_start(const State& state, Seq seq);
  void note_config(const State& state);

  std::filesystem::path marks_file_;
  std::mutex replay_mutex_;  // Held throughout count() and fill().
  std::atomic<bool> counted_ = false;
  std::atomic<bool> filled_ = false;

  mutable std::mutex mutex_;  // Guards the rest.
  std::optional<Seq> start_;  // The last event that the listener did not see. Until counted, ids are 0 there.
  EventTally live_;
  Shared<Configuration> config_;
  EventMark saved_;
};

}  // namespace rota
