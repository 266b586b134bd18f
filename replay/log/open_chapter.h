#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string_view>

#include "replay/log/chapter.h"
#include "replay/log/chronicle.h"

namespace rota::chronicle {

// The chapter since the last snapshot, which a follower writes and any thread may read. So a daemon needs no further
// state to know its newest frames, and folds none twice to store their chapter.
class OpenChapter : public EventListener {
 public:
  // A follower calls these, in this order. From expect() to close(), readers wait for it.
  void expect();
  void open(const State& state);
  void before_event(const State& state, Seq seq, const Event& event) override;
  void after_event(const State& state, Seq seq, const Event& event) override;
  void after_frame(const State& state) override;
  void close();

  // Waits until it reaches `last`. Unset if there is no follower, or if that is held up.
  std::optional<Passage> read(std::string_view section, Seq last) const;

  // Calls `store` with the chapter if it ends at `state`, and then opens the next. Only the follower's own call can
  // find that so while it is at work.
  void turn(const State& state, const std::function<void(const Chapter&)>& store);

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable progress_;
  bool is_followed_ = false;
  std::optional<Chapter> chapter_;
};

}  // namespace rota::chronicle
