#include "tools/simulator/parts/writes.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/model/overloaded.h"
#include "engine/objects/metadata_keys.h"
#include "tools/simulator/parts/replies.h"
#include "tools/simulator/parts/volumes.h"
#include "tools/simulator/reading/manifest_reader.h"

namespace rota::simulated {
namespace {

constexpr std::size_t kLongestName = 253;

std::string key_named(const PodReference& pod) { return Catalog::key(pod.name_space, pod.name); }

void note_first_version(PodObject& pod, std::uint64_t version) {
  if (version != 0) annotate(pod.meta, keys::kFirstVersion, std::to_string(version));
}

bool is_legal_name(std::string_view name) {
  const auto is_alphanumeric = [](char each) { return (each >= 'a' && each <= 'z') || (each >= '0' && each <= '9'); };
  return !name.empty() && name.size() <= kLongestName && is_alphanumeric(name.front()) &&
         is_alphanumeric(name.back()) &&
         std::ranges::all_of(name, [&](char each) { return is_alphanumeric(each) || each == '-' || each == '.'; });
}

}  // namespace

template <typename Change>
Answered Writes::patch_status(const PodReference& reference, std::string_view version, Change change) {
  const PodObject* pod = store_.find_pod(key_named(reference));
  if (pod == nullptr) return not_found(reference.name);
  if (!version.empty() && pod->meta.version != version) return stale();
  if (pod->meta.uid != reference.uid) return reply(Verdict::Refused, "metadata.uid: field is immutable");
  store_.modify<PodObject>(key_named(reference), change);
  return {};
}

Answered Writes::perform(const Action& action) {
  return std::visit(
      Overloaded{
          [this](const BindPod& each) { return bind(each); }, [this](const DeletePod& each) { return remove(each); },
          [this](const CreatePod& each) { return create(each); },
          [this](const MarkUnscheduled& each) {
            return patch_status(each.pod, each.version, [&](PodObject& pod) {
              pod.condition = Shared(each.condition);
              note_first_version(pod, each.first_version);
            });
          },
          [this](const MarkVictim& each) { return patch_status(each.pod, {}, [](PodObject&) {}); },
          [this](const FailPod& each) {
            return patch_status(each.pod, {}, [](PodObject& pod) { pod.phase = PodPhase::Failed; });
          },
          [this](const BindVolume& each) { return bind_volume(each); },
          [this](const SelectNode& each) { return select_node(each); },
          [this](const NominateNode& each) {
            return patch_status(each.pod, {}, [&](PodObject& pod) { pod.nominated_node = each.node; });
          },
          [](const PostEvent&) { return Answered{}; }, [this](const SetGroupPhase& each) { return set_phase(each); },
          [this](const WriteClaim& each) { return write_claim(*each.write); },
          [](const OneOf<Notice, CommandAnswered> auto&) { return Answered{}; }},
      action);
}

Answered Writes::bind(const BindPod& bind) {
  const std::string key = key_named(bind.pod);
  const PodObject* pod = store_.find_pod(key);
  if (pod == nullptr) return not_found(bind.pod.name);
  if (pod->meta.uid != bind.pod.uid) return another_uid();
  if (!bind.version.empty() && pod->meta.version != bind.version) return stale();
  if (pod->meta.deleting) return reply(Verdict::Conflict, "the pod is being deleted");
  if (!pod->node_name.empty()) return reply(Verdict::Conflict, "the pod is already assigned to node " + pod->node_name);
  if (pod->gated) return reply(Verdict::Conflict, "the pod has non-empty .spec.schedulingGates");
  store_.modify<PodObject>(key, [&](PodObject& bound) {
    bound.node_name = bind.node;
    bound.condition = {};
    note_first_version(bound, bind.first_version);
    bound.scheduled = store_.whole_second();
  });
  return {};
}

Answered Writes::remove(const DeletePod& deletion) {
  const PodObject* pod = store_.find_pod(key_named(deletion.pod));
  if (pod == nullptr) return not_found(deletion.pod.name);
  if (pod->meta.uid != deletion.pod.uid) return another_uid();
  store_.remove(Kind::Pod, key_named(deletion.pod));
  return {};
}

Answered Writes::create(const CreatePod& creation) {
  PodManifest manifest;
  try {
    manifest = ManifestReader(decoder_, "request").read_pod(parse_yaml(creation.manifest, "request").at(0));
  } catch (const InputError& error) {
    return reply(Verdict::Refused, error.what());
  }
  manifest.pod.meta.name_space = creation.name_space;
  const Metadata meta = manifest.pod.meta;
  if (!is_legal_name(meta.name)) return reply(Verdict::Refused, fmt::format("\"{}\" is no legal name", meta.name));
  if (store_.find_entry(Kind::Namespace, meta.name_space) == nullptr) return not_found(meta.name_space);
  if (store_.find_pod(key_of(meta)) != nullptr) return already_exists(meta.name);
  if (auto refusal = admission_.submit(std::move(manifest))) return reply(Verdict::Refused, std::move(*refusal));

  // The garbage collector sees at once that its owner has already gone.
  const auto is_gone = [&](const Owner& owner) {
    const PodObject* pod = store_.find_pod(Catalog::key(meta.name_space, owner.name));
    return owner.kind == "Pod" && (pod == nullptr || pod->meta.uid != owner.uid);
  };
  if (!meta.owners->empty() && std::ranges::all_of(*meta.owners, is_gone)) store_.remove(Kind::Pod, key_of(meta));
  return {};
}

Answered Writes::bind_volume(const BindVolume& bind) {
  const auto* volume = store_.find<VolumeObject>(bind.volume);
  if (volume == nullptr) return not_found(bind.volume);
  if (volume->meta.version != bind.version) return stale();
  store_.modify<VolumeObject>(bind.volume, [&](VolumeObject& taken) {
    taken.claim = bind.claim;
    annotate(taken.meta, kBoundByController, "yes");
  });
  return {};
}

Answered Writes::select_node(const SelectNode& selection) {
  const std::string key = Catalog::key(selection.claim.name_space, selection.claim.name);
  const auto* claim = store_.find<ClaimObject>(key);
  if (claim == nullptr) return not_found(selection.claim.name);
  if (claim->meta.version != selection.version) return stale();
  store_.modify<ClaimObject>(key, [&](ClaimObject& chosen) { annotate(chosen.meta, kSelectedNode, selection.node); });
  return {};
}

Answered Writes::write_claim(const ClaimWrite& write) {
  const auto name_claim = [this](const SetExtendedClaim& change) {
    return patch_status(change.pod, change.version, [&change](PodObject& pod) {
      PodDevices devices = *pod.devices;
      devices.extended_claim = change.claim;
      pod.devices = Shared(std::move(devices));
    });
  };
  const auto fence = [this](const FenceBinds& each) { return patch_status(each.pod, each.version, [](PodObject&) {}); };
  return std::visit(Overloaded{name_claim, fence, [this](const auto& each) { return devices_.perform(each); }},
                    write.what);
}

Answered Writes::set_phase(const SetGroupPhase& change) {
  const Absence absence = store_.absence_of(Kind::VolcanoGroup);
  if (absence == Absence::Forbidden) return reply(Verdict::Refused, "podgroups.scheduling.volcano.sh is forbidden");
  const std::string key = Catalog::key(change.name_space, change.name);
  const auto* group = store_.find<VolcanoGroupObject>(key);
  if (group == nullptr || absence == Absence::NotServed) return not_found(change.name);
  if (group->meta.version != change.version) return stale();
  store_.modify<VolcanoGroupObject>(key, [&](VolcanoGroupObject& changed) { changed.phase = change.phase; });
  return {};
}

}  // namespace rota::simulated
