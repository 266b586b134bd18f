#include "tests/bench/engine/rig.h"

#include <fmt/core.h>

#include <random>
#include <thread>

namespace rota::bench {
namespace {

constexpr Amount kMebibyte = 1 << 20;
constexpr const char* kNamespace = "bench";

NodeObject make_node(int index) {
  const std::string name = fmt::format("node-{:05}", index);
  return {.meta = {.name = name,
                   .uid = name,
                   .labels = {{"kubernetes.io/hostname", name},
                              {"pool", fmt::format("pool-{}", index % 4)},
                              {"rack", fmt::format("rack-{}", index / 100)},
                              {"site", fmt::format("site-{}", std::max(index / 1250, 1))},
                              {"zone", fmt::format("zone-{}", index % 10)}}},
          .allocatable = {{kVcore, 16'000}, {kMemory, 65'536 * kMebibyte}, {kPods, 110}}};
}

}  // namespace

Rig::Rig(const RigOptions& options) : sync_delay_(options.sync_delay) {
  loop_ = std::make_unique<Loop>(writer_.recover(), LoopOptions{.max_unanswered_binds = SIZE_MAX}, pipeline_,
                                 static_cast<Cluster&>(*this));
  std::vector<Input> lists;
  lists.emplace_back(QueuesFileRead{
      "queues.yaml",
      "partitions: [{name: default, nodesortpolicy: {type: " + std::string(options.binpacking ? "binpacking" : "fair") +
          "}, placementrules: [{name: provided, create: true}], queues: "
          "[{name: root, submitacl: '*', properties: {" +
          options.root_properties + "}, queues: [" + options.root_queues + "]}]}]"});
  for (const Kind kind : kAllKinds) {
    Listed listed{.kind = kind};
    if (listed.kind == Kind::Namespace) listed.objects.emplace_back(NamespaceObject{{.name = kNamespace}});
    for (int node = 0; listed.kind == Kind::Node && node < options.nodes; ++node) {
      listed.objects.emplace_back(make_node(node));
    }
    lists.emplace_back(std::move(listed));
  }
  feed(std::move(lists));
  require(loop_->is_ready(), "the loop is not ready");
}

double Rig::feed(std::vector<Input> inputs) {
  since_feed_ = {};
  loop_->turn(now_, std::move(inputs));
  while (loop_->next_turn().value_or(Time::max()) <= now_) loop_->turn(now_, {});
  pipeline_.drain();
  return since_feed_.seconds();
}

PodObject Rig::pod(const std::string& app, const std::string& queue, const Shared<PodShape>& shape) {
  std::seed_seq seed{++pods_made_};
  std::array<std::uint32_t, 5> words{};
  seed.generate(words.begin(), words.end());
  return {.meta = {.name = fmt::format("{}-{}", app, pods_made_),
                   .name_space = kNamespace,
                   .uid = fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:04x}{:08x}", words[0], words[1] >> 16U,
                                      words[1] & 0xffffU, words[2] >> 16U, words[2] & 0xffffU, words[3]),
                   .version = std::to_string(pods_made_),
                   .created = now_,
                   .labels = {{"applicationId", app}, {"queue", queue}, {"role", "worker"}}},
          .scheduler_name = "yunikorn",
          .shape = shape};
}

std::vector<Input> Rig::answers() {
  std::vector<Input> inputs;
  inputs.reserve(unanswered_.size());
  for (const Ticket ticket : unanswered_) inputs.emplace_back(Answered{ticket});
  unanswered_.clear();
  return inputs;
}

Observed Rig::sighting(const Pod& pod, PodPhase phase, bool gone) {
  const PodSpec& spec = pod.spec;
  return {PodObject{.meta = {.name = spec.name, .name_space = spec.name_space, .uid = spec.uid, .labels = spec.labels},
                    .scheduler_name = "yunikorn",
                    .node_name = pod.node->name(),
                    .phase = phase,
                    .shape = pod.shape->spec},
          gone};
}

void Rig::commit(const Frame& frame) {
  writer_.commit(frame);
  std::this_thread::sleep_for(sync_delay_);
}

void Rig::perform(std::vector<Effect> effects) {
  pipeline_.then([this, effects = std::move(effects)] {
    for (const Effect& effect : effects) {
      if (effect.ticket != 0) unanswered_.push_back(effect.ticket);
    }
    last_write_seconds_ = since_feed_.seconds();
  });
}

PodShape shape_of(Amount millicores, Amount mebibytes) {
  return {.request = {{kVcore, millicores}, {kMemory, mebibytes * kMebibyte}, {kPods, 1}}};
}

}  // namespace rota::bench
