#include "replay/log/definitions.h"

#include "engine/projector/all_apps.h"

namespace rota {

const State& Definitions::base() {
  if (!base_) base_ = log_.state_before(log_.info().base_seq + 1);
  return *base_;
}

std::string Definitions::node_name(NodeId id) {
  if (id != NodeId::None && !nodes_.contains(id)) read_frame_of(static_cast<Seq>(id));
  return nodes_[id];
}

Shared<PodShape> Definitions::shape(ShapeId id) {
  if (id != ShapeId::None && !shapes_.contains(id)) read_frame_of(static_cast<Seq>(id));
  return shapes_[id];
}

const AppSubmitted& Definitions::submission(AppId id) {
  if (!apps_.contains(id)) read_frame_of(static_cast<Seq>(id));
  return apps_[id];
}

const Definitions::FirstQueue& Definitions::first_queue(AppId id) {
  const auto [entry, is_new] = first_queues_.try_emplace(id);
  FirstQueue& first = entry->second;
  if (!is_new) return first;
  const AppSubmitted& submitted = submission(id);
  first = {submitted.queue, static_cast<Seq>(id)};
  if (!submitted.spec || !first.path.empty()) return first;
  try {
    FrameStream frames = log_.frames_of_app(submitted.spec->id);
    for (std::optional<Frame> frame = frames.next(); frame; frame = frames.next()) {
      Seq seq = frame->first_seq;
      for (const Event& event : frame->events) {
        const auto* const placed = std::get_if<AppPlaced>(&event);
        const auto* const moved = std::get_if<AppMoved>(&event);
        if (placed != nullptr && placed->app == id) return first = {placed->queue, seq};
        if (moved != nullptr && moved->app == id) return first;
        ++seq;
      }
    }
  } catch (const DamagedLog&) {
    return first;  // It had none in the part that can be read.
  }
  return first;
}

std::optional<PodAdded> Definitions::pod(PodId id) {
  if (id != PodId::None && !pods_.contains(id)) read_frame_of(static_cast<Seq>(id));
  const auto found = pods_.find(id);
  return found != pods_.end() ? std::optional(found->second) : std::nullopt;
}

void Definitions::read_frame_of(Seq seq) {
  pods_.clear();
  if (seq <= log_.info().base_seq) {
    if (const Node* node = base().find_node(NodeId{seq})) nodes_[node->id] = node->name();
    if (const auto app = recall_app(base(), AppId{seq})) apps_[app->id] = {app->spec, app->queue_path, app->group};
    const Pod* const pod = base().find_pod(PodId{seq});
    if (pod != nullptr && pod->app != nullptr) pods_[pod->id] = {pod->app_id, pod->shape_id, pod->spec, pod->returned};
    const auto shape = base().shapes.find(ShapeId{seq});
    if (shape != base().shapes.end()) shapes_[shape->first] = shape->second.spec;
    return;
  }
  std::optional<Frame> frame = log_.frames_from(seq).next();
  if (!frame) return;
  Seq id = frame->first_seq;
  for (Event& event : frame->events) {
    if (const auto* added = std::get_if<NodeAdded>(&event)) nodes_[NodeId{id}] = added->spec.name;
    if (const auto* defined = std::get_if<ShapeDefined>(&event)) shapes_[ShapeId{id}] = defined->shape;
    if (const auto* submitted = std::get_if<AppSubmitted>(&event)) apps_[AppId{id}] = *submitted;
    if (auto* pod = std::get_if<PodAdded>(&event)) pods_[PodId{id}] = std::move(*pod);
    ++id;
  }
}

}  // namespace rota
