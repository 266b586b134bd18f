#pragma once

#include <fmt/core.h>

#include <set>
#include <string>

#include "engine/projector/apply.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tools/files/scratch_directory.h"
#include "tools/simulator/what_if/play.h"

namespace rota {

// When each real pod got a node, in which queue, and when and how it ended.
inline std::multiset<std::string> fates_in(const LogReader& log, Time from = {}) {
  std::multiset<std::string> fates;
  State state;
  for (FrameStream frames = log.frames_from(1); const std::optional<Frame> frame = frames.next();) {
    begin_frame(state, frame->first_seq, frame->time);
    for (const Event& event : frame->events) {
      const auto* move = std::get_if<PodMoved>(&event);
      const Pod* pod = move != nullptr && frame->time > from ? state.find_pod(move->pod) : nullptr;
      if (pod != nullptr && !pod->spec.placeholder && (move->to == PodState::Allocated || !is_live(move->to))) {
        fates.insert(fmt::format("{} {} in {} at {}", pod->spec.name, name_of(move->to), pod->app->queue_path,
                                 format_duration(frame->time - kVirtualStart)));
      }
      apply(state, event);
    }
    end_frame(state, frame->pod_watch_version);
  }
  return fates;
}

class RemarksOutput : public Output {
 public:
  void write(std::string_view /*text*/) override {}
  void remark(std::string_view sentence) override { remarks += sentence; }

  std::string remarks;
};

// A workload's log, and that of its what-if.
class Replayed {
 public:
  explicit Replayed(const std::string& lines, const what_if::Window& window = {}, const std::string& queues = "",
                    const what_if::NodeChanges& nodes = {}) {
    World world(from_shorthand(lines));
    world.run();
    for (const Frame& frame : world.frames()) recorded.commit(frame);
    what_if::Scenario scenario{.overtime = std::chrono::days(1)};
    if (!queues.empty()) scenario.queues = QueuesFileRead{"other.yaml", queues};
    played = what_if::play(what_if::record(recorded.reader(), window, nodes, {}, output), scenario, again, output);
  }

  RemarksOutput output;
  ScratchDirectory scratch;
  LogWriter recorded{scratch / "recorded", {.sync = false}};
  LogWriter again{scratch / "again", {.sync = false}};
  what_if::Played played;
};

}  // namespace rota
