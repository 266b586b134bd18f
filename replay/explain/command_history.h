#pragma once

#include <limits>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "replay/audit/commands.h"
#include "replay/explain/story.h"
#include "replay/log/definitions.h"

namespace rota::audit {

// The commands that a story's own events do not tell, read through the index and with no fold: pauses, and the moves
// of other applications.
class CommandHistory {
 public:
  struct Entry {
    CommandRecord command;
    bool is_in_force = false;
  };

  // Of a story that has ended, with no command after `last`. The references must outlive it.
  CommandHistory(const LogReader& log, Definitions& definitions, const Story& story, const Scope& scope, Seq last);

  // In log order: the application's own, the pauses of its queues in its life, and earlier ones that it came under.
  std::vector<Entry> of_story() const;
  // Whether the application was in one of the scope's subtrees at that event.
  bool is_covered(AppId app, Seq seq) const { return scope_.is_everything() || scope_.covers(queue_of(app, seq)); }

 private:
  // What commands set or end: a queue's pause, or an application's hold, top, queue or cancellation.
  using Topic = std::tuple<CommandKind, AppId, std::string>;
  static Topic topic_of(const CommandRecord& command);

  void recall(const State& base);
  void add(CommandRecord command);
  std::string queue_of(AppId app, Seq seq) const;
  bool bears_on_it(const CommandRecord& pause, Seq seq) const;
  bool came_under(const CommandRecord& pause) const;
  bool concerns_story(const CommandRecord& command) const;
  bool is_in_force(const CommandRecord& command) const;
  const CommandRecord* newest(const Topic& topic, Seq before = std::numeric_limits<Seq>::max()) const;

  Definitions& definitions_;
  const Story& story_;
  const Scope& scope_;
  Seq base_;
  bool looks_back_;                                       // At what was before the submission, which is seldom needed.
  std::map<Topic, std::vector<CommandRecord>> commands_;  // Each in log order.
};

}  // namespace rota::audit
