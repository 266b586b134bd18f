#include "replay/chronicle/happenings.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/overloaded.h"
#include "engine/queues/budgets.h"
#include "replay/chronicle/config_changes.h"
#include "replay/chronicle/packing.h"

namespace rota::chronicle {
namespace {

using Type = HappeningType;

static_assert(index_of(Type::PauseLapsed) - index_of(Type::Pause) == kNames<CommandKind>.size());

// What the kubelet says of a pod that has reached its activeDeadlineSeconds.
constexpr std::string_view kDeadlineExceeded = "DeadlineExceeded";
// A gang is also given up if its placeholders cannot be created, and only the reason tells which it was.
constexpr std::string_view kGangTimeout = "the gang did not fit within ";

std::string ending_in_words(const PodEnd& end) {
  if (!end.exit_code) return end.reason;
  return fmt::format("{}{}exit code {}", end.reason, end.reason.empty() ? "" : ", ", *end.exit_code);
}

// It sees each event before the fold has checked it, and so passes over one that names what does not exist.
class Reporter {
 public:
  Reporter(std::string& section, const State& state) : section_(section), state_(state) {}

  void operator()(const PodDoomed& doomed) {
    const Doom& doom = *doomed.doom;
    if (doom.cause == Cause::TimeLimit) return add_time_limit(doomed.pod);
    if (doom.cause == Cause::GivenUp) return add_giving_up(doomed.pod);
    if (doom.cause != Cause::Preempted) return;
    const Pod* asker = state_.find_pod(doom.beneficiary);
    const Party other = asker != nullptr ? party(asker->app_id) : Party();
    add_about(doomed.pod, {.type = Type::Preempted, .other = other, .rule = doom.rule});
  }

  void operator()(const PodMoved& moved) {
    if (moved.cause == Cause::ClaimFailed) return add_undoing(moved);
    if (is_live(moved.to)) return;
    const Pod* pod = state_.find_pod(moved.pod);
    // What Rota deletes is told of when it decides to, and a gang's placeholders by what becomes of the gang.
    if (pod == nullptr || pod->doom || pod->spec.placeholder) return;
    if (moved.end->reason == kDeadlineExceeded) return add_time_limit(moved.pod);
    if (moved.to == PodState::Failed) {
      add_about(moved.pod, {.type = Type::PodFailed, .reason = ending_in_words(*moved.end)});
    } else if (moved.to == PodState::Lost) {
      add_about(moved.pod, {.type = Type::PodLost, .reason = describe(moved.cause)});
    } else if (moved.to == PodState::Rejected && !follows_its_app(*pod, moved)) {
      add_about(moved.pod, {.type = Type::PodRejected, .reason = moved.detail});
    }
  }

  void operator()(const AppMoved& moved) {
    const App* app = moved.outcome ? state_.find_app(moved.app) : nullptr;
    if (app == nullptr || app->finished) return;
    if (moved.outcome == Outcome::Rejected) {
      add({.type = Type::AppRejected, .subject = Party::of(*app), .reason = moved.reason});
    } else if (moved.outcome == Outcome::Failed) {
      const bool blames_a_pod = app->failure.empty() && !app->ends.empty();
      const std::string reason = blames_a_pod ? ending_in_words(app->ends.back().end) : app->failure;
      add({.type = Type::AppFailed, .subject = Party::of(*app), .reason = reason});
    }
  }

  void operator()(const GangMoved& moved) {
    if (moved.to != GangPhase::Ordinary) return;
    const Type type = moved.reason.starts_with(kGangTimeout) ? Type::GangTimedOut : Type::GangBroken;
    add({.type = type, .subject = party(moved.app), .reason = moved.reason});
  }

  void operator()(const GangBroken& broken) {
    add({.type = Type::GangBroken, .subject = party(broken.app), .reason = broken.reason});
  }

  void operator()(const RoomHoldSet& set) {
    const PodGroup* group = set.hold ? state_.find_group(set.group) : nullptr;
    if (group == nullptr) return;
    add_about(*group, Type::GangBroken, "lost a member, whose room is held until " + format_time(set.hold->until));
  }

  void operator()(const GroupClockSet& set) {
    const PodGroup* group = set.has_timed_out ? state_.find_group(set.group) : nullptr;
    if (group == nullptr) return;
    add_about(*group, Type::GangTimedOut,
              fmt::format("did not start within {}, so its pods {}",
                          format_duration(group->spec->claim->timeout.value_or(GangTimeout()).length),
                          set.is_given_up ? "are scheduled one by one" : "fail"));
  }

  void operator()(const ConfigAccepted& accepted) {
    const std::vector<std::string> changes = config_changes(*state_.config, *accepted.config);
    add({.type = Type::ConfigAccepted,
         .actor = accepted.origin->actor,
         .reason = accepted.origin->change_cause,
         .changes = {changes.begin(), changes.end()}});
  }

  void operator()(const ConfigRefused& refused) {
    add({.type = refused.cause.empty() ? Type::ConfigRestored : Type::ConfigRefused,
         .actor = refused.origin->actor,
         .reason = refused.cause});
  }

  void operator()(const CommandGiven& given) {
    const Party queue{.queue = given.queue};
    add({.type = static_cast<Type>(index_of(Type::Pause) + index_of(given.kind)),
         .subject = is_about_queue(given.kind) ? queue : party(given.app),
         .other = given.kind == CommandKind::Move ? queue : Party(),
         .actor = given.directive->user,
         .reason = given.directive->reason,
         .length = given.directive->length,
         .new_only = given.directive->new_only});
  }

  void operator()(const BudgetMarked& marked) {
    add({.type = static_cast<Type>(index_of(Type::BudgetWarned) + index_of(marked.mark)),
         .subject = {.user = marked.user, .queue = marked.queue},
         .reason = describe(marked)});
  }

  void operator()(const CommandLapsed& lapsed) {
    if (lapsed.app == AppId::None) return add({.type = Type::PauseLapsed, .subject = {.queue = lapsed.queue}});
    add({.type = Type::HoldLapsed, .subject = party(lapsed.app)});
  }

  void operator()(const OneOf<SchedulerAttached, Gap, Away, QueueDefined, QueueRemoved, QuotaDeadlineSet, NodeAdded,
                              NodeUpdated, NodeRemoved, ShapeDefined, AppSubmitted, AppRegrouped, PodAdded,
                              ForeignPodAdded, PodUpdated, PodForgotten, ReservationSet, VolumePlanSet, WaitingSet,
                              GangDeadlineSet, PlaceholderOrdered, LimitLowered, RunTimeReset, HolderSet, PodOverdue,
                              GroupDefined, GroupTermsSet, GroupRemoved, PodJoined, PodPicked, BindsWithheld, AppPlaced,
                              DevicePlanSet, ClaimReleaseOrdered, ClaimReleased> auto& /*event*/) {}

 private:
  // It is rejected with the rest of an application that is told of itself.
  static bool follows_its_app(const Pod& pod, const PodMoved& moved) {
    if (pod.app == nullptr) return false;
    if (pod.app->state == AppState::New) return moved.cause == Cause::AppRejected;
    return pod.app->state == AppState::Failing || pod.app->queue == nullptr;
  }

  void add_about(const PodGroup& group, Type type, std::string_view what) {
    add({.type = type, .subject = party(group.app), .reason = fmt::format("{} {}", qualified_name(*group.spec), what)});
  }

  // The other members of its group go back with it, for a reason that names it.
  void add_undoing(const PodMoved& moved) {
    if (!moved.detail.starts_with("the member "))
      add_about(moved.pod, {.type = Type::DevicesUndone, .reason = moved.detail});
  }

  // Once for the group, at its first member.
  void add_giving_up(PodId id) {
    const Pod* pod = state_.find_pod(id);
    const auto is_given_up = [](const auto& entry) {
      return is_live(entry.second->state) && entry.second->doom->cause == Cause::GivenUp;
    };
    if (pod == nullptr || pod->group == nullptr || std::ranges::any_of(pod->group->pods, is_given_up)) return;
    add_about(*pod->group, Type::GangTimedOut, "stayed broken, so its members on nodes are deleted");
  }

  Party party(AppId id) const {
    const App* app = state_.find_app(id);
    return app != nullptr ? Party::of(*app) : Party();
  }

  void add_time_limit(PodId id) {
    const Pod* pod = state_.find_pod(id);
    if (pod == nullptr) return;
    const RunTime& time = pod->spec.run_time;
    add_about(id, {.type = Type::TimeLimit, .length = time.has_limit() ? std::optional(time.limit) : std::nullopt});
  }

  void add_about(PodId id, Happening happening) {
    const Pod* pod = state_.find_pod(id);
    if (pod == nullptr || pod->app == nullptr) return;
    const std::string name = qualified_name(pod->spec);
    happening.subject = Party::of(*pod->app);
    happening.pod = name;
    happening.pod_owner = owner_of(*pod->app->spec, pod->spec);
    happening.is_placeholder = pod->spec.placeholder;
    add(std::move(happening));
  }

  void add(Happening happening) {
    happening.seq = state_.seq + 1;
    happening.time = state_.time;
    Packer(section_).put(happening);
  }

  std::string& section_;
  const State& state_;
};

}  // namespace

void record_happening(std::string& section, const State& state, const Event& event) {
  std::visit(Reporter(section, state), event);
}

}  // namespace rota::chronicle
