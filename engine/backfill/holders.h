#pragma once

#include <optional>
#include <unordered_map>

#include "engine/backfill/guards.h"

namespace rota {

// Chooses each leaf's holder, and keeps the log's account of it true.
class Holders : public Observer {
 public:
  Holders(const Decisions& decisions, Guards& guards, Line& line, Wakeups& wakeups)
      : decisions_(decisions), guards_(guards), line_(line), candidates_(line.candidates()), wakeups_(wakeups) {}

  void begin_turn() { effort_at_start_ = guards_.effort(); }
  // Before lanes are tried: wakes those that holders need no longer keep back.
  void review();
  // Before work takes room: gives a holder to a leaf whose waiting work is about to be passed. True if holders or
  // lanes have changed, and then that work must look again.
  bool appoint_before_passing();
  // Once every lane is parked. It may open some again.
  void settle();
  std::optional<Time> next_due() const;
  // When the log should say that a holder's patience has ended, though no decision waits for that.
  std::optional<Time> next_lapse() const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void node_changed(const Node& node) override;
  void queue_changed(const Queue& /*queue*/) override { may_have_hope_ = true; }
  void queue_removing(const Queue& queue) override { appointed_at_.erase(&queue); }
  void config_changed() override { may_have_hope_ = true; }
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  bool has_effort_left() const;
  bool appoint_in(Branch& leaf);
  std::optional<Group> find_applicant(Lane& lane);
  bool appoint(const Group& group, Lane& lane);
  bool fits_no_node(const Group& group);
  bool withdraw_departed();
  void log(const Guard& guard);
  void log_nodes(const Guard& guard);
  void restore_hope();

  const Decisions& decisions_;
  Guards& guards_;
  Line& line_;
  Candidates& candidates_;
  Wakeups& wakeups_;
  std::size_t effort_at_start_ = 0;
  std::unordered_map<const Queue*, Time> appointed_at_;
  std::optional<Time> next_appointment_;   // For the leaves that were put off.
  std::optional<Resources> largest_node_;  // In each resource, of all that it has seen.
  bool usage_changed_ = false;
  Time next_showing_;
  Time rested_at_;              // When the appointments that no decision needed will have been made up for.
  bool may_have_hope_ = false;  // For work that would never have fitted.
  bool hopes_for_neighbours_ = false;
  bool hopes_for_vacancy_ = false;
  Time next_hope_;
};

}  // namespace rota
