#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/journal/ports.h"
#include "engine/model/agenda.h"
#include "engine/objects/decoder.h"
#include "engine/projector/state.h"

namespace rota {

// The cluster of a forecast. Every write succeeds at once, and nothing comes but placeholders. A pod runs for its
// prediction; once past that, until its latest end; with no prediction, for ever. Once pods have ended at many
// different moments, later ends are rounded down by less than 1% of a pod's length, so that they share turns.
class IdealCluster : public Cluster {
 public:
  // Takes over the pods that hold nodes. `state` is the loop's, and must outlive it.
  void start(const State& state, Time now);

  // What has happened up to `now`, which the next effects count from.
  std::vector<Input> take_inputs(Time now);
  std::optional<Time> next_input() const { return inputs_.empty() ? next_end() : now_; }
  std::optional<Time> next_end() const { return ends_.next(); }

  void perform(std::vector<Effect> effects) override;

 private:
  // The pod's object shows that it runs, and its end is planned.
  void run(const Pod& pod, Time bound);
  void plan_end(const Pod& pod, Time bound);
  void remove(const Pod& pod);
  void create(const CreatePod& creation);

  const State* state_ = nullptr;
  Time outset_;
  Time now_;
  int moments_with_ends_ = 0;
  std::vector<Input> inputs_;
  Agenda<PodId> ends_;
  ObjectDecoder decoder_;
  std::uint64_t created_ = 0;
};

}  // namespace rota
