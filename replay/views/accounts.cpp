#include "replay/views/accounts.h"

#include <set>

#include "engine/objects/json_writer.h"
#include "engine/queues/limits.h"

namespace rota {
namespace {

// The part of the queue tree that concerns one user or group.
struct Account {
  struct Branch {
    std::set<std::string_view> children;
    std::vector<std::string_view> running;
  };

  void reach(const Queue& queue) {
    branches[queue.path()];
    for (const Queue* child = &queue; child->parent != nullptr; child = child->parent) {
      branches[child->parent->path()].children.insert(child->path());
    }
  }

  void add(const App& app) {
    reach(*app.queue);
    apps.push_back(&app);
    if (!app.holds_slot()) return;
    for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
      branches[queue->path()].running.push_back(app.spec->id);
    }
  }

  std::map<std::string_view, Branch> branches;
  std::vector<const App*> apps;
};

std::map<std::string_view, Account> accounts_of(const State& state, LimitScope scope, const Scope& reader) {
  const bool of_users = scope == LimitScope::User;
  const auto is_shown = [&](std::string_view name) {
    return reader.is_everything() || (of_users && name == reader.member());
  };
  std::map<std::string_view, Account> accounts;
  for (const auto& [id, app] : state.apps) {
    const std::string& name = of_users ? app.spec->user : app.group;
    if (app.queue != nullptr && !name.empty() && is_shown(name) && reader.sees(app)) accounts[name].add(app);
  }
  for (const auto& [path, queue] : state.queues) {
    for (const Limit& limit : queue.config->limits) {
      for (const std::string& name : of_users ? limit.users : limit.groups) {
        // For users the wildcard is a default for each, not an account.
        if ((!of_users || name != kWildcard) && is_shown(name)) accounts[name].reach(queue);
      }
    }
  }
  return accounts;
}

class AccountWriter {
 public:
  AccountWriter(JsonWriter& json, const State& state, LimitScope scope)
      : json_(json), state_(state), of_users_(scope == LimitScope::User) {}

  void write(std::string_view name, const Account& account) {
    std::vector<Label> groups;
    std::vector<std::string_view> ids;
    for (const App* app : account.apps) {
      if (!app->group.empty()) groups.push_back({app->spec->id, app->group});
      if (app->holds_slot()) ids.push_back(app->spec->id);
    }
    json_.begin_object().field(of_users_ ? "userName" : "groupName", name);
    of_users_ ? json_.field_if_set("groups", Labels(std::move(groups))) : json_.array_if_any("applications", ids);
    json_.key("queues");
    write_branch(name, account, kRootQueue);
    json_.end_object();
  }

 private:
  void write_branch(std::string_view name, const Account& account, std::string_view path) {
    const Queue& queue = *state_.find_queue(path);
    const Account::Branch& branch = account.branches.at(path);
    const ByName<Usage>& usages = of_users_ ? queue.users : queue.groups;
    json_.begin_object().field("queuePath", path);
    if (const auto usage = usages.find(name); usage != usages.end()) {
      json_.field_if_set("resourceUsage", usage->second.allocated);
    }
    json_.array_if_any("runningApplications", branch.running);
    if (const Limit* limit = of_users_ ? user_limit(queue, name) : group_limit(queue, name)) {
      json_.field_if_set("maxResources", limit->max_resources).field_if_set("maxApplications", limit->max_applications);
    }
    if (!branch.children.empty()) {
      json_.key("children").begin_array();
      for (const std::string_view child : branch.children) write_branch(name, account, child);
      json_.end_array();
    }
    json_.end_object();
  }

  JsonWriter& json_;
  const State& state_;
  bool of_users_;
};

}  // namespace

std::string accounts_json(const State& state, LimitScope scope, const Scope& reader) {
  return json_array([&](JsonWriter& json) {
    for (const auto& [name, account] : accounts_of(state, scope, reader))
      AccountWriter(json, state, scope).write(name, account);
  });
}

std::optional<std::string> account_json(const State& state, LimitScope scope, std::string_view name,
                                        const Scope& reader) {
  const std::map<std::string_view, Account> accounts = accounts_of(state, scope, reader);
  const auto found = accounts.find(name);
  if (found == accounts.end()) return std::nullopt;
  std::string text;
  JsonWriter json(text);
  AccountWriter(json, state, scope).write(name, found->second);
  return text;
}

}  // namespace rota
