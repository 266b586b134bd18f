#include "engine/lifecycle/intake.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/lifecycle/list_order.h"
#include "engine/model/overloaded.h"

namespace rota {
namespace {

using Until = HeldPods::Until;

std::string cluster_uid(const Catalog& catalog) {
  const auto* system = catalog.find<NamespaceObject>("kube-system");
  return system == nullptr ? "" : system->meta.uid;
}

ByName<NodeObject> by_name(std::vector<Object>& nodes) {
  ByName<NodeObject> named;
  for (Object& object : nodes) {
    std::string name = metadata_of(object).name;
    named.emplace(std::move(name), std::get<NodeObject>(std::move(object)));
  }
  return named;
}

}  // namespace

Intake::Intake(Journal& journal, Transitions& transitions, TimeLimits& limits, Catalog& catalog,
               const LoopOptions& options, IntakeHost& host)
    : journal_(journal),
      catalog_(catalog),
      options_(options),
      host_(host),
      config_(journal, catalog, options.home_namespace),
      pods_(journal, transitions, limits, catalog, options, host) {}

void Intake::take_in(Observed&& observed) {
  const Kind kind = kind_of(observed.object);
  if (kind == Kind::Pod) {
    if (caught_up_) {
      take_in_pod(observed);
    } else {
      early_pods_.add(std::move(observed));
    }
    return;
  }
  const Metadata& meta = metadata_of(observed.object);
  const std::string key = Catalog::key(kind == Kind::Node ? "" : meta.name_space, meta.name);
  if (kind != Kind::Node) {
    observed.gone ? catalog_.erase(observed.object) : catalog_.put(std::move(observed.object));
    catalog_changed(kind, key);
  } else if (caught_up_) {
    observed.gone ? remove_node(key) : put_node(std::get<NodeObject>(observed.object));
  } else if (observed.gone) {
    early_nodes_.erase(key);
  } else {
    early_nodes_.insert_or_assign(key, std::get<NodeObject>(std::move(observed.object)));
  }
}

void Intake::take_in(Listed listed) {
  listed_.set(index_of(listed.kind));
  if (listed.kind == Kind::Pod) {
    if (caught_up_) {
      take_in_pods(std::move(listed));
    } else {
      early_pods_.add(std::move(listed));
    }
  } else if (listed.kind != Kind::Node) {
    catalog_.clear(listed.kind);
    catalog_.set_absence(listed.kind, listed.absence);
    for (Object& object : listed.objects) catalog_.put(std::move(object));
    catalog_changed(listed.kind, "");
  } else if (caught_up_) {
    const ByName<NodeObject> nodes = by_name(listed.objects);
    for (const auto& [name, node] : nodes) put_node(node);
    remove_nodes_but(nodes);
  } else {
    early_nodes_ = by_name(listed.objects);
  }
  catch_up_if_listed();
}

void Intake::take_in(QueuesFileRead file) {
  config_.set_file(std::move(file));
  if (caught_up_) reconfigure();
}

// Nodes that have gone are removed last, so that pods which ended on them first are not taken for Lost.
void Intake::catch_up_if_listed() {
  if (caught_up_ || !listed_.all()) return;
  attach();
  const Seq reconfigured_at = config_.reload(/*starting=*/true) ? journal_.state().seq : 0;
  quotas_.follow_all();
  const ByName<NodeObject> nodes = std::exchange(early_nodes_, {});
  for (const auto& [name, node] : nodes) put_node(node);
  for (auto& input : early_pods_.take()) {
    std::visit(Overloaded{[this](Observed& observed) { take_in_pod(observed); },
                          [this](Listed& listed) { take_in_pods(std::move(listed)); }},
               input);
  }
  remove_nodes_but(nodes);
  pods_.retry_rejected(reconfigured_at);
  caught_up_ = true;
}

void Intake::attach() {
  check_cluster();
  if (options_.last_present && journal_.state().seq > 0) {
    const Time since = std::max(*options_.last_present, journal_.state().time);
    if (journal_.now() - since >= kShortestAbsence) journal_.record(Away{since});
  }
  SchedulerAttached attached{cluster_uid(catalog_), options_.scheduler_name, options_.observe,
                             options_.history_interval};
  if (attached != journal_.state().scheduler) journal_.record(std::move(attached));
}

void Intake::check_cluster() const {
  const std::string& logged = journal_.state().scheduler.cluster_uid;
  const std::string found = cluster_uid(catalog_);
  if (logged.empty() || logged == found) return;
  throw WrongCluster("the log belongs to the cluster whose kube-system has the UID " + logged +
                     ", but this cluster's is " + (found.empty() ? "missing" : found));
}

void Intake::reconfigure() {
  if (!config_.reload(/*starting=*/false)) return;
  pods_.retry_rejected(journal_.state().seq);
  pods_.release(Until::Configured);
}

void Intake::catalog_changed(Kind kind, const std::string& key) {
  journal_.announce_catalog_change(kind, key);
  if (!caught_up_) return;
  if (kind == Kind::ConfigMap && (key.empty() || config_.reads(key))) reconfigure();
  if (kind != Kind::Namespace) return;
  if (!key.empty()) {
    if (!options_.is_forecast) quotas_.follow(key);
    pods_.release(Until::NamespaceKnown, key);
    return;
  }
  check_cluster();
  quotas_.follow_all();
  for (const auto& [name, name_space] : catalog_.all<NamespaceObject>()) pods_.release(Until::NamespaceKnown, name);
}

void Intake::put_node(const NodeObject& object) {
  const bool is_new = journal_.state().find_node(object.meta.name) == nullptr;
  pods_.devices().put_node({object.meta.name, object.meta.uid, object.meta.labels, object.taints, object.cordoned,
                            object.allocatable, object.features});
  if (is_new) pods_.release(Until::NodeKnown, object.meta.name);
  host_.pause();
}

void Intake::remove_node(std::string_view name) {
  const Node* node = journal_.state().find_node(name);
  if (node == nullptr) return;
  pods_.vacate(*node);
  journal_.record(NodeRemoved{node->id});
  host_.pause();
}

void Intake::remove_nodes_but(const ByName<NodeObject>& listed) {
  std::vector<std::string> missing;
  for (const auto& [name, node] : journal_.state().nodes_by_name) {
    if (!listed.contains(name)) missing.emplace_back(name);
  }
  for (const std::string& name : missing) remove_node(name);
}

void Intake::follow_nomination(const PodObject& object, bool gone) {
  if (object.nominated_node.empty() && catalog_.nominees().empty()) return;
  const bool waits = !gone && object.node_name.empty() && object.phase == PodPhase::Pending && !object.meta.deleting;
  const bool counts = waits && !options_.serves(object.scheduler_name);
  for (const std::string& node :
       catalog_.nominees().set(object.meta.uid, counts ? object.nominated_node : "", object.shape)) {
    journal_.announce_catalog_change(Kind::Pod, node);
  }
}

void Intake::take_in_pod(const Observed& observed) {
  const auto& object = std::get<PodObject>(observed.object);
  follow_nomination(object, observed.gone);
  journal_.set_pod_watch_version(object.meta.version);
  pods_.take_in({object}, {.gone = observed.gone, .late = observed.late});
  host_.pause();
}

void Intake::take_in_pods(Listed listed) {
  const State& state = journal_.state();
  // Half of a list is no point from which a watch could resume.
  journal_.set_pod_watch_version("");

  std::unordered_set<std::string_view> uids(listed.objects.size());
  for (const Object& object : listed.objects) uids.insert(metadata_of(object).uid);
  pods_.held().drop_unless([&uids](const std::string& uid) { return uids.contains(uid); });
  for (std::string& uid : catalog_.nominees().uids()) {
    if (!uids.contains(uid)) follow_nomination({.meta = {.uid = std::move(uid)}}, /*gone=*/true);
  }
  std::vector<PodId> missing;
  for (const auto& [id, pod] : state.pods) {
    if (!uids.contains(pod.spec.uid)) missing.push_back(id);
  }
  uids.clear();
  std::ranges::sort(missing);
  for (const PodId id : missing) {
    pods_.note_missing(state.pods.at(id));
    host_.pause();
  }

  const Sighting sighting{.late = true, .authoritative = listed.rewound || !caught_up_};
  for (ListedPod& pod : order_pod_list(listed.objects, state, options_)) {
    follow_nomination(*pod.object, /*gone=*/false);
    pods_.take_in({*pod.object, std::move(pod.draft)}, sighting);
    host_.pause();
  }
  pods_.devices().saw_all(listed.objects);
  journal_.set_pod_watch_version(listed.version);
}

}  // namespace rota
