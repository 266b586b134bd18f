#include <fmt/core.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include "engine/config/configuration_file.h"
#include "engine/objects/base64.h"
#include "engine/objects/text.h"
#include "tests/harness/input_error.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

std::string sample(std::string_view path) {
  return read_file(fmt::format("tests/engine/config/samples/{}", path), kMostConfigBytes);
}

// The columns of each line after the header.
std::vector<std::vector<std::string>> rows_of(const std::string& table) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string_view line : split(trimmed(table), '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    rows.emplace_back(cells.begin(), cells.end());
  }
  rows.erase(rows.begin());
  return rows;
}

ConfigReading read_partition(std::string_view keys) {
  return read_queues_file(fmt::format("partitions: [{{{}}}]", keys), "f");
}

std::string packed(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string archive(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(archive.data());
  stream.avail_out = archive.size();
  deflate(&stream, Z_FINISH);
  archive.resize(stream.total_out);
  deflateEnd(&stream);
  return base64_encode(archive);
}

TEST(Configuration, GivesYuniKornsVerdictOnEachSampleHoweverItIsSaved) {
  const auto rows = rows_of(sample("verdicts.tsv"));
  ASSERT_GT(rows.size(), 80U);
  for (const std::vector<std::string>& row : rows) {
    const std::string clean = sample(fmt::format("{}/{}.yaml", row[1], row[0]));
    std::string from_windows = "\xEF\xBB\xBF";
    for (const char each : clean) from_windows += each == '\n' ? "\r\n" : std::string(1, each);
    for (const std::string& text : {clean, from_windows}) {
      const std::string verdict = refusal_of([&] { read_configuration_file(text, "f"); });
      ASSERT_EQ(verdict, row[1] == "valid" ? "accepted" : "f:" + row.at(3)) << row[0];
    }
    if (row[1] == "valid") {
      EXPECT_TRUE(read_queues_file(clean).config.partition == read_queues_file(from_windows).config.partition)
          << row[0];
    }
  }
}

TEST(Configuration, JudgesEdgeCases) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"queues: []", "accepted"},
      {"queues: [~, {name: 12, parent: 'yes', maxapplications: 2.0}]", "accepted"},
      {"queues: [{name: a, parent: 'true'}]", "must be true or false"},
      {"queues: [{name: a, maxapplications: '2'}]", "must be a number without quotes"},
      {"queues: [{name: a, submitacl: ' * '}]", "more than one space"},
      {"queues: [{name: root, resources: {max: {}}}]", "root may have no resources"},
      {"queues: [{name: a, resources: {max: {memory: 9223372036854775807, vcore: 9223372036854775807m}}}]", "accepted"},
      {"queues: [{name: a, resources: {max: {vcore: 9223372036854776}}}]", "does not fit 64 bits"},
      {"queues: [{name: a, resources: {max: {memory: 1e3}}}]", "must be a quantity"},
      {"queues: [{name: a, resources: {max: {memory: ~}}}]", "must be a quantity"},
      {"queues: [{name: a, resources: {max: {x: 1}}, queues: [{name: b, queues: [{name: c, resources: {guaranteed: {x: "
       "2}}}]}]}]",
       "queue root.a.b: the children's total guarantee of 2 x"},
      {"limits: [{users: [u], maxapplications: 1}], queues: [{name: a, limits: [{users: [u], maxresources: {x: 1}}]}]",
       "user 'u' needs a maxapplications within root's limit of 1"},
      {"queues: [{name: a}], placementrules: [{name: fixed, value: a.b, create: true}]", "since root.a is a leaf"},
      {"queues: [{name: A}], placementrules: [{name: Fixed, value: ROOT.a}]", "accepted"},
      {"name: other, queues: []", "no partition is named 'default'"},
  };
  for (const auto& each : cases) {
    const std::string verdict = refusal_of([&] { read_partition(each.first); });
    EXPECT_NE(verdict.find(each.second), std::string::npos) << each.first << " gave " << verdict;
  }
}

TEST(Configuration, ResolvesTheTreeAndInheritsProperties) {
  const Partition partition = read_partition(R"(limits: [{users: ['*'], maxapplications: 9}], queues: [
    {name: Top, submitacl: 'ana,ben dev', resources: {max: {vcore: 2, memory: 1 Ki, gpu: 0}}, queues: [{name: leaf, adminacl: 'x *'}],
     properties: {application.sort.policy: fair, priority.policy: Fence, priority.offset: -3, preemption.policy: fence,
                  preemption.delay: 1m, rota.preemption.whole-gang: true}}])")
                                  .config.partition;
  ASSERT_EQ(partition.queues.size(), 3U);
  const QueueConfig& top = partition.queues[1];
  const QueueConfig& leaf = partition.queues[2];
  EXPECT_EQ(partition.queues[0].limits.at(0).max_applications, 9);
  EXPECT_TRUE(top.quota.max == (Resources{{kVcore, 2000}, {kMemory, 1024}, {"gpu", 0}}));
  EXPECT_TRUE(top.submit_acl == (Acl{false, {"ana", "ben"}, {"dev"}}));
  EXPECT_TRUE(top.policy == (QueuePolicy{.priority_fence = true,
                                         .priority_offset = -3,
                                         .preemption = PreemptionPolicy::Fence,
                                         .preempted_as_whole_gangs = true}));
  EXPECT_EQ(leaf.path, "root.top.leaf");
  EXPECT_TRUE(top.parent && !leaf.parent && leaf.admin_acl.everyone);
  EXPECT_TRUE(leaf.policy == (QueuePolicy{.app_order = AppOrder::Fair,
                                          .preemption_delay = std::chrono::minutes(1),
                                          .preempted_as_whole_gangs = true}));
  EXPECT_TRUE(partition.rules == std::vector<PlacementRule>{{{RuleStep{}}}});
}

TEST(Configuration, TakesTheNamesBehindTokensAsAdmins) {
  const ConfigReading reading = read_partition(
      "queues: [{name: a, adminacl: 'system:serviceaccount:a:b,oidc:ana@x.org system:serviceaccounts:a'}]");
  EXPECT_TRUE(reading.warnings.empty());
  EXPECT_TRUE(reading.config.partition.queues.at(1).admin_acl ==
              (Acl{false, {"system:serviceaccount:a:b", "oidc:ana@x.org"}, {"system:serviceaccounts:a"}}));
}

TEST(Configuration, WarnsByNameOfWhatItDoesNotObey) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"queues: [{name: a, resources: {max: {cpu: 1}}}]", "cpu"},
      {"queues: [{name: a, properties: {application.unschedasks.backoff: 3}, queues: [{name: b}]}]",
       "unschedasks.backoff"},
      {"queues: [{name: a, properties: {preemption.delay: 0s}}]", "preemption.delay"},
      {"queues: [{name: a, submitacl: 'system:serviceaccount:a:b'}]", "system:serviceaccount:a:b"},
      {"queues: [{name: a, childtemplate: {maxapplications: 1}}]", "childtemplate"},
      {"queues: [], usergroupresolver: {type: ldap}", "usergroupresolver"},
      {"queues: [], placementrules: [{name: tag, value: team}]", "'team'"},
      {"queues: []}, {name: gpu, queues: []", "partition 'gpu'"},
  };
  for (const auto& [keys, name] : cases) {
    const std::vector<std::string> warnings = read_partition(keys).warnings;
    ASSERT_EQ(warnings.size(), 1U) << keys;
    EXPECT_NE(warnings[0].find(name), std::string::npos) << warnings[0];
  }
}

TEST(Configuration, WarnsOfAnEmptyFileButNotOfAbsentConfigMaps) {
  EXPECT_EQ(read_queues_file("# none", "f").warnings.at(0), "f: it is empty, so the default queues apply");
  EXPECT_EQ(read_queues_file("partitions: []", "f").warnings.at(0),
            "f: it has no partition, so the default queues apply");
  EXPECT_TRUE(read_configuration({}).warnings.empty());
}

TEST(Configuration, MergesTheConfigMapsKeyByKey) {
  const ConfigMapObject defaults{.data = {{"service.clusterId", "a"},
                                          {"service.policyGroup", "own"},
                                          {"service.volumeBindTimeout", "soon"},
                                          {"own.yaml", "["}}};
  const ConfigMapObject configs{
      .data = {{"service.clusterId", "b"}, {"service.dispatchTimeout", "1s"}, {"own.yaml", "["}},
      .binary_data = {{"own.yaml.gz", packed("partitions: [{queues: [{name: zipped}]}]")}}};
  const ConfigReading reading = read_configuration({&defaults, &configs});
  EXPECT_EQ(reading.config.partition.queues.at(1).path, "root.zipped");
  EXPECT_TRUE(reading.config.settings == Settings{.cluster_id = "b"});
  EXPECT_FALSE(reading.config.extra.find("own.yaml"));
  EXPECT_EQ(reading.warnings,
            (std::vector<std::string>{"the setting service.volumeBindTimeout cannot be 'soon', so its default applies",
                                      "the setting 'service.dispatchTimeout' has no effect in Rota"}));
  const std::string empty;
  const Configuration from_file = read_configuration({&defaults, &configs, &empty, &empty}).config;
  EXPECT_EQ(from_file.settings.cluster_id, "b");
  EXPECT_TRUE(from_file.partition == read_configuration({}).config.partition);
  EXPECT_EQ(from_file.partition.rules.at(0).steps.at(0).value, "namespace");
}

TEST(Configuration, RefusesABrokenOrHugeArchive) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"*", "is not base64"},
      {packed("partitions: []").substr(0, 20), "is not a whole gzip archive"},
      {packed("\xFF"), "does not hold UTF-8 text"},
      {packed(std::string(kMostConfigBytes + 1, ' ')), "unpacks past the limit of 16777216 bytes"}};
  for (const auto& [archive, cause] : cases) {
    const ConfigMapObject map{.meta = {.name = "m"}, .binary_data = {{"queues.yaml.gz", archive}}};
    EXPECT_EQ(refusal_of([&] { read_configuration({&map}); }), "ConfigMap m: the key 'queues.yaml.gz' " + cause);
  }
}

TEST(Configuration, CountsLinesAsAConfigMapsFileDoes) {
  const auto verdict = [](const std::string& text) { return refusal_of([&] { read_configuration_file(text, "f"); }); };
  const std::string head = "kind: ConfigMap\nmetadata: {name: yunikorn-configs}\ndata:\n  queues.yaml: ";
  EXPECT_EQ(verdict(head + "|\n    partitions:\n      - name: default\n"),
            "f:6: partition 'default': queues is missing");
  EXPECT_EQ(verdict(head + R"("partitions:\n- {}")"), "f, key queues.yaml:2: partition 'default': queues is missing");
  EXPECT_EQ(verdict("{kind: List, items: [{kind: ConfigMap, data: {queues.yaml: ''}}]}"), "accepted");
  EXPECT_EQ(verdict("kind: Pod"), "f: it holds no ConfigMap yunikorn-configs or yunikorn-defaults");
}

}  // namespace
}  // namespace rota
