#include "tests/simulation/oracle/gang_checks.h"

#include <fmt/format.h>

#include <algorithm>

namespace rota::oracle {
namespace {

bool wait_for_the_same(const Work& one, const Work& other) {
  const auto are_alike = [](const SeenPod* left, const SeenPod* right) {
    const auto is_plain = [](const PodSet& set) {
      return set.near.set == kNone && set.apart.set == kNone && set.within == Level::Cluster;
    };
    return left->set->size == right->set->size && left->set->pool == right->set->pool && is_plain(*left->set) &&
           is_plain(*right->set);
  };
  return one.queue() == other.queue() && one.workload().user == other.workload().user &&
         std::ranges::equal(one.members, other.members, are_alike);
}

int declared_members(const Workload& workload) {
  int members = 0;
  for (const PodSet& set : workload.sets) members += set.count;
  return members;
}

bool is_waiting_real_pod(const SeenPod& pod) { return !pod.is_placeholder && pod.waits(); }

}  // namespace

void GangChecks::see(const Event& event) {
  std::visit([this](const auto& each) { this->note(each); }, event);
}

void GangChecks::read_clock(const SeenApp& app) {
  Record& record = records_[app.id];
  if (app.deadline) record.clock += picture_.now - record.clock_read;
  record.clock_read = picture_.now;
}

void GangChecks::note(const GangDeadlineSet& event) { read_clock(picture_.apps.at(event.app)); }

void GangChecks::check_timeout(const SeenApp& app) {
  const Record& record = records_[app.id];
  const std::string name = app.workload->name();
  coverage_.require(Check::TimeoutIsWhole, record.clock >= secs(app.workload->gang_timeout), [&] {
    return fmt::format("{} is given up after {} on its clock", name, format_duration(record.clock));
  });
  if (record.has_killed) throw Breach(Check::NobodyDiesInVain, name + " times out after pods have died for it");
}

void GangChecks::note(const GroupClockSet& event) {
  const SeenApp& app = picture_.apps.at(picture_.groups.at(event.group).app);
  read_clock(app);
  if (event.has_timed_out) check_timeout(app);
  if (!event.deadline && !event.left) records_[app.id] = {.clock_read = picture_.now};
}

void GangChecks::note(const GroupRemoved& event) {
  records_[picture_.groups.at(event.group).app] = {.clock_read = picture_.now};
}

void GangChecks::note(const GangMoved& event) {
  const SeenApp& app = picture_.apps.at(event.app);
  read_clock(app);
  Record& record = records_[app.id];
  if (event.anew) coverage_.count(Check::GangFormsAnew);
  if (event.to == GangPhase::Ordinary) check_timeout(app);
  if (event.to == GangPhase::Gathering && !event.anew) return;
  record = {.clock_read = picture_.now, .completed = picture_.now, .has_timed_out = event.to == GangPhase::Ordinary};
}

// A Soft gang that fell back stays ordinary until its pods are through.
void GangChecks::note(const PodAdded& event) {
  const SeenApp& app = picture_.apps.at(event.app);
  const auto is_left = [](const SeenPod& pod) { return !pod.is_placeholder && pod.state != PodState::Terminating; };
  if (picture_.count_in(app, is_left) == 0) records_[app.id].has_timed_out = false;
}

void GangChecks::note(const PodMoved& event) {
  const SeenPod& pod = picture_.pods.at(event.pod);
  // The room of a victim that hangs never comes.
  if (event.to == PodState::Terminating && pod.set->hangs()) excuse_killers();
  if (!pod.workload().is_gang()) return;
  Record& record = records_[pod.app->id];
  if (event.to == PodState::Succeeded) ++successes_[&pod.workload()];
  if ((event.to > PodState::Running || event.to == PodState::Pending) && !pod.makes_way) record.is_disturbed = true;
  if (event.to == PodState::Allocated && !pod.is_placeholder) have_had_nodes_.insert(pod.id);
}

void GangChecks::note(const PodDoomed& event) {
  const SeenPod& pod = picture_.pods.at(event.pod);
  if (event.doom->cause != Cause::TimedOut || pod.node == kNone || !pod.is_placeholder) return;
  const Duration kept = picture_.now - records_[pod.app->id].completed;
  coverage_.require(Check::TimeoutIsWhole, kept >= secs(pod.workload().gang_timeout), [&] {
    return fmt::format("{} times out {} after its gang was complete", pod.name, format_duration(kept));
  });
}

void GangChecks::see_placement(const Work& work) {
  const SeenPod& first = work.first();
  if (work.purpose != Work::Purpose::Other) {
    const auto is_placed = [&work](const SeenPod* member) { return work.has(member->id); };
    coverage_.require(Check::GroupIsPlacedWhole, std::ranges::all_of(picture_.work_of(first).members, is_placed),
                      [&] { return "only part of " + work.name() + " is placed"; });
    records_[work.app().id].has_killed = false;
  }
  if (!work.workload().is_gang()) return;
  Record& record = records_[work.app().id];
  if (work.is_gang()) {
    record.has_killed = false;
    coverage_.require(Check::GangIsPlacedWhole, work.members.size() == picture_.work_of(first).members.size(),
                      [&] { return "only part of " + work.name() + " is placed"; });
    return check_size(work);
  }
  const bool declares_gang = work.workload().form != Form::Driver || first.is_driver();
  if (!declares_gang || first.has_placeholder || record.has_timed_out || have_had_nodes_.contains(first.id)) return;
  coverage_.require(Check::GangFormsAnew,
                    picture_.count_in(work.app(), [](const SeenPod& pod) { return pod.node != kNone; }) > 0,
                    [&] { return first.name + " is placed alone, though no pod of its gang holds a node"; });
}

void GangChecks::see_victims_for(const Work& asker) {
  if (!asker.is_gang()) return;
  coverage_.count(Check::NobodyDiesInVain);
  // What draws it may end while its victims do, and it may be counting on a pod that hangs.
  const auto hangs = [](const SeenPod& pod) { return pod.state == PodState::Terminating && pod.set->hangs(); };
  records_[asker.app().id].has_killed = !asker.has_affinity() && picture_.pods_where(hangs).empty();
}

void GangChecks::excuse_killers() {
  for (auto& [id, record] : records_) record.has_killed = false;
}

void GangChecks::check_size(const Work& gang) {
  const Workload& workload = gang.workload();
  const int members = static_cast<int>(gang.members.size());
  const int declared = declared_members(workload);
  const bool is_finishing = workload.form == Form::Job && successes_[&workload] > 0;
  const int least = is_finishing ? std::min(declared, picture_.count_in(gang.app(), is_waiting_real_pod)) : declared;
  coverage_.require(Check::GangIsPlacedWhole, members >= least,
                    [&] { return fmt::format("{} has {} of {} placeholders", gang.name(), members, least); });
  const int left = declared + workload.more_runs - successes_[&workload];
  if (!is_finishing || left >= declared) return;
  coverage_.require(Check::LastPodsGoAlone, members <= left, [&] {
    return fmt::format("{} has {} placeholders for its last {} pods", gang.name(), members, left);
  });
}

void GangChecks::check_clocks(const std::vector<Work>& waiting) {
  Floor floor = Floor::as_it_is(picture_);
  for (auto gang = waiting.begin(); gang != waiting.end(); ++gang) {
    if (!gang->is_gang() || gang->workload().gang_timeout == 0) continue;
    const bool runs = gang->app().deadline.has_value();
    const bool has_preempted = gang->first().won_node != kNone;
    if (has_preempted || floor.fits(*gang)) {
      coverage_.require(Check::ClockStands, !runs, [&] {
        return fmt::format("the clock of {} runs while it waits for {}", gang->name(),
                           has_preempted ? "victims" : "a holder");
      });
    }
    for (auto other = waiting.begin(); other != gang; ++other) {
      if (!other->is_gang() || !wait_for_the_same(*gang, *other)) continue;
      coverage_.require(Check::OneClockRuns, !runs || !other->app().deadline,
                        [&] { return fmt::format("the clocks of {} and {} both run", other->name(), gang->name()); });
    }
  }
}

// What draws a member may have ended, if that is no part of its gang or the gang has lost pods.
void GangChecks::check_member(const SeenPod& pod) {
  const std::vector<PodSet>& sets = pod.workload().sets;
  const auto is_drawn_elsewhere = [&](const PodSet& set) {
    return set.near.set != kNone && std::ranges::count(sets, set.near.set, &PodSet::id) == 0;
  };
  const auto is_drawn = [](const PodSet& set) { return set.near.set != kNone; };
  if (std::ranges::any_of(sets, is_drawn_elsewhere)) return;
  if (records_[pod.app->id].is_disturbed && std::ranges::any_of(sets, is_drawn)) return;
  const auto is_on_offer = [&](const SeenPod& each) {
    return each.is_placeholder && each.set == pod.set && each.stays();
  };
  if (!pod.has_placeholder && picture_.count_in(*pod.app, is_on_offer) == 0) return;
  coverage_.require(Check::MemberRuns, !pod.waits() || have_had_nodes_.contains(pod.id),
                    [&] { return pod.name + " waits, though its gang had room for it"; });
}

void GangChecks::check_at_rest(const std::vector<Work>& waiting) {
  check_clocks(waiting);
  for (const Work& work : waiting) {
    if (work.first().is_placeholder) check_size(work);
  }
  for (const auto& [id, pod] : picture_.pods) {
    if (pod.is_placeholder || !pod.workload().is_gang() || picture_.is_stopped(*pod.app)) continue;
    if (!pod.app->is_gathering) {
      check_member(pod);
    } else if (pod.waits() && picture_.count_in(*pod.app, [](const SeenPod& each) {
                 return each.is_placeholder && each.waits();
               }) == 0) {
      throw Breach(Check::GangIsPlacedWhole, pod.name + " waits for a gang that has no placeholder in line");
    }
  }
}

}  // namespace rota::oracle
