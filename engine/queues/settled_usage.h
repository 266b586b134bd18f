#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/journal/journal.h"
#include "engine/queues/headroom.h"

namespace rota {

// Whether the pod is terminating, is not overdue, and its room will then be free for anyone.
bool is_leaving(const Pod& pod);
// Whether it reserves a node on which pods are, or may be, preempted for it.
bool awaits_cleared_room(const Pod& pod);
// Whether headroom is held for it. A DaemonSet pod may reserve its node for ever in vain, so only while pods of ours
// leave that node.
bool is_promised_headroom(const Pod& pod);

// Usage as it will be once the terminating pods have gone, and the pods that preempted, like the successors of
// groups' lost members, have their room.
class SettledUsage : public Observer {
 public:
  explicit SettledUsage(const State& state);

  const PaperUsage& paper() const { return paper_; }
  // What is leaving the queue's subtree, or the account of a user or group.
  const Resources& leaving(const Usage& account) const { return leaving_.added_to(account); }
  const Resources& leaving(const Queue& queue) const { return leaving(queue.usage); }
  // What overdue pods hold. Nobody can count on that room, and nobody else should lose a pod because of it.
  const Resources& overdue(const Queue& queue) const { return overdue_.added_to(queue.usage); }
  Resources staying(const Queue& queue) const { return queue.usage.allocated - leaving(queue) - overdue(queue); }

  // The limit that `request` would then pass, if any.
  std::optional<Shortfall> find_shortfall(const App& app, const Resources& request,
                                          LimitsMeant limits = LimitsMeant::All) const;
  // The limit that keeps `request` from this pod now. Headroom that others have won by preemption is not free, or a
  // recreated victim would take it.
  std::optional<Shortfall> find_limit_in_the_way(const Pod& pod, const Resources& request) const;
  // The same, as a reason to wait.
  std::optional<Obstacle> find_obstacle(const Pod& pod, const Resources& request) const;
  // The same for any pod of the application that has not preempted, among the limits on resources that `query` means.
  std::optional<Shortfall> find_limit_in_the_way(const App& app, const Resources& request, HeadroomQuery query) const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void group_changed(const PodGroup& group) override;

 private:
  // For one application's pods, as it was entered in these accounts.
  struct Posting {
    Resources resources;
    std::int64_t slots = 0;
    std::vector<Usage*> accounts;
  };

  void track(const Pod& pod, const App& app);
  void withdraw_promise(const Pod& pod, const App& app);
  void renew_leaving(const App& app, const Resources& change);
  void renew_promise(const App& app, const Resources& change);
  void renew_holds(const App& app, const Resources& change);

  const State& state_;
  std::unordered_map<GroupId, std::pair<AppId, Resources>> held_for_groups_;
  std::unordered_map<PodId, Resources> leaving_pods_;
  std::unordered_map<PodId, Resources> promised_pods_;
  std::unordered_map<PodId, Resources> overdue_pods_;
  std::unordered_map<AppId, Posting> promises_;
  std::unordered_map<AppId, Posting> departures_;
  std::unordered_map<AppId, Posting> holds_;
  PaperUsage held_;  // A successor waits for nobody to leave, so this must be free now.
  PaperUsage overdue_;
  PaperUsage leaving_;
  PaperUsage paper_;
};

}  // namespace rota
