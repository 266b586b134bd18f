#include "tools/http/app_routes.h"

#include <algorithm>

#include "replay/chronicle/name_pattern.h"
#include "replay/log/definitions.h"
#include "replay/log/work_search.h"
#include "replay/views/timeline.h"
#include "replay/views/units.h"
#include "tools/http/log_service.h"
#include "tools/http/lookups.h"

namespace rota {
namespace {

struct Page {
  explicit Page(const Call& call)
      : offset(call.number("offset").value_or(0)), limit(call.number("limit").value_or(kDefaultLength)) {}

  static constexpr std::uint64_t kDefaultLength = 100;
  std::size_t offset;
  std::size_t limit;
};

template <typename WriteRows>
std::string page_json(std::size_t total, WriteRows write_rows) {
  return json_object([&](JsonWriter& json) {
    write_rows(json.key("applications").begin_array());
    json.end_array().field("total", total);
  });
}

// A brief has no namespace, so those that pass the other filters are decoded.
AppList apps_in_namespace(const State& state, const AppFilter& wanted, std::string_view name_space) {
  if (name_space.empty()) return AppList(state, wanted);
  std::vector<AppId> ids;
  AppList(state, wanted).for_each([&](const App& app) {
    if (app.spec->name_space == name_space) ids.push_back(app.id);
  });
  return AppList(state, [&ids](const AppBrief& app) { return std::ranges::binary_search(ids, app.id); });
}

std::string newest_first_json(const Call& call, const State& state) {
  const Page page(call);
  const auto is_shown = [&, wanted = list_filter(call)](const AppBrief& app) {
    return call.scope().sees(app) && wanted(app);
  };
  AppList apps = apps_in_namespace(state, is_shown, call.text("namespace"));
  const std::size_t total = apps.size();
  apps.reverse();
  apps.cut(page.offset, page.limit);
  return page_json(total, [&, viewer = viewer_of(call)](JsonWriter& json) {
    AppWriter writer(json, state, viewer);
    apps.for_each([&](const App& app) {
      json.begin_object();
      writer.write_members(app, AppDetail::Row);
      json.end_object();
    });
  });
}

AppBrief brief_of_expired(const FoundWork& work) {
  return {.id = work.instance,
          .name = work.id,
          .queue_path = work.queue,
          .user = work.user,
          .state = AppState::Expired,
          .outcome = work.outcome};
}

void write_expired(JsonWriter& json, const FoundWork& work) {
  json.field("applicationID", work.id)
      .field("instance", static_cast<Seq>(work.instance))
      .field("partition", kPartitionName)
      .field("queueName", work.queue)
      .field("applicationState", name_of(AppState::Expired))
      .field_if_set("knownAs", work.known_as)
      .field_if_set("namespace", work.name_space)
      .field_if_set("user", work.user)
      .field("submissionTime", unix_nanoseconds(work.submitted));
  if (work.finished) json.field("finishedTime", unix_nanoseconds(*work.finished));
  json.key("outcome");
  work.outcome ? json.value(name_of(*work.outcome)) : json.null();
}

// The log is searched between two looks at the state, so that nobody waits for it.
WorkFound search_apps(const Call& call, LogService& log) {
  const Page page(call);
  const AppFilter wanted = list_filter(call);
  const std::string_view name_space = call.text("namespace");
  Seq until = 0;
  std::vector<AppId> unwanted;  // Of those that have not expired.
  log.look(call, [&](const Scene& scene) {
    until = scene.state.seq;
    for_each_brief(scene.state, [&](const AppBrief& app) {
      if (!wanted(app)) unwanted.push_back(app.id);
    });
  });
  std::ranges::sort(unwanted);
  WorkQuery query{.words = call.text("search"), .until = until, .scope = call.scope()};
  query.wanted = [&](const FoundWork& work) {
    return (name_space.empty() || work.name_space == name_space) &&
           (work.expired_at ? wanted(brief_of_expired(work)) : !std::ranges::binary_search(unwanted, work.instance));
  };
  query.offset = page.offset;
  query.limit = page.limit;
  query.with_users_and_queues = true;
  return log.source().read_what_is_at_hand([&query](const LogReader& reader) { return find_work(reader, query); });
}

std::string found_json(const Call& call, const State& state, const WorkFound& found) {
  return page_json(found.total, [&, viewer = viewer_of(call)](JsonWriter& json) {
    AppWriter writer(json, state, viewer);
    for (const FoundWork& work : found.page) {
      const std::shared_ptr<const App> app = recall_app(state, work.instance);
      if (app != nullptr && !viewer.scope.sees(*app)) continue;  // It has been moved since the search.
      json.begin_object();
      app != nullptr ? writer.write_members(*app, AppDetail::Row) : write_expired(json, work);
      if (work.matched != work.id) json.field_if_set("match", work.matched);
      json.end_object();
    }
  });
}

// The end of the last frame before the application expired. Unset unless it did so by `until`.
std::optional<Seq> last_seq_of(const LogReader& log, AppId instance, Seq until) {
  const Shared<AppSpec> spec = static_cast<Seq>(instance) <= until ? Definitions(log).app(instance) : Shared<AppSpec>();
  if (!spec) return std::nullopt;
  const auto expires = [instance](const Event& event) {
    const auto* const move = std::get_if<AppMoved>(&event);
    return move != nullptr && move->app == instance && move->to == AppState::Expired;
  };
  FrameStream frames = log.frames_of_app(spec->id);
  for (auto frame = frames.next(); frame && frame->first_seq <= until; frame = frames.next()) {
    if (std::ranges::any_of(frame->events, expires)) return frame->first_seq - 1;
  }
  return std::nullopt;
}

// An expired application is taken from the last state that had it.
void look_at_instance(const Call& call, LogService& log, const std::function<void(const Scene&, const App&)>& at_app) {
  const AppId instance{whole_number("instance", call.part("instance"))};
  std::optional<Seq> missing_at;
  log.look(call, [&](const Scene& scene) {
    if (find_brief(scene.state, instance)) return at_app(scene, *named_app(call, scene));
    missing_at = scene.state.seq;
  });
  if (!missing_at) return;
  const std::optional<Seq> last =
      log.source().read([&](const LogReader& reader) { return last_seq_of(reader, instance, *missing_at); });
  if (!last) throw unknown_app();
  log.look_at(call, *last, [&](const Scene& scene) {
    App expired{AppRecord(*named_app(call, scene))};
    expired.state = AppState::Expired;
    at_app(scene, expired);
  });
}

}  // namespace

HttpResponse app_list(const Call& call, LogService& log) {
  const std::optional<WorkFound> found =
      NamePattern(call.text("search")).empty() ? std::nullopt : std::optional(search_apps(call, log));
  std::string text;
  log.look(call, [&](const Scene& scene) {
    text = found ? found_json(call, scene.state, *found) : newest_first_json(call, scene.state);
  });
  return json_response(std::move(text));
}

HttpResponse app_by_instance(const Call& call, LogService& log) {
  const AppDetail detail = call.query().contains("brief") ? AppDetail::Brief : AppDetail::Whole;
  std::string text;
  look_at_instance(call, log, [&](const Scene& scene, const App& app) {
    text = app_json(scene.state, app, viewer_of(call), detail);
  });
  return json_response(std::move(text));
}

HttpResponse app_timeline(const Call& call, LogService& log) {
  const Page page(call);
  std::optional<Timeline> timeline;
  look_at_instance(call, log, [&](const Scene& scene, const App& app) {
    timeline.emplace(scene.state, app, scene.now, page.offset, page.limit, scene.scope);
  });
  return json_response(
      log.source().read([&](const LogReader& reader) { return Timeline(*timeline).json_from(reader); }));
}

}  // namespace rota
