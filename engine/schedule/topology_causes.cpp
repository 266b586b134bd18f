#include "engine/schedule/topology_causes.h"

#include <fmt/core.h>

namespace rota {
namespace {

constexpr std::size_t kMostNodesToReadAtOnce = 256;
constexpr Duration kAnswerLife = std::chrono::seconds(1);

// Equal for gangs that fit, or fail to, alike.
std::string likeness_of(Placer& placer, const Group& gang) {
  std::string likeness = topology_signature(gang);
  for (const Pod* pod : gang.members()) {
    if (pod->pick == Pick::ToMend || placer.heeds_other_pods(*placer.classify(*pod))) {
      return std::to_string(static_cast<Seq>(gang.gang_id()));
    }
    if (!topology_of(*pod)) likeness += fmt::format("{} ", static_cast<Seq>(pod->shape_id));
  }
  return likeness;
}

}  // namespace

void TopologyCauses::begin() {
  ++batch_;
  recheck_.reset();
  const Time now = decisions_.journal.now();
  if (now >= expiry_ || decisions_.state.nodes.size() <= kMostNodesToReadAtOnce) answers_.clear();
  if (answers_.empty()) expiry_ = now + kAnswerLife;
}

std::optional<Finding> TopologyCauses::of_unsupported(const Group& gang) const {
  if (!asks_for_topology(gang)) return std::nullopt;
  const std::string message = sets_of(decisions_.state, decisions_.placer, gang).unsupported;
  if (message.empty()) return std::nullopt;
  Finding finding = finding_of({.reason = WaitReason::Unsupported, .detail = message}, /*is_own=*/true);
  finding.overflow = make_note(kErrorReason, message, message, "FailedScheduling", /*warning=*/true);
  return finding;
}

std::optional<Finding> TopologyCauses::of_lacking_domain(const Group& gang, std::size_t& steps) {
  if (!asks_for_topology(gang)) return std::nullopt;
  const auto [entry, is_new] = answers_.try_emplace(likeness_of(decisions_.placer, gang), Answer{.batch = batch_});
  auto& [lack, batch] = entry->second;
  if (batch != batch_) recheck_ = expiry_;
  if (is_new) {
    lack = find_domain_lack(decisions_, gang, sets_of(decisions_.state, decisions_.placer, gang));
    steps += 4 * (decisions_.state.nodes.size() + gang.members().size());
  }
  if (!lack) return std::nullopt;
  // Autoscalers cannot aim at a domain, so no pod calls for a node.
  return Finding{.obstacle = {.reason = WaitReason::Topology, .detail = lack->message},
                 .causes = lack->causes,
                 .overflow = make_note(kSkippedReason, lack->message, lack->causes, "Informational")};
}

}  // namespace rota
