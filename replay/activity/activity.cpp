#include "replay/activity/activity.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace rota::audit {
namespace {

constexpr Duration kLongestBurst = std::chrono::minutes(1);

using BurstKey = std::tuple<HappeningType, AppId, PreemptionRule, std::string_view>;

std::optional<BurstKey> burst_of(const Happening& each) {
  const HappeningType type = each.type;
  if (type == HappeningType::Preempted) {
    const bool is_for_nobody = each.other.instance == AppId::None;
    return BurstKey(type, each.other.instance, each.rule, is_for_nobody ? each.subject.queue : "");
  }
  if (type == HappeningType::GangBroken) return BurstKey(type, each.subject.instance, {}, {});
  const bool is_of_a_pod = type == HappeningType::PodFailed || type == HappeningType::PodLost ||
                           type == HappeningType::PodRejected || type == HappeningType::DevicesUndone ||
                           type == HappeningType::TimeLimit;
  return is_of_a_pod ? std::optional(BurstKey(type, each.subject.instance, {}, each.reason)) : std::nullopt;
}

bool touches_queue(const Happening& each, std::string_view path) {
  // What is done to a queue is done to all below it.
  const auto is_in_line = [path](std::string_view queue) {
    return !queue.empty() && (is_in_subtree(queue, path) || is_in_subtree(path, queue));
  };
  if (each.subject.instance != AppId::None) {
    return is_in_subtree(each.subject.queue, path) || is_in_subtree(each.other.queue, path);
  }
  return is_in_line(each.subject.queue) || std::ranges::any_of(each.changes, is_in_line, queue_of_change);
}

bool has_words(const Happening& each, const NamePattern& words) {
  const auto has = [&words](std::string_view text) { return !text.empty() && words.occurs_in(text); };
  const auto names = [&has](const chronicle::Party& party) {
    return has(party.id) || has(party.known_as) || has(party.user) || has(party.queue);
  };
  return names(each.subject) || names(each.other) || has(each.pod) || has(each.actor) || has(each.reason) ||
         std::ranges::any_of(each.changes, has);
}

bool passes_filter(const Happening& each, const ActivityFilter& filter) {
  const auto is_the_app = [&filter](const chronicle::Party& party) {
    return filter.app.equals(party.id) || filter.app.equals(party.known_as);
  };
  const std::array users{each.subject.user, each.other.user, each.pod_owner, each.actor};
  const auto is_the_user = [&filter](std::string_view user) { return !user.empty() && user == filter.user; };
  return (!filter.queue || touches_queue(each, *filter.queue)) &&
         (!filter.user || std::ranges::any_of(users, is_the_user)) &&
         (filter.app.empty() || is_the_app(each.subject) || is_the_app(each.other)) &&
         (filter.words.empty() || has_words(each, filter.words));
}

HappeningType type_of_outage(chronicle::BlindSpan::Cause cause) {
  if (cause == chronicle::BlindSpan::Cause::Gap) return HappeningType::Gap;
  return cause == chronicle::BlindSpan::Cause::Away ? HappeningType::Away : HappeningType::Unobserved;
}

}  // namespace

ActivityKind kind_of(HappeningType type) {
  if (type == HappeningType::Preempted) return ActivityKind::Preemption;
  if (type >= HappeningType::BudgetWarned) return ActivityKind::Budget;
  if (type <= HappeningType::GangBroken || type == HappeningType::DevicesUndone) return ActivityKind::Failure;
  if (type <= HappeningType::TimeLimit) return ActivityKind::Timeout;
  if (type <= HappeningType::ConfigRestored) return ActivityKind::Config;
  return type <= HappeningType::HoldLapsed ? ActivityKind::Command : ActivityKind::Outage;
}

Activity::Activity(const LogReader& log, Seq last, const ActivityFilter& filter, Output& output)
    : scope_(output.scope()),
      passages_(chronicle::read_passages(log, chronicle::kHappeningsSection, 0, last, progress_to(output, log, last))) {
  passages_.push_back(read_outages(log, last));
  std::map<BurstKey, std::size_t> bursts;  // The latest entry of each.
  chronicle::for_each_record<Happening>(passages_, [&](Happening logged, std::string_view bytes) {
    const std::optional<Happening> each = as_seen_by(scope_, std::move(logged));
    if (!each || !passes_filter(*each, filter)) return;
    if (const std::optional<BurstKey> key = burst_of(*each)) {
      const auto [burst, is_new] = bursts.try_emplace(*key);
      if (!is_new && each->time - entries_[burst->second].time <= kLongestBurst) {
        entries_[burst->second].to = each->time;
        entries_[burst->second].parts.push_back(bytes);
        return;
      }
      burst->second = entries_.size();
    }
    const ActivityKind kind = kind_of(each->type);
    const Time from = kind == ActivityKind::Outage ? each->time - *each->length : each->time;
    entries_.push_back({each->seq, each->time, from, each->time, kind, {bytes}});
  });
  const auto is_outage = [](const ActivityEntry& entry) { return entry.kind == ActivityKind::Outage; };
  std::ranges::inplace_merge(entries_, std::ranges::find_if(entries_, is_outage), {}, &ActivityEntry::seq);
}

// They are given as happenings, so that they pass through the same filters.
chronicle::Passage Activity::read_outages(const LogReader& log, Seq last) {
  std::string packed;
  chronicle::for_each_record<chronicle::Outage>(
      chronicle::read_passages(log, chronicle::kOutagesSection, 0, last),
      [&](const chronicle::Outage& outage, std::string_view /*bytes*/) {
        const chronicle::BlindSpan& span = outages_.emplace_back(outage.span);
        chronicle::Packer(packed).put(Happening{.seq = outage.seq,
                                                .time = span.to,
                                                .type = type_of_outage(span.cause),
                                                .reason = outage.reason,
                                                .length = span.to - span.from});
      });
  return {0, last, std::make_shared<const std::string>(std::move(packed))};
}

std::vector<Happening> Activity::parts_of(const ActivityEntry& entry) const {
  std::vector<Happening> parts;
  parts.reserve(entry.parts.size());
  for (const std::string_view bytes : entry.parts) {
    parts.push_back(as_seen_by(scope_, chronicle::Unpacker(bytes).take<Happening>()).value());
  }
  return parts;
}

}  // namespace rota::audit
