#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tools/simulator/parts/console.h"
#include "tools/simulator/parts/control_plane.h"

namespace rota::simulated {

// Submits and deletes the objects of scripts, and gives their commands, as a person with kubectl would.
class Player {
 public:
  Player(ControlPlane& plane, Console& console, const SimulatedCluster::NoticeSink& notices)
      : plane_(plane), console_(console), notices_(notices) {}

  // Its times count from now.
  void play(Script script);
  std::optional<Time> next() const { return calendar_.next(); }
  void run_next() { calendar_.run_next(); }

  // Creates the pods that wait for this one to run.
  void observe(const PodObject& pod);

 private:
  using Step = std::shared_ptr<const Submission>;

  void plan_round(const std::shared_ptr<const Script>& script);
  void submit(const Step& step);
  void create(const Submission& submission, const Metadata* creator);
  void remove(const Step& step);
  void give(const ScriptedCommand& command);
  void settle_uids(Metadata& meta);

  ControlPlane& plane_;
  Console& console_;
  const SimulatedCluster::NoticeSink& notices_;
  Calendar calendar_;
  std::map<std::string, std::vector<Step>> waiting_;  // By the key of the pod that creates them.
  std::set<std::string> given_uids_;
};

}  // namespace rota::simulated
