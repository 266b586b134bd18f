// When many queues take turns, all that belongs to one has left the cache by its next turn.

#include <boost/container/static_vector.hpp>

#include "engine/model/prefetch.h"
#include "engine/schedule/line.h"

namespace rota {
namespace {

constexpr std::size_t kFewestColdSiblings = 32;
constexpr std::size_t kTurnsAhead = 8;

template <typename T>
using Ahead = boost::container::static_vector<const T*, kTurnsAhead>;

Ahead<Branch> next_in_turn(const Branch& leaf) {
  Ahead<Branch> next;
  const Branch* branch = &leaf;
  while (branch->place && branch->parent->open_children.size() < kFewestColdSiblings) branch = branch->parent;
  if (!branch->place) return next;
  const auto end = branch->parent->open_children.end();
  for (auto sibling = std::next(*branch->place); sibling != end && next.size() < kTurnsAhead; ++sibling) {
    prefetch_whole(*next.emplace_back(sibling->second));
  }
  return next;
}

}  // namespace

// Each pass loads what the next one reads, so the cache misses of all the queues overlap.
void Line::look_ahead(const Lane& lane) {
  if (++tries_ % kTurnsAhead != 0) return;
  Ahead<Lane> lanes;
  for (const Branch* branch : next_in_turn(*lane.leaf)) {
    prefetch_whole(*branch->queue);
    if (const Lane* first = QueueOrder::first_open_under(branch)) prefetch_whole(*lanes.emplace_back(first));
  }
  Ahead<Ask> asks;
  for (const Lane* each : lanes) {
    prefetch_whole(*asks.emplace_back(each->asks.begin()->second));
    prefetch_whole(*each->leaf->queue->config);
  }
  Ahead<Pod> pods;
  for (const Ask* ask : asks) prefetch_whole(*pods.emplace_back(&ask->head()));
  for (const Pod* pod : pods) {
    prefetch_whole(*pod->app);
    prefetch_entry(journal_.state().pods, pod->id);
    prefetch_entry(seats_, pod->id);
    prefetch_entry(applicants_, pod->app_id);
  }
  for (const Pod* pod : pods) {
    for (const Usage* account : pod->app->accounts) prefetch_whole(*account);
  }
}

}  // namespace rota
