#include "engine/schedule/past_share_reader.h"

#include "engine/projector/meters.h"

namespace rota {

PastShare PastShareReader::read(const State& state, const Queue& queue, std::string_view user, Time now) {
  const MeterRecord* meter = find_meter(queue, user);
  if (meter == nullptr || !meter->account) return {};
  const AccountRecord& account = *meter->account;
  if (is_up_to_date(account, now)) return past_share(state, queue, user, account.sum);
  if (!copy_ || copy_->original != account) copy_ = std::make_unique<Copy>(Copy{account, account});
  advance(copy_->advanced, held_under(queue, user), now);
  return past_share(state, queue, user, copy_->advanced.sum);
}

}  // namespace rota
