#include "engine/nodes/probe.h"

namespace rota {
namespace {

// Looks for the first node of one tier, in the node order, that passes the required rules and some preferences.
class TierSearch final : private Judge {
 public:
  TierSearch(const Probe& probe, NodeSet::Tier& tier, std::size_t preferences)
      : probe_(probe),
        order_(probe.indexes().order),
        tier_(tier),
        preferences_(preferences),
        tests_(probe.rules().tests(preferences)) {}

  // `shortlist`, if set, has every node that can pass.
  Slot run(std::size_t tier_number, const std::optional<std::vector<Slot>>& shortlist) {
    Slot best = kNoSlot;
    const auto consider = [&](Slot slot) {
      if ((best == kNoSlot || order_.precedes(slot, best)) && judge(slot) == Judgement::Passes) best = slot;
    };
    if (shortlist) {
      std::ranges::for_each(*shortlist, consider);
    } else if (tier_.nodes.size() <= most_to_scan(probe_.indexes().table)) {
      tier_.nodes.for_each(consider);
    } else {
      best = walk_tree(probe_.rules().lane(tier_number, preferences_));
      if (const Slot own = probe_.promised_slot(); own != kNoSlot) consider(own);
    }
    return best;
  }

 private:
  // The tier's lane serves all who share the tier, but knows only who is not in it. The rules' own lane knows more.
  Slot walk_tree(LaneLease& own) {
    const std::uint64_t own_lane = order_.use(own);
    const std::uint64_t lane = own_lane != 0 ? own_lane : order_.use(tier_.lane);
    has_own_lane_ = own_lane != 0;
    const Slot found = order_.first(wanted_tags(), lane, *this);
    if (lane == 0) tier_.lane.wasted += outside_tier_;
    if (own_lane == 0) own.wasted += kept_off_;
    return found;
  }

  // For each test on a coarse topology, the tags of the domains that it admits.
  std::vector<std::uint64_t> wanted_tags() const {
    for (const DomainTest& test : tests_) {
      if (test.tally->topology().is_coarse()) probe_.indexes().layout.tag(test.tally->topology());
    }
    std::vector<std::uint64_t> wanted;
    for (const DomainTest& test : tests_) {
      const Topology& topology = test.tally->topology();
      if (!topology.is_coarse()) continue;
      std::uint64_t& tags = wanted.emplace_back();
      for (Domain domain = 0; domain < topology.end(); ++domain) {
        if (test.admits(domain)) tags |= topology.tag_of(domain);
      }
    }
    return wanted;
  }

  // A node is barred only for what unbars it when it changes. Coarse domains open and close too often for that.
  Judgement judge(Slot slot) override {
    if (!tier_.nodes.contains(slot)) {
      ++outside_tier_;
      return Judgement::Barred;
    }
    bool kept_off = !probe_.check_ports_and_disks(slot).empty();
    bool fails = false;
    for (const DomainTest& test : tests_) {
      if (!kept_off && !test.passes(slot)) (test.tally->topology().is_coarse() ? fails : kept_off) = true;
    }
    if (kept_off) {
      ++kept_off_;
      return has_own_lane_ ? Judgement::Barred : Judgement::Fails;
    }
    fails = fails || !probe_.has_room(slot) || !probe_.check_volumes(slot).empty() || !probe_.has_devices(slot, true);
    return fails ? Judgement::Fails : Judgement::Passes;
  }

  const Probe& probe_;
  NodeIndex& order_;
  NodeSet::Tier& tier_;
  std::size_t preferences_;
  std::span<const DomainTest> tests_;
  bool has_own_lane_ = false;
  std::size_t outside_tier_ = 0;
  std::size_t kept_off_ = 0;
};

std::optional<std::vector<Slot>> shortlist_by_volumes(const Probe& probe) {
  if (probe.volumes() == nullptr) return std::nullopt;
  if (probe.volumes()->is_out_of_stock()) return std::vector<Slot>();
  for (const NodeSelector& pin : probe.volumes()->pins()) {
    if (auto nodes = probe.indexes().layout.shortlist(pin, most_to_scan(probe.indexes().table))) return nodes;
  }
  return std::nullopt;
}

}  // namespace

Slot find_best(const Probe& probe) {
  if (const std::string& name = probe.fit().required_node; !name.empty()) {
    const Slot slot = probe.indexes().table.slot_named(name);
    return slot != kNoSlot && probe.fits(slot) ? slot : kNoSlot;
  }
  if (!probe.hopeless_because().empty()) return kNoSlot;
  if (!probe.indexes().order.aim_at(probe.request())) {
    const Slot own = probe.promised_slot();
    return own != kNoSlot && probe.fits(own) ? own : kNoSlot;
  }

  const auto shortlist = shortlist_by_volumes(probe);
  Rules& rules = probe.rules();
  std::size_t tiers_tried = 0;
  for (auto& [rank, tier] : rules.node_set().tiers()) {
    const std::size_t number = tiers_tried++;
    const Slot first = TierSearch(probe, tier, 0).run(number, shortlist);
    if (first == kNoSlot) continue;
    for (std::size_t kept = rules.preferences(); kept > 0 && !Probe::check(rules.tests(kept), first).empty(); --kept) {
      if (const Slot better = TierSearch(probe, tier, kept).run(number, shortlist); better != kNoSlot) return better;
    }
    return first;
  }
  return kNoSlot;
}

}  // namespace rota
