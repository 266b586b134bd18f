#include <algorithm>

#include "engine/objects/metadata_keys.h"
#include "engine/objects/readers.h"

namespace rota {
namespace {

bool is_read_by_rota(std::string_view annotation) {
  constexpr std::array<std::string_view, 12> kPrefixes{"yunikorn.apache.org/",
                                                       "internal.yunikorn.apache.org/",
                                                       "rota/",
                                                       "pv.kubernetes.io/",
                                                       "volume.kubernetes.io/",
                                                       "volume.beta.kubernetes.io/",
                                                       "storageclass.kubernetes.io/",
                                                       "kueue.x-k8s.io/podset-",
                                                       keys::kKueueCount,
                                                       keys::kVolcanoGroup,
                                                       keys::kVolcanoTask,
                                                       "leaderworkerset.sigs.k8s.io/size"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return annotation.starts_with(prefix); });
}

template <typename Wanted>
Labels read_shared_map(const JsonField& map, Recent<Labels>& recent, Wanted wanted) {
  using Entry = std::pair<std::string_view, std::string_view>;
  std::vector<Entry> entries;
  map.for_each_entry([&](std::string_view key, const JsonField& value) {
    if (!wanted(key)) return;
    if (entries.empty()) entries.reserve(16);
    entries.emplace_back(key, value.text());
  });
  if (entries.empty()) return {};
  std::ranges::sort(entries);
  const auto same = [](const Entry& entry, const Label& label) {
    return entry.first == label.key && entry.second == label.value;
  };
  const auto make = [&] {
    std::vector<Label> labels;
    labels.reserve(entries.size());
    for (const auto& [key, value] : entries) labels.push_back({std::string(key), std::string(value)});
    return Labels(std::move(labels));
  };
  return recent.find_or_keep([&](const Labels& kept) { return std::ranges::equal(entries, kept, same); }, make);
}

Owner read_owner(const JsonField& owner) {
  return {.kind = std::string(owner["kind"].text()),
          .name = std::string(owner["name"].text()),
          .uid = std::string(owner["uid"].text()),
          .controller = owner["controller"].boolean()};
}

}  // namespace

void read_metadata(const JsonField& object, RecentValues& recent, Metadata& meta) {
  const JsonField metadata = object["metadata"];
  meta.uid = metadata["uid"].text();
  meta.name = metadata["name"].text();
  meta.name_space = metadata["namespace"].text();
  meta.version = metadata["resourceVersion"].text();
  meta.deleting = static_cast<bool>(metadata["deletionTimestamp"]);
  meta.labels = read_shared_map(metadata["labels"], recent.labels, [](std::string_view) { return true; });
  meta.annotations = read_shared_map(metadata["annotations"], recent.annotations, is_read_by_rota);
  if (auto owners = metadata["ownerReferences"].list_of(read_owner); !owners.empty()) {
    meta.owners = share(recent.owners, std::move(owners));
  }
  meta.created = metadata["creationTimestamp"].time().value_or(Time{});
}

}  // namespace rota
