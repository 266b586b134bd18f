#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "replay/log/log_reader.h"

namespace rota {

// Looks up what an id stands for without a fold: an id is the sequence number of the event that defined it.
class Definitions {
 public:
  struct FirstQueue {
    std::string path;
    Seq seq = 0;  // Of the event that gave it.
  };

  // `log` must outlive it.
  explicit Definitions(const LogReader& log) : log_(log) {}

  // The state that retention left in place of the frames that it dropped; empty if it dropped none.
  const State& base();

  // Empty for NodeId::None.
  std::string node_name(NodeId id);
  Shared<PodShape> shape(ShapeId id);
  Shared<AppSpec> app(AppId id) { return submission(id).spec; }
  // Its spec is unset if there is no such application. For one in the base, the queue is that of the base.
  const AppSubmitted& submission(AppId id);
  // Its first queue: that of its submission, or the one that it got later. That is empty if it has got none.
  const FirstQueue& first_queue(AppId id);
  // Unset unless it is one of our pods, added after the base or live in it.
  std::optional<PodAdded> pod(PodId id);

 private:
  // Remembers all that the frame defines, but its pods only until the next one is read.
  void read_frame_of(Seq seq);

  const LogReader& log_;
  std::optional<State> base_;
  std::unordered_map<NodeId, std::string> nodes_;
  std::unordered_map<ShapeId, Shared<PodShape>> shapes_;
  std::unordered_map<AppId, AppSubmitted> apps_;
  std::unordered_map<AppId, FirstQueue> first_queues_;
  std::unordered_map<PodId, PodAdded> pods_;
};

}  // namespace rota
