#include "tests/simulation/oracle/picture.h"

#include <algorithm>
#include <stdexcept>

namespace rota::oracle {
namespace {

constexpr int kKubernetesGrace = 30;
constexpr int kLeeway = 300;

// Of a name such as "n3".
int number_in(std::string_view name) { return std::stoi(std::string(name.substr(1))); }

template <typename Item>
const Item& with_id(const std::vector<Item>& items, int id) {
  const auto found = std::ranges::find(items, id, &Item::id);
  if (found == items.end()) throw std::logic_error("the log has something that the setup has not");
  return *found;
}

int node_named(const Setup& setup, std::string_view name) {
  return static_cast<int>(&with_id(setup.nodes, number_in(name)) - setup.nodes.data());
}

}  // namespace

int queue_at(std::string_view path) {
  const auto* const found = std::ranges::find(kPaths, path);
  return found == kPaths.end() ? kNone : static_cast<int>(found - kPaths.begin());
}

bool Work::has(PodId pod) const { return std::ranges::count(members, pod, &SeenPod::id) > 0; }

bool Work::has_affinity() const {
  return std::ranges::any_of(members, [](const SeenPod* pod) { return pod->set->near.set != kNone; });
}

bool Work::is_pinned_by(const SeenPod& other) const {
  return other.stays() &&
         std::ranges::any_of(members, [&other](const SeenPod* pod) { return pod->is_pinned_by(other); });
}

Amounts Work::size() const {
  Amounts sum{};
  for (const SeenPod* pod : members) add_to(sum, pod->set->size);
  return sum;
}

Time Work::first_arrival() const {
  return first().is_placeholder ? arrived() : std::ranges::min(members, {}, &SeenPod::arrived)->arrived;
}

Time Work::arrived() const { return std::ranges::max(members, {}, &SeenPod::in_line)->in_line; }

std::string Work::name() const { return is_gang() ? "the gang of " + workload().name() : first().name; }

bool Picture::is_overdue(const SeenPod& pod) const {
  const int grace = pod.set->grace > 0 ? pod.set->grace : kKubernetesGrace;
  return pod.state == PodState::Terminating && now >= pod.told_to_go + secs((pod.set->hangs() ? 0 : grace) + kLeeway);
}

bool Picture::is_leaving(const SeenPod& pod) const {
  return pod.state == PodState::Terminating && !pod.makes_way && !is_overdue(pod);
}

bool Picture::has_preemptors() const {
  return std::ranges::any_of(pods, [](const auto& entry) { return entry.second.won_node != kNone; });
}

bool Picture::is_stopped(const SeenApp& app) const {
  if (std::ranges::any_of(spent_, [&app](int queue) { return is_under(app.queue, queue); })) return true;
  return app.is_held || std::ranges::any_of(pauses_, [&](const auto& pause) {
           return is_under(app.queue, pause.first) && !(pause.second && (app.has_started || app.is_complete));
         });
}

Pods Picture::standing_in(const SeenGroup& group) const {
  return pods_where([&group](const SeenPod& pod) { return pod.group == &group && pod.stays(); });
}

int Picture::needed_beside(const SeenPod& member) {
  const SeenGroup& group = *member.group;
  return group.is_given_up ? 0 : std::max(member.workload().minimum - static_cast<int>(group.succeeded.size()), 0);
}

Work Picture::work_of(const SeenPod& pod) const {
  const std::int64_t standing = pod.group != nullptr ? std::ssize(standing_in(*pod.group)) : 0;
  const std::int64_t shortfall = pod.group != nullptr ? needed_beside(pod) - standing : 0;
  if (!pod.is_placeholder && shortfall <= 0) return {{&pod}};
  Work gang{pods_where([&](const SeenPod& each) {
    return each.app == pod.app && each.is_placeholder == pod.is_placeholder && each.waits();
  })};
  if (!pod.is_placeholder) {
    gang.purpose = standing > 0 ? Work::Purpose::MendsGroup : Work::Purpose::StartsGroup;
    const std::int64_t there = std::ssize(gang.members);
    gang.members.resize(there >= shortfall ? shortfall : standing > 0 ? there : 0);
  }
  std::ranges::stable_sort(gang.members, {}, [](const SeenPod* each) { return each->set->id; });
  return gang;
}

std::vector<Work> Picture::waiting_work() const {
  std::vector<Work> all;
  for (const auto& [id, waiting] : pods) {
    const SeenPod& pod = waiting;
    if (!pod.waits() || pod.is_placeholder != pod.app->is_gathering || is_stopped(*pod.app)) continue;
    const auto is_its_placeholder = [&](const SeenPod& each) {
      return each.is_placeholder && each.set == pod.set && each.node != kNone;
    };
    if (pod.workload().is_gang() && count_in(*pod.app, is_its_placeholder) > 0) continue;
    const auto is_predecessor = [this](const SeenPod& each) { return !each.is_placeholder && is_leaving(each); };
    if (pod.is_placeholder && count_in(*pod.app, is_predecessor) > 0) continue;
    if (std::ranges::any_of(all, [&](const Work& work) { return work.has(pod.id); })) continue;
    if (Work work = work_of(pod); work.has(pod.id)) all.push_back(std::move(work));
  }
  return all;
}

void Picture::take_in(const Event& event) {
  std::visit([this](const auto& each) { this->note(each); }, event);
  ++seq_;
}

void Picture::change(const Upset& upset) {
  apply_to(queues, upset);
  if (spent_.erase(upset.queue) > 0) last_command = now;
}

void Picture::note(const NodeAdded& event) { nodes_[static_cast<NodeId>(seq_)] = node_named(setup, event.spec.name); }

void Picture::note(const AppSubmitted& event) {
  const auto id = static_cast<AppId>(seq_);
  const Workload& workload = with_id(setup.workloads, number_in(event.spec->id));
  apps[id] = {id, &workload, queue_at(event.queue), event.spec->originator_uid, static_cast<bool>(event.spec->gang)};
}

void Picture::note(const PodAdded& event) {
  const auto id = static_cast<PodId>(seq_);
  const SeenApp& app = apps.at(event.app);
  pods[id] = {.id = id,
              .name = event.spec.name,
              .app = &app,
              .set = &with_id(app.workload->sets, number_in(event.spec.labels.get("set"))),
              .is_placeholder = event.spec.placeholder,
              .is_originator = event.spec.uid == app.originator_uid,
              .prediction = event.spec.run_time.prediction,
              .arrived = now,
              .in_line = now};
  if (!app.workload->is_group()) return;
  groups[event.group].app = app.id;
  pods[id].group = &groups[event.group];
}

void Picture::note(const PodMoved& event) {
  std::erase_if(holders, [&](const auto& entry) { return entry.second.pod == event.pod; });
  if (SeenGroup* group = pods.at(event.pod).group) {
    if (event.to == PodState::Succeeded) group->succeeded.insert(event.pod);
    for (auto& [id, each] : pods) {
      if (each.group == group) each.in_line = now;
    }
  }
  if (!is_live(event.to)) {
    pods.erase(event.pod);
    return;
  }
  SeenPod& pod = pods.at(event.pod);
  pod.state = event.to;
  pod.won_node = kNone;
  if (event.to == PodState::Pending) pod.node = kNone;
  if (event.to == PodState::Terminating) pod.told_to_go = now;
  if (event.to == PodState::Allocated) {
    pod.node = node_of(event.node);
    pod.placed = now;
    if (!pod.is_placeholder) apps.at(pod.app->id).has_started = true;
  }
}

void Picture::note(const PodForgotten& event) {
  for (auto& [id, group] : groups) group.succeeded.erase(event.pod);
}

void Picture::note(const PodDoomed& event) {
  SeenPod& pod = pods.at(event.pod);
  pod.is_doomed = true;
  pod.goes_for = event.doom->beneficiary;
  pod.makes_way = event.doom->cause == Cause::Replaced;
  if (pod.makes_way) pods.at(event.doom->beneficiary).has_placeholder = true;
}

void Picture::note(const ReservationSet& event) {
  const bool is_won = event.node != NodeId::None && event.kind == ReservationKind::Preemption;
  pods.at(event.pod).won_node = is_won ? node_of(event.node) : kNone;
}

void Picture::note(const GangMoved& event) {
  SeenApp& app = apps.at(event.app);
  app.is_gathering = event.to == GangPhase::Gathering;
  app.is_complete = event.to == GangPhase::Complete;
}

void Picture::note(const GangDeadlineSet& event) { apps.at(event.app).deadline = event.deadline; }

void Picture::note(const GroupClockSet& event) {
  SeenGroup& group = groups.at(event.group);
  group.is_given_up = event.is_given_up;
  apps.at(group.app).deadline = event.deadline;
  for (auto& [id, pod] : pods) {
    if (pod.group == &group && event.has_timed_out) pod.in_line = now;
  }
}

void Picture::note(const GroupRemoved& event) { apps.at(groups.at(event.group).app).deadline.reset(); }

// Each node's pool has its name.
void Picture::note(const ClaimReleaseOrdered& event) {
  const std::vector<DeviceChoice>& devices = event.release->claim.devices;
  if (!devices.empty()) releases[seq_] = {node_named(setup, devices.front().pool), static_cast<int>(devices.size())};
}

void Picture::note(const HolderSet& event) {
  holders.erase(queue_at(event.queue));
  if (event.holder) holders[queue_at(event.queue)] = *event.holder;
}

void Picture::note(const CommandGiven& event) {
  last_command = now;
  if (event.kind == CommandKind::Pause) pauses_[queue_at(event.queue)] = event.directive->new_only;
  if (event.kind == CommandKind::Resume) pauses_.erase(queue_at(event.queue));
  if (is_about_queue(event.kind)) return;
  SeenApp& app = apps.at(event.app);
  if (event.kind == CommandKind::Hold || event.kind == CommandKind::Release)
    app.is_held = event.kind == CommandKind::Hold;
  if (event.kind == CommandKind::Top) app.top = seq_;
  if (event.kind != CommandKind::Move) return;
  std::erase_if(holders, [&](const auto& entry) { return entry.second.app == app.id; });
  app.queue = queue_at(event.queue);
  app.top = 0;
}

void Picture::note(const CommandLapsed& event) {
  note(CommandGiven{event.app == AppId::None ? CommandKind::Resume : CommandKind::Release, event.queue, event.app});
}

void Picture::note(const BudgetMarked& event) {
  last_command = now;
  if (event.mark == BudgetMark::Spent) spent_.insert(queue_at(event.queue));
  if (event.mark == BudgetMark::Lifted) spent_.erase(queue_at(event.queue));
}

void Picture::note(const RunTimeReset& event) { pods.at(event.pod).prediction = event.run_time.prediction; }

void Picture::note(const ConfigRefused& event) { throw std::logic_error("the queues were refused: " + event.cause); }

}  // namespace rota::oracle
