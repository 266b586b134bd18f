#include "engine/loop/placeholder_writes.h"

#include "engine/objects/placeholder.h"

namespace rota {

PlaceholderWrites::PlaceholderWrites(Journal& journal, GangKeeper& gangs, TicketRoll& tickets)
    : journal_(journal), gangs_(gangs), attempts_(journal, tickets) {
  for (const auto& [id, app] : journal.state().apps) {
    for (const Shared<PlaceholderOrder>& order : app.gang.open_orders) add(app, order);
  }
}

void PlaceholderWrites::add(const App& app, const Shared<PlaceholderOrder>& order) {
  const auto [entry, is_new] = open_.try_emplace({app.id, order->name}, order);
  if (is_new) attempts_.touch(entry->first);
}

// Orders are added one at a time, and withdrawn all at once.
void PlaceholderWrites::app_changed(const App& app) {
  if (!app.gang.open_orders.empty()) {
    add(app, app.gang.open_orders.back());
    return;
  }
  if (open_.empty()) return;
  for (auto entry = open_.lower_bound({app.id, ""}); entry != open_.end() && entry->first.first == app.id;) {
    attempts_.reset(entry->first);
    taken_.erase(entry->first);
    entry = open_.erase(entry);
  }
}

void PlaceholderWrites::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.state || !pod.spec.placeholder) return;
  const Key key(pod.app_id, pod.spec.name);
  open_.erase(key);
  taken_.erase(key);
  attempts_.reset(key);
}

void PlaceholderWrites::dispatch() {
  const State& state = journal_.state();
  for (const Key& key : attempts_.take_due()) {
    const auto order = open_.find(key);
    if (order == open_.end()) continue;
    const AppSpec& app = *state.apps.at(key.first).spec;
    attempts_.send(key, CreatePod{app.name_space, placeholder_manifest(app, *order->second, state.config->settings,
                                                                       state.scheduler.scheduler_name)});
  }
}

bool PlaceholderWrites::receive(const Answered& answer) {
  const std::optional<Key> key = attempts_.receive(answer);
  if (!key || !open_.contains(*key)) return key.has_value();
  // Quota admission answers 409 too, when it loses a race to update its usage.
  const bool must_retry = answer.verdict == Verdict::Conflict && !answer.already_exists;
  // The watch has had its time, so the name is that of a pod which ended before this log began.
  if (answer.already_exists && !taken_.insert(*key).second) {
    gangs_.order_anew(journal_.state().apps.at(key->first));
    return true;
  }
  switch (must_retry ? Verdict::Unknown : answer.verdict) {
    case Verdict::Done:
    case Verdict::Conflict:
      // One that is created and deleted again while the watch is down is never seen, and so is made again.
      attempts_.await_watch(*key);
      break;
    case Verdict::Gone:
    case Verdict::Refused:
      gangs_.give_up(journal_.state().apps.at(key->first), answer.message);
      break;
    case Verdict::Unknown:
      attempts_.back_off(*key, answer);
      break;
  }
  return true;
}

}  // namespace rota
