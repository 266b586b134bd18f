#include "engine/schedule/group_causes.h"

#include "engine/queues/pod_groups.h"

namespace rota {

Finding finding_of_waiting_group(const PodGroup& group, Time now) {
  const GroupTerms& terms = *group.terms;
  if (!group.withheld.empty()) {
    return finding_of({.reason = WaitReason::Gang, .detail = "the volumes of its group are being bound"},
                      /*is_own=*/true);
  }
  const bool is_understood = terms.unsupported.empty();
  const std::string message = !is_understood          ? terms.unsupported
                              : terms.missing.empty() ? describe_missing_members(group)
                                                      : terms.missing;
  Finding finding =
      finding_of({.reason = is_understood ? WaitReason::Gang : WaitReason::Unsupported, .detail = message},
                 /*is_own=*/true);
  if (!is_understood) {
    finding.overflow = make_note(kErrorReason, message, message, "FailedScheduling", /*warning=*/true);
  } else if (now >= group.last_joined + kQuietOfAGroup) {
    finding.overflow = make_note(kSkippedReason, message, message);
  }
  return finding;
}

}  // namespace rota
