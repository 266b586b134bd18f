#pragma once

#include <memory>

#include "engine/backfill/holders.h"
#include "engine/backfill/passing.h"
#include "engine/commands/cancellations.h"
#include "engine/gang/gang_keeper.h"
#include "engine/gang/group_keeper.h"
#include "engine/gang/replacement.h"
#include "engine/gang/search_pacer.h"
#include "engine/gang/turns.h"
#include "engine/preemption/preemptor.h"
#include "engine/schedule/line.h"
#include "engine/schedule/pin_watch.h"
#include "engine/schedule/reservations.h"
#include "engine/schedule/waiting_report.h"

namespace rota {

// Makes the choices: which pod goes next, where, and at whose cost. It builds its indexes from the state, and registers
// them with the journal.
class Scheduler {
 public:
  Scheduler(Journal& journal, Transitions& transitions, const Catalog& catalog, DeviceKeeper& devices,
            GangKeeper& gangs, PodNotes& notes, Time reports_until);

  // Allocates about `budget` pods at most, and stops after many tries; a gang is never split. Returns whether nothing
  // more can be allocated.
  bool run(std::size_t budget);
  // Whether room that was a placeholder's is free until the next run(). A frame must not end then.
  bool is_handing_over() const { return replacement_.is_handing_over(); }
  // Before a frame ends.
  void answer_losses() { groups_.answer_losses(); }
  // The timers of pod groups, which wait for a whole pass after a restart like the others.
  void fire_deadlines();
  std::optional<Time> next_deadline() const { return groups_.clocks().next_due(); }
  std::optional<Time> next_due() const;
  std::optional<Time> next_lapse() const { return earliest(holders_.next_lapse(), line_.next_reordering()); }

 private:
  std::size_t serve_reservations();
  std::size_t attempt(Lane& lane);
  std::size_t attempt_with_extras(const Group& group);
  std::size_t allocate_group(const Plan& plan, const std::string& why = "");
  bool goes_by_length(const Lane& lane) const;

  SettledUsage settled_;
  std::unique_ptr<Placer> placer_;
  Decisions decisions_;
  GangKeeper& gangs_;
  Cancellations cancellations_;
  Wakeups wakeups_{*placer_};
  Sleeper round_{wakeups_, {Change::RoomOpened}};
  Sleeper reserving_pods_{wakeups_, {Change::RoomOpened, Change::LimitEased}};
  Line line_;
  Reservations reservations_;
  Outlook outlook_;
  Guards guards_;
  Holders holders_;
  Passing passing_;
  Replacement replacement_;
  PinWatch pins_;
  GroupKeeper groups_;
  GangTurns turns_;
  SearchPacer searches_{decisions_, line_};
  Preemptor preemptor_;
  WaitingReport report_;
  Time reports_until_;
  std::size_t tried_ = 0;  // Pods, in this turn.
};

}  // namespace rota
