#include "replay/replica/status.h"

#include <spdlog/spdlog.h>

namespace rota {
namespace {

constexpr std::chrono::seconds kMostHealthyLag(10);
constexpr std::chrono::minutes kWarnAgainAfter(5);

}  // namespace

ReplicaStatus::Reading ReplicaStatus::read() const {
  const std::scoped_lock lock(mutex_);
  Reading reading = reading_;
  reading.lag = std::chrono::floor<Duration>(Clock::now() - level_at_);
  return reading;
}

std::string ReplicaStatus::fault() const {
  const Reading reading = read();
  if (reading.trouble.empty() && reading.lag <= kMostHealthyLag) return "";
  return fmt::format("{} (the lag is {})", reading.trouble.empty() ? url_ + " is slow" : reading.trouble,
                     format_duration(std::chrono::floor<std::chrono::seconds>(reading.lag)));
}

void ReplicaStatus::note_shipped(Seq seq) {
  const std::scoped_lock lock(mutex_);
  reading_.shipped = seq;
}

void ReplicaStatus::note_level(Clock::time_point moment) {
  const std::scoped_lock lock(mutex_);
  if (trouble_warned_) spdlog::info("the replica in {} is level again", url_);
  trouble_warned_.reset();
  reading_.trouble.clear();
  reading_.was_level = true;
  level_at_ = moment;
}

void ReplicaStatus::note_trouble(std::string trouble) {
  const std::scoped_lock lock(mutex_);
  ++reading_.errors;
  // Only the start tells two troubles apart: the rest may name another key each time.
  const auto kind_of = [](std::string_view text) { return text.substr(0, text.find(':')); };
  if (kind_of(trouble) != kind_of(reading_.trouble)) trouble_warned_.reset();
  if (is_due(trouble_warned_)) spdlog::warn("{}", trouble);
  reading_.trouble = std::move(trouble);
}

void ReplicaStatus::note_mishap(const std::string& mishap) {
  const std::scoped_lock lock(mutex_);
  ++reading_.errors;
  if (is_due(mishap_warned_)) spdlog::warn("{}", mishap);
}

bool ReplicaStatus::is_due(std::optional<Clock::time_point>& warned) {
  if (warned && Clock::now() - *warned < kWarnAgainAfter) return false;
  warned = Clock::now();
  return true;
}

}  // namespace rota
