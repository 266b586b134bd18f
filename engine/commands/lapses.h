#pragma once

#include <string>

#include "engine/journal/journal.h"
#include "engine/model/agenda.h"

namespace rota {

// Ends the pauses and holds that were given for a time.
class Lapses : public Observer {
 public:
  explicit Lapses(Journal& journal);

  void fire();
  std::optional<Time> next_due() const { return earliest(pauses_.next(), holds_.next()); }

  void app_changed(const App& app) override;
  void pause_changed(const Queue& queue) override { plan(queue); }
  void queue_removing(const Queue& queue) override { pauses_.set(queue.path(), std::nullopt); }

 private:
  void plan(const Queue& queue) { pauses_.set(queue.path(), queue.pause->until()); }
  void plan(const App& app) { holds_.set(app.id, app.hold->until()); }

  Journal& journal_;
  Agenda<std::string> pauses_;
  Agenda<AppId> holds_;
};

}  // namespace rota
