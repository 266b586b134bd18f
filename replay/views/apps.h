#pragma once

#include <cstdint>
#include <string>

#include "engine/projector/all_apps.h"
#include "replay/views/pod_groups.h"
#include "replay/views/viewer.h"
#include "replay/views/waiting.h"

namespace rota {

// Each has all of the one before.
enum class AppDetail : std::uint8_t {
  Row,    // What a list shows.
  Brief,  // All but the pods.
  Whole
};

// Writes the applications of one reply, which the viewer must see. All that it is given must outlive it.
class AppWriter {
 public:
  AppWriter(JsonWriter& json, const State& state, const Viewer& viewer);

  // Into an object that the caller opens and closes.
  void write_members(const App& app, AppDetail detail);

 private:
  void write_identity(const App& app);
  void write_standing(const App& app);

  JsonWriter& json_;
  const State& state_;
  const Viewer& viewer_;
  WaitingView waiting_;
  GroupView groups_;
};

std::string app_json(const State& state, const App& app, const Viewer& viewer, AppDetail detail);
// The wanted ones that the viewer sees, in the order of submission.
std::string apps_json(const State& state, const Viewer& viewer, const AppFilter& wanted);

}  // namespace rota
