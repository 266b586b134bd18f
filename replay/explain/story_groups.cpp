#include <fmt/format.h>

#include "replay/explain/story.h"

// The part of a story that follows pod groups. What happens to many members in one frame is one moment.

namespace rota::audit {
namespace {

std::string so_many_members(std::int64_t count) { return fmt::format("{} member{}", count, count == 1 ? "" : "s"); }

std::string describe_request(const TopologyRequest& request) {
  if (!request.unsupported.empty()) return request.unsupported;
  if (request.prefers_last_level) return "it prefers one domain of the last level";
  if (request.required_tier > 0) return fmt::format("it requires one domain of tier {}", request.required_tier);
  return "it requires one " + request.required;
}

std::string describe_terms(const GroupTerms& terms, const Discretion& discretion) {
  if (!terms.unsupported.empty()) return discretion.about_own_pods(terms.unsupported, kNotUnderstood);
  if (!terms.missing.empty()) return terms.missing;
  std::string text = fmt::format("its minimum is {}", terms.minimum);
  for (const auto& [task, minimum] : terms.tasks) text += fmt::format(", with {} of the task {}", minimum, task);
  return terms.topology ? fmt::format("{}; {}", text, describe_request(*terms.topology)) : text;
}

}  // namespace

void Story::recall_groups(const App& app) {
  for (const auto& [id, pod] : app.pods) {
    if (pod->group == nullptr) continue;
    GroupStory& group = enter_group(pods_.at(id), pod->group_id);
    group.withholds = !pod->group->withheld.empty();
    group.has_clock = pod->group->deadline || pod->group->time_left;
  }
}

GroupStory& Story::enter_group(PodStory& pod, GroupId id) {
  pod.group = id;
  GroupStory& group = groups_[id];
  if (group.name.empty()) group.name = pod.name.substr(0, pod.name.find('/') + 1) + pod.membership->claim->name;
  group.is_own = group.is_own || pod.is_own;
  return group;
}

void Story::join_group(PodStory& pod, GroupId id, const Frame& frame) {
  pod.group = id;
  if (id == GroupId::None) return;
  const bool is_new = !groups_.contains(id);
  enter_group(pod, id);
  if (!is_new) return;
  // A group can be older than the application, if an earlier one has left it ended pods.
  const auto defined_at = static_cast<Seq>(id);
  const GroupDefined* const defined = defined_at >= frame.first_seq
                                          ? std::get_if<GroupDefined>(&frame.events.at(defined_at - frame.first_seq))
                                          : nullptr;
  tell(id, fmt::format("is a group ({})", name_of(pod.membership->claim->source)),
       defined != nullptr ? describe_terms(*defined->terms, discretion()) : "");
}

void Story::read(const PodPicked& event, PodStory& pod) {
  if (pod.group != GroupId::None) count_in_frame(pod.group, event.pick);
}

void Story::count_in_frame(GroupId group, GroupStep step) {
  Tally& tally = tallies_[{group, step}];
  if (tally.members++ == 0) tally.first_seq = seq_;
}

void Story::tell_tallies() {
  constexpr auto kPicks = names("no longer picks", "picks", "picks");
  constexpr auto kPurposes = names("", "they start together or not at all", "it is broken, and they mend it");
  for (const auto& [key, tally] : std::exchange(tallies_, {})) {
    const auto& [group, step] = key;
    const std::string members = so_many_members(tally.members);
    Moment moment{.seq = tally.first_seq, .time = time_, .id = groups_.at(group).name, .group = group};
    if (const Pick* pick = std::get_if<Pick>(&step)) {
      moment.what = fmt::format("{} {}", kPicks.at(index_of(*pick)), members);
      moment.reason = kPurposes.at(index_of(*pick));
    } else if (std::get<Turn>(step) == Turn::Allocated) {
      moment.what = "gets nodes for " + members;
    } else if (std::get<Turn>(step) == Turn::GivenUp) {
      moment.what = "is given up";
      moment.reason = fmt::format("it stayed broken, so Rota deletes the {} on nodes", members);
    } else if (std::get<Turn>(step) == Turn::Held) {
      moment.what = "holds the room of " + members;
      moment.reason = "for their successors, until " + format_time(groups_.at(group).held_until);
    } else {
      moment.what = "no longer holds the room of " + members;
    }
    keep(group_moments_, std::move(moment));
  }
}

void Story::read(const GroupTermsSet& event, GroupStory& /*group*/) {
  tell(event.group, "has new terms", describe_terms(*event.terms, discretion()));
}

void Story::read(const RoomHoldSet& event, GroupStory& group) {
  if (event.hold) group.held_until = event.hold->until;
  count_in_frame(event.group, event.hold ? Turn::Held : Turn::LetGo);
}

void Story::read(const BindsWithheld& event, GroupStory& group) {
  const bool withheld_before = std::exchange(group.withholds, !event.pods.empty());
  if (group.withholds) {
    tell(event.group, "withholds the binds of " + so_many_members(std::ssize(event.pods)),
         "until the volumes of all are ready");
  } else if (withheld_before) {
    tell(event.group, "withholds no bind", "");
  }
}

void Story::read(const GroupClockSet& event, GroupStory& group) {
  const bool had_clock = std::exchange(group.has_clock, event.deadline || event.left);
  if (event.has_timed_out) {
    tell(event.group, "times out", event.is_given_up ? "its pods are now scheduled one by one" : "its pods fail");
  } else if (event.deadline) {
    tell(event.group, "timer set", "it runs out at " + format_time(*event.deadline));
  } else if (event.left) {
    tell(event.group, "timer stopped", format_duration(*event.left) + " is left");
  } else if (had_clock) {
    tell(event.group, "timer ended", "");
  }
}

void Story::tell(GroupId id, std::string what, std::string reason) {
  keep(group_moments_, {.seq = seq_,
                        .time = time_,
                        .id = groups_.at(id).name,
                        .what = std::move(what),
                        .reason = std::move(reason),
                        .group = id});
}

bool Story::shows_group(GroupId id) const {
  return focus_ != PodId::None ? pods_.at(focus_).group == id : shows(groups_.at(id));
}

std::string Story::group_name(const PodStory& pod) const {
  return pod.group != GroupId::None ? groups_.at(pod.group).name : "";
}

std::optional<Seq> Story::moment_for_groups(Seq horizon) const {
  const auto is_live_member = [](const auto& entry) {
    return entry.second.membership && is_live(entry.second.state) && entry.second.state != PodState::Terminating;
  };
  if (std::ranges::any_of(pods_, is_live_member)) return horizon;
  return last_member_seq_ > 0 ? std::optional(last_member_seq_) : std::nullopt;
}

}  // namespace rota::audit
