#include "tools/simulator/parts/player.h"

#include <fmt/core.h>

#include "engine/model/device_objects.h"

namespace rota::simulated {
namespace {

// At one moment, what others refer to comes first, so the order of files does not matter.
int rank_of(const Submission& submission) {
  if (pod_of(submission.manifest) != nullptr) return 2;
  const bool is_slice = std::get_if<ResourceSliceObject>(std::get_if<Object>(&submission.manifest)) != nullptr;
  return is_slice || std::holds_alternative<ClaimManifest>(submission.manifest) ? 1 : 0;
}

bool is_running(const PodObject& pod) { return pod.phase == PodPhase::Running && !pod.meta.deleting; }

std::string creator_key(const Submission& submission) {
  return Catalog::key(metadata_of(submission.manifest).name_space, submission.created_by);
}

// Each copy is a pool of its own, on that copy of its node.
void number_slice(ResourceSliceObject& slice, std::int64_t index) {
  ResourceSliceBody body = *slice.body;
  const auto number = [index](std::string& name) {
    if (!name.empty()) name += fmt::format("-{}", index);
  };
  number(body.pool);
  number(body.access.node_name);
  for (ListedDevice& device : body.devices) number(device.access.node_name);
  slice.body = std::make_shared<const ResourceSliceBody>(std::move(body));
}

Manifest copy_of(const Submission& submission, std::int64_t index) {
  Manifest manifest = submission.manifest;
  Metadata& meta = metadata_of(manifest);
  if (submission.copies) {
    meta.name = submission.name_of(index);
    meta.uid.clear();
  }
  auto* object = std::get_if<Object>(&manifest);
  if (auto* slice = std::get_if<ResourceSliceObject>(object); slice != nullptr && submission.copies) {
    number_slice(*slice, index);
  }
  if (object != nullptr && kind_of(*object) == Kind::Node && (submission.copies || !meta.labels.find(kHostnameLabel))) {
    meta.labels = meta.labels.merged_with({{std::string(kHostnameLabel), meta.name}});
  }
  return manifest;
}

}  // namespace

void Player::play(Script script) { plan_round(std::make_shared<const Script>(std::move(script))); }

void Player::plan_round(const std::shared_ptr<const Script>& script) {
  const Time start = plane_.calendar.now();
  std::vector<std::reference_wrapper<const Submission>> in_order(script->submissions.begin(),
                                                                 script->submissions.end());
  std::ranges::stable_sort(in_order, {}, rank_of);
  for (const Submission& submission : in_order) {
    const Step step(script, &submission);
    calendar_.at(start + submission.submit_at, [this, step] { submit(step); });
    if (submission.delete_at) calendar_.at(start + *submission.delete_at, [this, step] { remove(step); });
  }
  for (const ScriptedCommand& command : script->commands) {
    calendar_.at(start + command.submit_at, [this, script, &command] { give(command); });
  }
  if (script->period) calendar_.at(start + *script->period, [this, script] { plan_round(script); });
}

void Player::submit(const Step& step) {
  if (step->created_by.empty()) return create(*step, nullptr);
  const PodObject* creator = plane_.store.find_pod(creator_key(*step));
  if (creator != nullptr && is_running(*creator)) return create(*step, &creator->meta);
  waiting_[creator_key(*step)].push_back(step);
}

void Player::observe(const PodObject& pod) {
  if (waiting_.empty() || !is_running(pod)) return;
  const auto steps = waiting_.extract(key_of(pod.meta));
  if (steps.empty()) return;
  for (const Step& step : steps.mapped()) create(*step, &pod.meta);
}

void Player::create(const Submission& submission, const Metadata* creator) {
  Shared<std::vector<Owner>> owners;
  if (creator != nullptr) owners = Shared(std::vector<Owner>{{"Pod", creator->name, creator->uid, true}});
  for (std::int64_t index = 0; index < submission.copies.value_or(1); ++index) {
    Manifest manifest = copy_of(submission, index);
    Metadata& meta = metadata_of(manifest);
    if (owners) meta.owners = owners;
    settle_uids(meta);
    if (const auto refusal = plane_.submit(std::move(manifest))) {
      return notices_({Severity::Warning, fmt::format("{}: the cluster refused it: {}", submission.origin, *refusal)});
    }
  }
}

void Player::remove(const Step& step) {
  if (const auto waiting = waiting_.find(creator_key(*step)); waiting != waiting_.end()) {
    std::erase(waiting->second, step);
    if (waiting->second.empty()) waiting_.erase(waiting);
  }
  for (std::int64_t index = 0; index < step->copies.value_or(1); ++index) plane_.remove(copy_of(*step, index));
}

void Player::give(const ScriptedCommand& command) {
  console_.ask(command.request, [this, origin = command.origin](const CommandResult& result) {
    const auto warn = [&](const std::string& text) {
      notices_({Severity::Warning, fmt::format("{}: {}", origin, text)});
    };
    if (result.verdict != CommandVerdict::Done) warn("the command had no effect: " + result.message);
    std::ranges::for_each(result.warnings, warn);
  });
}

// A UID from a manifest is kept, once, so that owner references still hold. One without a UID means the object that has
// that name now.
void Player::settle_uids(Metadata& meta) {
  if (!meta.uid.empty() && !given_uids_.insert(meta.uid).second) meta.uid.clear();
  if (std::ranges::none_of(*meta.owners, &std::string::empty, &Owner::uid)) return;
  std::vector<Owner> owners = *meta.owners;
  for (Owner& owner : owners) {
    if (!owner.uid.empty()) continue;
    const std::optional<Kind> kind = enum_named<Kind>(owner.kind);
    const Store::Entry* named =
        kind ? plane_.store.find_entry(*kind, Catalog::key(meta.name_space, owner.name)) : nullptr;
    owner.uid = named != nullptr ? metadata_of(named->object).uid : owner.kind + '-' + owner.name;
  }
  meta.owners = Shared(std::move(owners));
}

}  // namespace rota::simulated
