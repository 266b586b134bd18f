#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/commands.h"
#include "engine/projector/state.h"

namespace rota {

// Whose names someone may read, and what they may command. A member has their own pods, as the webhook vouches for
// them, and the subtrees whose `adminacl` names them or one of their groups. It keeps no reference to anything.
class Scope {
 public:
  // Everything.
  Scope() = default;
  // `today` is the configuration in force now, even if the past is looked at.
  Scope(const Configuration& today, const Caller& caller);
  static const Scope& everything();

  bool is_everything() const { return !member_; }
  // Empty for everything.
  std::string_view member() const { return member_ ? std::string_view(*member_) : std::string_view(); }

  // The tops of a member's subtrees.
  const std::vector<std::string>& subtrees() const { return subtrees_; }
  // Whether the queue lies in one of the subtrees, so that all in it may be read and commanded.
  bool covers(std::string_view queue_path) const;

  bool owns(const AppSpec& app) const { return app.is_vouched && is_member(app.user); }
  bool owns(const AppSpec& app, const PodSpec& pod) const;

  // The application itself. One that its user shares with others can have pods that they may not see.
  bool sees(const AppRecord& app) const { return owns(*app.spec) || covers(app.queue_path); }
  bool sees(const AppBrief& app) const { return (app.is_vouched && is_member(app.user)) || covers(app.queue_path); }
  bool sees_every_pod_of(const AppRecord& app) const;
  bool sees(const AppRecord& app, const PodSpec& pod) const { return owns(*app.spec, pod) || covers(app.queue_path); }
  // It must be live. No member sees another scheduler's pod.
  bool sees(const Pod& pod) const { return is_everything() || (pod.app != nullptr && sees(*pod.app, pod.spec)); }

  // Whether its path may be shown. A dynamic queue is usually named after a user or a namespace.
  bool sees_queue(std::string_view path) const { return covers(path) || configured_.contains(path); }
  // Also if it was configured at the time, or has the member's applications.
  bool sees(const Queue& queue) const;

 private:
  bool is_member(std::string_view user) const { return member_ == user; }

  std::optional<std::string> member_;
  std::vector<std::string> subtrees_;
  std::set<std::string, std::less<>> configured_;
};

}  // namespace rota
