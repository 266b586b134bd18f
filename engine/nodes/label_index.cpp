#include "engine/nodes/label_index.h"

namespace rota {
namespace {

std::size_t crowd(const LabelIndex::Key& key, const std::vector<std::string>& values) {
  std::size_t total = 0;
  for (const std::string& value : values) {
    const auto found = key.find(value);
    if (found != key.end()) total += found->second.pods.size() + found->second.tallies.size();
  }
  return total;
}

}  // namespace

LabelIndex::Listing::Listing(LabelIndex& index, const std::vector<AffinityTerm>& terms, Tally& tally)
    : index_(index), tally_(tally) {
  for (const AffinityTerm& term : terms) {
    if (!term.selector) {
      narrow_to(index.namespace_key(), {});
      continue;
    }
    for (const Requirement& requirement : term.selector->requirements) {
      if (requirement.op == Operator::In) narrow_to(index.label_key(requirement.key), requirement.values);
    }
    if (!term.namespace_selector) narrow_to(index.namespace_key(), term.namespaces);
  }
  std::ranges::sort(values_);
  values_.erase(std::ranges::unique(values_).begin(), values_.end());
  if (!key_) index.unkeyed_.push_back(&tally);
  for (const std::string& value : values_) (*key_)[value].tallies.push_back(&tally);
}

void LabelIndex::Listing::narrow_to(std::shared_ptr<Key> key, const std::vector<std::string>& values) {
  if (key_ && crowd(*key_, values_) <= crowd(*key, values)) return;
  key_ = std::move(key);
  values_ = values;
}

LabelIndex::Listing::~Listing() {
  if (!key_) std::erase(index_.unkeyed_, &tally_);
  for (const std::string& value : values_) {
    const auto bucket = key_->find(value);
    std::erase(bucket->second.tallies, &tally_);
    if (bucket->second.empty()) key_->erase(bucket);
  }
}

std::shared_ptr<LabelIndex::Key> LabelIndex::label_key(const std::string& name) {
  return labels_.obtain(name, [&] {
    ++generation_;
    auto key = std::make_unique<Key>();
    table_.for_each_pod([&](const Pod& pod, Slot slot) {
      if (const auto value = pod.spec.labels.find(name)) (*key)[std::string(*value)].pods.emplace(&pod, slot);
    });
    return key;
  });
}

std::shared_ptr<LabelIndex::Key> LabelIndex::namespace_key() {
  return namespaces_.obtain({}, [this] {
    auto key = std::make_unique<Key>();
    table_.for_each_pod([&](const Pod& pod, Slot slot) { (*key)[pod.spec.name_space].pods.emplace(&pod, slot); });
    return key;
  });
}

// A key made during an event has seen the pod as it is afterwards, so neither step may assume what it will find.
void LabelIndex::count(const Resident& resident, int sign) {
  for_each_key(resident.pod->spec.name_space, *resident.labels, [&](Key& key, const std::string& value) {
    const auto bucket = key.try_emplace(value).first;
    if (sign > 0) {
      bucket->second.pods.insert_or_assign(resident.pod, resident.slot);
    } else {
      bucket->second.pods.erase(resident.pod);
    }
    if (bucket->second.empty()) key.erase(bucket);
  });
}

void LabelIndex::drop_spares() {
  labels_.drop_spares();
  namespaces_.drop_spares();
}

}  // namespace rota
