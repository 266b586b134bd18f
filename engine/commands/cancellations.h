#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/lifecycle/transitions.h"

namespace rota {

// Dooms the pods that applications had when they were cancelled. That follows from the state, so a large one can take
// several turns, and a restart.
class Cancellations : public Observer {
 public:
  Cancellations(Journal& journal, Transitions& transitions);

  // Does a turn's share. Nothing may be allocated until it returns true.
  bool carry_on();

  void app_commanded(const App& app, const Queue& leaf_before) override;

 private:
  void cancel(const Pod& pod);

  Journal& journal_;
  Transitions& transitions_;
  std::map<AppId, PodId> done_up_to_;
};

// Whether a cancellation would find any pod that is not going already.
bool has_pods_to_cancel(const App& app);

// One for each controller that will make its pods again; a few at most.
std::vector<std::string> warnings_of_recreation(const App& app);

}  // namespace rota
