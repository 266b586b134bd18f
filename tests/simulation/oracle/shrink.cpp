#include "tests/simulation/oracle/shrink.h"

#include <algorithm>
#include <utility>

#include "tests/simulation/oracle/play.h"

namespace rota::oracle {
namespace {

// Edits the setup in place, and takes back each edit after which the check passes.
class Shrinker {
 public:
  Shrinker(Setup& setup, Check check) : setup_(setup), check_(check) {}

  void go_round() {
    drop_from(setup_.workloads, 1);
    drop_from(setup_.upsets, 0);
    drop_from(setup_.instructions, 0);
    drop_from(setup_.nodes, 1);
    attempt(setup_.binpacking, false);
    for (Machine& node : setup_.nodes) attempt(node.has_driver, false);
    for (QueueRules& rules : setup_.queues) simplify(rules);
    for (Workload& workload : setup_.workloads) simplify(workload);
  }

 private:
  template <typename Value>
  void attempt(Value& field, std::type_identity_t<Value> simpler) {
    if (field == simpler) return;
    std::swap(field, simpler);
    Coverage unused;
    const std::optional<Finding> finding = play(setup_, unused).finding;
    if (!finding || finding->check != check_) std::swap(field, simpler);
  }

  template <typename Item>
  void drop_from(std::vector<Item>& items, std::size_t least) {
    for (std::size_t index = items.size(); index-- > 0 && items.size() > least;) {
      std::vector<Item> fewer = items;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      attempt(items, std::move(fewer));
    }
  }

  void simplify(QueueRules& rules) {
    for (Amounts* quota : {&rules.max, &rules.guaranteed}) {
      for (int& amount : *quota) attempt(amount, kNone);
    }
    attempt(rules.user_cores, kNone);
    for (int* number : {&rules.min_runtime, &rules.half_life, &rules.budget}) attempt(*number, 0);
    for (bool* flag : {&rules.fence, &rules.disabled, &rules.within_queue, &rules.whole_gang, &rules.splits_groups})
      attempt(*flag, false);
  }

  void simplify(Workload& workload) {
    if (workload.form != Form::Service) attempt(workload.form, Form::Pods);
    if (workload.form == Form::Pods) drop_from(workload.sets, 1);
    for (int* number : {&workload.again_at, &workload.gang_timeout, &workload.more_runs, &workload.user,
                        &workload.priority, &workload.at}) {
      attempt(*number, 0);
    }
    attempt(workload.unavailable, kNone);
    attempt(workload.has_empty_group, false);
    attempt(workload.is_one_set, false);
    if (workload.gang_timeout == 0 && workload.form == Form::Pods) attempt(workload.minimum, 0);
    if (workload.minimum > 1) attempt(workload.minimum, workload.minimum - 1);
    for (PodSet& set : workload.sets) {
      attempt(set.count, std::max(set.count - 1, 1));
      attempt(set.pool, kNone);
      attempt(set.near, {});
      attempt(set.apart, {});
      if (!workload.is_one_set) attempt(set.within, Level::Cluster);
      attempt(set.opts_out, false);
      attempt(set.claims, false);
      for (int* number : {&set.size[1], &set.late, &set.limit, &set.grace}) attempt(*number, 0);
    }
  }

  Setup& setup_;
  Check check_;
};

}  // namespace

Setup shrink(Setup setup, Check check) {
  for (Setup before; before != setup;) {
    before = setup;
    Shrinker(setup, check).go_round();
  }
  return setup;
}

}  // namespace rota::oracle
