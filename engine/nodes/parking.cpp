#include "engine/nodes/parking.h"

#include "engine/nodes/probe.h"
#include "engine/nodes/signature.h"
#include "engine/nodes/volume_rules.h"

namespace rota {
namespace {

// A topic is one of these, and then a name.
constexpr const char* kOfNode = "node ";
constexpr const char* kOfClaim = "claim ";
constexpr const char* kOfUseOfClaim = "use ";
constexpr const char* kOfVolume = "volume ";
constexpr const char* kOfStorageClass = "class ";

// A reach holds what it is made of, so nothing else can have that address while the signature is in use.
std::uintptr_t address_of(const void* part) { return reinterpret_cast<std::uintptr_t>(part); }

}  // namespace

FitClass::~FitClass() {
  if (parking != nullptr) parking->unpark(*this);
}

std::shared_ptr<Reach> Parking::reach_of(FitClass& fit) {
  const Probe probe(indexes_, fit, nullptr);
  std::vector<NodeSelector> pins = probe.volumes() != nullptr ? probe.volumes()->pins() : std::vector<NodeSelector>();
  return reaches_.obtain(Signature(address_of(&probe.rules().node_set()), pins).bytes(), [&] {
    return std::make_unique<Reach>(indexes_, ++last_serial_, probe.rules().shared_node_set(), std::move(pins));
  });
}

std::shared_ptr<Reach> Parking::reach_among_pods(const FitClass& fit) {
  return reaches_.obtain(Signature(address_of(fit.rules.get()), fit.required_node).bytes(),
                         [&] { return std::make_unique<Reach>(indexes_, ++last_serial_, fit); });
}

std::shared_ptr<Reach> Parking::park(FitClass& fit, bool fits_somewhere) {
  unpark(fit);
  const Probe probe(indexes_, fit, nullptr);
  const VolumeNeeds* volumes = probe.volumes();
  if (!probe.hopeless_because().empty() || (volumes != nullptr && volumes->is_out_of_stock())) {
    listen_to_volumes(fit, /*to_supply=*/true);
    return nullptr;
  }
  const bool heeds_pods = !probe.rules().tests().empty();
  if (!fit.required_node.empty()) {
    listen_to_volumes(fit, /*to_supply=*/true);
    if (heeds_pods) return reach_among_pods(fit);
    listen(fit, kOfNode + fit.required_node);
    return nullptr;
  }
  std::shared_ptr<Reach> reach = reach_of(fit);
  const bool takes_ports_or_disks = !fit.shape->host_ports.empty() || !fit.shape->disks.empty();
  if (!heeds_pods && !takes_ports_or_disks && volumes == nullptr) return reach;
  // While room is lacking, the supply of volumes matters only if it may move the reach.
  const bool has_room = fits_somewhere || reach->has_room_for(fit.shape->request);
  if (volumes != nullptr) {
    listen_to_volumes(fit, /*to_supply=*/has_room || (!volumes->pins().empty() && volumes->has_unbound()));
  }
  if (!has_room || fits_somewhere || (!heeds_pods && !takes_ports_or_disks)) return reach;
  return reach_among_pods(fit);
}

void Parking::listen(FitClass& fit, std::string topic) {
  if (!listeners_[topic].insert(&fit).second) return;
  fit.parking = this;
  fit.topics.push_back(std::move(topic));
}

void Parking::listen_to_volumes(FitClass& fit, bool to_supply) {
  for (const ClaimUse& use : *fit.claims) {
    const std::string key = Catalog::key(fit.name_space, use.name);
    listen(fit, kOfClaim + key);
    if (to_supply) listen(fit, kOfUseOfClaim + key);
    const auto* claim = indexes_.volumes.catalog().find<ClaimObject>(key);
    if (claim == nullptr) continue;
    if (is_bound(*claim)) {
      listen(fit, kOfVolume + claim->volume_name);
    } else if (to_supply) {
      listen(fit, kOfStorageClass + claim->storage_class);
    }
  }
}

void Parking::unpark(FitClass& fit) noexcept {
  for (const std::string& topic : fit.topics) {
    const auto others = listeners_.find(topic);
    others->second.erase(&fit);
    if (others->second.empty()) listeners_.erase(others);
  }
  fit.topics.clear();
  fit.parking = nullptr;
}

std::vector<const FitClass*> Parking::take_classes(const std::vector<Slot>& opened) {
  const VolumeChanges volumes = indexes_.volumes.take_changes();
  if (listeners_.empty()) return {};
  std::vector<FitClass*> woken;
  const auto tell = [&](const std::string& topic) {
    const auto found = listeners_.find(topic);
    if (found != listeners_.end()) woken.insert(woken.end(), found->second.begin(), found->second.end());
  };
  for (const Slot slot : opened) tell(kOfNode + indexes_.table.spec(slot).name);
  for (const std::string& key : volumes.claims) tell(kOfClaim + key);
  for (const std::string& key : volumes.used_claims) tell(kOfUseOfClaim + key);
  for (const std::string& name : volumes.volumes) tell(kOfVolume + name);
  for (const std::string& name : volumes.storage_classes) tell(kOfStorageClass + name);
  if (volumes.everything) {
    for (const auto& [topic, classes] : listeners_) {
      if (topic.starts_with(kOfClaim)) tell(topic);
    }
  }
  std::ranges::sort(woken, {}, &FitClass::signature);
  woken.erase(std::ranges::unique(woken).begin(), woken.end());
  for (FitClass* fit : woken) unpark(*fit);
  return {woken.begin(), woken.end()};
}

Placer::Woken Parking::take_woken(const std::vector<Slot>& opened) {
  const std::uint64_t earlier_clock = std::exchange(census_clock_, indexes_.census.clock());
  Placer::Woken woken{.other_pods_eased = earlier_clock != census_clock_};
  if (!woken.other_pods_eased && opened.empty() && !indexes_.volumes.has_changes()) return woken;
  woken.classes = take_classes(opened);
  reaches_.for_each([&](const Reach& reach) {
    if ((woken.other_pods_eased && reach.has_widened_since(earlier_clock)) ||
        std::ranges::any_of(opened, [&reach](Slot slot) { return reach.includes(slot); })) {
      woken.reaches.push_back(&reach);
    }
  });
  if (woken.reaches.empty()) return woken;
  for (const Slot slot : opened) woken.nodes.push_back(indexes_.table.node(slot));
  std::ranges::sort(woken.reaches, {}, &Reach::serial);
  return woken;
}

}  // namespace rota
