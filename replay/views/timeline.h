#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "replay/log/log_reader.h"

namespace rota {

// The states that each pod of an application went through, ended pods included. It is made in two steps, so that the
// state is not held while the log is read.
class Timeline {
 public:
  // Of `limit` pods from `offset`, in the order in which they were taken in, up to the state's point.
  Timeline(const State& state, const App& app, Time now, std::size_t offset, std::size_t limit);

  // Call it once.
  std::string json_from(const LogReader& log);

 private:
  struct Step {
    Time time;
    PodState state{};
    std::string reason;
  };
  struct Track {
    std::string name;
    bool placeholder = false;
    NodeId node{};
    std::vector<Step> steps;
    RunTime run_time;
    Shared<PodEnd> end;
  };

  void add(PodId id, Track track);
  void follow(Seq seq, Time time, const Event& event);
  void note_bind(PodId id, Time time);
  std::string json() const;

  AppId instance_;
  std::string app_id_;
  Seq until_;
  Time now_;
  std::optional<Time> started_;  // By the cluster's word, where that is earlier than the log's.
  std::size_t offset_;
  std::size_t limit_;
  std::unordered_map<NodeId, std::string> node_names_;
  std::map<PodId, Track> live_;  // As the state has them, for those whose beginning retention has dropped.
  std::map<PodId, Track> tracks_;
  std::unordered_set<PodId> unbound_;  // Real pods, on any page.
  std::size_t total_ = 0;
};

}  // namespace rota
