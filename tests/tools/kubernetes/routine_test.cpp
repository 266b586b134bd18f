#include "tools/kubernetes/routine.h"

#include <gtest/gtest.h>

#include "engine/objects/decoder.h"

namespace rota {
namespace {

bool is_routine_sighting(Kind kind, std::string_view json, bool gone = false) {
  return is_routine(Observed{ObjectDecoder().decode(kind, json), gone});
}

TEST(Routine, IsWhatConfirmsABind) {
  EXPECT_TRUE(is_routine(Answered{1, Verdict::Done}));
  EXPECT_FALSE(is_routine(Answered{1, Verdict::Conflict}));
  EXPECT_TRUE(is_routine_sighting(Kind::Pod, R"({"spec":{"nodeName":"a"}})"));
  EXPECT_FALSE(is_routine_sighting(Kind::Pod, R"({"spec":{}})"));
  EXPECT_FALSE(is_routine_sighting(Kind::Pod, R"({"spec":{"nodeName":"a"},"status":{"phase":"Succeeded"}})"));
  EXPECT_FALSE(is_routine_sighting(Kind::Node, "{}"));
}

TEST(Routine, IsWhatConfirmsAWriteOfAClaim) {
  const std::string guarded = R"({"metadata":{"finalizers":["resource.kubernetes.io/delete-protection"])";
  EXPECT_TRUE(is_routine_sighting(Kind::ResourceClaim, guarded + "}}"));
  EXPECT_FALSE(is_routine_sighting(Kind::ResourceClaim, guarded + "}}", /*gone=*/true));
  EXPECT_FALSE(is_routine_sighting(Kind::ResourceClaim, guarded + R"(,"deletionTimestamp":"2026-01-05T00:00:00Z"}})"));
  EXPECT_FALSE(is_routine_sighting(Kind::ResourceClaim, R"({"metadata":{"finalizers":["example.com/other"]}})"));
}

}  // namespace
}  // namespace rota
