#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/objects.h"

// What labels and annotations say about a pod's application, queue and user.

namespace rota {

struct PodIdentity {
  std::string app_id;  // Generated if the pod gives none.
  std::string queue;   // The one asked for, as written; perhaps empty.
  std::string task_group;
  bool placeholder = false;
  std::string disagreement;  // A sentence, if the pod's ids or queues disagree.
  bool states_app = false;   // Neither Rota nor the webhook made its id up.
};

PodIdentity identify(const PodObject& pod, bool unique_app_ids);

// The id that labels or annotations give, before any is generated or completed. Empty if there is none.
std::string_view stated_app_id(const Metadata& meta);

// The id of a namespace's unlabelled pods. A unique one ends in "-uniqueautogen", for identify() to complete.
std::string generated_app_id(std::string_view name_space, bool unique);

// Whether Rota or the webhook made the id up, for unlabelled pods. Such pods have nothing to do with each other.
bool is_generated_app_id(const AppSpec& app);

// The allow-preemption annotation of a pod or a PriorityClass. Unset unless it is exactly "true" or "false".
std::optional<bool> allows_preemption(const Metadata& meta);

// The earliest resourceVersion that the pod is known to have had, which orders the pods of one second. Versions are
// opaque, so it is 0 if there is none that is a number.
std::uint64_t first_version(const PodObject& pod);

// The smaller of a pod's activeDeadlineSeconds and its time-limit annotation.
struct StatedLimit {
  Duration limit{};       // Zero if it states none that can be read.
  bool enforced = false;  // The annotation gives it, so the kubelet knows nothing of it.
  std::string warning;    // A sentence, if one of the two is ignored.
};

StatedLimit stated_limit(const PodObject& pod);

struct UserInfo {
  std::string user;
  std::vector<std::string> groups;
  std::string problem;      // Set if the name is illegal, so the application is rejected.
  bool is_vouched = false;  // It comes from the annotation, which the webhook guards. Anyone can set the label.
};

// The user of a pod that names none.
inline constexpr std::string_view kNobody = "nobody";

// Always names a user and at least one group.
UserInfo user_of(const PodObject& pod);

// The user.info annotation as it is written. Unset if it is not JSON of the right shape.
std::optional<UserInfo> parse_user_info(std::string_view json);

}  // namespace rota
