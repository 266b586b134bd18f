#include "tools/http/lookups.h"

#include <algorithm>

#include "engine/objects/names.h"
#include "engine/objects/text.h"
#include "replay/views/app_filters.h"
#include "replay/views/units.h"

namespace rota {

Viewer viewer_of(const Call& call) { return {call.scope(), call.command_scope()}; }

void require_partition(const Call& call) {
  if (call.has_part("partition") && call.part("partition") != kPartitionName)
    throw HttpError(404, "Partition not found");
}

std::string queue_path_from(std::string_view text) {
  if (std::ranges::all_of(split(text, '.'), is_queue_name)) return lower_case(text);
  throw HttpError(400, "invalid queue name: each part of a path has 1 to 64 letters, digits or any of _ : # / @ -");
}

const Queue& named_queue(const Call& call, const Scene& scene) {
  const Queue* queue = scene.state.find_queue(queue_path_from(call.part("queue")));
  if (queue == nullptr || !scene.scope.sees(*queue)) throw HttpError(404, "Queue not found");
  return *queue;
}

std::shared_ptr<const App> named_app(const Call& call, const Scene& scene) {
  const State& state = scene.state;
  const std::string_view name = call.part("application");
  const Queue* const leaf = call.has_part("queue") ? &named_queue(call, scene) : nullptr;
  std::shared_ptr<const App> app;
  if (call.has_part("instance")) {
    app = recall_app(state, AppId{whole_number("instance", call.part("instance"))});
  } else if (leaf == nullptr && scene.scope.is_everything()) {
    app = recall_app(state, name);
  } else {
    AppId newest = AppId::None;
    for_each_brief(state, [&](const AppBrief& each) {
      if (each.name != name || (leaf != nullptr && each.queue_path != leaf->path())) return;
      if (scene.scope.sees(each)) newest = std::max(newest, each.id);
    });
    app = recall_app(state, newest);
  }
  if (app == nullptr || !scene.scope.sees(*app)) throw unknown_app();
  return app;
}

HttpError unknown_app() { return {404, "Application not found"}; }

AppFilter active_filter(const Call& call) {
  const std::string_view name = call.text("status");
  const std::optional<AppState> state = named_in_any_case<AppState>(name);
  if (name.empty() || (state && !is_finished(*state))) return state_filter(name.empty() ? "unfinished" : name);
  throw HttpError(400, "\"status\" must be new, accepted, starting, running, completing, failing or resuming");
}

AppFilter list_filter(const Call& call) {
  return [in_state = state_filter(call.text("state")), has_reason = reason_filter(call.text("reason")),
          queue = call.text("queue").empty() ? "" : queue_path_from(call.text("queue")),
          user = call.text("user")](const AppBrief& app) {
    return (queue.empty() || is_in_subtree(app.queue_path, queue)) && (user.empty() || app.user == user) &&
           in_state(app) && has_reason(app);
  };
}

bool is_account_name(LimitScope scope, std::string_view name) {
  return scope == LimitScope::User ? is_user_name(name) : is_group_name(name) || name == kWildcard;
}

}  // namespace rota
