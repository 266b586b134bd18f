#pragma once

#include <memory>
#include <string>

#include "engine/nodes/placer.h"

namespace rota {

// A state, a catalog and a Placer that follows them, driven by events alone.
class TestCluster : private Observer {
 public:
  TestCluster() {
    journal_.add_observer(*this);
    configure(NodeOrder::Fair, {{"memory", 1}, {"vcore", 1}});
    app_ = AppId{record(AppSubmitted{.spec = Shared(AppSpec{.id = "app"}), .queue = "root.leaf"})};
  }

  const State& state() const { return journal_.state(); }
  const Catalog& catalog() const { return catalog_; }
  Placer& placer() { return *placer_; }
  // Builds the indexes afresh. No class may be held.
  void restart() { placer_ = Placer::create(state(), catalog_); }

  Seq record(Event event) { return journal_.record(std::move(event)); }

  void configure(NodeOrder order, std::vector<ResourceWeight> weights) {
    Configuration config;
    config.partition.queues = {{.path = "root", .parent = true}, {.path = "root.leaf"}};
    config.partition.node_order = order;
    config.partition.node_weights = std::move(weights);
    record(ConfigAccepted{Shared(std::move(config))});
  }

  const Node& add_node(NodeSpec spec) { return *state().find_node(NodeId{record(NodeAdded{std::move(spec)})}); }

  ShapeId define(const PodShape& shape) {
    for (const auto& [id, known] : state().shapes) {
      if (*known.spec == shape) return id;
    }
    return ShapeId{record(ShapeDefined{Shared(shape)})};
  }

  // Foreign and Running if it has a node, and otherwise Pending.
  const Pod& add_pod(const PodShape& shape, PodSpec spec = {}, const Node* node = nullptr) {
    const ShapeId id = define(shape);
    spec.uid = spec.name = "pod-" + std::to_string(state().seq);
    if (spec.name_space.empty()) spec.name_space = "default";
    return *state().find_pod(
        PodId{record(node == nullptr ? Event(PodAdded{app_, id, spec}) : Event(ForeignPodAdded{node->id, id, spec}))});
  }

  void move(const Pod& pod, PodState to, const Node* node = nullptr) {
    record(PodMoved{.pod = pod.id, .to = to, .node = node == nullptr ? NodeId::None : node->id});
    if (!is_live(to)) record(PodForgotten{pod.id});
  }

  void allocate(const Pod& pod, const Node& node) {
    std::vector<VolumeChoice> choices = placer_->choose_volumes(pod, node);
    move(pod, PodState::Allocated, &node);
    if (!choices.empty()) record(VolumePlanSet{pod.id, Shared(VolumePlan{std::move(choices)})});
  }

  void put(const Object& object) {
    catalog_.put(object);
    announce(object);
  }
  void erase(const Object& object) {
    catalog_.erase(object);
    announce(object);
  }
  void relist(Kind kind) { journal_.announce_catalog_change(kind, ""); }

 private:
  void announce(const Object& object) {
    const Metadata& meta = metadata_of(object);
    journal_.announce_catalog_change(kind_of(object), Catalog::key(meta.name_space, meta.name));
  }

  void pod_changed(const Pod& pod, const PodBefore& before) override { placer_->pod_changed(pod, before); }
  void node_changed(const Node& node) override { placer_->node_changed(node); }
  void node_removing(const Node& node) override { placer_->node_removing(node); }
  void config_changed() override { placer_->config_changed(); }
  void catalog_changed(Kind kind, std::string_view key) override { placer_->catalog_changed(kind, key); }

  Journal journal_{State()};
  Catalog catalog_;
  std::unique_ptr<Placer> placer_ = Placer::create(state(), catalog_);
  AppId app_{};
};

}  // namespace rota
