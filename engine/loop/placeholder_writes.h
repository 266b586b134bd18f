#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "engine/gang/gang_keeper.h"
#include "engine/loop/attempts.h"

namespace rota {

// Creates the placeholders that are ordered and not yet seen.
class PlaceholderWrites : public Observer {
 public:
  PlaceholderWrites(Journal& journal, GangKeeper& gangs, TicketRoll& tickets);

  // False if the answer is to someone else's write.
  bool receive(const Answered& answer);
  void dispatch();
  std::optional<Time> next_due() const { return attempts_.next_due(); }

  void app_changed(const App& app) override;
  void pod_changed(const Pod& pod, const PodBefore& before) override;

 private:
  using Key = std::pair<AppId, std::string>;

  void add(const App& app, const Shared<PlaceholderOrder>& order);

  Journal& journal_;
  GangKeeper& gangs_;
  Attempts<Key> attempts_;
  std::map<Key, Shared<PlaceholderOrder>> open_;
  std::set<Key> taken_;  // The server has said once that it exists.
};

}  // namespace rota
