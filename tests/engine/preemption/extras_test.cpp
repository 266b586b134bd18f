#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

TEST(StandingExtras, LeaveOutMembersWhoseBindsAreWithheld) {
  Shape shape;
  PodGroup group;
  group.terms = Shared(GroupTerms{.minimum = 2});
  std::array<Pod, 3> members;
  for (Pod& pod : members) {
    pod.id = PodId{static_cast<Seq>(++group.standing)};
    pod.state = PodState::Allocated;
    pod.shape = &shape;
    pod.group = &group;
    pod.spec.membership = Shared(Membership{.rank = -group.standing});
    group.pods.emplace(pod.id, &pod);
  }
  EXPECT_THAT(standing_extras(group), testing::ElementsAre(&members[0]));
  group.withheld = {members[0].id, members[1].id};
  EXPECT_THAT(standing_extras(group), testing::ElementsAre(&members[2]));
}

}  // namespace
}  // namespace rota
