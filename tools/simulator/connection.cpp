#include "tools/simulator/connection.h"

#include <algorithm>
#include <random>
#include <utility>

#include "engine/objects/text.h"

namespace rota {
namespace {

std::uint64_t number_of(std::string_view version) { return parse_integer<std::uint64_t>(version).value_or(0); }

std::uint64_t version_of(const Observed& change) { return number_of(metadata_of(change.object).version); }

}  // namespace

void Connection::open(std::string_view version) {
  drain_cluster();
  open_ = true;
  opening_.clear();
  const std::uint64_t logged = number_of(version);
  const bool rewound = logged > cluster_.version();
  if (version.empty() || rewound || logged < history_start_) expire_history();

  for (const Kind kind : kAllKinds) {
    if (kind != Kind::Pod) opening_.emplace_back(shuffled_list(kind));
  }
  for (const Observed& change : pod_history_) {
    if (version_of(change) > logged) opening_.emplace_back(Observed{change.object, change.gone, true});
  }
  Listed pods = shuffled_list(Kind::Pod);
  pods.rewound = rewound;
  opening_.emplace_back(std::move(pods));
}

void Connection::close() {
  open_ = false;
  opening_.clear();
}

std::vector<Input> Connection::receive() {
  if (!opening_.empty()) return std::exchange(opening_, {});
  std::vector<Input> inputs = drain_cluster();
  if (!open_) inputs.clear();
  return inputs;
}

std::optional<Time> Connection::next_arrival() const {
  if (opening_.empty() && !cluster_.has_inputs()) return std::nullopt;
  return cluster_.now();
}

void Connection::forget_up_to(std::string_view version) {
  history_start_ = std::max(history_start_, std::min(number_of(version), cluster_.version()));
  while (!pod_history_.empty() && version_of(pod_history_.front()) <= history_start_) pod_history_.pop_front();
}

void Connection::expire_history() {
  pod_history_.clear();
  history_start_ = cluster_.version();
}

Listed Connection::shuffled_list(Kind kind) {
  Listed listed = cluster_.list(kind);
  if (listed.objects.size() > 1) std::ranges::shuffle(listed.objects, std::mt19937_64(shuffles_++));
  return listed;
}

std::vector<Input> Connection::drain_cluster() {
  std::vector<Input> inputs = cluster_.take_inputs();
  for (const Input& input : inputs) {
    const auto* change = std::get_if<Observed>(&input);
    if (change != nullptr && kind_of(change->object) == Kind::Pod) pod_history_.push_back(*change);
  }
  return inputs;
}

}  // namespace rota
