#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replay/explain/command_history.h"
#include "replay/report_io/other_teams.h"

namespace rota::audit {

// Where a story stops.
struct Horizon {
  Seq seq = 0;
  Time time;
};

// Unset for 0, which stands for an event that the log does not have.
inline Cell if_logged(Seq seq) { return seq > 0 ? Cell(seq) : Cell(); }

// Lays out what happened in a story that has ended, as far as the scope sees it.
class StoryTables {
 public:
  // How a pod ended or is ending. All is unset for one that is not.
  struct Ending {
    Cell cause;
    std::string words;
    Doom preemption;  // Without names that the scope does not see.
    Cell preemptor_instance;
  };

  // The references must outlive it.
  StoryTables(const Story& story, CommandHistory history, Definitions& definitions, Horizon horizon, std::size_t limit,
              const Scope& scope);

  Table commands() const;
  Table preemptions();
  Table victims(OtherTeams& others);
  Table pods(OtherTeams& others);
  Table timeline();

  Ending ending_of(const PodStory& pod);
  Cell time_on_node(const PodStory& pod) const;

 private:
  std::optional<PodAdded> pod_if_seen(PodId id, Seq seq);
  Ending ending_by(const Shared<Doom>& preemption, Seq seq);
  std::vector<Cell> cells_of_pod(PodId id, const PodStory& pod);
  std::vector<Moment> own_moments() const;

  Definitions& definitions_;
  const Story& story_;
  Horizon horizon_;
  std::size_t limit_;
  const Scope& scope_;
  CommandHistory history_;
  std::vector<CommandHistory::Entry> commands_;
};

}  // namespace rota::audit
