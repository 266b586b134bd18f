#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "tools/simulator/connection.h"
#include "tools/simulator/what_if/play.h"
#include "tools/simulator/what_if/played_claims.h"

namespace rota::what_if {

// A connection that also takes a recording's steps on the cluster, each at its cue. The cluster starts at the
// recording's start, and the recording must outlive this. It holds only the steps of pods that have arrived.
class Playback : public Connection {
 public:
  // `settings` are laid over each recorded configuration.
  Playback(SimulatedCluster& cluster, const Recording& recording, Labels settings);

  // Call it for each frame that the scheduler commits.
  void note_frame(Time time);

  // Whether a pod has yet to be placed, or to end, that had been by the end of the log.
  bool is_behind() const { return owed_ > 0; }
  // Of those in the window. One does not arrive if the pod that owns it is not placed.
  std::size_t pods_arrived() const { return pods_arrived_; }
  const FailedCommands& failed_commands() const { return failed_commands_; }

  std::vector<Input> receive() override;
  std::optional<Time> next_arrival() const override;

 private:
  struct PlayedPod {
    std::string name_space;
    std::string name;
    std::string uid;
    Shared<Conduct> conduct;
    std::vector<RecordedClaim> claims;  // Until they are made.
    std::vector<Step> from_placement;   // Until they are planned.
    bool ended_in_log = false;
    bool deleted_in_log = false;
    bool owes = false;
  };
  using Subject = std::shared_ptr<PlayedPod>;
  struct Planned {
    Deed deed;
    Subject subject;  // Null for a step that counts from the start.
  };

  void plan_next_from_start();
  void plan(Time origin, Step step, const Subject& subject);
  // If the scheduler `is_idle`, no frame is coming that the next step could wait for.
  void take_due_steps(bool is_idle);
  void take(const Planned& planned);
  void put(Object object);
  void give(const CommandRequest& command);
  void bring_in(PodIndex index);
  // Null if it is gone.
  const PodObject* object_of(const PlayedPod& pod) const;
  void observe(const PodObject& pod, bool gone);

  Labels settings_;
  Time start_;
  Spool::Reader spool_;
  PlayedClaims claims_{cluster()};
  // Of the steps of one event, those from the start come first. Only the next of these is planned.
  std::multimap<std::tuple<Time, std::size_t, Seq, bool>, Planned> calendar_;
  std::unordered_map<std::string, Subject> live_;  // By UID.
  Time instant_;
  std::size_t frames_ = 0;  // Committed at `instant_`.
  bool was_quiet_ = false;  // At `instant_`, the last receive() found nothing and no frame has come since.
  std::size_t owed_ = 0;
  std::size_t pods_arrived_ = 0;
  FailedCommands failed_commands_;
};

}  // namespace rota::what_if
