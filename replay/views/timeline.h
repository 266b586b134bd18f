#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "replay/log/log_reader.h"
#include "replay/views/discretion.h"
#include "replay/views/pod_ends.h"
#include "replay/views/pod_track.h"

namespace rota {

// The states that each pod of an application went through, ended pods included. It is made in two steps, so that the
// state is not held while the log is read.
class Timeline {
 public:
  // Of `limit` pods from `offset`, up to the state's point: the real ones and then the placeholders, each in the order
  // in which they were taken in. `scope` must see the application, and outlive this.
  Timeline(const State& state, const App& app, Time now, std::size_t offset, std::size_t limit,
           const Scope& scope = Scope::everything());

  // Call it once.
  std::string json_from(const LogReader& log);

 private:
  // What is kept of every real pod, on any page.
  struct Member {
    bool is_holding = false;
    bool is_unbound = true;
  };

  void add(PodId id, PodTrack track);
  PodTrack* find_track(PodId id);
  void follow(Seq seq, Time time, const Event& event);
  void follow_member(Member& member, const PodMoved& move, Time time);
  void follow_doom(const PodDoomed& event, Seq seq, Time time);
  Preemption preemption_of(const Doom& doom, Seq seq, Time time) const;
  void write_run(JsonWriter& json) const;
  std::string json(const LogReader& log) const;

  const Scope& scope_;
  Discretion discretion_;
  AppRecord app_;
  Seq until_;
  Time now_;
  std::size_t offset_;
  std::size_t limit_;
  PodCounts real_;
  std::optional<Time> started_;  // By the cluster's word, where that is earlier than the log's.
  std::optional<Time> vacated_;  // When a real pod last left its node.
  std::unordered_map<NodeId, std::string> node_names_;
  std::map<std::string, KnownApp, std::less<>> preemptors_;  // Those that the scope sees.
  std::map<PodId, PodTrack> live_;  // As the state has them, for those whose beginning retention has dropped.
  std::unordered_map<PodId, Member> members_;
  std::map<PodId, PodTrack> pods_;          // The real ones of the page.
  std::map<PodId, PodTrack> placeholders_;  // All that may turn out to be on it.
  std::size_t real_total_ = 0;
  std::size_t placeholder_total_ = 0;
  std::size_t hidden_total_ = 0;
  std::optional<Preemption> last_preemption_;
};

}  // namespace rota
