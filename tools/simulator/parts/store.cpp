#include "tools/simulator/parts/store.h"

#include <fmt/core.h>

#include "engine/model/device_objects.h"

namespace rota::simulated {
namespace {

bool outlives_deletion(const Store::Entry& entry) {
  if (const auto* pod = std::get_if<PodObject>(&entry.object)) {
    const bool must_be_stopped =
        !pod->node_name.empty() && !has_ended(*pod) && entry.conduct->grace != Duration::zero();
    return must_be_stopped || entry.conduct->has_finalizers;
  }
  if (const auto* claim = std::get_if<ResourceClaimObject>(&entry.object)) return !claim->body->finalizers.empty();
  return kind_of(entry.object) == Kind::Claim || kind_of(entry.object) == Kind::Namespace;
}

}  // namespace

std::string UidSource::next() {
  const auto start = static_cast<std::uint64_t>(start_.time_since_epoch().count());
  return fmt::format("{:08x}-{:04x}-4000-8000-{:012x}", start >> 16U, start & 0xffffU, ++issued_);
}

Store::Store(const Calendar& clock, UidSource& uids) : clock_(&clock), uids_(&uids) {
  put(NamespaceObject{{.name = "kube-system", .uid = std::string(kClusterUid)}});
}

std::vector<std::string> Store::keys_in(Kind kind, std::string_view name_space) const {
  const std::string prefix = Catalog::key(name_space, "");
  std::vector<std::string> keys;
  for (auto each = all(kind).lower_bound(prefix); each != all(kind).end() && each->first.starts_with(prefix); ++each) {
    keys.push_back(each->first);
  }
  return keys;
}

void Store::stamp(Metadata& meta) {
  if (!meta.name_space.empty() && find_entry(Kind::Namespace, meta.name_space) == nullptr) {
    put(NamespaceObject{{.name = meta.name_space}});
  }
  if (meta.uid.empty()) meta.uid = uids_->next();
  meta.created = whole_second();
}

void Store::put(Object object, const Shared<Conduct>& conduct) {
  Metadata& meta = metadata_of(object);
  if (kind_of(object) == Kind::Namespace) {
    meta.labels = meta.labels.merged_with({{"kubernetes.io/metadata.name", meta.name}});
  }
  KeyedShelf<Entry>& shelf = shelves_.at(object.index());
  std::string key = key_of(meta);
  Entry* known = shelf.find(key);
  Entry& entry = known != nullptr ? *known : shelf.add(std::move(key));
  if (known == nullptr) {
    stamp(meta);
    if (conduct->age > Duration::zero()) meta.created = clock_->now() - conduct->age;
    const auto* pod = std::get_if<PodObject>(&object);
    entry.came_with_node = pod != nullptr && !pod->node_name.empty();
  } else {
    const Metadata& old = metadata_of(entry.object);
    meta.uid = old.uid;
    meta.created = old.created;
    meta.deleting = old.deleting;
  }
  entry.object = std::move(object);
  entry.conduct = conduct;
  publish(entry.object, false);
}

void Store::remove(Kind kind, std::string_view key) {
  Entry* found = shelves_.at(index_of(kind)).find(key);
  if (found == nullptr) return;
  Metadata& meta = metadata_of(found->object);
  if (meta.uid == kClusterUid) return;
  const bool was_deleting = std::exchange(meta.deleting, true);
  if (!outlives_deletion(*found)) {
    erase(kind, key);
  } else if (!was_deleting) {
    publish(found->object, false);
  }
}

void Store::erase(Kind kind, std::string_view key) {
  KeyedShelf<Entry>& shelf = shelves_.at(index_of(kind));
  Entry* found = shelf.find(key);
  if (found == nullptr) return;
  publish(found->object, true);
  shelf.erase(key);
}

std::optional<Observed> Store::take_change() {
  if (changes_.empty()) return std::nullopt;
  Observed change = std::move(changes_.front());
  changes_.pop_front();
  return change;
}

void Store::publish(Object& object, bool gone) {
  const Kind kind = kind_of(object);
  const bool is_apart = traits_of(kind).use == KindTraits::Use::Grouping || concerns_devices(kind);
  metadata_of(object).version = std::to_string(is_apart ? ++side_version_ : ++version_);
  changes_.push_back({object, gone});
}

}  // namespace rota::simulated
