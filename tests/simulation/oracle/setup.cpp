#include "tests/simulation/oracle/setup.h"

#include <algorithm>

#include "tests/simulation/oracle/devices_and_budgets.h"
#include "tests/simulation/oracle/groups_and_racks.h"
#include "tests/simulation/oracle/instructions.h"
#include "tests/simulation/seeded/dice.h"

namespace rota::oracle {
namespace {

// Things happen at multiples of this, which leaves the scheduler at rest in between.
constexpr int kTick = 10;
constexpr int kLargestGang = 7;
constexpr int kLongRun = 900;

bool is_within_quota(const Amounts& inner, const Amounts& outer) {
  return std::ranges::all_of(kResources,
                             [&](std::size_t each) { return outer[each] == kNone || inner[each] <= outer[each]; });
}

// What queues.yaml demands.
bool is_valid(const Tree& queues) {
  const QueueRules& org = queues[kOrg];
  Amounts promised{};
  for (int queue = 0; queue < kQueues; ++queue) {
    const QueueRules& rules = queues[queue];
    if (!is_within_quota(rules.guaranteed, rules.max) || !is_within_quota({rules.user_cores, kNone}, rules.max))
      return false;
    if (kParents[queue] != kOrg) continue;
    if (!is_within_quota(rules.max, org.max) || !is_within_quota({rules.user_cores, kNone}, org.max)) return false;
    add_to(promised, {std::max(rules.guaranteed[0], 0), std::max(rules.guaranteed[1], 0)});
  }
  return is_within_quota(promised, org.guaranteed) && is_within_quota(promised, org.max);
}

// Each seed has only some of the features, so that those meet each other often.
class Dealer {
 public:
  explicit Dealer(std::uint64_t seed) : dice_(seed), has_gpus_(dice_.one_in(3) || has_drivers_for_gpus(seed)) {}

  Setup deal() {
    deal_nodes();
    const int leaves = is_contest_ ? dice_.between(2, 4) : dice_.one_of<int>({1, 1, 2, 3});
    while (std::ssize(leaves_) < leaves) leaves_.push_back(dice_.one_of<int>({1, 2, 2, 4, 4, 5, 5, kTeam}));
    do {
      deal_queues();
    } while (!is_valid(setup_.queues));
    for (int room = dice_.between(4, std::min(capacity_[0] + 6, kMostPods)); room > 0 && setup_.workloads.size() < 9;) {
      Workload workload = next_workload();
      int pods = 0;
      for (const PodSet& set : workload.sets) pods += set.count * (workload.again_at > 0 ? 2 : 1);
      room -= pods;
      for (const PodSet& set : workload.sets) cores_asked_ += set.count * set.size[0];
      if (room >= 0) setup_.workloads.push_back(std::move(workload));
    }
    deal_upsets();
    return std::move(setup_);
  }

 private:
  // In a contest, long pods of a low priority first fill the cluster, and then others come to take it from them.
  bool is_filling() const { return is_contest_ && cores_asked_ < capacity_[0]; }

  int ticks(int least, int most) { return kTick * dice_.between(least, most); }

  void deal_nodes() {
    const int nodes = dice_.one_of<int>({1, 1, 2, 2, 2, 3, 3, 4, 5, kMostNodes});
    for (int id = 0; id < nodes; ++id) {
      const Amounts size{dice_.between(2, nodes > 3 ? 5 : 8), has_gpus_ ? dice_.one_of<int>({0, 1, 2, 2, 3, 4}) : 0};
      setup_.nodes.push_back({id, size, dice_.between(0, 1), dice_.between(0, 1)});
      add_to(capacity_, size);
    }
    setup_.binpacking = dice_.one_in(3);
  }

  Amounts some_quota(int divisor) {
    Amounts quota{dice_.between(1, std::max(capacity_[0] / divisor, 2)), kNone};
    if (has_gpus_ && !dice_.one_in(4)) quota[1] = dice_.between(1, std::max(capacity_[1] / divisor, 1));
    if (quota[1] != kNone && dice_.one_in(4)) quota[0] = kNone;
    return quota;
  }

  void deal_queues() {
    for (int queue = 1; queue < kQueues; ++queue) {
      QueueRules& rules = setup_.queues[queue] = {};
      if (std::ranges::none_of(leaves_, [queue](int leaf) { return is_under(leaf, queue); })) continue;
      if (has_maxima_ && dice_.one_in(2)) rules.max = some_quota(1);
      if (has_guarantees_ && dice_.between(1, 3) > (queue == kOrg ? 2 : 1))
        rules.guaranteed = some_quota(dice_.between(1, 2));
      if (is_contest_ && queue == leaves_.back() && rules.guaranteed == kUnlisted) rules.guaranteed = some_quota(1);
      // It borrows cores, and is near its guarantee of GPUs.
      if (is_contest_ && has_gpus_ && queue == leaves_.front() && dice_.one_in(2))
        rules.guaranteed = {1, dice_.between(1, 3)};
      if (queue == kTeam) continue;
      rules.fence = has_guarantees_ && dice_.one_in(queue == kOrg ? 5 : 20);
      if (queue == kOrg) continue;
      if (has_maxima_ && dice_.one_in(3)) rules.user_cores = dice_.between(2, std::max(capacity_[0] / 2, 2));
      rules.disabled = !rules.fence && dice_.one_in(20);
      rules.within_queue = has_priorities_ && dice_.one_in(2);
      rules.whole_gang = has_gangs_ && dice_.one_in(3);
      if (dice_.one_in(6)) rules.min_runtime = ticks(3, 20);
    }
  }

  Term some_term(const Workload& workload, int own_set) {
    std::vector<int> targets{own_set, own_set};
    for (const PodSet& set : workload.sets) targets.insert(targets.end(), 2, set.id);
    if (!setup_.workloads.empty()) {
      const Workload& other = setup_.workloads[dice_.between(0, static_cast<int>(setup_.workloads.size()) - 1)];
      // A term selects only in its own namespace.
      if ((other.queue == kTeam) == (workload.queue == kTeam)) targets.push_back(other.sets.back().id);
    }
    return {dice_.one_of(targets), dice_.one_in(2)};
  }

  void add_set(Workload& workload, int count) {
    PodSet set{.id = next_set_++, .count = count};
    set.size = {dice_.one_of<int>({1, 1, 1, 2, 2, 2, 3, 4}),
                has_gpus_ && dice_.one_in(2) ? dice_.one_of<int>({1, 1, 2}) : 0};
    if (count == 1 && dice_.one_in(3)) set.size[0] = dice_.one_of(setup_.nodes).size[0];
    if (is_filling()) set.size[0] = std::min(set.size[0], dice_.between(1, 3));
    if (has_constraints_ && dice_.one_in(3)) set.pool = dice_.one_of(setup_.nodes).pool;
    if (has_constraints_ && dice_.one_in(4)) set.near = some_term(workload, set.id);
    if (has_constraints_ && dice_.one_in(5)) set.apart = some_term(workload, set.id);
    if (workload.form != Form::Service) {
      set.run_for = is_filling() || dice_.one_in(3) ? ticks(20, 60) : ticks(2, 15);
      if (has_limits_ && !dice_.one_in(8)) set.limit = std::max(set.run_for + ticks(-2, 12), kTick) + kTick / 2;
    }
    if (!workload.sets.empty() && dice_.one_in(workload.form == Form::Driver ? 2 : 4)) set.late = ticks(1, 15);
    if (dice_.one_in(3)) set.grace = dice_.one_of<int>({10, 30, 120});
    if (has_hangs_ && workload.form != Form::Driver && dice_.one_in(3)) {
      set.grace = kHangingGrace;
      if (set.run_for > 0) set.run_for += kLongRun;
    }
    set.opts_out = !workload.is_gang() && workload.unavailable == kNone && dice_.one_in(8);
    workload.sets.push_back(set);
  }

  // Another gang with the same needs as the last, for a backlog.
  Workload twin_of(Workload workload) {
    workload.id = static_cast<int>(setup_.workloads.size());
    workload.at += ticks(0, 2);
    workload.again_at = 0;
    for (PodSet& set : workload.sets) {
      set.id = next_set_++;
      set.near = set.apart = {};
    }
    return workload;
  }

  Workload next_workload() {
    const std::vector<Workload>& earlier = setup_.workloads;
    if (!earlier.empty() && earlier.back().is_gang() && dice_.one_in(4)) return twin_of(earlier.back());
    Workload workload{.id = static_cast<int>(earlier.size()),
                      .form = dice_.one_of<Form>(
                          {Form::Pods, Form::Pods, Form::Pods, Form::Pods, Form::Job, Form::Service, Form::Driver}),
                      .queue = dice_.one_of(leaves_),
                      .user = dice_.between(0, kUsers - 1),
                      .priority = has_priorities_ ? dice_.between(0, 2) : 0,
                      .at = ticks(0, std::min(3 * static_cast<int>(earlier.size()), 15))};
    if (is_filling()) {
      workload.queue = leaves_[dice_.between(0, static_cast<int>(leaves_.size()) - 2)];
      workload.priority = std::min(workload.priority, dice_.between(0, 1));
      workload.at = ticks(0, 2);
    } else if (is_contest_) {
      if (dice_.one_in(2)) workload.queue = leaves_.back();
      workload.at = ticks(3, 12);
    }
    if (has_drivers_ && dice_.one_in(2)) workload.form = Form::Driver;
    if (has_gangs_ && workload.form != Form::Service && dice_.one_in(2)) {
      workload.gang_timeout = dice_.one_of<int>({45, 95, 305, 905});
      workload.hard = dice_.one_in(2);
      workload.has_empty_group = dice_.one_in(10);
    } else if (dice_.one_in(4)) {
      workload.unavailable = dice_.between(0, 2);
    }
    add_sets(workload);
    if (workload.form == Form::Job) workload.more_runs = dice_.between(0, 4);
    if (workload.form == Form::Pods && workload.is_gang() && dice_.one_in(4)) {
      workload.again_at = workload.at + std::ranges::max(workload.sets, {}, &PodSet::run_for).run_for + ticks(1, 4);
    }
    return workload;
  }

  void add_sets(Workload& workload) {
    if (workload.form == Form::Driver) {
      add_set(workload, 1);
      PodSet& driver = workload.sets.front();
      driver.size[0] = std::min(driver.size[0], 2);
      driver.run_for = driver.limit = 0;
    }
    const int sets = workload.form == Form::Pods && workload.is_gang() ? dice_.between(1, 3) : 1;
    for (int index = 0; index < sets; ++index) add_set(workload, dice_.between(1, std::min(kLargestGang / sets, 4)));
  }

  void deal_upsets() {
    Tree queues = setup_.queues;
    int at = kTick / 2;
    for (int left = dice_.one_of<int>({0, 0, 1, 2, 3}); left > 0; --left) {
      Upset upset{.at = at += ticks(1, 12)};
      if (!dice_.one_in(3)) {
        upset.queue = dice_.one_of(leaves_);
        if (kParents[upset.queue] == kOrg && dice_.one_in(2)) upset.queue = kOrg;
        if (!dice_.one_in(6)) upset.max = some_quota(dice_.between(1, 2));
        upset.splits = upset.queue == kPlain && dice_.one_in(3);
        Tree changed = queues;
        apply_to(changed, upset);
        if (!is_valid(changed)) continue;
        queues = changed;
      }
      setup_.upsets.push_back(upset);
    }
  }

  Dice dice_;
  bool has_gpus_;
  bool has_gangs_ = !dice_.one_in(3);
  bool has_constraints_ = dice_.one_in(2);
  bool has_limits_ = dice_.one_in(2);
  bool has_maxima_ = dice_.one_in(3);
  bool is_contest_ = dice_.one_in(2);
  bool has_guarantees_ = is_contest_ || dice_.one_in(3);
  bool has_hangs_ = dice_.one_in(6);
  bool has_drivers_ = dice_.one_in(8);
  bool has_priorities_ = dice_.one_in(2);
  Setup setup_;
  Amounts capacity_{};
  std::vector<int> leaves_;
  int next_set_ = 0;
  int cores_asked_ = 0;
};

}  // namespace

Setup random_setup(std::uint64_t seed) {
  Setup setup = Dealer(seed).deal();
  add_groups_and_racks(seed, setup);
  setup.instructions = random_instructions(seed, setup);
  add_devices(seed, setup);
  add_budgets(seed, setup);
  return setup;
}

}  // namespace rota::oracle
