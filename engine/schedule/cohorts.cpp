#include "engine/schedule/cohorts.h"

#include <algorithm>

namespace rota {

void Cohorts::join(Ask& ask, const Finding& finding) {
  const Pod& pod = ask.head();
  const Branch& leaf = *ask.lane->leaf;
  std::string causes = finding.causes + '\n' + finding.overflow->causes;
  if (leaf.limits_users) causes += '\n' + pod.app->spec->user + '\n' + pod.app->group;
  const Resources& size = ask.hold == Hold::ForGang || ask.gang != GangId::None ? pod.app->pending : pod.request();
  for (const auto& [name, amount] : size.extended()) causes += '\n' + name;
  const auto [entry, is_new] = cohorts_.try_emplace({&leaf, finding.suitable_nodes, finding.demand, std::move(causes)});
  Cohort& cohort = entry->second;
  if (is_new) {
    by_serial_.emplace(cohort.serial = ++last_serial_, &cohort);
    cohort.by_amount.resize(2 + size.extended().size());
  }
  if (const auto old = members_.find(&ask); old != members_.end() && old->second.cohort == entry) return;
  leave(ask);
  Membership member{entry, ++last_serial_};
  cohort.members.emplace_hint(cohort.members.end(), member.place, &ask);
  member.amounts.reserve(cohort.by_amount.size());
  const auto list = [&](Amount amount) {
    ByAmount& order = cohort.by_amount[member.amounts.size()];
    member.amounts.push_back(order.emplace_hint(order.end(), amount, member.place));
  };
  list(size.vcore());
  list(size.memory());
  for (const auto& [name, amount] : size.extended()) list(amount);
  members_.emplace(&ask, std::move(member));
}

void Cohorts::leave(const Ask& ask) {
  const auto member = members_.extract(&ask);
  if (!member) return;
  const auto& [entry, place, amounts] = member.mapped();
  entry->second.members.erase(place);
  for (std::size_t part = 0; part < amounts.size(); ++part) entry->second.by_amount[part].erase(amounts[part]);
  if (!entry->second.members.empty()) return;
  by_serial_.erase(entry->second.serial);
  cohorts_.erase(entry);
}

void Cohorts::suspect(const Ask& ask) {
  if (const auto member = members_.find(&ask); member != members_.end()) {
    member->second.cohort->second.witness = member->second.place;
  }
}

Cohorts::Cohort* Cohorts::after(std::uint64_t serial) {
  const auto next = by_serial_.upper_bound(serial);
  return next == by_serial_.end() ? nullptr : next->second;
}

std::vector<Ask*> Cohorts::take_samples(Cohort& cohort) {
  const auto& members = cohort.members;
  std::vector<Ask*> samples;
  const auto add = [&samples](Ask* ask) {
    if (std::ranges::find(samples, ask) == samples.end()) samples.push_back(ask);
  };
  if (cohort.witness && members.contains(*cohort.witness)) add(members.at(*cohort.witness));
  cohort.witness.reset();
  for (const ByAmount& order : cohort.by_amount) {
    add(members.at(order.begin()->second));
    add(members.at(order.rbegin()->second));
  }
  auto next = members.upper_bound(cohort.last_sampled);
  if (next == members.end()) next = members.begin();
  cohort.last_sampled = next->first;
  add(next->second);
  return samples;
}

}  // namespace rota
