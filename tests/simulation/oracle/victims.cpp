#include "tests/simulation/oracle/victims.h"

#include <algorithm>

namespace rota::oracle {
namespace {

constexpr std::size_t kMostCandidates = 12;

Pods flattened(const std::vector<Pods>& units) {
  Pods pods;
  for (const Pods& unit : units) pods.insert(pods.end(), unit.begin(), unit.end());
  return pods;
}

int disruptions_allowed(const Picture& picture, const Workload& workload) {
  const Pods unavailable = picture.pods_where(
      [&](const SeenPod& pod) { return &pod.workload() == &workload && pod.state != PodState::Running; });
  return std::max(workload.unavailable - static_cast<int>(unavailable.size()), 0);
}

}  // namespace

bool is_extra(const Picture& picture, const SeenPod& pod) {
  if (pod.group == nullptr) return false;
  const Pods standing = picture.standing_in(*pod.group);
  return std::ranges::find(standing, &pod) - standing.begin() >= Picture::needed_beside(pod);
}

Pods fate_sharers(const Picture& picture, const SeenPod& pod) {
  if (pod.group != nullptr && !is_extra(picture, pod) && !picture.queues[pod.app->queue].splits_groups) {
    return picture.standing_in(*pod.group);
  }
  const auto is_real = [](const SeenPod& each) { return !each.is_placeholder && each.stays(); };
  const bool goes_whole =
      pod.workload().is_gang() &&
      (picture.queues[pod.app->queue].whole_gang || (pod.is_placeholder && picture.count_in(*pod.app, is_real) == 0));
  if (!goes_whole) return {&pod};
  return picture.pods_where([&](const SeenPod& each) { return each.app == pod.app && each.stays(); });
}

std::vector<Pods> all_units(const Picture& picture) {
  std::vector<Pods> units;
  for (const auto& [id, pod] : picture.pods) {
    if (!pod.stays()) continue;
    if (Pods unit = fate_sharers(picture, pod); unit.front() == &pod) units.push_back(std::move(unit));
  }
  return units;
}

Amounts size_of(const Pods& pods) { return Work{pods}.size(); }

bool have_run_enough(const Picture& picture, const Pods& pods, Time time) {
  return std::ranges::all_of(pods, [&](const SeenPod* pod) {
    return pod->placed + secs(picture.queues[pod->app->queue].min_runtime) <= time;
  });
}

bool keep_guarantees(const Picture& picture, const Floor& after, const std::vector<Pods>& victims, int spared_queue,
                     const Lack& lack, bool must_borrow) {
  for (const Pods& unit : victims) {
    const Amounts held = size_of(unit);
    for (int queue = unit.front()->app->queue; !is_under(spared_queue, queue); queue = kParents[queue]) {
      const Amounts& guaranteed = picture.queues[queue].guaranteed;
      bool is_covered = false;
      bool borrowed = false;
      for (const std::size_t each : kResources) {
        if (held[each] == 0 || guaranteed[each] == kNone) continue;
        const bool is_kept = after.used_in(queue)[each] >= guaranteed[each];
        if (!is_kept && lack[each]) return false;
        is_covered = true;
        borrowed = borrowed || is_kept;
      }
      if (must_borrow && is_covered && !borrowed) return false;
    }
  }
  return true;
}

Damage damage_of(const Picture& picture, const Pods& victims) {
  Damage damage;
  std::map<const Workload*, int> disrupted;
  for (const SeenPod* pod : victims) {
    const Workload& workload = pod->workload();
    const bool breaks_budget =
        workload.unavailable != kNone && ++disrupted[&workload] > disruptions_allowed(picture, workload);
    damage.protected_pods += pod->set->opts_out || breaks_budget ? 1 : 0;
    damage.originators += pod->is_originator ? 1 : 0;
    damage.priority = std::max(damage.priority, workload.priority);
    ++damage.pods;
    damage.run_time += picture.now - pod->placed;
  }
  return damage;
}

std::optional<Licence> Licence::by_guarantee(const Picture& picture, const Work& asker) {
  const Floor floor = Floor::settled(picture);
  const int entitling = floor.entitling_queue(asker);
  if (entitling == kNone || floor.is_at_user_limit(asker)) return std::nullopt;
  int fence = asker.queue();
  while (fence != kRoot && !picture.queues[fence].fence && floor.lack_under_max(asker, fence) == Lack{}) {
    fence = kParents[fence];
  }
  return Licence(picture, asker, entitling, fence);
}

std::optional<Licence> Licence::within_queue(const Picture& picture, const Work& asker) {
  if (!picture.queues[asker.queue()].within_queue) return std::nullopt;
  return Licence(picture, asker, kNone, asker.queue());
}

bool Licence::reaches(const Pods& unit) const {
  const SeenApp& app = *unit.front()->app;
  const int priority = asker_->workload().priority;
  if (picture_->queues[app.queue].disabled || !is_under(app.queue, fence_)) return false;
  if (!have_run_enough(*picture_, unit, picture_->now)) return false;
  const auto hangs = [](const SeenPod* pod) { return pod->set->hangs(); };
  const auto hangs_for_it = [&](const SeenPod& pod) { return hangs(&pod) && asker_->has(pod.goes_for); };
  // It takes one slow victim at a time, and none that came long after it.
  if (std::ranges::any_of(unit, hangs) && !picture_->pods_where(hangs_for_it).empty()) return false;
  const auto came_late = [&](const SeenPod* pod) {
    return hangs(pod) && pod->placed >= asker_->first().arrived + secs(300);
  };
  if (std::ranges::any_of(unit, came_late)) return false;
  if (entitling_ == kNone) return app.workload->priority < priority && app.top == 0;
  return app.workload->priority <= priority && !is_under(app.queue, entitling_);
}

bool Licence::keeps_guarantees(const std::vector<Pods>& victims, const Lack& lack, bool must_borrow) const {
  Floor after(*picture_, [](const SeenPod& pod) { return pod.stays() || pod.makes_way; });
  for (const SeenPod* pod : flattened(victims)) after.remove(*pod);
  return keep_guarantees(*picture_, after, victims, asker_->queue(), lack, must_borrow);
}

Licence::Search Licence::search() const {
  const Amounts asked = asker_->size();
  std::vector<Pods> candidates = all_units(*picture_);
  std::erase_if(candidates, [&](const Pods& unit) {
    return !reaches(unit) || !keeps_guarantees({unit}, {asked[0] > 0, asked[1] > 0}, /*must_borrow=*/true);
  });
  if (candidates.size() > kMostCandidates) return {};
  Search search{.is_done = true};
  Floor floor = Floor::settled(*picture_);
  std::vector<Pods> taken;
  search_from(candidates, taken, floor, search);
  return search;
}

// A further victim adds harm and mends no guarantee, so neither cut loses a set.
void Licence::search_from(std::span<const Pods> candidates, std::vector<Pods>& taken, Floor& floor,
                          Search& search) const {
  const Amounts asked = asker_->size();
  const Pods victims = flattened(taken);
  if (search.best && damage_of(*picture_, victims) >= damage_of(*picture_, *search.best)) return;
  if (!keeps_guarantees(taken, {asked[0] > 0, asked[1] > 0}, /*must_borrow=*/true)) return;
  if (floor.fits(*asker_)) {
    search.best = victims;
    return;
  }
  Floor emptied = floor;
  for (const Pods& unit : candidates) {
    for (const SeenPod* pod : unit) emptied.remove(*pod);
  }
  if (!emptied.might_fit(*asker_)) return;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (std::ranges::find_first_of(victims, candidates[index]) != victims.end()) continue;
    const Pods& unit = taken.emplace_back(candidates[index]);
    for (const SeenPod* pod : unit) floor.remove(*pod);
    search_from(candidates.subspan(index + 1), taken, floor, search);
    for (const SeenPod* pod : taken.back()) floor.add(*pod, pod->node);
    taken.pop_back();
  }
}

}  // namespace rota::oracle
