#include <limits>

#include "engine/objects/quantity.h"
#include "engine/objects/readers.h"

namespace rota {
namespace {

bool is_resize_infeasible(const JsonField& status) {
  bool infeasible = status["resize"].text() == "Infeasible";
  status["conditions"].for_each_item([&](const JsonField& condition) {
    if (condition["type"].text() == "PodResizePending") infeasible = condition["reason"].text() == "Infeasible";
  });
  return infeasible;
}

// Adds those of `limits` that `requests` does not list.
void default_to_limits(Resources& requests, const Resources& limits) {
  limits.for_each([&](std::string_view name, Amount amount) {
    if (!requests.find(name)) requests.set(name, amount);
  });
}

struct Container {
  std::string_view name;
  bool sidecar = false;
  Resources needs;
};

std::vector<Container> read_containers(const JsonField& list, const JsonField& statuses, bool infeasible,
                                       Source source) {
  std::vector<Container> containers = list.list_of([source](const JsonField& container) {
    return Container{container["name"].text(), is_sidecar(container), read_container_request(container, source)};
  });
  statuses.for_each_item([&](const JsonField& status) {
    const auto container = std::ranges::find(containers, status["name"].text(), &Container::name);
    if (container == containers.end()) return;
    const JsonField actual = status["resources"];
    if (infeasible && actual) {
      container->needs = read_resources(actual["requests"]);
    } else {
      container->needs.raise_to(read_resources(actual["requests"]));
      container->needs.raise_to(read_resources(status["allocatedResources"]));
    }
  });
  return containers;
}

void apply_pod_level(const JsonField& resources, const JsonField& status, bool infeasible, Source source,
                     Resources& request) {
  if (!resources) return;
  Resources held = read_resources(status["resources"]["requests"]);
  held.raise_to(read_resources(status["allocatedResources"]));
  const auto replace = [&](std::string_view name, Amount asked) {
    if (name != kVcore && name != kMemory && !name.starts_with("hugepages-")) return;
    const Amount has = held.get(name);
    request.set(name, infeasible && has > 0 ? has : std::max(asked, has));
  };
  if (source == Source::Manifest) {
    // The API server takes a lone limit only for what no container asks for, and always for huge pages.
    read_resources(resources["limits"]).for_each([&](std::string_view name, Amount amount) {
      if (!request.find(name) || name.starts_with("hugepages-")) replace(name, amount);
    });
  }
  read_resources(resources["requests"]).for_each(replace);
}

}  // namespace

Resources read_resources(const JsonField& quantities) {
  Resources resources;
  quantities.for_each_entry([&](std::string_view name, const JsonField& quantity) {
    resources.set(resource_name(name), quantity.amount(name));
  });
  return resources;
}

Resources read_container_request(const JsonField& container, Source source) {
  const JsonField resources = container["resources"];
  Resources request = read_resources(resources["requests"]);
  if (source == Source::Manifest) default_to_limits(request, read_resources(resources["limits"]));
  return request;
}

bool is_sidecar(const JsonField& init_container) { return init_container["restartPolicy"].text() == "Always"; }

Resources read_effective_request(const JsonField& spec, const JsonField& status, Source source) {
  const bool infeasible = is_resize_infeasible(status);
  Resources steady;
  Resources peak;
  for (const Container& init :
       read_containers(spec["initContainers"], status["initContainerStatuses"], infeasible, source)) {
    peak.raise_to(steady + init.needs);
    if (init.sidecar) steady += init.needs;
  }
  for (const Container& each : read_containers(spec["containers"], status["containerStatuses"], infeasible, source)) {
    steady += each.needs;
  }
  steady.raise_to(peak);
  apply_pod_level(spec["resources"], status, infeasible, source, steady);
  steady += read_resources(spec["overhead"]);

  Resources request;
  steady.for_each([&](std::string_view name, Amount amount) {
    request.set(name, std::min<Amount>(amount, std::numeric_limits<std::int64_t>::max()));
  });
  request.set(kPods, 1);
  return request;
}

}  // namespace rota
