#include "engine/projector/books.h"

#include <algorithm>
#include <utility>

#include "engine/projector/metering.h"
#include "engine/projector/retirement.h"

namespace rota::books {
namespace {

int sign_of(Entry entry) { return static_cast<int>(entry); }

void list_holder(Node& node, const Pod& pod, Entry entry) {
  const auto id = std::ranges::lower_bound(node.pod_ids, pod.id);
  const auto place = node.pods.begin() + (id - node.pod_ids.begin());
  if (entry == Entry::In) {
    node.pods.insert(place, &pod);
    node.pod_ids.insert(id, pod.id);
  } else {
    node.pods.erase(place);
    node.pod_ids.erase(id);
  }
}

// Its product with any span of time must fit an Amount.
void check_size(const Resources& request) {
  constexpr Amount kLargestRequest = Amount{1} << 64;
  request.for_each([](std::string_view, Amount amount) {
    ROTA_CHECK(amount >= -kLargestRequest && amount <= kLargestRequest, "a request is out of range");
  });
}

void open_accounts(App& app) {
  for (Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    app.accounts.push_back(&queue->usage);
    app.accounts.push_back(&queue->users[app.spec->user]);
    if (!app.group.empty()) app.accounts.push_back(&queue->groups[app.group]);
  }
}

void close_accounts(App& app) {
  const auto drop_if_unused = [](ByName<Usage>& accounts, const std::string& name) {
    if (const auto found = accounts.find(name); found != accounts.end() && found->second.apps == 0) {
      accounts.erase(found);
    }
  };
  for (Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    drop_if_unused(queue->users, app.spec->user);
    drop_if_unused(queue->groups, app.group);
  }
  app.accounts = std::vector<Usage*>();
}

void charge_accounts(const Pod& pod, int sign) {
  const Resources& request = pod.request();
  const bool holding = is_holding(pod.state);
  const bool preempting = holding && pod.is_victim();
  for (Usage* account : pod.app->accounts) {
    (holding ? account->allocated : account->pending).add(request, sign);
    if (preempting) account->preempting.add(request, sign);
  }
}

void charge_pending(Pod& pod, int sign) {
  App& app = *pod.app;
  app.pending.add(pod.request(), sign);
  std::int64_t& alike = app.pending_by_shape[pod.shape_id];
  alike += sign;
  if (alike != 0) return;
  app.pending_by_shape.erase(pod.shape_id);
  std::erase_if(app.waiting, [&pod](const Waiting& waiting) { return waiting.shape == pod.shape_id; });
}

}  // namespace

Queue& existing_queue(State& state, std::string_view path) {
  const auto found = state.queues.find(path);
  ROTA_CHECK(found != state.queues.end(), "there is no queue '" + std::string(path) + "' in the state");
  return found->second;
}

void link_queue(State& state, std::string_view path, Queue& queue) {
  if (path == kRootQueue) return;
  queue.parent = &existing_queue(state, parent_path(path));
  queue.parent->children.emplace(path, &queue);
}

void book_node(State& state, Node& node, Entry entry) {
  state.capacity.add(node.spec.allocatable, sign_of(entry));
  if (entry == Entry::Out) {
    state.nodes_by_name.erase(node.name());
    return;
  }
  const bool is_new = state.nodes_by_name.emplace(node.name(), &node).second;
  ROTA_CHECK(is_new, "two nodes are named " + node.name());
}

void index_app(State& state, App& app) {
  state.apps_by_id[app.id] = &app;
  // Nothing comes after an application that the present event defines.
  if (app.id != AppId{state.seq} && state.retired.find_newest(app.spec->id, app.id)) return;
  const App*& newest = state.newest_apps[app.spec->id];
  if (newest == nullptr || newest->id < app.id) newest = &app;
}

void drop_app(State& state, const AppRecord& app) {
  const auto newest = state.newest_apps.find(app.spec->id);
  if (newest != state.newest_apps.end() && newest->second == &app) state.newest_apps.erase(newest);
  state.apps_by_id.erase(app.id);
  state.apps.erase(AppId{app.id});
}

void list_finished(State& state, const AppRecord& app, Entry entry) {
  if (entry == Entry::In) {
    const auto place = state.finished_apps.emplace_hint(state.finished_apps.end(), expiry_of(app), app.id);
    if (std::next(place) == state.finished_apps.end()) return;
  } else {
    state.finished_apps.erase({expiry_of(app), app.id});
  }
  state.next_retirement.reset();
}

void count_app(State& state, App& app, Entry entry) {
  const int sign = sign_of(entry);
  state.apps_by_state[index_of(app.state)] += sign;
  if (is_finished(app.state) && app.state != AppState::Expired) list_finished(state, app, entry);
  if (app.queue != nullptr) app.queue->apps_by_state[index_of(app.state)] += sign;
  for (Usage* account : app.accounts) {
    if (counts_as_running(app.state)) account->running_apps += sign;
    if (app.holds_slot()) account->slots += sign;
  }
}

void enrol_app(State& state, App& app, Entry entry) {
  if (app.queue_path.empty()) return;
  if (entry == Entry::In) {
    app.queue = &existing_queue(state, app.queue_path);
    app.queue->apps.emplace_hint(app.queue->apps.end(), app.id, &app);
    open_accounts(app);
    if (state.meters) metering::admit(state, app);
  }
  for (Usage* account : app.accounts) account->apps += sign_of(entry);
  for (const auto& [id, pod] : app.pods) charge_accounts(*pod, sign_of(entry));
  if (entry == Entry::Out) {
    close_accounts(app);
    app.queue->apps.erase(app.id);
    app.queue = nullptr;
  }
}

void link_pod(State& state, Pod& pod, Entry entry) {
  use_shape(state, pod, entry);
  if (pod.is_foreign()) return;
  if (entry == Entry::In) {
    pod.app = &retirement::whole_app(state, pod.app_id);
    pod.place_in_app = pod.app->pods.emplace_hint(pod.app->pods.end(), pod.id, &pod);
  } else {
    pod.app->pods.erase(pod.place_in_app);
    pod.app = nullptr;
  }
}

void use_shape(State& state, Pod& pod, Entry entry) {
  if (entry == Entry::In) {
    pod.shape = &existing(state.shapes, pod.shape_id, "shape");
    if (++pod.shape->live_pods == 1) check_size(pod.request());
    return;
  }
  if (--pod.shape->live_pods == 0) state.shapes.erase(pod.shape_id);
  pod.shape = nullptr;
}

void count_pod(State& state, Pod& pod, Entry entry) {
  if (pod.is_foreign()) return;
  App& app = *pod.app;
  const std::size_t index = index_of(pod.state);
  if (!pod.spec.placeholder) {
    state.real_pods.by_state[index] += sign_of(entry);
    app.real.by_state[index] += sign_of(entry);
    return;
  }
  // Placeholders decide whether an Accepted application holds a slot.
  count_app(state, app, Entry::Out);
  state.placeholders.by_state[index] += sign_of(entry);
  app.placeholders.by_state[index] += sign_of(entry);
  count_app(state, app, Entry::In);
}

void charge_pod(State& state, Pod& pod, Entry entry) {
  const int sign = sign_of(entry);
  if (!pod.is_foreign()) charge_accounts(pod, sign);
  if (!is_holding(pod.state)) {
    ROTA_CHECK(!pod.is_foreign(), "a foreign pod must hold a node");
    charge_pending(pod, sign);
    return;
  }
  if (entry == Entry::In) pod.node = &existing(state.nodes, pod.node_id, "node");
  list_holder(*pod.node, pod, entry);
  if (pod.is_foreign()) {
    pod.node->occupied.add(pod.request(), sign);
  } else {
    pod.node->allocated.add(pod.request(), sign);
    (pod.spec.placeholder ? pod.app->placeholder_allocated : pod.app->allocated).add(pod.request(), sign);
  }
  if (entry == Entry::Out) pod.node = nullptr;
}

void book_reservation(State& state, Pod& pod, Entry entry) {
  if (pod.reserved_node_id == NodeId::None) return;
  if (pod.group != nullptr) pod.group->reserving += sign_of(entry);
  if (entry == Entry::In) {
    pod.reserved_node = &existing(state.nodes, pod.reserved_node_id, "node");
    std::vector<const Pod*>& reserved = pod.reserved_node->reserved;
    reserved.insert(std::ranges::lower_bound(reserved, pod.id, {}, &Pod::id), &pod);
  } else {
    std::erase(pod.reserved_node->reserved, &pod);
    pod.reserved_node = nullptr;
  }
}

void book_group(State& state, PodGroup& group, Entry entry) {
  for (const RoomHold& hold : group.holds) book_hold(state, group, hold, entry);
  if (entry == Entry::Out) {
    state.groups_by_key.erase(group.spec->key);
    return;
  }
  const bool is_new = state.groups_by_key.emplace(group.spec->key, &group).second;
  ROTA_CHECK(is_new, "two groups have the key " + group.spec->key);
}

void book_hold(State& state, PodGroup& group, const RoomHold& hold, Entry entry) {
  check_size(hold.request);
  group.held.add(hold.request, sign_of(entry));
  const auto node = state.nodes.find(hold.node);
  if (node == state.nodes.end()) return;
  Resources& held = node->second.held[group.id];
  held.add(hold.request, sign_of(entry));
  if (held.empty()) node->second.held.erase(group.id);
}

void book_member(State& state, Pod& pod, Entry entry) {
  if (pod.group_id == GroupId::None) return;
  if (entry == Entry::In) {
    pod.group = &existing(state.groups, pod.group_id, "group");
    pod.group->pods.emplace_hint(pod.group->pods.end(), pod.id, &pod);
  }
  count_member(pod, entry);
  if (pod.reserved_node != nullptr) pod.group->reserving += sign_of(entry);
  if (entry == Entry::Out) std::exchange(pod.group, nullptr)->pods.erase(pod.id);
}

void count_member(Pod& pod, Entry entry) {
  if (pod.group == nullptr) return;
  const auto count = [sign = sign_of(entry)](bool counts, std::int64_t& members) { members += counts ? sign : 0; };
  count(is_live(pod.state), pod.group->live);
  count(pod.state == PodState::Pending, pod.group->pending);
  count(pod.state == PodState::Pending && pod.pick != Pick::None, pod.group->picked);
  count(is_standing(pod.state), pod.group->standing);
  count(pod.state == PodState::Succeeded, pod.group->succeeded);
}

void set_holder(const State& state, Queue& leaf, Shared<Holder> holder) {
  if (leaf.holder && leaf.holder->pod != holder->pod) leaf.last_holder_left = state.seq;
  leaf.holder = std::move(holder);
}

}  // namespace rota::books
