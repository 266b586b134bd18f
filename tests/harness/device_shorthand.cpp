#include "tests/harness/device_shorthand.h"

#include <fmt/core.h>

namespace rota::shorthand {
namespace {

// Also the name of its class.
constexpr std::string_view kGpuDriver = "gpu.nvidia.com";

YamlNode of_kind(std::string_view kind, std::string_view version = "v1") {
  return yaml(fmt::format("{{apiVersion: resource.k8s.io/{}, kind: {}}}", version, kind));
}

void add_selector(YamlNode& owner, const std::string& expression) {
  if (expression.empty()) return;
  append(at(owner, {"selectors"}), yaml("cel: {expression: " + json_quoted(expression) + "}"));
}

// The list goes round the devices. Empty for "-".
std::string value_for(int device, const std::string& list) {
  const std::vector<std::string> values = split(list, ',');
  const std::string value = values.empty() ? "-" : values[device % values.size()];
  return value == "-" ? "" : value;
}

YamlNode typed_attribute(const std::string& value) {
  const YamlNode parsed = yaml(value);
  YamlNode attribute;
  if (parsed.integer() || parsed.boolean()) {
    attribute.set(parsed.integer() ? "int" : "bool", parsed);
  } else {
    attribute.set("string", text(value));
  }
  return attribute;
}

YamlNode listed_device(Settings& settings, int place) {
  YamlNode device;
  device.set("name", text(fmt::format("gpu-{}", std::stoi(settings.take("first", "0")) + place)));
  if (const std::string model = value_for(place, settings.take("model")); !model.empty()) {
    at(device, {"attributes", "productName"}).set("string", text(model));
  }
  for (const auto& [name, values] : settings.take_prefixed("attribute:")) {
    const std::string value = value_for(place, values);
    if (!value.empty()) at(device, {"attributes"}).set(name, typed_attribute(value));
  }
  const bool is_shareable = value_for(place, settings.take("shareable")) == "true";
  if (is_shareable) device.set("allowMultipleAllocations", yaml("true"));
  const std::string step = settings.take("step");
  for (const auto& [name, values] : settings.take_prefixed("capacity:")) {
    const std::string value = value_for(place, values);
    if (value.empty()) continue;
    YamlNode& capacity = at(device, {"capacity", name});
    capacity.set("value", text(value));
    if (step.empty() || !is_shareable) continue;
    capacity.set("requestPolicy",
                 yaml(fmt::format("{{default: '{0}', validRange: {{min: '{0}', step: '{0}'}}}}", step)));
  }
  if (const std::string key = value_for(place, settings.take("device-taint")); !key.empty()) {
    device.set("taints", yaml("[{effect: NoSchedule, key: " + json_quoted(key) + "}]"));
  }
  if (const std::string amount = value_for(place, settings.take("consumes")); !amount.empty()) {
    device.set("consumesCounters",
               yaml(fmt::format("[{{counterSet: card, counters: {{slices: {{value: '{}'}}}}}}]", amount)));
  }
  return device;
}

// The fields that `exactly` and a subrequest have in common.
YamlNode wish_for(Settings& settings, const std::string& model, const std::string& count) {
  YamlNode wish;
  wish.set("deviceClassName", text(settings.take("device-class", kGpuDriver)));
  if (count == "all") {
    wish.set("allocationMode", text("All"));
  } else if (!count.empty()) {
    wish.set("count", yaml(count));
  }
  if (!model.empty()) add_selector(wish, fmt::format("device.attributes['{}'].productName == '{}'", kGpuDriver, model));
  add_selector(wish, settings.take("selector"));
  settings.copy_prefixed("capacity:", wish, {"capacity", "requests"});
  if (const std::string key = settings.take("tolerate"); !key.empty()) {
    wish.set("tolerations", yaml("[{operator: Exists, key: " + json_quoted(key) + "}]"));
  }
  return wish;
}

YamlNode claim_spec(Settings& settings) {
  YamlNode request = yaml("name: gpu");
  for (const std::string& option : split(settings.take("first-of"), ',')) {
    const std::vector<std::string> parts = split(option, ':');
    YamlNode wish = wish_for(settings, parts.at(0), parts.size() > 1 ? parts[1] : "");
    wish.set("name", text(fmt::format("s{}", request["firstAvailable"].children.size())));
    append(at(request, {"firstAvailable"}), std::move(wish));
  }
  if (!settings.has("first-of")) {
    request.set("exactly", wish_for(settings, settings.take("model"), settings.take("devices")));
    settings.copy("admin", request, {"exactly"}, "adminAccess", false);
  }
  YamlNode spec;
  at(spec, {"devices"}).set("requests", list_of(std::move(request)));
  for (const char* rule : {"match", "distinct"}) {
    if (!settings.has(rule)) continue;
    append(at(spec, {"devices", "constraints"}),
           yaml(fmt::format("{}Attribute: {}/{}", rule, kGpuDriver, settings.take(rule))));
  }
  return spec;
}

// As another scheduler would have written it.
void add_allocation(Settings& settings, YamlNode& claim) {
  for (const std::string& each : split(settings.take("allocated"), ',')) {
    const std::vector<std::string> parts = split(each, '/');
    append(at(claim, {"status", "allocation", "devices", "results"}),
           yaml(fmt::format("{{request: gpu, driver: {}, pool: '{}', device: '{}'}}",
                            settings.take("driver", kGpuDriver), parts.at(0), parts.at(1))));
  }
  if (const std::string node = settings.take("on"); !node.empty()) {
    at(claim, {"status", "allocation", "nodeSelector"})
        .set("nodeSelectorTerms",
             yaml("[{matchFields: [{key: metadata.name, operator: In, values: ['" + node + "']}]}]"));
  }
  for (const std::string& pod : split(settings.take("reserved"), ',')) {
    append(at(claim, {"status", "reservedFor"}), yaml("{resource: pods, name: " + json_quoted(pod) + "}"));
  }
  if (settings.take("protected", "true") == "true") {
    at(claim, {"metadata"}).set("finalizers", yaml("[resource.kubernetes.io/delete-protection]"));
  }
}

}  // namespace

YamlNode device_class(Settings& settings) {
  YamlNode document = of_kind("DeviceClass");
  add_selector(at(document, {"spec"}), fmt::format("device.driver == '{}'", settings.take("driver", settings.name())));
  add_selector(at(document, {"spec"}), settings.take("selector"));
  settings.copy("extended", document, {"spec"}, "extendedResourceName");
  return document;
}

YamlNode slice(Settings& settings, const std::string& node) {
  YamlNode spec;
  spec.set("driver", text(settings.take("driver", kGpuDriver)));
  spec.set("pool", yaml(fmt::format("{{name: '{}', generation: {}, resourceSliceCount: {}}}",
                                    settings.take("pool", node.empty() ? settings.name() : node),
                                    settings.take("generation", "1"), settings.take("slices", "1"))));
  YamlNode term;
  for (const auto& [key, value] : settings.take_prefixed("select:")) {
    append(at(term, {"matchExpressions"}), yaml(fmt::format("{{key: {}, operator: In, values: ['{}']}}", key, value)));
  }
  if (!node.empty()) {
    spec.set("nodeName", text(node));
  } else if (term.is_null()) {
    spec.set("allNodes", yaml("true"));
  } else {
    at(spec, {"nodeSelector"}).set("nodeSelectorTerms", list_of(std::move(term)));
  }
  if (const std::string amount = settings.take("counters"); !amount.empty()) {
    spec.set("sharedCounters", yaml(fmt::format("[{{name: card, counters: {{slices: {{value: '{}'}}}}}}]", amount)));
  }
  const int devices = std::stoi(settings.take("devices", "1"));
  for (int place = 0; place < devices; ++place) append(at(spec, {"devices"}), listed_device(settings, place));
  YamlNode document = of_kind("ResourceSlice");
  document.set("spec", std::move(spec));
  return document;
}

YamlNode taint_rule(Settings& settings) {
  YamlNode rule = of_kind("DeviceTaintRule", "v1alpha3");
  at(rule, {"spec"}).set("deviceSelector", yaml("{}"));
  for (const char* key : {"driver", "pool", "device"}) settings.copy(key, rule, {"spec", "deviceSelector"}, key);
  at(rule, {"spec", "taint"}).set("key", text(settings.take("key", "broken")));
  at(rule, {"spec", "taint"}).set("effect", text(settings.take("effect", "NoSchedule")));
  return rule;
}

YamlNode resource_claim(Settings& settings) {
  YamlNode claim = of_kind("ResourceClaim");
  claim.set("spec", claim_spec(settings));
  if (settings.has("allocated")) add_allocation(settings, claim);
  return claim;
}

YamlNode claim_template(Settings& settings) {
  YamlNode document = of_kind("ResourceClaimTemplate");
  at(document, {"spec"}).set("spec", claim_spec(settings));
  return document;
}

bool has_own_template(const Settings& settings) { return settings.has("devices") || settings.has("first-of"); }

void add_resource_claims(Settings& settings, YamlNode& pod) {
  const auto add = [&pod](const std::string& entry, const char* field, const std::string& source) {
    append(at(pod, {"spec", "resourceClaims"}), yaml(fmt::format("{{name: '{}', {}: '{}'}}", entry, field, source)));
  };
  if (has_own_template(settings)) add("gpu", "resourceClaimTemplateName", settings.name());
  for (const std::string& name : split(settings.take("template"), ',')) add(name, "resourceClaimTemplateName", name);
  for (const std::string& name : split(settings.take("uses"), ',')) add(name, "resourceClaimName", name);
}

}  // namespace rota::shorthand
