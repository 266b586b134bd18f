#include "engine/devices/puzzle_bounds.h"

#include <algorithm>

namespace rota::puzzle {

bool Bounds::may_meet(std::span<const Need> needs) {
  if (!has_enough(needs)) return false;
  std::vector<Pin> open;
  for (const Index option : viable_) {
    for (const Pin& pin : puzzle_.pins_of(puzzle_.options[option])) {
      if (puzzle_.knots[pin.knot].picks == 0) open.push_back(pin);
    }
  }
  std::ranges::sort(open, {}, [](const Pin& pin) { return std::pair(pin.knot, pin.value); });
  open.erase(std::unique(open.begin(), open.end()), open.end());
  for (auto first = open.begin(); first != open.end();) {
    const auto last = std::ranges::upper_bound(open, first->knot, {}, &Pin::knot);
    if (!has_value_for(first->knot, {first, last}, needs)) return false;
    first = last;
  }
  return true;
}

bool Bounds::has_value_for(Index knot, std::span<const Pin> pins, std::span<const Need> needs) {
  const bool found = std::ranges::any_of(pins, [&](const Pin& pin) {
    puzzle_.knots[knot] = {.picks = 1, .value = pin.value};
    return has_enough(needs);
  });
  puzzle_.knots[knot] = {};
  return found;
}

bool Bounds::has_enough(std::span<const Need> needs) {
  return list_viable(needs) &&
         std::ranges::all_of(families_, [&](Index family) { return family_suffices(family, needs); });
}

bool Bounds::list_viable(std::span<const Need> needs) {
  viable_.clear();
  families_.clear();
  sources_.clear();
  for (const Need& need : needs) {
    const auto first = static_cast<Index>(viable_.size());
    work_ += need.options.size();
    for (Index index = need.options.begin; index < need.options.end; ++index) {
      const Option& option = puzzle_.options[index];
      if (!puzzle_.can_take(option)) continue;
      viable_.push_back(index);
      for (const Draw& draw : puzzle_.draws_of(option)) {
        const Index family = puzzle_.meters[draw.meter].family;
        if (std::ranges::find(families_, family) == families_.end()) families_.push_back(family);
      }
    }
    if (viable_.size() - first < need.count) return false;
    sources_.push_back({.viable = {first, static_cast<Index>(viable_.size())}});
  }
  return true;
}

// With the other families ignored, and each meter cut into slots of its least draw, this is a matching.
bool Bounds::family_suffices(Index family, std::span<const Need> needs) {
  for (const Index meter : touched_) sinks_[meter] = {};
  touched_.clear();
  edges_.clear();
  sinks_.resize(std::max(sinks_.size(), puzzle_.meters.size()));
  Amount volume = 0;
  Index picks = 0;
  for (Index need = 0; need < needs.size(); ++need) {
    volume += add_edges(need, needs[need].count, family);
    picks += needs[need].count;
  }
  for (const Index meter : touched_) {
    const Amount left = puzzle_.meters[meter].left;
    sinks_[meter].slots = static_cast<Index>(std::min<Amount>(left / sinks_[meter].least_draw, picks));
    volume -= left;
  }
  if (volume > 0) return false;
  for (Index need = 0; need < needs.size(); ++need) {
    for (Index pick = 0; pick < sources_[need].count; ++pick) {
      for (Source& source : sources_) source.is_visited = false;
      if (!augment(need)) return false;
    }
  }
  return true;
}

Amount Bounds::add_edges(Index need, Index count, Index family) {
  Source& source = sources_[need];
  source.count = count;
  source.edges.begin = edges_.size();
  Amount least = 0;
  work_ += source.viable.size();
  for (Index place = source.viable.begin; place < source.viable.end; ++place) {
    const Option& option = puzzle_.options[viable_[place]];
    const std::span<const Draw> draws = puzzle_.draws_of(option);
    const auto draw = std::ranges::find_if(
        draws, [&](const Draw& each) { return !each.is_once && puzzle_.meters[each.meter].family == family; });
    if (draw == draws.end()) {
      if (source.count > 0) --source.count;
      continue;
    }
    Sink& sink = sinks_[draw->meter];
    if (sink.first_edge == kNone) touched_.push_back(draw->meter);
    if (sink.first_edge == kNone || draw->amount < sink.least_draw) sink.least_draw = draw->amount;
    if (least == 0 || draw->amount < least) least = draw->amount;
    edges_.push_back({.need = need, .meter = draw->meter, .next_of_meter = sink.first_edge});
    sink.first_edge = edges_.size() - 1;
  }
  source.edges.end = edges_.size();
  return least * source.count;
}

bool Bounds::augment(Index need) {
  sources_[need].is_visited = true;
  const std::span<Edge> own(edges_.data() + sources_[need].edges.begin, sources_[need].edges.size());
  for (Edge& edge : own) {
    if (edge.is_used || sinks_[edge.meter].slots == 0) continue;
    --sinks_[edge.meter].slots;
    edge.is_used = true;
    return true;
  }
  for (Edge& edge : own) {
    if (edge.is_used) continue;
    for (Index other = sinks_[edge.meter].first_edge; other != kNone; other = edges_[other].next_of_meter) {
      ++work_;
      Edge& rival = edges_[other];
      if (!rival.is_used || sources_[rival.need].is_visited || !augment(rival.need)) continue;
      rival.is_used = false;
      edge.is_used = true;
      return true;
    }
  }
  return false;
}

}  // namespace rota::puzzle
