#include <gtest/gtest.h>

#include <algorithm>

#include "engine/model/check.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"

namespace rota {
namespace {

// A group of two, of which one stands and one has failed. Its room is held, and its successor is picked.
struct BrokenGroup {
  Seq add(Event event) {
    apply(state, Frame{.first_seq = state.seq + 1, .events = {std::move(event)}});
    return state.seq;
  }

  PodId add_member(const std::string& name) {
    PodSpec spec{.uid = name, .name_space = "team", .name = name};
    spec.membership = Shared(Membership{.claim = claim});
    return PodId{add(PodAdded{.app = app, .shape = shape, .spec = spec, .group = id})};
  }

  static Configuration configuration() {
    Configuration config;
    config.partition.queues = {{.path = "root"}, {.path = "root.ml"}};
    return config;
  }

  BrokenGroup() {
    add(AppMoved{app, AppState::Accepted});
    for (const PodId member : {standing, lost}) add(PodMoved{.pod = member, .to = PodState::Allocated, .node = node});
    add(AppMoved{app, AppState::Starting});
    add(PodMoved{lost, PodState::Failed});
    add(RoomHoldSet{id, lost, Shared(RoomHold{lost, node, core, Time(std::chrono::minutes(1))})});
    add(PodPicked{successor, Pick::ToMend});
  }

  State state;
  Resources core{{kVcore, 1000}};
  Shared<GroupClaim> claim{GroupClaim{GroupSource::Plugins, "mpi"}};
  Seq configured = add(ConfigAccepted{Shared(configuration())});
  NodeId node{add(NodeAdded{{.name = "n1", .allocatable = core}})};
  ShapeId shape{add(ShapeDefined{Shared(PodShape{.request = core})})};
  AppId app{add(AppSubmitted{Shared(AppSpec{.id = "team.mpi"}), "root.ml"})};
  GroupId id{add(GroupDefined{Shared(GroupSpec{"key", "team", claim}), Shared(GroupTerms{.minimum = 2})})};
  PodId standing = add_member("standing");
  PodId lost = add_member("lost");
  PodId successor = add_member("successor");
  PodGroup& group = state.groups.at(id);
};

TEST(GroupInvariants, HoldForAFoldAndForItsSnapshot) {
  const BrokenGroup broken;
  EXPECT_EQ(check_invariants(broken.state), std::vector<std::string>());
  const State restored = decode_snapshot(encode_snapshot(broken.state));
  EXPECT_EQ(check_invariants(restored), std::vector<std::string>());
  const PodGroup& group = restored.groups.at(broken.id);
  EXPECT_EQ(std::tuple(group.standing, group.picked, group.held), std::tuple(1, 1, broken.core));
}

TEST(GroupInvariants, FindEveryWrongSumAndLink) {
  const std::vector<std::pair<std::string, void (*)(BrokenGroup&)>> damages{
      {"the group team/mpi has the wrong list of pods", [](BrokenGroup& b) { b.group.pods.erase(b.lost); }},
      {"the group team/mpi has the wrong counts of members", [](BrokenGroup& b) { ++b.group.standing; }},
      {"the group team/mpi has the wrong counts of members", [](BrokenGroup& b) { --b.group.picked; }},
      {"the group team/mpi has members in two applications", [](BrokenGroup& b) { b.group.app = AppId{99}; }},
      {"the group team/mpi has the wrong sum of holds", [](BrokenGroup& b) { b.group.held += b.core; }},
      {"the group team/mpi has a clock that both runs and stands still",
       [](BrokenGroup& b) {
         b.group.deadline = Time();
         b.group.time_left = Duration();
       }},
      {"the index of groups has the wrong size", [](BrokenGroup& b) { b.state.groups_by_key.clear(); }},
      {"pod team/lost has the wrong group", [](BrokenGroup& b) { b.state.pods.at(b.lost).group = nullptr; }},
      {"node n1 has the wrong holds", [](BrokenGroup& b) { b.state.nodes.at(b.node).held.clear(); }}};
  for (const auto& [fault, inflict] : damages) {
    BrokenGroup broken;
    inflict(broken);
    EXPECT_EQ(std::ranges::count(check_invariants(broken.state), fault), 1) << fault;
  }
}

TEST(GroupInvariants, TheFoldRefusesWhatCannotBe) {
  const BrokenGroup ids;
  const std::vector<Event> events{GroupRemoved{ids.id}, GroupTermsSet{GroupId{99}},
                                  PodPicked{ids.standing, Pick::ToMend}, PodJoined{ids.successor, GroupId{99}}};
  for (const Event& event : events) {
    BrokenGroup broken;
    EXPECT_THROW(broken.add(event), InvariantViolation) << event_name(event);
  }
}

}  // namespace
}  // namespace rota
