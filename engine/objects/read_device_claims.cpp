#include <algorithm>

#include "engine/objects/device_fields.h"
#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

std::string_view known_mode(const JsonField& field, std::string_view usual, std::string_view other) {
  const std::string_view mode = field.text(usual);
  if (mode != usual && mode != other) device_fields::refuse(field, "Rota does not know " + in_quotes(mode));
  return mode;
}

DeviceToleration read_device_toleration(const JsonField& toleration) {
  device_fields::refuse_all_but(toleration, {"key", "operator", "value", "effect", "tolerationSeconds"});
  const JsonField seconds = toleration["tolerationSeconds"];
  return {.key = std::string(toleration["key"].text()),
          .any_value = known_mode(toleration["operator"], "Equal", "Exists") == "Exists",
          .value = std::string(toleration["value"].text()),
          .effect = std::string(toleration["effect"].text()),
          .seconds = seconds ? std::optional(device_fields::long_integer(seconds)) : std::nullopt};
}

// `own_field` is the one that only this kind of wish has.
DeviceWish read_wish(const JsonField& wish, std::string name, std::string_view own_field) {
  device_fields::refuse_all_but(
      wish, {"deviceClassName", "selectors", "allocationMode", "count", "tolerations", "capacity", own_field});
  device_fields::refuse_all_but(wish["capacity"], {"requests"});
  DeviceWish read{.name = std::move(name),
                  .device_class = device_fields::required(wish, "deviceClassName"),
                  .selectors = device_fields::selectors(wish["selectors"]),
                  .wants_all = known_mode(wish["allocationMode"], "ExactCount", "All") == "All",
                  .count = device_fields::long_integer(wish["count"]),
                  .admin_access = wish["adminAccess"].boolean(),
                  .tolerations = wish["tolerations"].list_of(read_device_toleration),
                  .capacity = device_fields::quantities(wish["capacity"]["requests"])};
  if (read.count < 0) wish["count"].fail("it is negative");
  if (read.count > 0 && read.wants_all) wish["count"].fail("it cannot be given with the allocationMode All");
  read.count = std::max<std::int64_t>(read.count, 1);
  return read;
}

DeviceRequest read_device_request(const JsonField& request) {
  device_fields::refuse_all_but(request, {"name", "exactly", "firstAvailable"});
  DeviceRequest read{.name = device_fields::required(request, "name")};
  if (static_cast<bool>(request["exactly"]) == request["firstAvailable"].has_items()) {
    request.fail("one of exactly and firstAvailable must be set");
  }
  if (request["exactly"]) read.wishes.push_back(read_wish(request["exactly"], read.name, "adminAccess"));
  request["firstAvailable"].for_each_item([&](const JsonField& wish) {
    read.wishes.push_back(read_wish(wish, read.name + '/' + device_fields::required(wish, "name"), "name"));
  });
  return read;
}

DeviceConstraint read_device_constraint(const JsonField& constraint) {
  device_fields::refuse_all_but(constraint, {"requests", "matchAttribute", "distinctAttribute"});
  const bool wants_distinct = static_cast<bool>(constraint["distinctAttribute"]);
  if (wants_distinct == static_cast<bool>(constraint["matchAttribute"])) {
    constraint.fail("one of matchAttribute and distinctAttribute must be set");
  }
  const JsonField attribute = constraint[wants_distinct ? "distinctAttribute" : "matchAttribute"];
  if (attribute.text().find('/') == std::string_view::npos) attribute.fail("must be DOMAIN/NAME");
  return {constraint["requests"].texts(), std::string(attribute.text()), wants_distinct};
}

// The server's own limits, which also bound the search.
void check_length(const JsonField& list, std::size_t length, std::size_t most) {
  if (length > most) list.fail("it has more than " + std::to_string(most) + " entries");
}

void check_named_requests(const JsonField& entries, const std::vector<DeviceRequest>& requests) {
  entries.for_each_item([&](const JsonField& entry) {
    entry["requests"].for_each_item([&](const JsonField& name) {
      const bool is_known = std::ranges::any_of(requests, [&](const DeviceRequest& request) {
        return request.name == name.text() || std::ranges::count(request.wishes, name.text(), &DeviceWish::name) > 0;
      });
      if (!is_known) name.fail("the claim has no request " + in_quotes(name.text()));
    });
  });
}

void read_claim_spec(const JsonField& devices, ResourceClaimBody& body) {
  constexpr std::size_t kMostEntries = 32;
  constexpr std::size_t kMostSubrequests = 8;
  device_fields::refuse_all_but(devices, {"requests", "constraints", "config"});
  devices["requests"].for_each_item([&](const JsonField& request) {
    DeviceRequest read = read_device_request(request);
    check_length(request["firstAvailable"], read.wishes.size(), kMostSubrequests);
    if (std::ranges::count(body.requests, read.name, &DeviceRequest::name) > 0) {
      request["name"].fail("another request has this name");
    }
    body.requests.push_back(std::move(read));
    check_length(devices["requests"], body.requests.size(), kMostEntries);
  });
  body.constraints = devices["constraints"].list_of(read_device_constraint);
  check_length(devices["constraints"], body.constraints.size(), kMostEntries);
  body.config = device_fields::configs(devices["config"]);
  for (const char* const list : {"constraints", "config"}) check_named_requests(devices[list], body.requests);
}

DeviceChoice read_device_result(const JsonField& result) {
  return {.request = device_fields::required(result, "request"),
          .driver = device_fields::required(result, "driver"),
          .pool = device_fields::required(result, "pool"),
          .device = device_fields::required(result, "device"),
          .admin_access = result["adminAccess"].boolean(),
          .share_id = std::string(result["shareID"].text()),
          .consumed = device_fields::quantities(result["consumedCapacity"])};
}

ClaimAllocation read_allocation(const JsonField& allocation, Source source) {
  ClaimAllocation read;
  read.unsupported = device_fields::unsupported_in(source == Source::Manifest, [&] {
    // The devices come first, since they are held whatever else is wrong.
    const JsonField results = allocation["devices"]["results"];
    results.for_each_item([&](const JsonField& result) { read.results.push_back(read_device_result(result)); });
    read.node_selector = read_node_selector(allocation["nodeSelector"]);
    results.for_each_item(
        [](const JsonField& result) { device_fields::refuse_if_used(result, {"bindingConditions"}); });
  });
  return read;
}

ClaimConsumer read_consumer(const JsonField& consumer) {
  return {std::string(consumer["apiGroup"].text()), std::string(consumer["resource"].text()),
          std::string(consumer["name"].text()), std::string(consumer["uid"].text())};
}

}  // namespace

void read_device_source(const JsonField& object, Source source, ResourceClaimObject& claim) {
  ResourceClaimBody body;
  const bool is_strict = source == Source::Manifest;
  body.unsupported = device_fields::unsupported_in(is_strict, [&] {
    const JsonField status = object["status"];
    if (status["allocation"]) body.allocation = read_allocation(status["allocation"], source);
    body.reserved_for = status["reservedFor"].list_of(read_consumer);
    body.finalizers = object["metadata"]["finalizers"].texts();
    body.is_extended = object["metadata"]["annotations"][kExtendedClaimAnnotation].text() == "true";
    read_claim_spec(object["spec"]["devices"], body);
  });
  claim.body = std::make_shared<const ResourceClaimBody>(std::move(body));
}

}  // namespace rota
