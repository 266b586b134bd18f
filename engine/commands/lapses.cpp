#include "engine/commands/lapses.h"

namespace rota {

Lapses::Lapses(Journal& journal) : journal_(journal) {
  for (const auto& [path, queue] : journal.state().queues) plan(queue);
  for (const auto& [id, app] : journal.state().apps) plan(app);
}

void Lapses::app_changed(const App& app) {
  if (app.hold || holds_.next()) plan(app);
}

void Lapses::fire() {
  for (std::string& path : pauses_.take_due(journal_.now())) journal_.record(CommandLapsed{.queue = std::move(path)});
  for (const AppId app : holds_.take_due(journal_.now())) journal_.record(CommandLapsed{.app = app});
}

}  // namespace rota
