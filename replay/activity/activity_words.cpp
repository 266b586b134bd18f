#include <fmt/format.h>

#include <algorithm>

#include "replay/activity/activity_item.h"

namespace rota::audit {
namespace {

constexpr std::size_t kMostChangesInSentence = 3;

std::string called(const chronicle::Party& app) {
  if (app.id.empty()) return "another team's work";
  return app.known_as.empty() ? std::string(app.id) : fmt::format("{} ({})", app.id, app.known_as);
}

std::string so_many(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Nothing if the text is empty.
std::string clause_of(std::string_view lead, std::string_view text) {
  return text.empty() ? "" : fmt::format("{}{}", lead, text);
}

std::string length_in_words(const std::optional<Duration>& length) {
  if (!length) return "";
  return format_duration(*length < std::chrono::seconds(1) ? *length
                                                           : std::chrono::round<std::chrono::seconds>(*length));
}

}  // namespace

std::string ActivityItem::message() const {
  const std::string app = called(first_.subject);
  const std::string why = clause_of(": ", first_.reason);
  const std::string length = length_in_words(first_.length);
  const bool is_one = entry_.parts.size() == 1;
  const std::string_view was = is_one ? "was" : "were";
  switch (first_.type) {
    case HappeningType::Preempted:
      return fmt::format("{} {} preempted {}", pods_in_words(), was, preemption_in_words());
    case HappeningType::AppFailed:
      return fmt::format("Application {} failed{}", app, why);
    case HappeningType::AppRejected:
      return fmt::format("Application {} was rejected{}", app, why);
    case HappeningType::PodFailed:
      return fmt::format("{} failed{}", pods_in_words(), why);
    case HappeningType::PodLost:
      return fmt::format("{} {} lost{}", pods_in_words(), was, why);
    case HappeningType::PodRejected:
      return fmt::format("{} {} rejected{}", pods_in_words(), was, why);
    case HappeningType::DevicesUndone:
      return fmt::format("{} could not get {} devices, and went back to waiting{}", pods_in_words(),
                         is_one ? "its" : "their", why);
    case HappeningType::GangBroken:
      return fmt::format("The gang of {} broke{}{}", app, why,
                         is_one ? "" : fmt::format("; and {} more like it", entry_.parts.size() - 1));
    case HappeningType::GangTimedOut:
      return fmt::format("Application {} timed out{}", app, why);
    case HappeningType::TimeLimit:
      return fmt::format("{} reached {} time limit{}", pods_in_words(), is_one ? "its" : "their",
                         is_one ? clause_of(" of ", length) : "");
    case HappeningType::ConfigAccepted:
      return config_in_words();
    case HappeningType::ConfigRefused:
      return fmt::format("A change of the configuration{} was refused{}", clause_of(" by ", first_.actor), why);
    case HappeningType::ConfigRestored:
      return fmt::format("The refused configuration was withdrawn{}", clause_of(" by ", first_.actor));
    case HappeningType::Pause:
    case HappeningType::Resume:
    case HappeningType::Hold:
    case HappeningType::Release:
    case HappeningType::Top:
    case HappeningType::Move:
    case HappeningType::Cancel:
      return command_in_words() + clause_of(" by ", first_.actor) + why;
    case HappeningType::PauseLapsed:
      return fmt::format("The pause of queue {} ran out", first_.subject.queue);
    case HappeningType::HoldLapsed:
      return fmt::format("The hold on {} ran out", app);
    case HappeningType::Away:
      return fmt::format("The daemon was away for {}", length);
    case HappeningType::Unobserved:
      return fmt::format("The observer was away for {}", length);
    case HappeningType::BudgetWarned:
      return "A budget is nearly spent" + why;
    case HappeningType::BudgetSpent:
      return "A budget is spent" + why;
    case HappeningType::BudgetLifted:
      return "A budget has room again" + why;
    case HappeningType::Gap:
      break;
  }
  return fmt::format("History is missing for {}{}", length, why);
}

std::string ActivityItem::pods_in_words() const {
  const auto pods = static_cast<std::int64_t>(entry_.parts.size()) - placeholders_;
  const bool hides_some = std::ranges::any_of(shares_, [](const Share& share) { return share.app.id.empty(); });
  const std::string whose = shares_.size() == 1 ? called(shares_.front().app)
                            : hides_some        ? "several applications"
                                                : fmt::format("{} applications", shares_.size());
  if (entry_.parts.size() == 1 && !first_.pod.empty()) {
    return fmt::format("{} {} of {}", pods == 1 ? "Pod" : "Placeholder", first_.pod, whose);
  }
  std::vector<std::string> counts;
  if (pods > 0) counts.push_back(so_many(pods, "pod"));
  if (placeholders_ > 0) counts.push_back(so_many(placeholders_, "placeholder"));
  return fmt::format("{} of {}", fmt::join(counts, " and "), whose);
}

std::string ActivityItem::preemption_in_words() const {
  std::string asker = "for " + called(first_.other);
  switch (first_.rule) {
    case PreemptionRule::Guarantee:
      return asker + ", whose queue was below its guarantee";
    case PreemptionRule::DaemonSet:
      return asker + ", whose DaemonSet pod needed the node";
    case PreemptionRule::WithinQueue:
      return asker + ", which has a higher priority in the same queue";
    case PreemptionRule::Quota:
      return "to bring a queue back under its maximum";
    case PreemptionRule::None:
      break;
  }
  return asker;
}

std::string ActivityItem::config_in_words() const {
  const std::vector<std::string_view>& changes = first_.changes;
  const std::size_t told = std::min(changes.size(), kMostChangesInSentence);
  std::string text = "The configuration was changed" + clause_of(" by ", first_.actor);
  if (!first_.reason.empty()) text += fmt::format(" ({})", first_.reason);
  if (told > 0) text += fmt::format(": {}", fmt::join(changes.data(), changes.data() + told, "; "));
  if (told < changes.size()) text += fmt::format("; and {} more", changes.size() - told);
  return text;
}

std::string ActivityItem::command_in_words() const {
  constexpr auto kDone = names("paused", "resumed", "held", "released", "put first in its queue", "moved", "cancelled");
  static_assert(kDone.size() == kNames<CommandKind>.size());
  const chronicle::Party& subject = first_.subject;
  const bool is_of_queue = subject.instance == AppId::None;
  return fmt::format("{} {} was {}{}{}{}", is_of_queue ? "Queue" : "Application",
                     is_of_queue ? std::string(subject.queue) : called(subject),
                     kDone.at(index_of(first_.type) - index_of(HappeningType::Pause)),
                     clause_of(" to ", first_.other.queue), clause_of(" for ", length_in_words(first_.length)),
                     first_.new_only ? ", but for what has started," : "");
}

}  // namespace rota::audit
