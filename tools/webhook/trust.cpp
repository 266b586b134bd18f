#include "tools/webhook/trust.h"

#include <algorithm>

namespace rota {
namespace {

using std::chrono::days;

constexpr days kLifetime(365);
constexpr days kReplacedWithin(90);
constexpr days kUrgentWithin(30);
// By then every API server has a new authority in its bundle, and every replica has read the Secret.
constexpr std::chrono::seconds kSettling(30);

}  // namespace

bool renew_authorities(StoredAuthorities& authorities, Time now, bool eager, unsigned key_bits) {
  const auto ending_within = [now](days span) {
    return [=](const std::optional<Authority>& authority) { return !authority || authority->end() < now + span; };
  };
  if (std::ranges::none_of(authorities, ending_within(eager ? kReplacedWithin : kUrgentWithin))) return false;
  const auto is_due = ending_within(kReplacedWithin);
  // The two must never end together.
  if (is_due(authorities[0]))
    authorities[0] = Authority::create(now, is_due(authorities[1]) ? kLifetime / 2 : kLifetime, key_bits);
  if (is_due(authorities[1])) authorities[1] = Authority::create(now, kLifetime, key_bits);
  return true;
}

Authority Trust::choose_signer(const Authority& longer, const Authority& shorter, Time now) const {
  if (longer.made() + kSettling <= now) return longer;
  if (shorter.made() + kSettling <= now) return shorter;
  return signer_ && signer_->end() > now ? *signer_ : longer;
}

bool Trust::follow(const StoredAuthorities& authorities, const std::vector<std::string>& hosts, Time now,
                   bool reissue) {
  const Authority& first = *authorities[0];
  const Authority& second = *authorities[1];
  if (signer_ && signer_ != first && signer_ != second) {
    retiring_ = signer_->certificate();
    retiring_until_ = now + kSettling;
  }
  bundle_ = first.certificate() + second.certificate() + (now < retiring_until_ ? retiring_ : "");

  Authority signer = first.end() > second.end() ? choose_signer(first, second, now) : choose_signer(second, first, now);
  if (!reissue && signer_ == signer && hosts_ == hosts && now < issued_ + kLifetime - kUrgentWithin) return false;
  identity_ = signer.issue(hosts, now, kLifetime);
  signer_ = std::move(signer);
  hosts_ = hosts;
  issued_ = now;
  return true;
}

}  // namespace rota
