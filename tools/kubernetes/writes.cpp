#include "tools/kubernetes/writes.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/model/overloaded.h"
#include "engine/objects/decoder.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/metadata_keys.h"
#include "tools/kubernetes/claim_requests.h"

namespace rota {
namespace {

constexpr std::size_t kLongestNote = 1024;
constexpr std::size_t kLongestInstance = 128;

// Cuts between characters.
std::string_view at_most(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0U) == 0x80U) --bytes;
  return text.substr(0, bytes);
}

std::string pods_path(const std::string& name_space) {
  return fmt::format("/api/v1/namespaces/{}/pods", url_escaped(name_space));
}

// The API server takes a pod's annotations from a binding, and from a patch of its status.
void write_first_version(JsonWriter& metadata, std::uint64_t version) {
  if (version == 0) return;
  metadata.begin_object("annotations").field(keys::kFirstVersion, std::to_string(version)).end_object();
}

// A pod of another UID refuses the patch, and so does one of another version, if that is given.
ApiRequest patch_status(const PodReference& pod, const std::string& version, const std::string& status,
                        std::uint64_t first_version = 0) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("uid", pod.uid).field_if_set("resourceVersion", version);
    write_first_version(json, first_version);
    json.end_object().key("status").raw(status);
  });
  return {"PATCH", path_of(pod) + "/status", std::move(body), kStrategicMergePatch};
}

std::string condition(std::string_view type, std::string_view status, std::string_view reason, std::string_view message,
                      Time now) {
  return json_object([&](JsonWriter& json) {
    json.key("conditions").begin_array().begin_object().field("type", type).field("status", status);
    json.field("reason", reason).field("message", message).field("lastTransitionTime", format_time(now));
    json.end_object().end_array();
  });
}

ApiRequest bind(const BindPod& bind) {
  std::string body = json_object([&](JsonWriter& json) {
    json.field("apiVersion", "v1").field("kind", "Binding");
    json.begin_object("metadata").field("name", bind.pod.name).field("uid", bind.pod.uid);
    json.field_if_set("resourceVersion", bind.version);
    write_first_version(json, bind.first_version);
    json.end_object();
    json.begin_object("target").field("kind", "Node").field("name", bind.node).end_object();
  });
  return {"POST", path_of(bind.pod) + "/binding", std::move(body)};
}

ApiRequest delete_pod(const DeletePod& deletion) {
  std::string body = json_object(
      [&](JsonWriter& json) { json.begin_object("preconditions").field("uid", deletion.pod.uid).end_object(); });
  return {"DELETE", path_of(deletion.pod), std::move(body)};
}

ApiRequest fail_pod(const FailPod& failure) {
  const std::string status = json_object([&](JsonWriter& json) {
    json.field("phase", "Failed").field("reason", failure.reason).field("message", failure.message);
  });
  return patch_status(failure.pod, "", status);
}

ApiRequest nominate(const NominateNode& nomination) {
  const std::string status = json_object([&](JsonWriter& json) {
    if (nomination.node.empty()) {
      json.key("nominatedNodeName").raw("null");
    } else {
      json.field("nominatedNodeName", nomination.node);
    }
  });
  return patch_status(nomination.pod, "", status);
}

ApiRequest bind_volume(const BindVolume& bind) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", bind.version);
    json.begin_object("annotations").field("pv.kubernetes.io/bound-by-controller", "yes").end_object().end_object();
    json.begin_object("spec").begin_object("claimRef").field("apiVersion", "v1").field("kind", "PersistentVolumeClaim");
    json.field("namespace", bind.claim.name_space).field("name", bind.claim.name).field("uid", bind.claim.uid);
    json.end_object().end_object();
  });
  return {"PATCH", "/api/v1/persistentvolumes/" + url_escaped(bind.volume), std::move(body), kMergePatch};
}

ApiRequest select_node(const SelectNode& select) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", select.version);
    json.begin_object("annotations").field("volume.kubernetes.io/selected-node", select.node).end_object().end_object();
  });
  return {"PATCH",
          fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims/{}", url_escaped(select.claim.name_space),
                      url_escaped(select.claim.name)),
          std::move(body), kMergePatch};
}

// That kind has no status subresource.
ApiRequest set_group_phase(const SetGroupPhase& change) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", change.version).end_object();
    json.begin_object("status").field("phase", change.phase).end_object();
  });
  const KindTraits& kind = traits_of(Kind::VolcanoGroup);
  return {"PATCH",
          fmt::format("/apis/{}/{}/namespaces/{}/{}/{}", kind.group, kind.version, url_escaped(change.name_space),
                      kind.resource, url_escaped(change.name)),
          std::move(body), kMergePatch};
}

// The name is made from the pod's UID, since a pod's own name may leave no room for a suffix.
ApiRequest post_event(const PostEvent& event, const Reporter& reporter, Time now) {
  const PodReference& pod = event.pod;
  std::string body = json_object([&](JsonWriter& json) {
    json.field("apiVersion", "events.k8s.io/v1").field("kind", "Event");
    json.begin_object("metadata").field("generateName", pod.uid + '-').end_object();
    json.field("eventTime", format_micro_time(now)).field("type", event.warning ? "Warning" : "Normal");
    json.field("reason", event.reason).field("action", event.action.empty() ? "Scheduling" : event.action);
    json.field("note", at_most(event.note, kLongestNote)).field("reportingController", reporter.controller);
    json.field("reportingInstance", at_most(reporter.instance, kLongestInstance));
    json.begin_object("regarding").field("apiVersion", "v1").field("kind", "Pod");
    json.field("namespace", pod.name_space).field("name", pod.name).field("uid", pod.uid).end_object();
  });
  return {"POST", fmt::format("/apis/events.k8s.io/v1/namespaces/{}/events", url_escaped(pod.name_space)),
          std::move(body)};
}

Verdict verdict_of(int status) {
  if (status / 100 == 2) return Verdict::Done;
  if (status == 404) return Verdict::Gone;
  if (status == 409) return Verdict::Conflict;
  return status / 100 == 4 && status != 401 && status != 408 && status != 429 ? Verdict::Refused : Verdict::Unknown;
}

}  // namespace

std::string path_of(const PodReference& pod) { return pods_path(pod.name_space) + '/' + url_escaped(pod.name); }

ApiRequest request_for(const Action& action, const Reporter& reporter, Time now) {
  return std::visit(
      Overloaded{
          [](const BindPod& each) { return bind(each); },
          [](const DeletePod& each) { return delete_pod(each); },
          [](const CreatePod& each) { return ApiRequest{"POST", pods_path(each.name_space), each.manifest}; },
          [&](const MarkUnscheduled& each) {
            return patch_status(each.pod, each.version,
                                condition("PodScheduled", "False", each.condition.reason, each.condition.message, now),
                                each.first_version);
          },
          [&](const MarkVictim& each) {
            return patch_status(each.pod, "",
                                condition("DisruptionTarget", "True", "PreemptionByScheduler", each.message, now));
          },
          [](const FailPod& each) { return fail_pod(each); },
          [](const BindVolume& each) { return bind_volume(each); },
          [](const SelectNode& each) { return select_node(each); },
          [](const NominateNode& each) { return nominate(each); },
          [&](const PostEvent& each) { return post_event(each, reporter, now); },
          [](const SetGroupPhase& each) { return set_group_phase(each); },
          [](const WriteClaim& each) { return request_for(*each.write); },
          [](const OneOf<Notice, CommandAnswered> auto&) -> ApiRequest { fail_invariant("an effect is no request"); },
      },
      action);
}

Answered answer_from(Ticket ticket, const ApiReply& reply) {
  const Verdict verdict = verdict_of(reply.status);
  const std::optional<ApiStatus> conflict =
      verdict == Verdict::Conflict ? ObjectDecoder().decode_status(reply.body) : std::nullopt;
  return {ticket, verdict, verdict == Verdict::Done ? "" : reply.message(), reply.retry_after,
          conflict && conflict->reason == "AlreadyExists"};
}

}  // namespace rota
