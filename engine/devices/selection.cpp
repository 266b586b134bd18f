#include "engine/devices/selection.h"

namespace rota {

cel::Verdict DeviceSelection::evaluate(const cel::Device& device) const {
  for (const cel::Selector& selector : selectors) {
    if (cel::Verdict verdict = selector.evaluate(device); !verdict.matches) return verdict;
  }
  return {.matches = true};
}

std::shared_ptr<const DeviceSelection> DeviceSelections::get(const std::vector<std::string>& expressions) {
  if (const auto found = known_.find(expressions); found != known_.end()) return found->second;
  if (known_.size() >= next_sweep_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.use_count() == 1; });
    next_sweep_ = 2 * known_.size() + kAlwaysKept;
  }
  DeviceSelection selection{.id = ++last_id_};
  for (const std::string& expression : expressions) {
    const cel::Selector& selector = selection.selectors.emplace_back(expression);
    if (selection.refusal.empty()) selection.refusal = selector.refusal();
  }
  return known_[expressions] = std::make_shared<const DeviceSelection>(std::move(selection));
}

}  // namespace rota
