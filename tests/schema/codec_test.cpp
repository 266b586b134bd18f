#include "engine/projector/codec.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/model/check.h"
#include "engine/projector/wire.h"
#include "schema/snapshot_generated.h"

namespace rota {
namespace {

using Random = std::mt19937_64;

// Zero and empty come up often, since they are what is not stored.
template <typename T>
void randomise(T& value, Random& random) {
  const std::uint64_t number = random() % 4 == 0 ? 0 : random();
  const auto small = static_cast<std::int32_t>(number);
  if constexpr (wire::NamedEnum<T>) {
    value = static_cast<T>(number % kNames<T>.size());
  } else if constexpr (std::same_as<T, Time>) {
    value = Time(Duration(small));
  } else if constexpr (wire::Scalar<T>) {
    value = static_cast<T>(static_cast<wire::Stored<T>>(number));
  } else if constexpr (std::same_as<T, std::string>) {
    value.assign(number % 9, static_cast<char>(random()));
  } else if constexpr (std::same_as<T, Resources>) {
    for (const std::string_view name : {kMemory, kPods, kVcore, std::string_view("example.com/gpu")}) {
      if (random() % 2 == 0) value.set(name, Amount{small} * (Amount{1} << random() % 90));
    }
  } else if constexpr (std::same_as<T, Labels>) {
    std::vector<Label> entries;
    randomise(entries, random);
    value = Labels(std::move(entries));
  } else if constexpr (wire::Nullable<T>) {
    std::remove_cvref_t<decltype(*value)> content{};
    randomise(content, random);
    value = number == 0 ? T() : T(std::move(content));
  } else if constexpr (wire::Struct<T>) {
    boost::pfr::for_each_field(value, [&random](auto& field) { randomise(field, random); });
  } else {
    if constexpr (wire::List<T>) value.resize(number % 3);
    for (auto& element : value) randomise(element, random);
    // A vector has no way to store an unset element.
    if constexpr (wire::Nullable<typename T::value_type>) std::erase(value, typename T::value_type());
  }
}

template <typename T>
bool same(const T& left, const T& right) {
  if constexpr (wire::kIsInstance<T, std::vector>) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), same<typename T::value_type>);
  } else if constexpr (wire::kIsInstance<T, std::variant>) {
    return left.index() == right.index() &&
           std::visit([&]<typename Body>(const Body& body) { return same(body, std::get<Body>(right)); }, left);
  } else if constexpr (std::equality_comparable<T>) {
    return left == right;
  } else {
    return [&]<std::size_t... Slot>(std::index_sequence<Slot...>) {
      return (same(boost::pfr::get<Slot>(left), boost::pfr::get<Slot>(right)) && ...);
    }(std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }
}

Frame frame_of_every_event(std::uint64_t seed) {
  Random random(seed);
  Frame frame{seed, Time(Duration(seed)), std::to_string(seed)};
  [&]<typename... Body>(const std::variant<Body...>&) {
    (randomise(std::get<Body>(frame.events.emplace_back(Body())), random), ...);
  }(Event());
  return frame;
}

// Random but for what ties the records together. It has no links or sums, which the encoder does not read.
State random_records(std::uint64_t seed) {
  Random random(seed);
  State state;
  randomise<ClusterRecord>(state, random);
  Queue& root = state.queues["root"];
  randomise<QueueRecord>(root, random);
  root.config = Shared(QueueConfig{.path = "root"});
  for (Seq id = 1; id <= 3; ++id) {
    state.shapes[ShapeId{id}] = {{ShapeId{id}, Shared(PodShape{.request = {{kVcore, id}}})}};
    state.nodes[NodeId{id}] = {{NodeId{id}, {.name = std::to_string(id)}}};
    App& app = state.apps[AppId{id}];
    randomise<AppRecord>(app, random);
    app.id = AppId{id};
    app.queue_path = "root";
    app.state = AppState::Running;
    PodGroup& group = state.groups[GroupId{id}];
    randomise<PodGroupRecord>(group, random);
    group.id = GroupId{id};
    for (RoomHold& hold : group.holds) hold.request = {{kVcore, id}};
    group.spec = Shared(GroupSpec{.key = std::to_string(id)});
    Pod& pod = state.pods[PodId{id}];
    randomise<PodRecord>(pod, random);
    pod.group_id = group.id;
    pod.id = PodId{id};
    pod.spec.uid = std::to_string(id);
    pod.app_id = app.id;
    pod.shape_id = ShapeId{id};
    pod.node_id = NodeId{id};
    pod.reserved_node_id = NodeId::None;
    pod.state = PodState::Running;
  }
  return state;
}

// A frame of one event, made by flatc's own code.
std::string generated_frame(flatbuffers::FlatBufferBuilder& builder, schema::Event tag,
                            flatbuffers::Offset<void> body) {
  const std::vector tags{tag};
  const std::vector bodies{body};
  schema::FinishFrameBuffer(
      builder, schema::CreateFrameDirect(builder, 7, 1000, "42", &tags, body.IsNull() ? nullptr : &bodies));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

TEST(Codec, EveryEventSurvivesAtAnyAlignment) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const Frame frame = frame_of_every_event(seed);
    const std::string padded = std::string(seed % 8, ' ') + encode_frame(frame);
    const Frame decoded = decode_frame(std::string_view(padded).substr(seed % 8));
    EXPECT_TRUE(decoded.first_seq == seed && decoded.time == frame.time) << seed;
    EXPECT_EQ(decoded.pod_watch_version, frame.pod_watch_version);
    EXPECT_TRUE(same(decoded.events, frame.events)) << seed;
  }
}

TEST(Codec, EveryRecordSurvives) {
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    const State state = random_records(seed);
    const State decoded = decode_snapshot(encode_snapshot(state));
    EXPECT_TRUE(same<ClusterRecord>(decoded, state)) << seed;
    EXPECT_TRUE(same<QueueRecord>(decoded.queues.at("root"), state.queues.at("root"))) << seed;
    for (const auto& [id, shape] : state.shapes) EXPECT_TRUE(same<ShapeRecord>(decoded.shapes.at(id), shape)) << seed;
    for (const auto& [id, node] : state.nodes) EXPECT_TRUE(same<NodeRecord>(decoded.nodes.at(id), node)) << seed;
    for (const auto& [id, app] : state.apps) EXPECT_TRUE(same<AppRecord>(decoded.apps.at(id), app)) << seed;
    for (const auto& [id, pod] : state.pods) EXPECT_TRUE(same<PodRecord>(decoded.pods.at(id), pod)) << seed;
    for (const auto& [id, group] : state.groups)
      EXPECT_TRUE(same<PodGroupRecord>(decoded.groups.at(id), group)) << seed;
    EXPECT_TRUE(decoded.queues.at("root").usage.allocated.vcore() == 1 + 2 + 3) << seed;
  }
}

TEST(Codec, EqualStatesGiveEqualBytesHoweverTheyLieInMemory) {
  State sharing = random_records(1);
  State copying = random_records(1);
  const Labels labels{{"app", "etl"}};
  for (auto& [id, pod] : sharing.pods) pod.spec.labels = labels;
  for (auto& [id, pod] : copying.pods) pod.spec.labels = Labels{{"app", "etl"}};
  copying.pods.insert(copying.pods.extract(PodId{1}));
  EXPECT_EQ(encode_snapshot(sharing), encode_snapshot(copying));

  const State decoded = decode_snapshot(encode_snapshot(copying));
  EXPECT_EQ(decoded.pods.at(PodId{1}).spec.labels.identity(), decoded.pods.at(PodId{3}).spec.labels.identity());
}

TEST(Codec, RefusesASnapshotWhoseRecordsDoNotFit) {
  State state = random_records(1);
  state.nodes.erase(NodeId{2});
  EXPECT_THROW(decode_snapshot(encode_snapshot(state)), InputError);
  state = random_records(1);
  state.pods.at(PodId{2}).id = PodId{1};
  EXPECT_THROW(decode_snapshot(encode_snapshot(state)), InputError);
  EXPECT_THROW(decode_snapshot(encode_frame(frame_of_every_event(1))), InputError);
}

TEST(Codec, ReadsCountsFromBeforeAnEnumGrewButNotFromAfter) {
  const auto snapshot_with = [](const std::vector<std::int64_t>& counts) {
    flatbuffers::FlatBufferBuilder builder;
    const auto totals = schema::CreateTotalsDirect(builder, &counts);
    schema::ClusterRecordBuilder cluster(builder);
    cluster.add_totals(totals);
    schema::FinishSnapshotBuffer(builder, schema::CreateSnapshot(builder, cluster.Finish()));
    return decode_base({reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()});
  };
  const State state = snapshot_with({5, 6});
  EXPECT_EQ(state.totals.apps_entered, (CountBy<AppState>{5, 6}));
  EXPECT_EQ(state.scheduler.history_interval, Duration(0));
  EXPECT_THROW(snapshot_with(std::vector<std::int64_t>(kNames<AppState>.size() + 1)), OtherRelease);
}

TEST(Codec, ReadsWhatGeneratedCodeWritesAndRefusesWhatItDoesNotKnow) {
  const auto decode = [](schema::Event tag, schema::PodState to, bool has_body = true) {
    flatbuffers::FlatBufferBuilder builder;
    const auto body = schema::CreatePodMoved(builder, 3, to, schema::Cause::Started).Union();
    return decode_frame(generated_frame(builder, tag, has_body ? body : 0));
  };
  const Frame frame = decode(schema::Event::PodMoved, schema::PodState::Running);
  EXPECT_EQ(frame.first_seq, 7U);
  EXPECT_TRUE(same(frame.events, {PodMoved{PodId{3}, PodState::Running, Cause::Started}}));

  EXPECT_THROW(decode(schema::Event::PodMoved, schema::PodState{kNames<PodState>.size()}), OtherRelease);
  EXPECT_THROW(decode(schema::Event{std::variant_size_v<Event> + 1}, {}), OtherRelease);
  EXPECT_THROW(decode(schema::Event::NONE, {}), InputError);
  EXPECT_THROW(decode(schema::Event::PodMoved, {}, false), InputError);
  EXPECT_THROW(decode_frame(encode_frame({})), InputError);
  EXPECT_THROW(decode_frame(""), InputError);
}

TEST(Codec, RefusesTimesAndAmountsThatWouldOverflow) {
  const auto through_the_log = [](Time time, Amount memory) {
    return decode_frame(encode_frame({.time = time, .events = {NodeAdded{{.allocatable = {{kMemory, memory}}}}}}));
  };
  const Time last = *parse_time("9999-12-31T23:59:59Z") + *parse_duration("2562047h");
  EXPECT_EQ(through_the_log(last, Amount{1} << 110).time, last);
  EXPECT_THROW(through_the_log(Time::max(), 1), InputError);
  EXPECT_THROW(through_the_log(Time::min(), 1), InputError);
  EXPECT_THROW(through_the_log(last, Amount{1} << 126), InputError);
  EXPECT_THROW(through_the_log(last, -(Amount{1} << 126)), InputError);
}

TEST(Codec, DamagedBytesAreReadOrRefused) {
  const std::string intact = encode_frame(frame_of_every_event(1));
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = intact;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      decode_frame(bytes);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_THROW(decode_frame(intact.substr(0, intact.size() / 2)), InputError);
}

TEST(Codec, WritesEventsAsJson) {
  const Event moved = PodMoved{.pod = PodId{3}, .detail = "said \"no\"", .retry_at = Time(Duration(1500))};
  EXPECT_EQ(event_name(moved), "PodMoved");
  EXPECT_EQ(event_json(moved),
            R"({"pod":3,"to":"Pending","cause":"Scheduled","detail":"said \"no\"","late":false,"retry_at":1500})");
  EXPECT_EQ(event_json(NodeAdded{{"n", "", {{"zone", "a"}}, {{"gpu"}}, true, {{kVcore, 0}}}}),
            R"({"spec":{"name":"n","labels":{"zone":"a"},"taints":[{"key":"gpu","effect":"NoSchedule"}],)"
            R"("cordoned":true,"allocatable":{"vcore":0}}})");
}

}  // namespace
}  // namespace rota
