#include "tools/kubernetes/writes.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/model/overloaded.h"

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

std::string path_of(const PodReference& pod) { return pods_path(pod.name_space) + '/' + url_escaped(pod.name); }

// A pod of another UID refuses the patch, and so does one of another version, if that is given.
ApiRequest patch_status(const PodReference& pod, const std::string& version, const std::string& status) {
  const std::string unchanged = version.empty() ? "" : R"(,"resourceVersion":)" + json_quoted(version);
  return {"PATCH", path_of(pod) + "/status",
          fmt::format(R"({{"metadata":{{"uid":{}{}}},"status":{}}})", json_quoted(pod.uid), unchanged, status),
          kStrategicMergePatch};
}

std::string condition(std::string_view type, std::string_view status, std::string_view reason, std::string_view message,
                      Time now) {
  return fmt::format(
      R"({{"conditions":[{{"type":"{}","status":"{}","reason":{},"message":{},"lastTransitionTime":"{}"}}]}})", type,
      status, json_quoted(reason), json_quoted(message), format_time(now));
}

ApiRequest bind(const BindPod& bind) {
  return {"POST", path_of(bind.pod) + "/binding",
          fmt::format(R"({{"apiVersion":"v1","kind":"Binding","metadata":{{"name":{},"uid":{}}},)"
                      R"("target":{{"kind":"Node","name":{}}}}})",
                      json_quoted(bind.pod.name), json_quoted(bind.pod.uid), json_quoted(bind.node))};
}

ApiRequest bind_volume(const BindVolume& bind) {
  return {"PATCH", "/api/v1/persistentvolumes/" + url_escaped(bind.volume),
          fmt::format(R"({{"metadata":{{"resourceVersion":{},)"
                      R"("annotations":{{"pv.kubernetes.io/bound-by-controller":"yes"}}}},)"
                      R"("spec":{{"claimRef":{{"apiVersion":"v1","kind":"PersistentVolumeClaim",)"
                      R"("namespace":{},"name":{},"uid":{}}}}}}})",
                      json_quoted(bind.version), json_quoted(bind.claim.name_space), json_quoted(bind.claim.name),
                      json_quoted(bind.claim.uid)),
          kMergePatch};
}

ApiRequest select_node(const SelectNode& select) {
  return {"PATCH",
          fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims/{}", url_escaped(select.claim.name_space),
                      url_escaped(select.claim.name)),
          fmt::format(R"({{"metadata":{{"resourceVersion":{},)"
                      R"("annotations":{{"volume.kubernetes.io/selected-node":{}}}}}}})",
                      json_quoted(select.version), json_quoted(select.node)),
          kMergePatch};
}

// The name is made from the pod's UID, since a pod's own name may leave no room for a suffix.
ApiRequest post_event(const PostEvent& event, const Reporter& reporter, Time now) {
  const PodReference& pod = event.pod;
  return {"POST", fmt::format("/apis/events.k8s.io/v1/namespaces/{}/events", url_escaped(pod.name_space)),
          fmt::format(R"({{"apiVersion":"events.k8s.io/v1","kind":"Event","metadata":{{"generateName":{}}},)"
                      R"("eventTime":"{}","type":"{}","reason":{},"action":{},"note":{},)"
                      R"("reportingController":{},"reportingInstance":{},)"
                      R"("regarding":{{"apiVersion":"v1","kind":"Pod","namespace":{},"name":{},"uid":{}}}}})",
                      json_quoted(pod.uid + '-'), format_micro_time(now), event.warning ? "Warning" : "Normal",
                      json_quoted(event.reason), json_quoted(event.action.empty() ? "Scheduling" : event.action),
                      json_quoted(at_most(event.note, kLongestNote)), json_quoted(reporter.controller),
                      json_quoted(at_most(reporter.instance, kLongestInstance)), json_quoted(pod.name_space),
                      json_quoted(pod.name), json_quoted(pod.uid))};
}

Verdict verdict_of(int status) {
  if (status / 100 == 2) return Verdict::Done;
  if (status == 404) return Verdict::Gone;
  if (status == 409) return Verdict::Conflict;
  return status / 100 == 4 && status != 401 && status != 408 && status != 429 ? Verdict::Refused : Verdict::Unknown;
}

}  // namespace

ApiRequest request_for(const Action& action, const Reporter& reporter, Time now) {
  return std::visit(
      Overloaded{
          [](const BindPod& each) { return bind(each); },
          [](const DeletePod& each) {
            return ApiRequest{"DELETE", path_of(each.pod),
                              fmt::format(R"({{"preconditions":{{"uid":{}}}}})", json_quoted(each.pod.uid))};
          },
          [](const CreatePod& each) { return ApiRequest{"POST", pods_path(each.name_space), each.manifest}; },
          [&](const MarkUnscheduled& each) {
            return patch_status(each.pod, each.version,
                                condition("PodScheduled", "False", each.condition.reason, each.condition.message, now));
          },
          [&](const MarkVictim& each) {
            return patch_status(each.pod, "",
                                condition("DisruptionTarget", "True", "PreemptionByScheduler", each.message, now));
          },
          [](const FailPod& each) {
            return patch_status(each.pod, "",
                                fmt::format(R"({{"phase":"Failed","reason":{},"message":{}}})",
                                            json_quoted(each.reason), json_quoted(each.message)));
          },
          [](const BindVolume& each) { return bind_volume(each); },
          [](const SelectNode& each) { return select_node(each); },
          [&](const PostEvent& each) { return post_event(each, reporter, now); },
          [](const Notice&) -> ApiRequest { fail_invariant("a notice is no request"); },
      },
      action);
}

Answered answer_from(Ticket ticket, const ApiReply& reply) {
  const Verdict verdict = verdict_of(reply.status);
  return {ticket, verdict, verdict == Verdict::Done ? "" : reply.message(), reply.retry_after};
}

}  // namespace rota
