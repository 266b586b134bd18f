#pragma once

#include "replay/views/apps.h"
#include "tools/http/call.h"
#include "tools/http/scene.h"

// What the parts of a path and its parameters name. Each throws HttpError: 400 if the name is malformed, 404 if there
// is no such thing within the scope.

namespace rota {

Viewer viewer_of(const Call& call);

// Passes a route that names no partition.
void require_partition(const Call& call);

// In lower case.
std::string queue_path_from(std::string_view text);
const Queue& named_queue(const Call& call, const Scene& scene);
// That instance; or the newest of that id, in the queue if the route names one.
std::shared_ptr<const App> named_app(const Call& call, const Scene& scene);
HttpError unknown_app();

// From `?status=`: the unfinished applications in that state, or all of them.
AppFilter active_filter(const Call& call);
// From `?state=`, `?reason=`, `?queue=` and `?user=`, whatever the scope.
AppFilter list_filter(const Call& call);

bool is_account_name(LimitScope scope, std::string_view name);

}  // namespace rota
