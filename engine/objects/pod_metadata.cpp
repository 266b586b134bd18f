#include "engine/objects/pod_metadata.h"

#include <fmt/core.h>

#include "engine/objects/metadata_keys.h"
#include "engine/objects/names.h"
#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::string_view kUniqueMark = "-uniqueautogen";
constexpr std::size_t kLongestId = 63;
constexpr std::chrono::days kLongestLimit(36'500);

// The first value that is given, and a later one that differs from it.
struct FirstMatch {
  std::string_view value;
  std::string_view rival;
};

FirstMatch first_match(std::initializer_list<std::string_view> candidates) {
  FirstMatch match;
  for (const std::string_view each : candidates) {
    if (match.value.empty()) match.value = each;
    if (match.rival.empty() && each != match.value) match.rival = each;
  }
  return match;
}

FirstMatch app_id_in(const Metadata& meta) {
  return first_match({meta.labels.get(keys::kAppId), meta.annotations.get(keys::kAppId),
                      meta.labels.get(keys::kOldAppId), meta.labels.get(keys::kSparkAppId)});
}

// `id` ends in the unique mark.
std::string completed(std::string id, std::string_view uid) {
  id.replace(id.size() - kUniqueMark.size() + 1, std::string::npos, uid);
  return id;
}

void note_disagreement(std::string_view what, const FirstMatch& match, std::string& sentence) {
  if (match.rival.empty()) return;
  sentence += fmt::format("{}the pod names both {} and {} as its {}, and the first is used",
                          sentence.empty() ? "" : "; ", in_quotes(match.value), in_quotes(match.rival), what);
}

bool is_placeholder(const Metadata& meta, bool has_task_group) {
  if (const auto flag = parse_boolean(meta.annotations.get(keys::kPlaceholder))) return *flag;
  if (!has_task_group) return false;
  if (const auto flag = parse_boolean(meta.annotations.get(keys::kOldPlaceholderAnnotation))) return *flag;
  return parse_boolean(meta.labels.get(keys::kOldPlaceholderLabel)).value_or(false);
}

}  // namespace

std::string_view stated_app_id(const Metadata& meta) { return app_id_in(meta).value; }

std::string generated_app_id(std::string_view name_space, bool unique) {
  if (unique) return std::string(name_space.substr(0, 26)).append(kUniqueMark);
  return fmt::format("yunikorn-{}-autogen", name_space).substr(0, kLongestId);
}

bool is_generated_app_id(const AppSpec& app) {
  if (app.id == generated_app_id(app.name_space, false)) return true;
  const std::string unique = completed(generated_app_id(app.name_space, true), app.originator_uid);
  return app.id == unique || app.id == std::string_view(unique).substr(0, kLongestId);
}

std::optional<bool> allows_preemption(const Metadata& meta) {
  const std::string_view value = meta.annotations.get(keys::kAllowPreemption);
  return value == "true" || value == "false" ? std::optional(value == "true") : std::nullopt;
}

PodIdentity identify(const PodObject& pod, bool unique_app_ids) {
  const Metadata& meta = pod.meta;
  const FirstMatch id = app_id_in(meta);
  const FirstMatch queue = first_match(
      {meta.labels.get(keys::kQueue), meta.annotations.get(keys::kQueue), meta.labels.get(keys::kOldQueue)});
  PodIdentity identity{
      .app_id = id.value.empty() ? generated_app_id(meta.name_space, unique_app_ids) : std::string(id.value),
      .queue = std::string(queue.value),
      .task_group = std::string(meta.annotations.get(keys::kTaskGroupName))};
  identity.states_app = !id.value.empty() && !id.value.ends_with(kUniqueMark) &&
                        !(id.value.starts_with("yunikorn-") && id.value == generated_app_id(meta.name_space, false));
  if (identity.app_id.ends_with(kUniqueMark)) {
    identity.app_id = completed(std::move(identity.app_id), meta.uid);
    if (id.value.empty() && identity.app_id.size() > kLongestId) identity.app_id.resize(kLongestId);
  }
  identity.placeholder = is_placeholder(meta, !identity.task_group.empty());
  note_disagreement("application", id, identity.disagreement);
  note_disagreement("queue", queue, identity.disagreement);
  return identity;
}

std::uint64_t first_version(const PodObject& pod) {
  const std::uint64_t present = parse_integer<std::uint64_t>(pod.meta.version).value_or(0);
  const std::optional<std::string_view> noted = pod.meta.annotations.find(keys::kFirstVersion);
  return noted ? std::min(present, parse_integer<std::uint64_t>(*noted).value_or(present)) : present;
}

StatedLimit stated_limit(const PodObject& pod) {
  const auto is_usable = [](std::optional<Duration> limit) {
    return limit > Duration::zero() && limit <= kLongestLimit;
  };
  StatedLimit stated;
  if (is_usable(pod.deadline)) {
    stated.limit = pod.deadline.value_or(Duration());
  } else if (pod.deadline) {
    stated.warning = "activeDeadlineSeconds is ignored: it takes a whole number above 0, for at most 100 years";
  }
  const std::optional<std::string_view> text = pod.meta.annotations.find(keys::kTimeLimit);
  if (!text) return stated;
  const Duration annotated = parse_duration(trimmed(*text)).value_or(Duration());
  if (!is_usable(annotated)) {
    stated.warning +=
        fmt::format("{}{} is ignored: it takes a duration such as 2h, above 0 and up to {}d, not {}",
                    stated.warning.empty() ? "" : "; ", keys::kTimeLimit, kLongestLimit.count(), in_quotes(*text));
  } else if (stated.limit == Duration::zero() || annotated < stated.limit) {
    stated.limit = annotated;
    stated.enforced = true;
  }
  return stated;
}

std::optional<UserInfo> parse_user_info(std::string_view json) {
  try {
    JsonParser parser;
    const JsonField info = parser.parse(json);
    return UserInfo{std::string(info.in_any_case("user").text()), info.in_any_case("groups").texts()};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

UserInfo user_of(const PodObject& pod) {
  const std::string_view json = pod.meta.annotations.get(keys::kUserInfo);
  UserInfo info = json.empty() ? UserInfo{.user = std::string(pod.meta.labels.get(keys::kUserName))}
                               : parse_user_info(json).value_or(UserInfo{});
  info.is_vouched = !json.empty() && !info.user.empty();
  if (info.user.empty()) info.user = kNobody;
  if (info.groups.empty()) {
    info.groups.push_back(info.user);
  } else if (!is_user_name(info.user)) {
    info.problem = fmt::format("{} is not a legal user name", in_quotes(info.user));
  }
  return info;
}

}  // namespace rota
