#include "engine/backfill/prospect.h"

#include <algorithm>
#include <utility>

#include "engine/queues/pod_groups.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

// A broken group's members make no progress until it is whole, so only a limit frees their room for its successors.
void book_if_it_waits_for(const Pod& holder, const Pod& other, const Outlook& outlook, std::vector<Booking>& bookings) {
  if (other.group != holder.group || !is_standing(other.state) || other.run_time().has_limit()) return;
  if (const Time end = outlook.end_of(other); end != kNever) bookings.push_back({end, kNever, other.request()});
}

}  // namespace

Prospect Prospect::with(Footprint footprint) const {
  Prospect more = *this;
  more.booked_.push_back(std::make_shared<const Footprint>(std::move(footprint)));
  return more;
}

std::optional<Duration> Prospect::length() const {
  const RunTime& run_time = pod_->run_time();
  if (run_time.has_limit()) return run_time.limit;
  return run_time.has_prediction() ? std::optional(run_time.prediction) : std::nullopt;
}

Site Prospect::on(const Node& node) const {
  std::vector<Booking> bookings;
  for (const Pod* other : node.reserved) {
    if (reservation_yields_to(*other, *pod_)) continue;
    bookings.push_back({Time(), expected_end(other->run_time(), decisions_->journal.now()), other->request()});
  }
  for (const Shared<PodShape>& nominee : decisions_->catalog.nominees().on(node.name())) {
    bookings.push_back({Time(), kNever, nominee->request});
  }
  for (const auto& [group, held] : node.held) {
    if (!hold_yields_to(group, *pod_)) bookings.push_back({Time(), kNever, held});
  }
  if (pod_->pick == Pick::ToMend) {
    for (const Pod* other : node.pods) book_if_it_waits_for(*pod_, *other, *outlook_, bookings);
  }
  for (const auto& footprint : booked_) {
    const auto there = footprint->nodes.find(node.id);
    if (there != footprint->nodes.end()) bookings.push_back({footprint->from, footprint->until, there->second});
  }
  return {outlook_->of(node), node.available(), std::move(bookings), length()};
}

Site Prospect::under(const Queue& queue) const {
  std::vector<Booking> bookings;
  for (const auto& footprint : booked_) {
    if (std::ranges::find(footprint->queues, &queue) == footprint->queues.end()) continue;
    bookings.push_back({footprint->from, footprint->until, footprint->charge});
  }
  return {outlook_->of(queue), queue.quota().max - queue.usage.allocated, std::move(bookings), length()};
}

std::vector<const Queue*> capped_queues(const Queue& leaf) {
  std::vector<const Queue*> queues;
  for (const Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
    if (!queue->quota().max.empty()) queues.push_back(queue);
  }
  return queues;
}

Resources capped_part(const Resources& request, const Queue& queue) {
  Resources part;
  request.for_each([&](std::string_view resource, Amount amount) {
    if (queue.quota().max.find(resource)) part.set(resource, amount);
  });
  return part;
}

}  // namespace rota
