#pragma once

#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/backfill/guard.h"
#include "engine/schedule/line.h"

namespace rota {

// The holders in the order of their rank, with plans that are brought up to date only when someone needs them.
class Guards : public Observer {
 public:
  // A holder that has gone, and what the log may still say of it.
  struct Departed {
    std::string leaf;
    std::vector<PodId> members;
  };

  Guards(const Decisions& decisions, Outlook& outlook, Line& line);

  std::list<Guard>& all() { return guards_; }
  const std::list<Guard>& all() const { return guards_; }
  // Null if the leaf has no holder.
  const Guard* of(const Queue& leaf) const;

  // Why the holder does not bind this work, as the end of a sentence; empty if it does.
  std::string_view why_exempt(const Guard& guard, const Pod& pod, const Resources& request) const;

  // Whether that leaf is another, with a better claim than the holder's.
  bool comes_first(const Queue& leaf, const Guard& guard) const;

  // Makes the group its leaf's holder, in place of any other. Null, and nothing changes, if it would never fit.
  // Those that it is booked round must be up to date.
  const Guard* appoint(const Group& group);
  std::vector<Departed> take_departed() { return std::exchange(departed_, {}); }

  bool is_stale() const;
  // Returns whether a holder went or changed its plan, and so the lanes that were held back are open again.
  enum class Extent : std::uint8_t { All, ThoseBookedRound };
  bool refresh(Extent extent = Extent::All);
  // Whether, since the last call, anything has changed in what a holder guards.
  bool take_stirred() { return std::exchange(stirred_, false); }
  // Whether, since the last call, a holder that would never end has let go of room.
  bool take_freed_for_good() { return std::exchange(freed_for_good_, false); }
  // Ends those that a limit on a user, a group or applications now holds.
  void dismiss_the_limited();
  // When patience may end, or a rest does.
  std::optional<Time> next_check() const;
  // In steps, since the start.
  std::size_t effort() const { return effort_; }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void group_changed(const PodGroup& group) override;
  void app_commanded(const App& app, const Queue& leaf_before) override;
  void budget_changed(const Queue& queue, const std::string& user) override;
  void pause_changed(const Queue& /*queue*/) override { dismiss_the_stopped(); }
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  using Place = std::list<Guard>::iterator;

  // Ends those that are paused, held or moved.
  void dismiss_the_stopped();
  Place insert(const Pod& pod, Holder holder);
  Place erase(Place guard);
  Prospect::Footprints booked_ahead_of(Place guard) const;
  bool update(Place guard, bool may_wait);
  void note_move(const Footprint& from, const Footprint& to, std::vector<Shift>& shifts);

  const Decisions& decisions_;
  Outlook& outlook_;
  Line& line_;
  std::list<Guard> guards_;
  std::unordered_map<const Queue*, Place> by_leaf_;
  std::vector<Departed> departed_;
  bool has_doubts_ = true;   // Some guard is not Fresh.
  bool has_broken_ = false;  // One that is Broken has been left so.
  bool stirred_ = false;
  bool freed_for_good_ = false;
  Time next_patience_check_;
  Time rests_until_;  // After much work, plans that are still intact wait until then.
  std::size_t effort_ = 0;
};

}  // namespace rota
