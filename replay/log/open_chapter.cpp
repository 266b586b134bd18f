#include "replay/log/open_chapter.h"

namespace rota::chronicle {
namespace {

// The follower may be waiting for this very reader to let go of its state.
constexpr std::chrono::seconds kPatienceWithFollower{10};

}  // namespace

void OpenChapter::expect() {
  const std::scoped_lock lock(mutex_);
  is_followed_ = true;
}

void OpenChapter::open(const State& state) {
  const std::scoped_lock lock(mutex_);
  chapter_.emplace(state);
  progress_.notify_all();
}

void OpenChapter::before_event(const State& state, Seq seq, const Event& event) {
  const std::scoped_lock lock(mutex_);
  chapter_->before_event(state, seq, event);
}

void OpenChapter::after_event(const State& state, Seq seq, const Event& event) {
  const std::scoped_lock lock(mutex_);
  chapter_->after_event(state, seq, event);
}

void OpenChapter::after_frame(const State& state) {
  const std::scoped_lock lock(mutex_);
  chapter_->after_frame(state);
  progress_.notify_all();
}

void OpenChapter::close() {
  const std::scoped_lock lock(mutex_);
  is_followed_ = false;
  chapter_.reset();
  progress_.notify_all();
}

std::optional<Passage> OpenChapter::read(std::string_view section, Seq last) const {
  std::unique_lock lock(mutex_);
  const auto is_ready = [&] { return chapter_ && chapter_->last() >= last; };
  progress_.wait_for(lock, kPatienceWithFollower, [&] { return !is_followed_ || is_ready(); });
  if (!is_ready()) return std::nullopt;
  return Passage{chapter_->after(), last, std::make_shared<const std::string>(chapter_->section(section))};
}

void OpenChapter::turn(const State& state, const std::function<void(const Chapter&)>& store) {
  const std::scoped_lock lock(mutex_);
  if (!chapter_ || chapter_->last() != state.seq || chapter_->is_within_frame()) return;
  store(*chapter_);
  chapter_.emplace(state);
}

}  // namespace rota::chronicle
