#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/lifecycle/transitions.h"
#include "engine/model/catalog.h"
#include "engine/queues/placement.h"

namespace rota {

// Empty if the gang could fit once its queues are empty.
std::string why_gang_never_fits(const State& state, const Resources& total, const Placement& placement);
std::string why_gang_never_fits(const State& state, const GangSpec& gang, const Placement& placement);

// An application as its pods describe it, before it is placed.
struct AppDraft {
  AppSpec spec;
  std::string problem;                     // Why it must be rejected, if it must.
  std::vector<std::string> gang_warnings;  // What is wrong with its gang annotations.
  bool awaits_group = false;               // Its group's object is missing, and may name its queue. So it stays New.
  bool operator==(const AppDraft&) const = default;
};

// `first` gives the user and the queue. If a placeholder of the application is known, its owner is the originator.
AppDraft draft_app(const PodObject& first, const PodObject* placeholder, const Settings& settings);

// For AppSpec::known_as.
std::string name_for_people(std::string_view id, const Metadata& first_pod);

// Makes applications, and places them in queues or rejects them.
class Admission : public Observer {
 public:
  Admission(Journal& journal, Transitions& transitions, const Catalog& catalog)
      : journal_(journal), transitions_(transitions), catalog_(catalog) {}

  struct Result {
    const App* app = nullptr;
    std::string refusal;                 // Set if it is Rejected.
    std::shared_ptr<const App> earlier;  // Keeps `app` alive, which is a copy if it has retired.
  };
  // One that is `already_running` is never rejected. Warnings go to `first_pod`.
  Result admit(AppDraft draft, bool already_running, const PodReference& first_pod);

  // Places or rejects one that stayed New. `queue` counts if its first pod asked for none.
  void place_late(const App& app, const std::string& queue, bool already_running);

  void config_changed() override { rules_.reset(); }

 private:
  Placement place(const AppDraft& draft, bool already_running);

  Journal& journal_;
  Transitions& transitions_;
  const Catalog& catalog_;
  std::optional<PlacementRules> rules_;
};

}  // namespace rota
