#include "engine/nodes/placer.h"

#include <map>

#include "engine/nodes/diagnosis.h"
#include "engine/nodes/parking.h"
#include "engine/nodes/probe.h"
#include "engine/nodes/signature.h"
#include "engine/nodes/tracker.h"
#include "engine/queues/headroom.h"

namespace rota {
namespace {

// A pod may name any label as its level.
constexpr std::size_t kMostTreesKept = 8;

class IncrementalPlacer final : public Placer {
 public:
  IncrementalPlacer(const State& state, const Catalog& catalog, DeviceBooks* devices, const SettledUsage* settled)
      : indexes_(state, catalog, devices, settled) {}

  void pod_changed(const Pod& pod, const PodBefore& before) override {
    tracker_.pod_changed(pod, before);
    if (trees_.size() > kMostTreesKept) trees_.clear();
  }
  void node_changed(const Node& node) override {
    tracker_.node_changed(node);
    trees_.clear();
  }
  void node_removing(const Node& node) override {
    tracker_.node_removing(node);
    trees_.clear();
  }
  void catalog_changed(Kind kind, std::string_view key) override { tracker_.catalog_changed(kind, key); }
  void queue_changed(const Queue& queue) override {
    indexes_.devices.allowance().queue_changed(queue);
    if (queue.is_empty()) return;
    tracker_.priorities_changed();
    tracker_.allowances_eased();
  }
  void app_commanded(const App& /*app*/, const Queue& /*leaf_before*/) override { tracker_.allowances_eased(); }
  void budget_changed(const Queue& /*queue*/, const std::string& /*user*/) override { tracker_.allowances_eased(); }
  void release_ending(const ClaimRelease& /*release*/) override { tracker_.open_for_devices(); }
  void config_changed() override {
    indexes_.order.configure();
    indexes_.devices.allowance().config_changed();
    tracker_.priorities_changed();
    tracker_.allowances_eased();
  }

  std::shared_ptr<FitClass> classify(const Pod& pod) override;
  std::uint64_t generation() const override { return indexes_.census.labels().generation(); }

  const Node* find_node(const Pod& pod, FitClass& fit) override { return find_by_rank(Probe(indexes_, fit, &pod)); }
  const Node* find_node_among(const Pod& pod, FitClass& fit, const NodeFilter& admits) override {
    return find_by_rank(Probe(indexes_, fit, &pod, &admits));
  }
  bool heeds_other_pods(FitClass& fit) override {
    return !fit.shape->host_ports.empty() || !fit.shape->disks.empty() || !fit.claims->empty() || fit.shape->devices ||
           minds_models(fit) || !Probe(indexes_, fit, nullptr).rules().tests().empty();
  }
  bool heeds_other_nodes(FitClass& fit) override {
    const Probe probe(indexes_, fit, nullptr);
    return !probe.rules().tests().empty() || !probe.hopeless_because().empty() || fit.shares_devices_afar ||
           minds_models(fit);
  }
  bool fits(const Pod& pod, FitClass& fit, const Node& node) override {
    return Probe(indexes_, fit, &pod).fits(slot_of(node));
  }
  bool fits_but_for_room(const Pod& pod, FitClass& fit, const Node& node) override {
    return Probe(indexes_, fit, &pod).fits_but_for_room(slot_of(node));
  }
  bool suits(const Pod& pod, FitClass& fit, const Node& node) override {
    return Probe(indexes_, fit, &pod).suits(slot_of(node));
  }
  Resources room_for(const Pod& pod, const Node& node) override { return indexes_.table.room_for(pod, slot_of(node)); }
  bool is_selected(const Pod& pod, const std::vector<AffinityTerm>& terms) const override {
    return indexes_.census.selects(terms, pod.spec.name_space, pod.spec.labels);
  }
  bool has_partner(const Pod& pod, FitClass& fit) override {
    return std::ranges::any_of(Probe(indexes_, fit, &pod).rules().tests(), [](const DomainTest& test) {
      return test.tally->use() == Tally::Use::Affinity && !test.tally->empty();
    });
  }
  const DomainTree& domains(const LevelList& levels) override {
    return trees_.try_emplace(levels, indexes_.table.state(), levels).first->second;
  }
  std::vector<VolumeChoice> choose_volumes(const Pod& pod, const Node& node) override;
  Shared<DeviceGrant> choose_devices(const Pod& pod, const Node& node) override {
    if (!may_need_devices(pod.needs())) return {};
    return indexes_.devices.grant(indexes_.devices.terms_for(pod), slot_of(node));
  }
  Resources device_allowance(const Pod& pod) override {
    return may_need_devices(pod.needs()) ? indexes_.devices.terms_for(pod).allowance : Resources();
  }
  bool shares_devices_afar(FitClass& fit) override { return fit.shares_devices_afar; }
  Diagnosis diagnose(const Pod& pod, FitClass& fit) override {
    // It speaks for the class, whatever the pod's queue.
    Trial without_quotas(*this);
    without_quotas.follow({});
    return diagnoses_.of(Probe(indexes_, fit, &pod));
  }

  std::shared_ptr<Reach> reach_of(FitClass& fit) override { return parking_.reach_of(fit); }
  std::shared_ptr<Reach> park(FitClass& fit, bool fits_somewhere) override {
    return parking_.park(fit, fits_somewhere);
  }
  void watch_volumes(FitClass& fit) override { parking_.watch_volumes(fit); }
  Woken take_woken() override { return parking_.take_woken(tracker_.take_opened()); }
  bool has_room(Reach& reach, const Resources& request) override { return reach.has_room_for(request); }
  std::int64_t count_room(const Reach& reach, const Resources& request, std::int64_t most,
                          const std::vector<const Node*>* among) override;
  std::uint64_t openings() const override {
    return tracker_.openings() + indexes_.census.clock() + indexes_.volumes.clock();
  }

 private:
  DeviceView& device_view() override { return indexes_.devices.view(); }
  std::size_t trial_steps() const override { return tracker_.trial_steps(); }
  void try_adding(const Pod& pod, const Node& node) override;
  void try_removing(const Pod& pod) override { tracker_.move(pod, {}); }
  void undo_trial_steps(std::size_t down_to) noexcept override { tracker_.undo_trial_steps(down_to); }

  const Node* find_by_rank(Probe probe);
  bool minds_models(const FitClass& fit) { return indexes_.devices.allowance().minds_models_of(*fit.shape); }
  Slot slot_of(const Node& node) const { return indexes_.table.slot_of(node.id); }

  Indexes indexes_;
  Tracker tracker_{indexes_};
  Parking parking_{indexes_};
  Diagnoses diagnoses_;
  std::map<LevelList, DomainTree> trees_;
  Registry<FitClass> classes_{0};
  // Kept between calls of classify() for their memory alone.
  Signature signature_;
  std::vector<const Label*> read_labels_;
};

std::shared_ptr<FitClass> IncrementalPlacer::classify(const Pod& pod) {
  const PodSpec& spec = pod.spec;
  const bool owns_claims = std::ranges::any_of(*spec.claims, &ClaimUse::ephemeral);
  signature_.clear();
  signature_.add(pod.shape_id, spec.name_space, spec.required_node, *spec.claims);
  if (owns_claims) signature_.add(spec.uid);
  read_labels_.clear();
  if (const LabelIndex& index = indexes_.census.labels(); index.reads_labels()) {
    for (const Label& label : spec.labels) {
      if (!index.reads(label.key)) continue;
      read_labels_.push_back(&label);
      signature_.add(label);
    }
  }
  return classes_.obtain(signature_.bytes(), [&] {
    std::vector<Label> labels;
    labels.reserve(read_labels_.size());
    for (const Label* label : read_labels_) labels.push_back(*label);
    auto fit = std::make_unique<FitClass>();
    fit->signature = signature_.bytes();
    fit->shape = pod.shape->spec;
    fit->name_space = spec.name_space;
    fit->labels = Labels(std::move(labels));
    fit->required_node = spec.required_node;
    fit->claims = spec.claims;
    if (owns_claims) fit->pod_uid = spec.uid;
    if (const DeviceAsk* ask = indexes_.devices.ask_of(pod)) {
      fit->shares_devices_afar = !ask->is_local || !std::ranges::all_of(ask->claims, [](const ClaimAsk& claim) {
        return claim.is_own || claim.is_extended;
      });
    }
    return fit;
  });
}

// A node that allows an earlier subrequest of a `firstAvailable` comes before all other preferences.
const Node* IncrementalPlacer::find_by_rank(Probe probe) {
  const DeviceAsk* ask = probe.device_terms() != nullptr ? probe.device_terms()->ask : nullptr;
  if (ask == nullptr || ask->ranks <= 1) return indexes_.table.node(find_best(probe));
  Slot best = kNoSlot;
  for (std::size_t ranks = 1; ranks <= ask->ranks && best == kNoSlot; ++ranks) {
    probe.limit_ranks(ranks);
    best = find_best(probe);
  }
  return indexes_.table.node(best);
}

std::int64_t IncrementalPlacer::count_room(const Reach& reach, const Resources& request, std::int64_t most,
                                           const std::vector<const Node*>* among) {
  std::int64_t count = 0;
  const auto add = [&](Slot slot) {
    if (count < most && reach.includes(slot)) count += times_fitting(request, indexes_.table.free(slot), most - count);
  };
  if (among == nullptr) {
    indexes_.table.for_each_node(add);
  } else {
    for (const Node* node : *among) add(slot_of(*node));
  }
  return count;
}

std::vector<VolumeChoice> IncrementalPlacer::choose_volumes(const Pod& pod, const Node& node) {
  if (pod.spec.claims->empty()) return {};
  const VolumeNeeds needs(indexes_.volumes, pod.spec.name_space, *pod.spec.claims, pod.spec.uid);
  return needs.choose(node.spec).value_or(std::vector<VolumeChoice>());
}

void IncrementalPlacer::try_adding(const Pod& pod, const Node& node) {
  Whereabouts where{slot_of(node)};
  if (pod.state == PodState::Allocated) where.plan = pod.volume_plan;
  if (pod.state == PodState::Pending) {
    if (auto choices = choose_volumes(pod, node); !choices.empty()) where.plan = Shared(VolumePlan{std::move(choices)});
    where.grant = choose_devices(pod, node);
  }
  tracker_.move(pod, std::move(where));
}

}  // namespace

std::unique_ptr<Placer> Placer::create(const State& state, const Catalog& catalog, DeviceBooks* devices,
                                       const SettledUsage* settled) {
  return std::make_unique<IncrementalPlacer>(state, catalog, devices, settled);
}

}  // namespace rota
