#pragma once

#include <set>

#include "engine/gang/group_clocks.h"
#include "engine/gang/room_holds.h"
#include "engine/planner/plan.h"
#include "engine/schedule/line.h"
#include "engine/schedule/pod_notes.h"

namespace rota {

// A pod group's life apart from where its pods go: who goes together, when their binds may be sent, and what follows
// from a loss.
class GroupKeeper : public Observer {
 public:
  GroupKeeper(const Decisions& decisions, Line& line, PodNotes& notes);

  // Takes the next step for each group that has changed. No member may be allocated while it has news.
  void advance();
  bool has_news() const { return !changed_.empty(); }
  // What a loss calls for at once. It must be in the frame that shows the loss, or a crash could hide it.
  void answer_losses();
  // After members of a group have been allocated by this plan.
  void note_allocation(const Plan& plan);

  GroupClocks& clocks() { return clocks_; }
  const GroupClocks& clocks() const { return clocks_; }
  std::optional<Time> next_due() const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void pod_forgetting(const Pod& pod) override;
  void group_changed(const PodGroup& group) override { changed_.insert(group.id); }
  void app_placed(const App& app) override { touch_groups_of(app); }
  void app_commanded(const App& app, const Queue& /*leaf_before*/) override { touch_groups_of(app); }
  void budget_changed(const Queue& /*queue*/, const std::string& /*user*/) override { touch_all(); }
  void pause_changed(const Queue& /*queue*/) override { touch_all(); }
  void config_changed() override { touch_all(); }
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  void touch_all();
  void touch_groups_of(const App& app);
  void advance(const PodGroup& group);
  void settle_binds(const PodGroup& group);
  // `lost` is null if it has been forgotten.
  void send_back_withheld(const PodGroup& group, const Pod* lost);
  void pick(const PodGroup& group);
  void tell_of_missing_object(const PodGroup& group, const App& app);
  void retell_once_quiet(const PodGroup& group);

  const Decisions& decisions_;
  Journal& journal_;
  Line& line_;
  PodNotes& notes_;
  RoomHolds holds_{journal_};
  GroupClocks clocks_{journal_, decisions_.transitions};
  std::set<GroupId> changed_;
  std::set<GroupId> withholding_;  // Those of them that withhold binds.
  std::set<GroupId> with_claims_;  // Some member that is picked needs a volume.
  Agenda<GroupId> quiet_at_;
};

}  // namespace rota
