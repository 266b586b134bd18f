#include "engine/config/attribution.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/decoder.h"
#include "engine/objects/digest.h"

namespace rota {
namespace {

ConfigMapObject map_at_version(int version, const std::string& value, std::string_view name = kConfigsConfigMap) {
  return {.meta = {.name = std::string(name), .version = std::to_string(version)},
          .data = {{"key", value}},
          .manager = "kubectl"};
}

ConfigMapObject changed_by_ana(const ConfigMapObject& before, ConfigMapObject after) {
  after.witness = Shared(Witness{"ana", before.meta.version, digest_of_data(before)});
  return after;
}

ConfigOrigin origin_between(const ConfigSources& before, const ConfigSources& after) {
  return attribute_change(attribute_change({}, before).maps, after);
}

std::string who_changed(const ConfigMapObject& before, const ConfigMapObject& after) {
  const ConfigOrigin origin = origin_between({.configs = &before}, {.configs = &after});
  return fmt::format("{} {}", name_of(origin.source), origin.actor);
}

TEST(Attribution, BelievesAWitnessOnlyOfThisVeryChange) {
  const ConfigMapObject old = map_at_version(9, "a");
  const ConfigMapObject changed = changed_by_ana(old, map_at_version(20, "b"));
  EXPECT_EQ(who_changed(old, changed), "Webhook ana");
  // Only its labels changed in between.
  EXPECT_EQ(who_changed(old, changed_by_ana(map_at_version(10, "a"), map_at_version(20, "b"))), "Webhook ana");
  // Somebody else's change came in between.
  EXPECT_EQ(who_changed(map_at_version(5, "z"), changed), "FieldManager kubectl");
  // While the webhook was down, the change was undone and made again.
  EXPECT_EQ(who_changed(map_at_version(21, "a"), changed_by_ana(old, map_at_version(22, "b"))), "FieldManager kubectl");
  EXPECT_EQ(who_changed(changed, changed), "Unknown ");
}

TEST(Attribution, NamesNobodyForADeletionOrForTwoChanges) {
  const ConfigMapObject configs = map_at_version(1, "a");
  const ConfigMapObject defaults = map_at_version(2, "a", kDefaultsConfigMap);
  const ConfigMapObject new_configs = changed_by_ana(configs, map_at_version(3, "b"));
  const ConfigMapObject new_defaults = map_at_version(4, "b", kDefaultsConfigMap);
  EXPECT_EQ(origin_between({&defaults, &configs}, {&defaults, &new_configs}).actor, "ana");
  EXPECT_EQ(origin_between({&defaults, &configs}, {&new_defaults, &new_configs}).actor, "");
  EXPECT_EQ(origin_between({&defaults, &configs}, {nullptr, &new_configs}).actor, "");
  EXPECT_EQ(origin_between({&defaults, &configs}, {&defaults, nullptr}).actor, "");
}

TEST(Attribution, KeepsAChangeCauseOnlyForTheChangeThatBroughtIt) {
  const ConfigMapObject first = map_at_version(1, "a");
  ConfigMapObject second = map_at_version(2, "b");
  ConfigMapObject third = map_at_version(3, "c");
  second.change_cause = third.change_cause = "month end";
  EXPECT_EQ(origin_between({.configs = &first}, {.configs = &second}).change_cause, "month end");
  EXPECT_EQ(origin_between({.configs = &second}, {.configs = &third}).change_cause, "");
}

ConfigMapObject map_with_metadata(const std::string& metadata) {
  const YamlNode object = parse_yaml("metadata: {" + metadata + "}", "f").at(0);
  return std::get<ConfigMapObject>(ObjectDecoder().decode(Kind::ConfigMap, to_json(object)));
}

TEST(Attribution, TheManagerIsTheLastToWriteData) {
  const auto entry = [](std::string_view manager, int second, std::string_view fields = "'f:data': {'f:key': {}}") {
    return fmt::format("{{manager: {}, time: '2026-01-01T00:00:0{}Z', fieldsV1: {{{}}}}}, ", manager, second, fields);
  };
  const auto manager = [](const std::string& entries) {
    return map_with_metadata("managedFields: [" + entries + "]").manager;
  };
  EXPECT_EQ(manager(entry("edit", 2) + entry("helm", 1) + entry("label", 3, "'f:metadata': {}")), "edit");
  EXPECT_EQ(manager(entry("create", 2, "'f:data': {'.': {}}") + entry("edit", 2)), "edit");
  EXPECT_EQ(manager(entry("edit", 2) + entry("helm", 2)), "");
}

TEST(Attribution, ALongChangeCauseIsCutBetweenCharacters) {
  const std::string start(1023, 'x');
  EXPECT_EQ(map_with_metadata("annotations: {kubernetes.io/change-cause: " + start + "é}").change_cause, start);
}

}  // namespace
}  // namespace rota
