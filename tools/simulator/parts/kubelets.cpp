#include "tools/simulator/parts/kubelets.h"

#include <fmt/core.h>

#include "engine/objects/pod_metadata.h"

namespace rota::simulated {
namespace {

// A kubelet overlooks an extended resource that its node does not list. Here only a pod whose claim serves it, or a
// placeholder, which needs none, gets away with that.
Resources request_on(const NodeObject& node, const PodObject& pod) {
  Resources request = pod.shape->request;
  if (!pod.devices || (pod.devices->extended_claim.empty() && !identify(pod, /*unique_app_ids=*/false).placeholder))
    return request;
  for (const ExtendedRequest& each : pod.devices->extended) {
    if (node.allocatable.get(each.resource) == 0) request.set(each.resource, 0);
  }
  return request;
}

}  // namespace

void Kubelets::observe(const PodObject& pod, bool gone) {
  if (pod.node_name.empty()) return;
  if (gone || has_ended(pod)) {
    release(pod);
    if (!gone && pod.meta.deleting) {
      const PodObject* current = store_->find_pod(key_of(pod.meta));
      if (current != nullptr && current->meta.uid == pod.meta.uid) store_->remove(Kind::Pod, key_of(pod.meta));
    }
    return;
  }
  Host& host = hosts_[pod.node_name];
  const auto [place, is_new] = host.guests.try_emplace(pod.meta.uid);
  Guest& guest = place->second;
  if (is_new) {
    guest.key = key_of(pod.meta);
    guest.arrived = calendar_->now();
  }
  if (is_new ? admits(host, pod) : guest.charge && guest.charge != pod.shape) {
    host.used -= guest.charge->request;
    guest.charge = pod.shape;
    host.used += guest.charge->request;
  }
  if (!guest.started && pod.phase == PodPhase::Running) guest.started = calendar_->now();
  if (!guest.told_to_stop && pod.meta.deleting) guest.told_to_stop = calendar_->now();
  plan(pod.node_name, pod.meta.uid, guest);
}

void Kubelets::observe(const NodeObject& node, bool gone) {
  const auto found = hosts_.find(node.meta.name);
  if (found == hosts_.end()) return;
  Host& host = found->second;
  if (!gone && !host.orphan_timer) return;
  calendar_->cancel(host.orphan_timer);
  for (auto& [uid, guest] : host.guests) plan(node.meta.name, uid, guest);
}

bool Kubelets::admits(const Host& host, const PodObject& pod) {
  const auto* node = store_->find<NodeObject>(pod.node_name);
  const Store::Entry* entry = store_->find_entry(Kind::Pod, key_of(pod.meta));
  if (node == nullptr || entry == nullptr || entry->came_with_node) return true;
  if (request_on(*node, pod).fits_in(node->allocatable - host.used)) return true;
  overcommits_->push_back(fmt::format("at {}, {} needs {}, but {} has {} of its {} in use",
                                      format_time(calendar_->now()), key_of(pod.meta),
                                      format_resources(pod.shape->request), pod.node_name, format_resources(host.used),
                                      format_resources(node->allocatable)));
  return false;
}

void Kubelets::release(const PodObject& pod) {
  const auto host = hosts_.find(pod.node_name);
  if (host == hosts_.end()) return;
  auto guest = host->second.guests.extract(pod.meta.uid);
  if (guest.empty()) return;
  calendar_->cancel(guest.mapped().timer);
  host->second.used -= guest.mapped().charge->request;
  if (host->second.guests.empty()) {
    calendar_->cancel(host->second.orphan_timer);
    hosts_.erase(host);
  }
}

// Sets the guest's timer to the next thing that happens to it.
void Kubelets::plan(const std::string& node, const std::string& uid, Guest& guest) {
  calendar_->cancel(guest.timer);
  const Store::Entry* entry = store_->find_entry(Kind::Pod, guest.key);
  if (entry == nullptr || metadata_of(entry->object).uid != uid) return;
  if (store_->find_entry(Kind::Node, node) == nullptr) {
    Calendar::Timer& timer = hosts_.at(node).orphan_timer;
    if (!timer) timer = calendar_->at(calendar_->now() + kOrphanDelay, [this, node] { collect_orphans(node); });
    return;
  }
  const Conduct& conduct = *entry->conduct;
  std::optional<Time> finish;
  if (guest.started && conduct.run_for) finish = *guest.started + *conduct.run_for;
  // A deadline counts from when the kubelet met the pod, and stops it as a deletion does.
  if (const std::optional<Duration>& deadline = std::get<PodObject>(entry->object).deadline) {
    guest.expiry = earliest(guest.expiry, std::max(guest.arrived + *deadline, calendar_->now()));
  }
  std::optional<Time> kill = guest.started ? earliest(guest.told_to_stop, guest.expiry) : guest.told_to_stop;
  if (kill) *kill += guest.started ? conduct.grace.value_or(kDelay) : kDelay;
  if (!guest.charge) kill = guest.arrived + kDelay;

  if (const std::optional<Time> first = earliest(finish, kill)) {
    Ending ending = first == finish ? Ending::ByItself : Ending::Stopped;
    const bool expired = guest.started && guest.expiry && earliest(guest.told_to_stop, guest.expiry) == guest.expiry;
    if (first == finish ? guest.expiry && *first > *guest.expiry + kDelay : expired) ending = Ending::AtDeadline;
    if (!guest.charge) ending = Ending::Dropped;
    guest.timer = calendar_->at(*first, [this, key = guest.key, ending] { end(key, ending); });
  } else if (!guest.started) {
    guest.timer = calendar_->at(guest.arrived + kDelay, [this, key = guest.key] {
      store_->modify<PodObject>(key, [this](PodObject& pod) {
        pod.phase = PodPhase::Running;
        pod.started = store_->whole_second();
      });
    });
  }
}

PodEnd Kubelets::report_of(const PodObject& pod, const Conduct& conduct, Ending ending) {
  constexpr std::int32_t kDiedOfSigterm = 143;
  if (ending == Ending::Dropped) return {};
  if (ending == Ending::AtDeadline) return {"DeadlineExceeded", kDiedOfSigterm};
  PodEnd end;
  if (conduct.end && (ending == Ending::ByItself || !conduct.run_for)) {
    end = *conduct.end;
  } else if (ending == Ending::ByItself) {
    end = conduct.fails ? PodEnd{"Error", 1} : PodEnd{"Completed", 0};
  } else if (pod.phase == PodPhase::Running) {
    end = {"Error", kDiedOfSigterm};
  }
  if (pod.disruption) end.reason = *pod.disruption;
  return end;
}

void Kubelets::end(const std::string& key, Ending ending) {
  const Store::Entry* entry = store_->find_entry(Kind::Pod, key);
  if (entry == nullptr) return;
  const Shared<Conduct> conduct = entry->conduct;
  store_->modify<PodObject>(key, [&](PodObject& pod) {
    if (PodEnd report = report_of(pod, *conduct, ending); report != PodEnd()) pod.end = Shared(std::move(report));
    const bool failed = ending != Ending::ByItself || conduct->fails;
    pod.phase = failed ? PodPhase::Failed : PodPhase::Succeeded;
    pod.finished = store_->whole_second();
  });
}

void Kubelets::collect_orphans(const std::string& node) {
  for (const auto& [uid, guest] : hosts_.at(node).guests) {
    end(guest.key, Ending::Dropped);
    store_->remove(Kind::Pod, guest.key);
  }
}

}  // namespace rota::simulated
