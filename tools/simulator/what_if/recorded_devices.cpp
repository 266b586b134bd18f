#include "tools/simulator/what_if/recorded_devices.h"

#include <algorithm>

#include "engine/devices/claim_plans.h"

namespace rota::what_if {
namespace {

const std::string& slice_name(const ResourceSliceObject& slice) { return slice.meta.name; }

// Devices that are not local to a node are in no node's counts, and so cannot be rebuilt.
Resources local_part(const Resources& charge, const NodeSpec& node) {
  Resources local;
  for (const auto& [name, amount] : charge.extended()) {
    if (node.counted->get(name) > 0) local.set(name, amount);
  }
  return local;
}

// A pod that was certain to cost this many devices asked for a model only if that was certain too. Of any other, all
// that is known is what it got. What `least` explains is taken from it.
Resources asked_part(const Resources& charge, Resources& least) {
  Resources asked = without_models(charge);
  if (!asked.fits_in(least)) return charge;
  for (const auto& [name, amount] : charge.extended()) {
    if (is_model_name(name)) asked += Resources{{name, std::min(amount, least.get(name))}};
  }
  least -= asked;
  return asked;
}

}  // namespace

std::vector<Deed> RecordedDevices::follow(const NodeSpec& node) {
  if (!node.counted) return remove_node(node.name);
  std::vector<ResourceSliceObject> slices = rebuilder_.slices_of(node);
  std::vector<ResourceSliceObject>& before = slices_[node.name];
  std::vector<Deed> deeds;
  for (const ResourceSliceObject& old : before) {
    if (std::ranges::count(slices, old.meta.name, slice_name) == 0) {
      deeds.emplace_back(Remove{Kind::ResourceSlice, "", old.meta.name});
    }
  }
  for (const ResourceSliceObject& slice : slices) {
    const auto old = std::ranges::find(before, slice.meta.name, slice_name);
    if (old == before.end() || *old->body != *slice.body) deeds.emplace_back(Put{Shared<Object>(slice)});
  }
  before = std::move(slices);
  return deeds;
}

std::vector<Deed> RecordedDevices::remove_node(const std::string& name) {
  std::vector<Deed> deeds;
  if (const auto gone = slices_.extract(name)) {
    for (const ResourceSliceObject& slice : gone.mapped())
      deeds.emplace_back(Remove{Kind::ResourceSlice, "", slice.meta.name});
  }
  return deeds;
}

bool RecordedDevices::follow(const Pod& pod, Story& story, Fate& fate) {
  const ShapeDevices& devices = *pod.needs().devices;
  if (pod.device_plan) {
    follow_plan(pod, story, fate);
  } else if (pod.state != PodState::Pending || story.had_plan) {
    return false;
  } else if (!devices.problem.empty()) {
    // It waits for a claim that does not come, unless the log goes on to tell of one.
    if (fate.claims.empty()) fate.claims.emplace_back();
    return false;
  } else {
    story.least = devices.counted;
    fate.claims.clear();
    if (!story.least.empty()) fate.claims.push_back({.body = rebuilder_.claim_for(story.least)});
    story.has_lost_devices = story.least.empty() && !devices.digest.empty() && pod.request().extended().empty();
  }
  return !fate.claims.empty() && !std::exchange(story.has_cue, true);
}

void RecordedDevices::follow_plan(const Pod& pod, Story& story, Fate& fate) {
  leave_claims(fate);
  fate.claims.clear();
  story.had_plan = true;
  story.has_lost_devices = false;
  const bool keeps_node = !fate.node_name.empty();
  Resources least = story.least;
  for (const ClaimPlan& plan : pod.device_plan->claims) {
    const Resources whole = charge_of(plan.devices);
    const Resources charge = local_part(whole, pod.node->spec);
    story.has_lost_devices |= charge != whole;
    if (plan.is_extended) note_served_requests(pod, charge);
    if (charge.empty() || (plan.is_extended && !keeps_node)) continue;
    RecordedClaim& claim = fate.claims.emplace_back(RecordedClaim{.name = plan.name + '-' + plan.uid});
    claim.body = keeps_node ? rebuilder_.allocated_claim_for(charge) : rebuilder_.claim_for(asked_part(charge, least));
    claim.body.is_extended = plan.is_extended;
    Sharing& sharing = sharing_[claim.name];
    sharing.is_shared |= ++sharing.pods > 1;
  }
}

void RecordedDevices::note_served_requests(const Pod& pod, const Resources& charge) {
  const Resources listed = pod.node->spec.allocatable - *pod.node->spec.counted;
  const Resources stated = pod.request() - pod.needs().devices->counted;
  const Resources got = without_models(charge);
  for (const auto& [name, amount] : stated.extended()) {
    if (listed.get(name) > 0 || got.extended().empty()) continue;
    rebuilder_.serve(name, got.get(name) > 0 ? name : got.extended().front().first);
  }
}

void RecordedDevices::leave_claims(Fate& fate) {
  for (RecordedClaim& claim : fate.claims) {
    const auto found = sharing_.find(claim.name);
    if (found == sharing_.end()) continue;
    claim.is_shared = found->second.is_shared;
    if (--found->second.pods == 0) sharing_.erase(found);
  }
}

void RecordedDevices::finish(const Story& story, Fate& fate) {
  leave_claims(fate);
  if (story.has_lost_devices && fate.is_in_window) ++pods_with_lost_devices_;
}

}  // namespace rota::what_if
