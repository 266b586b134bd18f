#include "engine/backfill/passing.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/planner/free_room.h"
#include "engine/queues/obstacles.h"

namespace rota {
namespace {

constexpr std::string_view kLeavesRoom = "it leaves room";
// How many of the nodes on which holders are planned a pod tries, to find one that they can do without.
constexpr std::size_t kMostNodesTried = 8;

Encounter::Loads loads_of(const Plan& plan) {
  Encounter::Loads loads;
  for (const Assignment& each : plan.assignments) {
    Resources& load = loads[each.node->id] += each.pod->request();
    if (each.devices) load += each.devices->extra;
  }
  return loads;
}

bool is_holder(const Guard& guard, const Group& group) { return guard.pod == &group.first(); }

}  // namespace

// One group before every holder that ranks above it.
class Passing::Hearing {
 public:
  Hearing(Passing& passing, const Group& group)
      : decisions_(passing.decisions_), guards_(passing.guards_), line_(passing.line_), group_(group) {
    const std::vector<const Pod*> kinds = one_of_each_kind(group);
    for (Guard& guard : guards_.all()) {
      if (is_holder(guard, group)) break;
      if (!guard.holder.out_of_patience) encounters_.emplace_back(guard, group, kinds);
    }
  }

  // Returns the holder that denies it wherever it goes, if one does. Otherwise it notes whose nodes it is on.
  std::optional<Denial> examine(const Plan& plan) {
    loads_ = loads_of(plan);
    in_the_way_.clear();
    overridden_.clear();
    passed_.clear();
    for (const Encounter& each : encounters_) {
      if (std::optional<Denial> denied = examine(each)) return denied;
    }
    return std::nullopt;
  }

  bool is_in_the_way() const { return !in_the_way_.empty(); }
  bool overrides_on_nodes() const { return !overridden_.empty(); }

  // Another plan, on nodes that the holders can spare. With `of_all`, also those that it could override.
  std::optional<Plan> plan_round_holders(FitClass* known, bool of_all) {
    return plan_among(known, [&](const Node& node, const Resources& load) {
      return std::ranges::all_of(encounters_, [&](const Encounter& each) {
        if (each.leaves_alone(node, load)) return true;
        if (!exemption_from(each).empty()) return !of_all;
        if (each.ends_in_time() || each.serves_needed_driver()) return true;
        blame(each);
        return false;
      });
    });
  }

  // For the plan that was examined last. The holders in whose way it is must have other nodes.
  Ruling conclude(const Plan& plan) {
    for (const Encounter* each : in_the_way_) {
      if (each->leaves_other_nodes(plan, loads_)) continue;
      blame(*each);
      return deny(each->guard(), allowance_);
    }
    for (const Encounter* each : in_the_way_) passed_.emplace_back(each, kLeavesRoom);
    if (passed_.empty()) return Allowed{};
    for (const auto& [each, why] : passed_) {
      // A clash of constraints leaves no trace in the amounts.
      if (!each->leaves_nodes_alone(loads_) && each->may_clash()) each->guard().standing = Guard::Standing::Broken;
    }
    const auto delays = std::ranges::find_if(passed_, [](const auto& entry) { return entry.second != kLeavesRoom; });
    const auto& [each, why] = delays != passed_.end() ? *delays : passed_.front();
    const Holder& holder = each->guard().holder;
    return Allowed{fmt::format("passes {}, due at {}, since {}", name_of_holder(decisions_.state, holder),
                               format_time(holder.due), why)};
  }

  // After conclude() has denied a single pod's plan. Unset if no node that it has not tried could fare better.
  std::optional<Plan> plan_on_next_node(FitClass* known) {
    const auto can_move = [](const Encounter& each) { return each.may_do_with_other_nodes(); };
    if (group_.is_gang() || tried_.size() + 1 >= kMostNodesTried || std::ranges::none_of(encounters_, can_move)) {
      return std::nullopt;
    }
    tried_.insert(loads_.begin()->first);
    return plan_among(known, [this](const Node& node, const Resources&) { return !tried_.contains(node.id); });
  }

 private:
  std::optional<Plan> plan_among(FitClass* known, FreeRoom::Filter admits) {
    FreeRoom room(decisions_, std::move(admits));
    Planned planned = plan_group(decisions_, group_, room, known);
    Plan* plan = std::get_if<Plan>(&planned);
    return plan != nullptr ? std::optional(std::move(*plan)) : std::nullopt;
  }

  // The holder keeps the work from some room. Other work can fare better only by getting past one of those that do.
  void blame(const Encounter& each) {
    allowance_.raise_to(each.allowance());
    const Guard& guard = each.guard();
    if (!guards_.comes_first(*group_.app().queue, guard)) return;
    exempt_from_ = exempt_from_ ? least_of(*exempt_from_, guard.request) : guard.request;
  }

  Denial deny(const Guard& by, Lengths allowance) const {
    return {by.leaf, allowance, /*is_general=*/std::ranges::none_of(encounters_, &Encounter::may_clash), exempt_from_};
  }

  std::string_view exemption_from(const Encounter& each) const {
    return guards_.why_exempt(each.guard(), group_.first(), group_.request());
  }

  std::optional<Denial> examine(const Encounter& each) {
    const Guard& guard = each.guard();
    const bool is_behind = guard.leaf == group_.app().queue && !line_.precedes(group_.first(), *guard.pod);
    const bool is_barred = is_behind && guard.leaf->policy().backfill == BackfillOrder::Strict;
    const auto pass = [&](std::string_view why) {
      passed_.emplace_back(&each, why);
      return std::nullopt;
    };
    if (!is_barred && !each.takes_guarded_room(loads_)) return is_behind ? pass(kLeavesRoom) : std::nullopt;
    const bool leaves_nodes = each.leaves_nodes_alone(loads_);
    if (const std::string_view exemption = exemption_from(each); !exemption.empty()) {
      if (!leaves_nodes) overridden_.push_back(&each);
      return pass(exemption);
    }
    const bool leaves_headroom = each.leaves_headroom();
    if (!is_barred && leaves_headroom && leaves_nodes) return pass(kLeavesRoom);
    if (!is_barred && each.ends_in_time()) return pass("it ends in time");
    if (each.serves_needed_driver()) return pass("that waits for its driver to end");
    if (is_barred) return deny(guard, {});
    if (!leaves_headroom && !each.reclaims_headroom()) {
      blame(each);
      return deny(guard, each.allowance());
    }
    if (each.reclaims_nodes(loads_)) return pass("it is within its queue's guarantee");
    in_the_way_.push_back(&each);
    return std::nullopt;
  }

  const Decisions& decisions_;
  Guards& guards_;
  const Line& line_;
  const Group& group_;
  std::vector<Encounter> encounters_;
  Encounter::Loads loads_;
  std::vector<const Encounter*> in_the_way_;
  std::vector<const Encounter*> overridden_;
  std::vector<std::pair<const Encounter*, std::string_view>> passed_;
  std::set<NodeId> tried_;
  Lengths allowance_;
  std::optional<Resources> exempt_from_;
};

bool Passing::is_bound(const Group& group) const {
  for (const Guard& guard : guards_.all()) {
    if (is_holder(guard, group)) break;
    // After a restart its request is not known until it is planned.
    if (guard.request.empty() || guards_.why_exempt(guard, group.first(), group.request()).empty()) return true;
  }
  return false;
}

Passing::Ruling Passing::rule_on(const Group& group, Plan& plan, FitClass* known) {
  if (guards_.all().empty() || is_holder(guards_.all().front(), group)) return Allowed{};
  if (guards_.is_stale() && is_bound(group) && guards_.refresh()) return LookAgain{};
  Hearing hearing(*this, group);
  if (const std::optional<Denial> denied = hearing.examine(plan)) return *denied;
  if (!hearing.is_in_the_way() && !hearing.overrides_on_nodes()) return hearing.conclude(plan);
  std::optional<Plan> other = hearing.plan_round_holders(known, /*of_all=*/true);
  if (!other && hearing.is_in_the_way()) other = hearing.plan_round_holders(known, /*of_all=*/false);
  while (true) {
    if (other) {
      plan = std::move(*other);
      if (const std::optional<Denial> denied = hearing.examine(plan)) return *denied;
    }
    Ruling ruling = hearing.conclude(plan);
    other = std::holds_alternative<Denial>(ruling) ? hearing.plan_on_next_node(known) : std::nullopt;
    if (!other) return ruling;
  }
}

bool Passing::permits(const Group& group, const Plan& plan) {
  if (!is_bound(group)) return true;
  guards_.refresh();
  Hearing hearing(*this, group);
  return !hearing.examine(plan) && std::holds_alternative<Allowed>(hearing.conclude(plan));
}

}  // namespace rota
