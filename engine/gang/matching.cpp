#include "engine/gang/matching.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>

#include "engine/topology/sets.h"

namespace rota {
namespace {

// Each puts first those that the one before left out.
constexpr int kMostPasses = 8;
constexpr int kMostSwapsTried = 64;

bool wants_placeholder(const Pod& pod, Time now) {
  return !pod.spec.placeholder && pod.state == PodState::Pending && !pod.doom && !pod.took_placeholder &&
         !(pod.retry_at > now);
}

// Serves real pods one by one. Later ones see each where it will be.
class Matcher {
 public:
  Matcher(const Decisions& decisions, const App& app);

  // False if it has placeholders to choose from, but no node.
  bool serve(const Pod& pod);
  std::vector<Match> take_matches() { return std::move(matches_); }

 private:
  using Offers = std::deque<const Pod*>;

  bool suits(const Pod& pod, FitClass& fit, const Pod& offer);
  const Region* bounds_of(const Pod& placeholder) const;
  bool may_move(const Pod& placeholder, const Node& node) const;
  const Node* find_node_within(const Region* bounds, const Pod& pod, FitClass& fit);
  std::optional<Match> find_other_room(const Pod& pod, FitClass& fit);
  std::optional<Match> find_swap(const Pod& pod, FitClass& fit);
  std::optional<Match> try_swap(const Pod& pod, FitClass& fit, const Pod& own, const Node& node);
  void accept(Match match);
  void play(const Match& match);

  const State& state_;
  Placer& placer_;
  Placer::Trial trial_;
  std::map<std::string_view, Offers> offers_;
  std::map<PodId, std::string_view> group_of_;  // Of each that is on offer.
  std::set<std::pair<std::string_view, std::shared_ptr<FitClass>>> failed_;
  std::vector<Match> matches_;
};

Matcher::Matcher(const Decisions& decisions, const App& app)
    : state_(decisions.state), placer_(decisions.placer), trial_(placer_) {
  std::map<PodId, Match> under_way;
  for (const auto& [id, pod] : app.pods) {
    if (is_on_offer(*pod)) {
      offers_[pod->spec.task_group].push_back(pod);
      group_of_.emplace_hint(group_of_.end(), id, pod->spec.task_group);
    }
    if (!pod->doom || pod->doom->cause != Cause::Replaced) continue;
    const Pod* successor = decisions.state.find_pod(pod->doom->beneficiary);
    if (successor == nullptr || successor->state != PodState::Pending) continue;
    const auto [entry, is_new] = under_way.try_emplace(successor->id, Match{successor, pod, successor->reserved_node});
    if (!is_new) entry->second.in_the_way.push_back(pod);
  }
  for (const auto& [id, match] : under_way) play(match);
}

// A placeholder's room on another node than its successor's is not free until it has gone.
void Matcher::play(const Match& match) {
  if (match.reserved_node == nullptr && !match.pod->request().fits_in(match.placeholder->request())) return;
  const Node* node = match.reserved_node != nullptr ? match.reserved_node : match.placeholder->node;
  if (node == match.placeholder->node) trial_.remove(*match.placeholder);
  for (const Pod* other : match.in_the_way) trial_.remove(*other);
  trial_.add(*match.pod, *node);
}

bool Matcher::suits(const Pod& pod, FitClass& fit, const Pod& offer) {
  if (!pod.request().fits_in(offer.request()) || !placer_.suits(pod, fit, *offer.node)) return false;
  Placer::Trial without(placer_);
  without.remove(offer);
  return placer_.fits_but_for_room(pod, fit, *offer.node);
}

bool Matcher::serve(const Pod& pod) {
  const Offers& own = offers_[pod.spec.task_group];
  if (own.empty()) return true;
  const std::shared_ptr<FitClass> fit = placer_.classify(pod);
  if (failed_.contains({pod.spec.task_group, fit})) return false;
  const auto suiting = std::ranges::find_if(own, [&](const Pod* offer) { return suits(pod, *fit, *offer); });
  if (suiting != own.end()) {
    accept({&pod, *suiting});
    return true;
  }
  if (std::ranges::none_of(own, [&pod](const Pod* offer) { return pod.request().fits_in(offer->request()); })) {
    accept({&pod, own.front()});
  } else if (std::optional<Match> elsewhere = find_other_room(pod, *fit)) {
    accept(std::move(*elsewhere));
  } else if (std::optional<Match> swap = find_swap(pod, *fit)) {
    accept(std::move(*swap));
  } else {
    failed_.emplace(pod.spec.task_group, fit);
    return false;
  }
  return true;
}

// The domain that its place in the gang may not leave. Null if it asks for no topology.
const Region* Matcher::bounds_of(const Pod& placeholder) const {
  const Shared<TopologyRequest>& request = topology_of(placeholder);
  return request ? &bounds_around(state_, placer_, *request, *placeholder.node) : nullptr;
}

bool Matcher::may_move(const Pod& placeholder, const Node& node) const {
  const Region* bounds = bounds_of(placeholder);
  return bounds == nullptr || bounds->contains(node);
}

const Node* Matcher::find_node_within(const Region* bounds, const Pod& pod, FitClass& fit) {
  if (bounds == nullptr) return placer_.find_node(pod, fit);
  return placer_.find_node_among(pod, fit, [bounds](const Node& node) { return bounds->contains(node); });
}

std::optional<Match> Matcher::find_other_room(const Pod& pod, FitClass& fit) {
  std::set<const Region*> tried;
  for (const Pod* offer : offers_.at(pod.spec.task_group)) {
    const Region* bounds = bounds_of(*offer);
    if (!pod.request().fits_in(offer->request()) || !tried.insert(bounds).second) continue;
    if (const Node* node = find_node_within(bounds, pod, fit)) return Match{&pod, offer, node};
  }
  return std::nullopt;
}

std::optional<Match> Matcher::find_swap(const Pod& pod, FitClass& fit) {
  std::set<NodeId> seen;
  int tried = 0;
  for (const auto& [group, offers] : offers_) {
    if (group == pod.spec.task_group) continue;
    for (const Pod* offer : offers) {
      if (!seen.insert(offer->node_id).second || !placer_.suits(pod, fit, *offer->node)) continue;
      for (const Pod* own : offers_.at(pod.spec.task_group)) {
        if (++tried > kMostSwapsTried) return std::nullopt;
        if (std::optional<Match> swap = try_swap(pod, fit, *own, *offer->node)) return swap;
      }
    }
  }
  return std::nullopt;
}

// Other groups' placeholders leave the node until the pod fits. Their members must fit elsewhere once `own` has gone.
std::optional<Match> Matcher::try_swap(const Pod& pod, FitClass& fit, const Pod& own, const Node& node) {
  if (!pod.request().fits_in(own.request()) || !may_move(own, node)) return std::nullopt;
  Placer::Trial trial(placer_);
  std::vector<const Pod*> displaced;
  for (const Pod* each : node.pods) {
    const auto group = group_of_.find(each->id);
    if (group == group_of_.end() || group->second == pod.spec.task_group || placer_.fits(pod, fit, node)) continue;
    trial.remove(*each);
    displaced.push_back(each);
  }
  if (displaced.empty() || !placer_.fits(pod, fit, node) || !may_move(*displaced.front(), *own.node))
    return std::nullopt;
  trial.add(pod, node);
  trial.remove(own);
  for (const Pod* each : displaced) {
    const Node* refuge = find_node_within(bounds_of(*each), *each, *placer_.classify(*each));
    if (refuge == nullptr) return std::nullopt;
    trial.add(*each, *refuge);
  }
  return Match{&pod, displaced.front(), &node, &own, {displaced.begin() + 1, displaced.end()}};
}

void Matcher::accept(Match match) {
  const auto withdraw = [this](const Pod* offer) {
    Offers& offers = offers_.at(group_of_.extract(offer->id).mapped());
    offers.erase(std::ranges::find(offers, offer));
  };
  if (match.swapped != nullptr) {
    const std::string_view group = group_of_.at(match.placeholder->id);
    withdraw(match.swapped);
    offers_.at(group).push_back(match.swapped);
    group_of_.emplace(match.swapped->id, group);
  }
  withdraw(match.placeholder);
  std::ranges::for_each(match.in_the_way, withdraw);
  play(match);
  matches_.push_back(std::move(match));
}

}  // namespace

Matching match_placeholders(const Decisions& decisions, const App& app) {
  std::vector<const Pod*> takers;
  for (const auto& [id, pod] : app.pods) {
    if (wants_placeholder(*pod, decisions.journal.now())) takers.push_back(pod);
  }
  if (takers.empty()) return {};
  std::ranges::stable_sort(takers, std::greater(), &Pod::priority);

  Matching best;
  std::size_t fewest_left_out = takers.size() + 1;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    Matcher matcher(decisions, app);
    std::vector<const Pod*> left_out;
    std::vector<const Pod*> rest;
    for (const Pod* pod : takers) (matcher.serve(*pod) ? rest : left_out).push_back(pod);
    if (left_out.size() < fewest_left_out) {
      fewest_left_out = left_out.size();
      best = {matcher.take_matches(), !left_out.empty()};
    }
    left_out.insert(left_out.end(), rest.begin(), rest.end());
    if (left_out == takers) break;
    takers = std::move(left_out);
  }
  return best;
}

}  // namespace rota
