#include "tools/simulator/simulated_cluster.h"

#include <utility>

#include "engine/model/check.h"
#include "tools/simulator/parts/player.h"
#include "tools/simulator/parts/writes.h"

namespace rota {

class SimulatedCluster::Parts {
 public:
  Parts(Time start, NoticeSink sink)
      : notices(sink ? std::move(sink) : [](const Notice&) {}),
        uids(start),
        plane(start, uids, overcommits, notices),
        writes(plane.store, plane.admission),
        player(plane, console, notices) {}

  // Lets the controllers react until nothing changes any more.
  void settle() {
    while (std::optional<Observed> change = plane.store.take_change()) {
      plane.announce(*change);
      if (const auto* pod = std::get_if<PodObject>(&change->object)) player.observe(*pod);
      if (is_watched && plane.store.absence_of(kind_of(change->object)) == Absence::None)
        inputs.emplace_back(std::move(*change));
    }
  }

  NoticeSink notices;
  std::vector<std::string> overcommits;
  simulated::UidSource uids;
  simulated::ControlPlane plane;
  simulated::Writes writes;
  simulated::Console console;
  simulated::Player player;
  std::optional<simulated::ControlPlane> backup;
  std::vector<Input> inputs;
  bool is_watched = false;
};

SimulatedCluster::SimulatedCluster(Script script, Time start, NoticeSink notices)
    : parts_(std::make_unique<Parts>(start, std::move(notices))) {
  parts_->settle();
  play(std::move(script));
  parts_->is_watched = true;
}

SimulatedCluster::~SimulatedCluster() = default;

Time SimulatedCluster::now() const { return parts_->plane.calendar.now(); }

std::optional<Time> SimulatedCluster::next_change() const {
  return earliest(parts_->plane.calendar.next(), parts_->player.next());
}

void SimulatedCluster::advance_to(Time time) {
  simulated::Calendar& calendar = parts_->plane.calendar;
  for (auto next = next_change(); next && *next <= time; next = next_change()) {
    calendar.advance_to(*next);
    if (calendar.next() == next) {
      calendar.run_next();
    } else {
      parts_->player.run_next();
    }
    parts_->settle();
  }
  calendar.advance_to(time);
}

void SimulatedCluster::play(Script script) {
  parts_->player.play(std::move(script));
  advance_to(now());
}

void SimulatedCluster::submit(Manifest manifest) {
  if (const auto refusal = parts_->plane.submit(std::move(manifest))) parts_->notices({Severity::Warning, *refusal});
  parts_->settle();
  advance_to(now());
}

void SimulatedCluster::remove(Kind kind, std::string_view name_space, std::string_view name) {
  parts_->plane.store.remove(kind, Catalog::key(name_space, name));
  parts_->settle();
}

void SimulatedCluster::drop_pod(std::string_view name_space, std::string_view name) {
  parts_->plane.store.erase_silently(Kind::Pod, Catalog::key(name_space, name));
}

void SimulatedCluster::evict(std::string_view name_space, std::string_view name) {
  if (find_pod(name_space, name) == nullptr) return;
  parts_->plane.store.modify<PodObject>(Catalog::key(name_space, name), [](PodObject& pod) {
    pod.disruption = Shared(std::string("EvictionByEvictionAPI"));
    pod.end = Shared(PodEnd{*pod.disruption});
  });
  remove(Kind::Pod, name_space, name);
}

void SimulatedCluster::set_absence(Kind kind, Absence absence) {
  parts_->plane.store.set_absence(kind, absence);
  parts_->inputs.emplace_back(list(kind));
}

void SimulatedCluster::delay_claim_controller(Duration delay) { parts_->plane.device_claims.set_delay(delay); }

void SimulatedCluster::ask(CommandRequest request, AnswerSink on_answer) {
  parts_->console.ask(std::move(request), std::move(on_answer));
}

bool SimulatedCluster::has_commands() const { return parts_->console.has_unsent(); }

std::vector<Input> SimulatedCluster::with_commands(std::vector<Input> inputs) {
  parts_->console.send_with(inputs);
  return inputs;
}

void SimulatedCluster::repeat_commands() { parts_->console.send_again(); }

void SimulatedCluster::perform(std::vector<Effect> effects) {
  for (const Effect& effect : effects) {
    if (const auto* notice = std::get_if<Notice>(&effect.action)) parts_->notices(*notice);
    if (const auto* reply = std::get_if<CommandAnswered>(&effect.action);
        reply != nullptr && reply->number == kScriptedCommand) {
      parts_->console.receive(reply->result);
    }
    // Nobody could read the Event, and the manifest's author should know.
    if (const auto* event = std::get_if<PostEvent>(&effect.action);
        event != nullptr && event->action == "TaskGroupsError") {
      parts_->notices(
          {Severity::Warning, "pod " + Catalog::key(event->pod.name_space, event->pod.name) + ": " + event->note});
    }
    Answered answer = parts_->writes.perform(effect.action);
    answer.ticket = effect.ticket;
    if (effect.ticket != 0) parts_->inputs.emplace_back(std::move(answer));
    parts_->settle();
  }
}

std::vector<Input> SimulatedCluster::take_inputs() { return std::exchange(parts_->inputs, {}); }

bool SimulatedCluster::has_inputs() const { return !parts_->inputs.empty(); }

std::uint64_t SimulatedCluster::version() const { return parts_->plane.store.version(); }

Listed SimulatedCluster::list(Kind kind) const {
  Listed listed{.kind = kind, .version = std::to_string(version()), .absence = parts_->plane.store.absence_of(kind)};
  if (listed.absence == Absence::None) listed.objects = objects(kind);
  return listed;
}

std::vector<Input> SimulatedCluster::list_all() const {
  std::vector<Input> lists;
  lists.reserve(kAllKinds.size());
  for (const Kind kind : kAllKinds) lists.emplace_back(list(kind));
  return lists;
}

const PodObject* SimulatedCluster::find_pod(std::string_view name_space, std::string_view name) const {
  return parts_->plane.store.find_pod(Catalog::key(name_space, name));
}

const Object* SimulatedCluster::find(Kind kind, std::string_view name_space, std::string_view name) const {
  const simulated::Store::Entry* entry = parts_->plane.store.find_entry(kind, Catalog::key(name_space, name));
  return entry == nullptr ? nullptr : &entry->object;
}

std::vector<Object> SimulatedCluster::objects(Kind kind) const {
  const simulated::Store::Shelf& shelf = parts_->plane.store.all(kind);
  std::vector<Object> all;
  all.reserve(shelf.size());
  for (const auto& [key, entry] : shelf) all.push_back(entry.object);
  return all;
}

const std::vector<std::string>& SimulatedCluster::overcommits() const { return parts_->overcommits; }

void SimulatedCluster::back_up() { parts_->backup = parts_->plane; }

void SimulatedCluster::restore() {
  ROTA_CHECK(parts_->backup, "the cluster has no backup to restore");
  const Time present = now();
  parts_->plane = *parts_->backup;
  parts_->plane.calendar.advance_to(present);
}

}  // namespace rota
