#include "tests/harness/transcript.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/journal/claim_write.h"
#include "engine/model/device_objects.h"
#include "engine/model/overloaded.h"
#include "engine/objects/yaml.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/queues/budgets.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota {
namespace {

using Said = std::pair<std::string, std::string>;

std::string subject_of(const PodSpec& pod) { return "pod " + short_name(pod.name_space, pod.name); }

std::string since_start(Time time) { return format_duration(time - kVirtualStart); }

bool goes_without_saying(Cause cause) {
  return cause == Cause::Scheduled || cause == Cause::BindConfirmed || cause == Cause::Started || cause == Cause::Ended;
}

std::string terms_in_words(const GroupTerms& terms) {
  return terms.is_usable() ? fmt::format("minimum {}", terms.minimum) : terms.missing + terms.unsupported;
}

struct Describer {
  const State& state;

  std::string pod(PodId id) const { return subject_of(state.find_pod(id)->spec); }
  std::string app(AppId id) const { return "app " + state.find_app(id)->spec->id; }
  const std::string& node(NodeId id) const { return state.find_node(id)->name(); }

  Said operator()(const Gap& gap) const { return {"log", "gap (" + gap.cause + ")"}; }
  Said operator()(const Away& /*event*/) const { return {"log", "away"}; }
  Said operator()(const ConfigAccepted&) const { return {"config", "accepted"}; }
  Said operator()(const ConfigRefused& event) const { return {"config", "refused (" + event.cause + ")"}; }
  Said operator()(const QueueRemoved& event) const { return {"queue " + event.path, "removed"}; }
  Said operator()(const NodeAdded& event) const { return {"node " + event.spec.name, "added"}; }
  Said operator()(const NodeUpdated& event) const { return {"node " + event.spec.name, "updated"}; }
  Said operator()(const NodeRemoved& event) const { return {"node " + node(event.node), "removed"}; }
  Said operator()(const AppSubmitted& event) const {
    return {"app " + event.spec->id, event.queue.empty() ? "New" : "New in " + event.queue};
  }
  Said operator()(const AppMoved& event) const {
    std::string words(name_of(event.to));
    if (event.outcome) words += fmt::format(" (outcome {})", name_of(*event.outcome));
    return {app(event.app), words};
  }
  Said operator()(const PodAdded& event) const { return {subject_of(event.spec), "Pending"}; }
  Said operator()(const ForeignPodAdded& event) const {
    return {subject_of(event.spec), "foreign on " + node(event.node)};
  }
  Said operator()(const PodUpdated& event) const { return {pod(event.pod), "updated"}; }
  Said operator()(const LimitLowered& event) const {
    return {pod(event.pod), "limit lowered to " + format_duration(event.run_time.limit)};
  }
  Said operator()(const RunTimeReset& event) const {
    return {pod(event.pod), event.run_time.has_limit() ? "limit " + format_duration(event.run_time.limit) : "no limit"};
  }
  std::string group(GroupId id) const { return "group " + state.find_group(id)->spec->claim->name; }
  Said operator()(const GroupDefined& event) const {
    return {"group " + event.spec->claim->name, terms_in_words(*event.terms)};
  }
  Said operator()(const GroupTermsSet& event) const { return {group(event.group), terms_in_words(*event.terms)}; }
  Said operator()(const GroupRemoved& event) const { return {group(event.group), "removed"}; }
  Said operator()(const PodJoined& event) const {
    return {pod(event.pod), event.group == GroupId::None ? "in no group" : "in another group"};
  }
  Said operator()(const PodPicked& event) const {
    return {pod(event.pod), event.pick == Pick::None ? "not picked" : fmt::format("picked ({})", name_of(event.pick))};
  }
  Said operator()(const RoomHoldSet& event) const {
    return {group(event.group), event.hold ? "holds room until " + since_start(event.hold->until) : "lets room go"};
  }
  Said operator()(const BindsWithheld& event) const {
    return {group(event.group), event.pods.empty() ? "withholds no bind" : "withholds its binds"};
  }
  Said operator()(const GroupClockSet& event) const {
    if (event.has_timed_out) return {group(event.group), "times out"};
    if (event.left) return {group(event.group), "clock stands at " + format_duration(*event.left)};
    return {group(event.group), event.deadline ? "deadline " + since_start(*event.deadline) : "no deadline"};
  }
  Said operator()(const AppPlaced& event) const { return {app(event.app), "placed in " + event.queue}; }
  Said operator()(const DevicePlanSet& event) const {
    if (!event.plan) return {pod(event.pod), "has its claims"};
    std::string words = "gets";
    for (const ClaimPlan& claim : event.plan->claims) {
      for (const DeviceChoice& choice : claim.devices) words += fmt::format(" {}/{}", choice.pool, choice.device);
    }
    return {pod(event.pod), words};
  }
  Said operator()(const ClaimReleaseOrdered& event) const {
    return {"claim " + event.release->claim.name, "is to be released by " + event.release->pod_name};
  }
  Said operator()(const BudgetMarked& event) const {
    return {"budget " + std::string(name_of(event.mark)), describe(event)};
  }
  Said operator()(const ClaimReleased& event) const {
    const auto release = std::ranges::find(state.claim_releases, event.release, &ClaimRelease::id);
    return {"claim " + release->claim.name, "released by " + release->pod_name};
  }
  Said operator()(const CommandGiven& event) const {
    return {is_about_queue(event.kind) ? "queue " + event.queue : app(event.app),
            fmt::format("{} by {} ({})", name_of(event.kind), event.directive->user, name_of(event.directive->role))};
  }
  Said operator()(const CommandLapsed& event) const {
    return {event.app == AppId::None ? "queue " + event.queue : app(event.app), "command lapsed"};
  }
  Said operator()(const PodMoved& event) const {
    std::string words(name_of(event.to));
    if (event.node != NodeId::None) words += " on " + node(event.node);
    if (!goes_without_saying(event.cause)) words += fmt::format(" ({})", name_of(event.cause));
    return {pod(event.pod), words};
  }
  Said operator()(const PodOverdue& event) const { return {pod(event.pod), "overdue"}; }
  Said operator()(const PodDoomed& event) const {
    const std::string& beneficiary = event.doom->beneficiary_name;
    return {pod(event.pod), beneficiary.empty() ? "doomed" : "doomed for " + beneficiary};
  }
  Said operator()(const ReservationSet& event) const {
    if (event.node == NodeId::None) return {pod(event.pod), "reserves nothing"};
    return {pod(event.pod), fmt::format("reserves {} ({})", node(event.node), name_of(event.kind))};
  }
  Said operator()(const WaitingSet& event) const {
    if (!event.obstacle) return {};
    return {app(event.app), fmt::format("waits ({})", name_of(event.obstacle->reason))};
  }
  Said operator()(const GangMoved& event) const { return {app(event.app), fmt::format("gang {}", name_of(event.to))}; }
  Said operator()(const GangBroken& event) const { return {app(event.app), "gang broken"}; }
  Said operator()(const GangDeadlineSet& event) const {
    if (event.left) return {app(event.app), "gang clock stands at " + format_duration(*event.left)};
    return {app(event.app), event.deadline ? "gang deadline " + since_start(*event.deadline) : "no gang deadline"};
  }
  template <typename Other>
  Said operator()(const Other&) const {
    return {};
  }
};

std::string_view claim_write_name(const ClaimWrite& write) {
  return std::visit(
      Overloaded{[](const CreateDeviceClaim&) { return "create-claim"; },
                 [](const SetClaimFinalizers& each) {
                   return std::ranges::count(each.finalizers, kClaimFinalizer) > 0 ? "protect" : "unprotect";
                 },
                 [](const SetClaimStatus& each) {
                   if (!each.allocation) return "reserve";
                   return each.allocation->empty() ? "deallocate" : "allocate";
                 },
                 [](const DeleteDeviceClaim&) { return "delete-claim"; },
                 [](const SetExtendedClaim&) { return "name-claim"; }, [](const FenceBinds&) { return "fence"; }},
      write.what);
}

std::string claim_write_target(const ClaimWrite& write) {
  return std::visit(Overloaded{[](const CreateDeviceClaim& each) {
                                 const YamlNode claim = parse_yaml(each.manifest, "request").at(0);
                                 return short_name(each.name_space, claim["metadata"]["name"].text);
                               },
                               [](const OneOf<SetExtendedClaim, FenceBinds> auto& each) {
                                 return short_name(each.pod.name_space, each.pod.name);
                               },
                               [](const OneOf<SetClaimFinalizers, SetClaimStatus, DeleteDeviceClaim> auto& each) {
                                 return short_name(each.claim.name_space, each.claim.name);
                               }},
                    write.what);
}

}  // namespace

std::string short_name(const std::string& name_space, const std::string& name) {
  return name_space == "default" || name_space.empty() ? name : name_space + '/' + name;
}

std::string_view write_name(const Action& action) {
  static_assert(kWrites.at(std::variant_size_v<Action> - 1) == "create-claim");
  const auto* claim = std::get_if<WriteClaim>(&action);
  return claim != nullptr ? claim_write_name(*claim->write) : kWrites.at(action.index());
}

std::string target_of(const Action& action) {
  if (const auto* claim = std::get_if<WriteClaim>(&action)) return claim_write_target(*claim->write);
  return std::visit(
      [](const auto& write) -> std::string {
        if constexpr (requires { write.pod; }) return short_name(write.pod.name_space, write.pod.name);
        return "";
      },
      action);
}

void Transcript::add(Duration time, const Frame& frame) {
  if (frame.first_seq == 1) state_ = {};
  begin_frame(state_, frame.first_seq, frame.time);
  for (const Event& event : frame.events) {
    if (const auto [subject, words] = std::visit(Describer{state_}, event); !subject.empty()) add(time, subject, words);
    apply(state_, event);
  }
  end_frame(state_, frame.pod_watch_version);
}

void Transcript::continue_from(const State& state) { state_ = decode_snapshot(encode_snapshot(state)); }

void Transcript::add(Duration time, const Action& action) {
  const auto about = [&](const char* what, const PodReference& pod, const std::string& words) {
    add(time, fmt::format("{} {}", what, short_name(pod.name_space, pod.name)), words);
  };
  std::visit(
      Overloaded{
          [&](const MarkUnscheduled& mark) {
            about("condition", mark.pod, mark.condition.reason + ": " + mark.condition.message);
          },
          [&](const NominateNode& each) { about("nomination", each.pod, each.node.empty() ? "none" : each.node); },
          [&](const FailPod& failure) { about("failure", failure.pod, failure.reason + ": " + failure.message); },
          [&](const BindVolume& bind) { add(time, "claim " + bind.claim.name, "gets " + bind.volume); },
          [&](const SelectNode& choice) { add(time, "claim " + choice.claim.name, "selects " + choice.node); },
          [&](const WriteClaim&) { add(time, "writes " + target_of(action), std::string(write_name(action))); },
          [&](const PostEvent& event) {
            // These two only repeat a transition and a condition.
            if (event.reason == "Scheduled" || event.reason == "PodUnschedulable") return;
            about(event.warning ? "warning" : "event", event.pod, event.reason + ": " + event.note);
          },
          [&](const Notice& notice) {
            if (notice.severity != Severity::Info) add(time, "notice", notice.text);
          },
          [&](const CommandAnswered& answer) {
            add(time, "answer", fmt::format("{}: {}", name_of(answer.result.verdict), answer.result.message));
            for (const std::string& warning : answer.result.warnings) add(time, "answer", "warning: " + warning);
          },
          [](const auto&) {}},
      action);
}

void Transcript::add(Duration time, const std::string& subject, const std::string& words) {
  if (quiet_) return;
  if (time != moment_) end_moment();
  moment_ = time;
  const auto found = std::ranges::find(subjects_, subject, &Said::first);
  if (found == subjects_.end()) {
    subjects_.emplace_back(subject, words);
  } else {
    found->second += ", " + words;
  }
}

void Transcript::add_line(const std::string& line) {
  end_moment();
  text_ += line + '\n';
}

std::string Transcript::text() {
  end_moment();
  return text_;
}

void Transcript::end_moment() {
  for (const auto& [subject, words] : std::exchange(subjects_, {})) {
    text_ += fmt::format("{:<9} {}: {}\n", format_duration(moment_), subject, words);
  }
}

}  // namespace rota
