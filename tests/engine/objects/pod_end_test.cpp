#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/decoder.h"

namespace rota {
namespace {

std::string terminated(std::string_view reason, int code, int second = 0) {
  return fmt::format("{{state: {{terminated: {{reason: '{}', exitCode: {}, finishedAt: '2026-01-01T00:00:0{}Z'}}}}}}",
                     reason, code, second);
}

// "REASON CODE", with a dash for what is unknown.
std::string end_of_pod(const std::string& status, bool deleting = false) {
  const std::string pod = fmt::format("{{metadata: {{{}}}, status: {{{}}}}}",
                                      deleting ? "deletionTimestamp: '2026-01-01T00:00:00Z'" : "", status);
  const PodEnd end = *std::get<PodObject>(ObjectDecoder().decode(Kind::Pod, to_json(parse_yaml(pod, "f").at(0)))).end;
  return (end.reason.empty() ? "-" : end.reason) + ' ' + (end.exit_code ? std::to_string(*end.exit_code) : "-");
}

std::string in_phase(std::string_view phase, const std::string& containers, const std::string& init = "") {
  return fmt::format("phase: {}, containerStatuses: [{}], initContainerStatuses: [{}]", phase, containers, init);
}

std::string disrupted(std::string_view reason) {
  return fmt::format(", conditions: [{{type: DisruptionTarget, status: 'True', reason: '{}'}}]", reason);
}

TEST(PodEnd, ComesFromTheContainerThatSaysMost) {
  const std::string done = terminated("Completed", 0);
  const std::string killed = terminated("Error", 137, 9);
  EXPECT_EQ(end_of_pod(in_phase("Succeeded", done, killed)), "Completed 0");
  EXPECT_EQ(end_of_pod(in_phase("Failed", done + ", " + killed + ", " + terminated("Error", 2, 1))), "Error 2");
  EXPECT_EQ(end_of_pod(in_phase("Failed", terminated("Error", 1) + ", " + terminated("OOMKilled", 137, 5))),
            "OOMKilled 137");
  EXPECT_EQ(end_of_pod(in_phase("Failed", terminated("Error", 3, 9), terminated("Error", 143))), "Error 3");
  EXPECT_EQ(end_of_pod(in_phase("Failed", "{state: {waiting: {}}}", done + ", " + terminated("Error", 4))), "Error 4");
  EXPECT_EQ(end_of_pod(in_phase("Failed", "{state: {waiting: {}}}", done)), "- -");
  EXPECT_EQ(end_of_pod(in_phase("Running", killed)), "- -");
}

TEST(PodEnd, ThePodsOwnReasonGoesFirstAndThenItsDisruption) {
  const std::string failed = in_phase("Failed", terminated("Error", 143));
  EXPECT_EQ(end_of_pod(failed + ", reason: Evicted" + disrupted("TerminationByKubelet")), "Evicted 143");
  EXPECT_EQ(end_of_pod(failed + disrupted("DeletionByTaintManager")), "DeletionByTaintManager 143");
  EXPECT_EQ(end_of_pod("phase: Failed, reason: OutOfnvidia.com/gpu"), "OutOfnvidia.com/gpu -");
  const std::string drained = disrupted("EvictionByEvictionAPI");
  EXPECT_EQ(end_of_pod("phase: Running" + drained, /*deleting=*/true), "EvictionByEvictionAPI -");
  EXPECT_EQ(end_of_pod(in_phase("Succeeded", terminated("Completed", 0)) + drained), "Completed 0");
}

TEST(PodEnd, KeepsNoFreeText) {
  EXPECT_EQ(end_of_pod(in_phase("Failed", terminated("Error", 1)) + ", reason: 'password is x'"), "Error 1");
  EXPECT_EQ(end_of_pod(in_phase("Failed", terminated("token=abc", 1))), "- 1");
  EXPECT_EQ(end_of_pod("phase: Failed" + disrupted("see the ticket")), "DisruptionTarget -");
  EXPECT_EQ(end_of_pod("phase: Failed, reason: " + std::string(64, 'a')), std::string(64, 'a') + " -");
  EXPECT_EQ(end_of_pod("phase: Failed, reason: " + std::string(65, 'a')), "- -");
}

}  // namespace
}  // namespace rota
