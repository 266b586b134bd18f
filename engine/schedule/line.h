#pragma once

#include <boost/intrusive/list.hpp>
#include <functional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/model/agenda.h"
#include "engine/planner/plan.h"
#include "engine/schedule/lane_table.h"
#include "engine/schedule/wakeups.h"

namespace rota {

// Every Pending pod, in the order of scheduling. Events only mark what is stale, which is put right when lanes are next
// asked for; so a lane may be read until the next event. No decision walks pods, applications or parked lanes.
class Line : public Observer {
 public:
  Line(const Decisions& decisions, Wakeups& wakeups)
      : decisions_(decisions), journal_(decisions.journal), placer_(decisions.placer), wakeups_(wakeups) {}

  // After a pause, a budget's hold or their end, goes through a turn's share of the applications that it concerns.
  // Until it returns true, no lane may be tried.
  bool catch_up();

  // The lane whose first pod goes next; null if all are parked.
  Lane* first_open();
  // Comes with each try of a lane, and starts to load what the next tries will read.
  void look_ahead(const Lane& lane);
  static bool precedes(const Lane& first, const Lane& second) {
    return QueueOrder::precedes(first, first.rank(), second, second.rank());
  }
  // Whether priority or share puts one leaf before another, or the order a pod before another of its leaf, as last
  // seen.
  bool has_better_claim(const Queue& first, const Queue& second);
  bool precedes(const Pod& first, const Pod& second) const;

  // Until a change that the setback names. `group` is the lane's next.
  void park(Lane& lane, const Group& group, const Setback& setback, const Denial* denial = nullptr);
  // Until its pods change.
  void park(Lane& lane) { lanes_.park(lane, std::nullopt, {}); }
  // The lane goes on with a shorter ask, or else is parked until room opens or wake_held_back().
  void hold_back(Lane& lane, const Group& group, const Denial& denial);

  // As the LaneTable's functions of these names.
  void order_by_length(Lane& lane) { lanes_.order_by_length(lane); }
  void wake_held_back() { lanes_.wake_held_back(); }
  bool holds_lanes_back() const { return lanes_.holds_lanes_back(); }
  // Whether a change of shares alone could let one of them pass.
  bool holds_back_by_order() const { return lanes_.holds_back_by_order(); }
  // The leaf whose holder keeps the pod's lane parked, if that has room; null if none does.
  const Queue* reserved_by(const Pod& pod) const;

  Candidates& candidates() { return candidates_; }
  const Candidates& candidates() const { return candidates_; }
  void note_vacancy(const Queue& leaf);
  // The pod has become a holder, or ceased to be one.
  void reconsider(PodId pod) { arrivals_.push_back(pod); }

  // Keeps a real pod out of the order while its placeholder is being deleted.
  void set_awaits_placeholder(PodId pod, bool awaits);

  const LaneTable::Leaves& leaves();
  std::size_t asks() const { return lanes_.asks(); }
  // The asks that are new, have changed, or lead a lane that now waits for something else. Its reader takes them off.
  using AskList = boost::intrusive::list<Ask, boost::intrusive::member_hook<Ask, Ask::Hook, &Ask::in_news>,
                                         boost::intrusive::constant_time_size<false>>;
  AskList& news() { return news_; }
  bool has_news() const { return !news_.empty(); }
  void note_news(Ask& ask);
  void note_group_news(const PodGroup& group);
  // Null unless the pod is in line.
  Ask* ask_of(PodId pod) const;
  // It is called before an ask goes that `is_reported`.
  void on_removing(std::function<void(const Ask&)> forget) { forget_ = std::move(forget); }
  bool is_empty() const { return journal_.state().real_pods.pending() + journal_.state().placeholders.pending() == 0; }
  std::optional<Time> next_due() const { return retries_.next(); }
  // When past shares may next let work pass a holder.
  std::optional<Time> next_reordering() const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void app_placed(const App& app) override { reconsider_pods(app.pods); }
  void group_changed(const PodGroup& group) override;
  void pod_forgetting(const Pod& pod) override;
  void app_commanded(const App& app, const Queue& leaf_before) override;
  void pause_changed(const Queue& queue) override { repaused_queues_.insert(queue.path()); }
  void budget_changed(const Queue& queue, const std::string& user) override;
  void node_changed(const Node& /*node*/) override { capacity_changed_ = true; }
  void node_removing(const Node& /*node*/) override { capacity_changed_ = true; }
  void queue_changed(const Queue& queue) override;
  void queue_removing(const Queue& queue) override;
  void config_changed() override;

 private:
  using AskKey = std::tuple<GangId, Hold, const FitClass*, Lengths, bool, bool, std::size_t>;
  // An application that has Pending pods.
  struct Applicant {
    const App* app = nullptr;
    AppId id{};
    LaneTable::Tenant tenant;
    bool waits_for_gang = false;
    std::optional<bool> has_generated_id;
    bool originator_holds_node = false;  // As found since the application last released anything.
    PriorityCounts priorities;
    std::optional<std::int32_t> priority;  // As counted in its leaf.
    AppRank rank;
    std::map<AskKey, Ask> asks;
    std::vector<Ask*> stale_asks;
    bool stale = false;
    bool is_under_spent_budget = false;
    bool is_renewed = false;  // A command or a budget concerns it, so nothing that was found out about its asks holds.
  };
  struct Seat {
    Applicant* applicant = nullptr;
    Ask* ask = nullptr;
    std::map<PodId, const Pod*>::iterator place;
    std::int32_t priority = 0;
  };

  // What the last look at a pod group found, if it had Pending members.
  struct GroupSeen {
    bool admits_extras = false;
    Shared<GroupTerms> terms;
  };

  void plan_renewal(const std::string& path, const std::set<std::string>& users);
  void refresh();
  void follow_groups();
  void reconsider_pods(const std::map<PodId, const Pod*>& pods);
  void retry(const Ask& ask);
  void rebuild();
  Hold hold_of(const Pod& pod);
  void enter(const Pod& pod);
  void leave(PodId pod);
  void touch(Applicant& applicant, Ask* ask = nullptr);
  void touch(const App& app);
  void renew(AppId app);
  void forget_findings(const Applicant& applicant);
  LaneTable::Tenant tenant_of(Applicant& applicant) const;
  void count_in_leaf(Applicant& applicant, std::optional<std::int32_t> priority);
  void reseat(Applicant& applicant);
  bool follow_budgets(Applicant& applicant, bool is_renewed);
  void ease_limits(const App& app);

  const Decisions& decisions_;
  Journal& journal_;
  Placer& placer_;
  Wakeups& wakeups_;
  QueueOrder order_{journal_.state()};
  Candidates candidates_;
  Sieves sieves_{decisions_};
  LaneTable lanes_{order_, candidates_, sieves_};
  AskList news_;
  std::function<void(const Ask&)> forget_;
  IdTable<AppId, Applicant> applicants_;
  IdTable<PodId, Seat> seats_;
  std::set<PodId> awaiting_placeholder_;
  Agenda<PodId> retries_;

  std::map<GroupId, GroupSeen> groups_;
  std::set<GroupId> stale_groups_;
  std::vector<PodId> arrivals_;
  std::vector<Applicant*> stale_apps_;
  std::set<std::string> repaused_queues_;
  ByName<std::set<std::string>> changed_budgets_;  // Users by queue. An empty name stands for all.
  std::vector<AppId> apps_to_renew_;               // The last goes first.
  bool renews_pods_ = false;                       // As well as their applications.
  Time last_reordering_;
  std::uint64_t generation_ = 0;
  std::uint64_t tries_ = 0;
  bool needs_rebuild_ = true;
  bool capacity_changed_ = false;
};

}  // namespace rota
