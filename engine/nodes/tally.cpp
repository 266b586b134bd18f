#include "engine/nodes/tally.h"

namespace rota {

Tally::Tally(Use use, std::vector<AffinityTerm> terms, std::shared_ptr<Topology> topology,
             std::shared_ptr<Coverage> eligible, LabelIndex& index)
    : use_(use),
      terms_(std::move(terms)),
      topology_(std::move(topology)),
      eligible_(std::move(eligible)),
      listing_(index, terms_, *this) {}

std::int64_t Tally::least(std::int64_t min_domains) const {
  const std::size_t domains = eligible_->domains();
  if (empty() || by_domain_.size() < domains || std::cmp_less(domains, min_domains)) return 0;
  return domains_by_count_.begin()->first;
}

bool Tally::count(Slot slot, int sign) {
  const Domain domain = topology_->domain_of(slot);
  if (domain == kNoDomain || (eligible_ && !eligible_->includes(slot))) return false;
  const std::int64_t least_before = use_ == Use::Spread ? least(1) : 0;
  const std::int64_t now = by_domain_[domain] += sign;
  if (now == 0) by_domain_.erase(domain);

  switch (use_) {
    case Use::Affinity:
      return sign > 0 ? now == 1 : empty();
    case Use::AntiAffinity:
    case Use::Carriers:
      return now == 0;
    case Use::Spread:
      if (const std::int64_t before = now - sign; before > 0 && --domains_by_count_[before] == 0) {
        domains_by_count_.erase(before);
      }
      if (now > 0) ++domains_by_count_[now];
      return sign < 0 || least(1) > least_before;
  }
  return false;
}

void Tally::clear() {
  by_domain_.clear();
  domains_by_count_.clear();
}

}  // namespace rota
