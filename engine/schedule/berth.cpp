#include "engine/schedule/berth.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "engine/topology/sets.h"

namespace rota {
namespace {

// Counting takes a pass over the nodes.
constexpr std::int64_t kLeastMembersWorthCounting = 32;
constexpr std::size_t kCommonParts = 3;
constexpr std::size_t kExtendedParts = std::tuple_size_v<Profile::Size> - kCommonParts;

Mooring sized(Berth berth, const Resources& request) {
  // The last by name, since devices come after ephemeral storage and huge pages.
  for (const auto& [name, amount] :
       std::span(request.extended()).last(std::min(request.extended().size(), kExtendedParts))) {
    berth.extended.push_back(name);
  }
  const Profile::Size size = berth.size_of(request);
  return {std::move(berth), size};
}

Berth at_limit(const Shortfall& limit) {
  return {.kind = limit.resource.empty() ? Berth::Kind::Slot : Berth::Kind::Headroom, .account = limit.ceiling.usage};
}

// No other's lanes have this kin.
template <typename Id>
std::string kin_of_only(Id app_or_gang) {
  return fmt::format("only {}", static_cast<Seq>(app_or_gang));
}

struct MemberKind {
  const Pod* example = nullptr;
  std::int64_t members = 0;
  std::shared_ptr<Reach> reach;
};

std::vector<MemberKind> kinds_of(const Group& gang) {
  std::vector<MemberKind> kinds;
  std::map<std::pair<ShapeId, std::string_view>, std::size_t> places;
  for (const Pod* pod : gang.members()) {
    const auto [place, is_new] = places.try_emplace({pod->shape_id, pod->spec.task_group}, kinds.size());
    if (is_new) kinds.push_back({pod});
    ++kinds[place->second].members;
  }
  return kinds;
}

// Whether more than its members' shapes, numbers and topology decides if it fits, or may pass.
bool is_unique(const Group& gang, Time now) {
  const App& app = gang.app();
  const Shared<Holder>& holder = app.queue->holder;
  const auto is_special = [now](const Pod* pod) {
    return pod->reserved_node != nullptr || pod->retry_at > now || pod->pick == Pick::ToMend ||
           !pod->spec.claims->empty();
  };
  return (holder && holder->app == app.id) || app.placeholders.holding() > 0 ||
         std::ranges::any_of(gang.members(), is_special);
}

std::optional<Deficit> find_deficit(Placer& placer, const std::vector<MemberKind>& kinds) {
  std::optional<Deficit> worst;
  for (const auto& [example, members, reach] : kinds) {
    if (members < kLeastMembersWorthCounting) continue;
    const std::int64_t lacking = members - placer.count_room(*reach, example->request(), members);
    if (lacking > (worst ? worst->members : 0)) worst = {reach, example->request(), lacking};
  }
  return worst;
}

// A placeholder stands for the pod that owns it.
bool may_serve_a_driver(const State& state, const Pod& placeholder) {
  return std::ranges::any_of(*placeholder.spec.owners, [&state](const Owner& owner) {
    const Pod* pod = state.find_pod(owner.uid);
    return pod != nullptr && (pod->node != nullptr || is_owned_by_pod(*pod));
  });
}

Mooring moor_gang(const Decisions& decisions, const Lane& lane, const Group& gang, const Setback& setback,
                  bool fits_somewhere) {
  Berth berth = setback.limit ? at_limit(*setback.limit) : Berth();
  // No sieve knows what is held for it.
  const bool has_holds = gang.first().pick == Pick::ToMend && !gang.first().group->holds.empty();
  if (!setback.lacks_nodes && !has_holds) return sized(std::move(berth), gang.request());
  berth.kind = Berth::Kind::EqualGangs;
  Placer& placer = decisions.placer;
  const App& app = gang.app();
  std::vector<MemberKind> kinds = kinds_of(gang);
  for (auto& [example, members, reach] : kinds) {
    std::shared_ptr<FitClass> fit = placer.classify(*example);
    reach = placer.reach_of(*fit);
    if (std::ranges::find(berth.reaches, reach) == berth.reaches.end()) berth.reaches.push_back(reach);
    if (placer.heeds_other_pods(*fit)) berth.classes.push_back(std::move(fit));
    berth.members.emplace_back(reach.get(), example->request());
    berth.kin += fmt::format("{}x{} ", members, static_cast<Seq>(example->shape_id));
  }
  berth.kin += topology_signature(gang);
  if (lane.leaf->limits_users) berth.kin += app.spec->user + '\n' + app.group;
  if (setback.limit || !berth.classes.empty() || is_unique(gang, decisions.journal.now())) {
    berth.kin = kin_of_only(gang.gang_id());
  }
  const bool passes_anyway = may_serve_a_driver(decisions.state, gang.first());
  const bool needs_all = !setback.limit && !setback.needs_only_one && !fits_somewhere && !has_holds;
  return {.berth = std::move(berth),
          .gang_lengths = passes_anyway ? Lengths() : lengths_of(gang.run_time()),
          .deficit = needs_all ? find_deficit(placer, kinds) : std::nullopt};
}

}  // namespace

Profile::Size Berth::size_of(const Resources& request) const {
  const auto narrowed = [](Amount amount) {
    return static_cast<std::int64_t>(std::min<Amount>(amount, std::numeric_limits<std::int64_t>::max()));
  };
  Profile::Size size{narrowed(request.vcore()), narrowed(request.memory()), narrowed(request.pods())};
  std::size_t part = kCommonParts;
  for (const std::string& name : extended) size.at(part++) = narrowed(request.get(name));
  return size;
}

Resources Berth::request_of(const Profile::Size& size) const {
  Resources request;
  std::size_t part = 0;
  const auto add = [&](std::string_view name) {
    if (const std::int64_t amount = size.at(part++); amount > 0) request.set(name, amount);
  };
  for (const std::string_view name : {kVcore, kMemory, kPods}) add(name);
  std::ranges::for_each(extended, add);
  return request;
}

std::optional<Mooring> find_mooring(const Decisions& decisions, const Lane& lane, const Group& group,
                                    const Setback& setback, bool fits_somewhere) {
  if (!setback.limit && !setback.lacks_nodes) return std::nullopt;
  // It is for the reservations to serve a gang that has preempted.
  if (awaits_cleared_room(group.first())) return std::nullopt;
  if (group.is_gang()) return moor_gang(decisions, lane, group, setback, fits_somewhere);
  if (setback.limit) {
    // Waiting for all the maxima at once keeps lanes from going to and fro between a leaf's and its parent's.
    const bool is_maximum = setback.limit->ceiling.scope == LimitScope::Queue && !setback.limit->resource.empty();
    return sized(is_maximum ? Berth() : at_limit(*setback.limit), group.request());
  }
  std::shared_ptr<Reach> reach = decisions.placer.park(*lane.fit, fits_somewhere);
  if (!reach) return std::nullopt;
  Berth berth{.reaches = {std::move(reach)}};
  if (lane.sole_app != AppId::None) berth.kin = kin_of_only(lane.sole_app);
  return sized(std::move(berth), group.request());
}

}  // namespace rota
