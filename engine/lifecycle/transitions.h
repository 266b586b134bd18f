#pragma once

#include <functional>
#include <string>
#include <utility>

#include "engine/journal/journal.h"

namespace rota {

// Moves pods and applications, and with each pod its application, so that the two never disagree.
class Transitions {
 public:
  Transitions(Journal& journal, Duration completing_timeout)
      : journal_(journal), completing_timeout_(completing_timeout) {}

  // It may record what must share the frame of a pod's move.
  void after_each_move(std::function<void()> settle) { settle_ = std::move(settle); }

  // `move.pod` is filled in.
  void move(const Pod& pod, PodMoved move);
  // Returns an Allocated pod to Pending, for a delay that grows each time.
  void send_back(const Pod& pod, Cause cause, const std::string& detail);
  void reject(const Pod& pod, Cause cause, const std::string& detail);
  // Has the pod deleted, unless it is going already.
  void doom(const Pod& pod, Doom doom);
  void doom_placeholders(const App& app, Cause cause);

  void move(const App& app, AppState to, std::string reason);
  void expire(AppId app);
  // After a real pod has joined.
  void welcome_pod(const App& app);
  // Makes every move that the application's pods and the time call for.
  void follow_pods(const App& app);

 private:
  bool take_next_step(const App& app);

  Journal& journal_;
  Duration completing_timeout_;
  std::function<void()> settle_ = [] {};
};

void post_event(Journal& journal, const Pod& pod, std::string reason, std::string action, std::string note);
void post_warning(Journal& journal, const Pod& pod, std::string reason, std::string action, std::string note);

}  // namespace rota
