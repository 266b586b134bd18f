#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/model/objects.h"
#include "engine/objects/json_field.h"

// The parts of ObjectDecoder. Only for the sources of this folder.

namespace rota {

// A manifest gets the API server's defaults, and any fault in it is an error.
enum class Source : std::uint8_t { Server, Manifest };

// Runs `read`. A fault in what the server sent is returned instead of thrown; the result is empty if there is none.
template <typename Read>
std::string fault_in(Source source, Read read) {
  try {
    read();
    return "";
  } catch (const FieldError& error) {
    if (source == Source::Manifest) throw;
    return error.what();
  }
}

// Runs `read`, which reads a rule of placement, and keeps the first fault in `unsupported`. Even in a manifest, an
// operator or mode that is unknown is no error: whatever has it must wait, as it would on a cluster that knows it.
template <typename Read>
void read_rule(Source source, std::string& unsupported, Read read) {
  try {
    read();
  } catch (const FieldError& error) {
    if (source == Source::Manifest && dynamic_cast<const UnknownChoice*>(&error) == nullptr) throw;
    if (unsupported.empty()) unsupported = error.what();
  }
}

// The last few distinct values, so that equal ones share their memory.
template <typename Value>
class Recent {
 public:
  // A kept value that `matches`, or else what `make` gives.
  template <typename Matches, typename Make>
  Value find_or_keep(Matches matches, Make make) {
    for (std::size_t age = 0; age < values_.size(); ++age) {
      const Value& value = values_[(newest_ - age) % values_.size()];
      if (matches(value)) return value;
    }
    return values_[++newest_ % values_.size()] = make();
  }

 private:
  std::array<Value, 8> values_;
  std::size_t newest_ = 0;
};

template <typename T>
Shared<T> share(Recent<Shared<T>>& recent, T value) {
  return recent.find_or_keep([&](const Shared<T>& kept) { return kept && *kept == value; },
                             [&] { return Shared<T>(std::move(value)); });
}

struct RecentValues {
  Recent<Labels> labels;
  Recent<Labels> annotations;
  Recent<Shared<std::vector<Owner>>> owners;
  Recent<Shared<PodShape>> shapes;
  Recent<Shared<UnscheduledCondition>> conditions;
  Recent<Shared<PodEnd>> ends;
  Recent<Shared<PodDevices>> devices;
};

// Each of these throws FieldError. Those that fill an argument leave in it what they had read until then.

void read_metadata(const JsonField& object, RecentValues& recent, Metadata& meta);
PodObject read_pod(const JsonField& object, Source source, RecentValues& recent);
// Needs the phase, the metadata and the disruption of `pod`. Empty if the status says nothing.
PodEnd read_pod_end(const JsonField& status, const PodObject& pod);
void read_config_map(const JsonField& object, ConfigMapObject& map);
void read_group_source(const JsonField& object, KubernetesGroupObject& group);
void read_group_source(const JsonField& object, PluginsGroupObject& group);
void read_group_source(const JsonField& object, VolcanoGroupObject& group);
void read_group_source(const JsonField& object, JobObject& job);
void read_group_source(const JsonField& object, JobSetObject& set);
void read_group_source(const JsonField& object, LeaderWorkerSetObject& set);

void read_device_source(const JsonField& object, Source source, DeviceClassObject& device_class);
void read_device_source(const JsonField& object, Source source, ResourceSliceObject& slice);
void read_device_source(const JsonField& object, Source source, ResourceClaimObject& claim);
void read_device_source(const JsonField& object, Source source, DeviceTaintRuleObject& rule);
Object read_object(Kind kind, const JsonField& object, Source source, RecentValues& recent);

// By Rota's names, zeros included.
Resources read_resources(const JsonField& quantities);
Resources read_container_request(const JsonField& container, Source source);
bool is_sidecar(const JsonField& init_container);
Resources read_effective_request(const JsonField& spec, const JsonField& status, Source source);
// Unset if the pod, whose effective request is given, can have nothing to do with devices.
std::optional<PodDevices> read_pod_devices(const JsonField& spec, const JsonField& status, const Resources& request,
                                           Source source);

std::optional<LabelSelector> read_label_selector(const JsonField& selector);
// For a selector that protects or repels pods. It leaves out what read_rule() notes, and so selects more.
std::optional<LabelSelector> read_wider_selector(const JsonField& selector, Source source, std::string& unsupported);
std::optional<NodeSelector> read_node_selector(const JsonField& selector);
TaintEffect read_taint_effect(const JsonField& effect);
// A pod spec's nodeSelector, tolerations, affinity and topologySpreadConstraints. What cannot be evaluated is noted in
// `shape.unsupported`, as by read_rule(), and the rest is still read, since the pod may hold a node.
void read_constraints(const JsonField& spec, const Metadata& pod, Source source, PodShape& shape);

}  // namespace rota
