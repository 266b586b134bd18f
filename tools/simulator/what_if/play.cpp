#include "tools/simulator/what_if/play.h"

#include "tools/simulator/simulation.h"
#include "tools/simulator/what_if/playback.h"

namespace rota::what_if {
namespace {

class CueingLog : public Log {
 public:
  CueingLog(Log& log, Playback& playback) : log_(log), playback_(playback) {}

  void commit(const Frame& frame) override {
    log_.commit(frame);
    playback_.note_frame(frame.time);
  }

 private:
  Log& log_;
  Playback& playback_;
};

}  // namespace

Played play(const Recording& recording, const Scenario& scenario, LogWriter& log, Output& output) {
  SimulatedCluster cluster(recording.added_nodes, recording.start);
  Playback playback(cluster, recording, scenario.settings);
  CueingLog cueing(log, playback);
  Simulation simulation(playback, scenario.loop, scenario.queues);
  simulation.start(log.recover(), cueing);
  const auto step = [&](Time limit) {
    const bool moved = !simulation.is_settled() && simulation.step(limit);
    log.snapshot_if_due(simulation.state());
    output.progress(playback.pods_arrived(), recording.pods);
    return moved;
  };
  while (step(recording.end)) {
  }
  const Time latest = *earliest(recording.end + scenario.overtime, recording.window.to);
  while (playback.is_behind() && step(latest)) {
  }
  // The instant is played out, so that the scheduler has seen all that happened in it.
  while (step(simulation.now())) {
  }
  log.snapshot(simulation.state());
  return {std::max(simulation.now(), recording.end), recording.pods - playback.pods_arrived(),
          playback.failed_commands()};
}

}  // namespace rota::what_if
