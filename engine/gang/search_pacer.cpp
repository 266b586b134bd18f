#include "engine/gang/search_pacer.h"

#include <algorithm>

#include "engine/planner/free_room.h"

namespace rota {
namespace {

constexpr std::int64_t kSearchStepsPerMillisecond = 5000;
// So much rest may be owed before any gang has to queue.
constexpr Duration kMostRestOwed = std::chrono::seconds(2);

}  // namespace

class SearchPacer::PacedRoom : public FreeRoom {
 public:
  PacedRoom(SearchPacer& pacer, GangId gang) : FreeRoom(pacer.decisions_), pacer_(pacer), gang_(gang) {}

  bool admits_search() override { return pacer_.admit(gang_); }

  void note_failed_search(std::int64_t steps) override {
    steps += pacer_.odd_steps_;
    pacer_.odd_steps_ = steps % kSearchStepsPerMillisecond;
    pacer_.rested_at_ =
        std::max(pacer_.rested_at_, pacer_.decisions_.journal.now()) + Duration(steps / kSearchStepsPerMillisecond);
  }

 private:
  SearchPacer& pacer_;
  GangId gang_;
};

Planned SearchPacer::plan(const Group& gang) {
  PacedRoom room(*this, gang.gang_id());
  return plan_group(decisions_, gang, room);
}

// One that was called may search until the next is, since a plan that is found may have to be made again.
bool SearchPacer::admit(GangId gang) {
  if (rested_at_ <= decisions_.journal.now() + kMostRestOwed && (queue_.empty() || gang == called_)) return true;
  if (queued_.insert(gang).second) queue_.push_back(gang);
  return false;
}

void SearchPacer::call_next() {
  called_ = GangId::None;
  while (!queue_.empty() && rested_at_ <= decisions_.journal.now() + kMostRestOwed) {
    const GangId id = queue_.front();
    queued_.erase(id);
    queue_.pop_front();
    if (const std::optional<Group> gang = Group::of(decisions_.state, id)) {
      called_ = id;
      line_.reconsider(gang->first().id);
      return;
    }
  }
}

std::optional<Time> SearchPacer::next_due() const {
  if (queue_.empty()) return std::nullopt;
  return std::max(rested_at_ - kMostRestOwed, decisions_.journal.now());
}

}  // namespace rota
