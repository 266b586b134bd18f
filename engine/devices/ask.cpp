#include "engine/devices/ask.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/devices/costs.h"
#include "engine/objects/digest.h"
#include "engine/objects/json_writer.h"

namespace rota {
namespace {

constexpr std::size_t kDigestLength = 32;

struct AskProblem {
  std::string cause;
  bool is_unsupported = false;
};

bool covers(const DeviceConstraint& constraint, const DeviceRequest& request, const DeviceWish& wish) {
  return constraint.requests.empty() || std::ranges::any_of(constraint.requests, [&](const std::string& name) {
           return name == request.name || name == wish.name;
         });
}

class AskBuilder {
 public:
  AskBuilder(const DeviceInventory& inventory, const DeviceAsker& pod, bool counts_only)
      : inventory_(inventory), catalog_(inventory.catalog()), pod_(pod), counts_only_(counts_only) {}

  DeviceAsk build(const PodDevices& devices) {
    for (const DeviceClaimUse& use : devices.claims) {
      if (const std::optional<AskProblem> problem = use.is_waived ? std::nullopt : add_claim(use)) {
        return {.problem = problem->cause, .is_unsupported = problem->is_unsupported};
      }
    }
    add_plain_requests(devices);
    if (!ask_.empty()) ask_.digest = digest_of(essence_).substr(0, kDigestLength);
    return std::move(ask_);
  }

 private:
  AskProblem missing(Kind kind, const std::string& what) const {
    switch (catalog_.absence_of(kind)) {
      case Absence::Forbidden:
        return {fmt::format("{} cannot be read, since Rota may not list {}", what, traits_of(kind).resource)};
      case Absence::NotServed:
        return {fmt::format("{} cannot be read, since the cluster does not serve resource.k8s.io/v1", what)};
      case Absence::None:
        break;
    }
    return {what + " does not exist"};
  }

  // A template's claim goes by its name in the pod, so that the pods of one job have one problem.
  std::optional<AskProblem> add_claim(const DeviceClaimUse& use) {
    const bool is_templated = !use.template_name.empty();
    const std::string what =
        is_templated ? fmt::format("the ResourceClaim for {} from the template {}", use.name, use.template_name)
                     : "the ResourceClaim " + use.claim;
    std::string key = Catalog::key(pod_.name_space, use.claim);
    const auto* claim = catalog_.find<ResourceClaimObject>(key);
    if (claim == nullptr) return missing(Kind::ResourceClaim, what);
    if (claim->meta.deleting) return AskProblem{what + " is being deleted"};
    const bool is_owned = is_owned_by(*claim, pod_.uid);
    if (is_templated && !is_owned) return AskProblem{what + " is not the pod's own"};
    if (std::ranges::count(ask_.claims, key, &ClaimAsk::key) > 0) return std::nullopt;

    const ResourceClaimBody& body = *claim->body;
    const bool is_own = !body.allocation && (pod_.is_alone_with ? pod_.is_alone_with(key) : is_owned);
    ClaimAsk made{.label = is_own ? use.name : use.claim,
                  .name = use.claim,
                  .uid = claim->meta.uid,
                  .key = std::move(key),
                  .is_own = is_own,
                  .is_reserved = std::ranges::count(body.reserved_for, pod_.uid, &ClaimConsumer::uid) > 0};
    const std::string& unsupported = body.allocation ? body.allocation->unsupported : body.unsupported;
    if (!unsupported.empty()) return AskProblem{fmt::format("{} has {}", what, unsupported), true};
    std::optional<AskProblem> problem = follow(body, what, made);
    if (problem && !body.allocation) return problem;
    made.can_be_allocated = !problem && body.unsupported.empty();
    if (!made.can_be_allocated) made.requests.clear();
    if (body.allocation) {
      describe_status(body);
    } else {
      estimate_cost(inventory_, counts_only_, made);
    }
    add(std::move(made));
    return std::nullopt;
  }

  std::optional<AskProblem> follow(const ResourceClaimBody& body, const std::string& what, ClaimAsk& claim) {
    claim.constraints = body.constraints;
    for (const DeviceRequest& request : body.requests) {
      RequestAsk& made = claim.requests.emplace_back();
      for (const DeviceWish& spec : request.wishes) {
        if (counts_only_) {
          made.wishes.push_back(wish_for(spec, {}));
          continue;
        }
        const auto* device_class = catalog_.find<DeviceClassObject>(spec.device_class);
        const std::string class_name = "the DeviceClass " + spec.device_class;
        if (device_class == nullptr) return missing(Kind::DeviceClass, class_name);
        if (!device_class->body->unsupported.empty()) {
          return AskProblem{fmt::format("{} has {}", class_name, device_class->body->unsupported), true};
        }
        WishAsk& wish = made.wishes.emplace_back(wish_for(spec, *device_class->body));
        if (const std::string& refusal = wish.selection->refusal; !refusal.empty()) {
          const bool is_classes = !inventory_.selection_of(device_class->body->selectors)->refusal.empty();
          return AskProblem{fmt::format("a selector of {} is refused: {}", is_classes ? class_name : what, refusal),
                            true};
        }
        for (std::uint32_t index = 0; index < body.constraints.size(); ++index) {
          if (covers(body.constraints[index], request, spec)) wish.constraints.push_back(index);
        }
      }
    }
    return std::nullopt;
  }

  WishAsk wish_for(const DeviceWish& spec, const DeviceClassBody& device_class) const {
    WishAsk wish{.spec = spec};
    std::vector<std::string>& selectors = wish.spec.selectors;
    selectors.insert(selectors.begin(), device_class.selectors.begin(), device_class.selectors.end());
    wish.selection = inventory_.selection_of(selectors);
    for (const Label& capacity : spec.capacity) wish.capacity.push_back({capacity.key, thousandths_of(capacity.value)});
    return wish;
  }

  // A class that Rota cannot follow is no problem of the pod's, since other nodes may state the resource.
  void add_plain_requests(const PodDevices& devices) {
    ClaimAsk claim{.is_own = true, .is_extended = true};
    for (const ExtendedRequest& request : devices.extended) {
      const DeviceClassObject* device_class = inventory_.class_serving(request.resource);
      if (device_class == nullptr || request.count <= 0) continue;
      WishAsk wish = wish_for({.name = extended_request_name(devices, request),
                               .device_class = device_class->meta.name,
                               .count = request.count},
                              *device_class->body);
      wish.extended_resource = request.resource;
      wish.class_fault = device_class->body->unsupported;
      claim.requests.push_back({{std::move(wish)}});
    }
    if (claim.requests.empty()) return;
    constexpr std::size_t kLongestStem = 200;
    std::string_view stem = pod_.name.substr(0, kLongestStem);
    stem = stem.substr(0, stem.find_last_not_of(".-") + 1);
    claim.name = fmt::format("{}-extended-resources-{}", stem, digest_of(pod_.uid).substr(0, 8));
    claim.key = Catalog::key(pod_.name_space, claim.name);
    estimate_cost(inventory_, counts_only_, claim);
    claim.least = {};  // The pod's request states it.
    add(std::move(claim));
  }

  void describe_status(const ResourceClaimBody& body) {
    JsonWriter json(essence_);
    json.begin_array().value(body.reserved_for.size() >= kMostUsersOfClaim);
    for (const DeviceChoice& result : body.allocation->results) {
      json.value(result.driver).value(result.pool).value(result.device);
    }
    json.end_array();
  }

  void add(ClaimAsk claim) {
    JsonWriter json(essence_);
    json.begin_array().value(claim.label).value(claim.is_extended).value(claim.can_be_allocated);
    if (!claim.is_own) json.value(claim.key).value(claim.uid).value(claim.is_reserved);
    for (const DeviceConstraint& constraint : claim.constraints) {
      json.value(constraint.attribute).value(constraint.wants_distinct);
    }
    for (const RequestAsk& request : claim.requests) {
      json.begin_array();
      for (const WishAsk& wish : request.wishes) describe(wish, json);
      json.end_array();
      ask_.ranks = std::max(ask_.ranks, request.wishes.size());
    }
    json.end_array();
    ask_.is_local = ask_.is_local && claim.is_local;
    if (claim.is_own && claim.is_local) ask_.least += claim.least;
    ask_.claims.push_back(std::move(claim));
  }

  static void describe(const WishAsk& wish, JsonWriter& json) {
    const DeviceWish& spec = wish.spec;
    json.begin_array().value(spec.name).array(spec.selectors).value(spec.wants_all).value(spec.count);
    json.value(spec.admin_access).value(spec.capacity).array(wish.constraints);
    json.value(wish.extended_resource).value(wish.class_fault);
    for (const DeviceToleration& each : spec.tolerations) {
      json.value(each.key).value(each.any_value).value(each.value).value(each.effect);
    }
    json.end_array();
  }

  const DeviceInventory& inventory_;
  const Catalog& catalog_;
  const DeviceAsker& pod_;
  bool counts_only_;
  DeviceAsk ask_;
  std::string essence_;  // All that decides where the pod fits.
};

}  // namespace

DeviceAsk resolve_devices(const DeviceInventory& inventory, const DeviceAsker& pod, const PodDevices& devices,
                          bool counts_only) {
  return AskBuilder(inventory, pod, counts_only).build(devices);
}

bool is_owned_by(const ResourceClaimObject& claim, std::string_view pod_uid) {
  return std::ranges::any_of(*claim.meta.owners,
                             [&](const Owner& owner) { return owner.controller && owner.uid == pod_uid; });
}

std::string extended_request_name(const PodDevices& devices, const ExtendedRequest& request) {
  const auto place = std::ranges::count_if(devices.extended, [&](const ExtendedRequest& other) {
    return other.container == request.container && other.resource < request.resource;
  });
  return fmt::format("container-{}-request-{}", request.container, place);
}

}  // namespace rota
