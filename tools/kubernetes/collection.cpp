#include "tools/kubernetes/collection.h"

#include <fmt/core.h>

#include <iterator>

#include "engine/objects/text.h"
#include "tools/kubernetes/line_splitter.h"

namespace rota {
namespace {

constexpr int kPageSize = 500;
// The server gives up on a request after a minute.
constexpr Duration kListTimeout = std::chrono::seconds(65);
constexpr Duration kWatchGrace = std::chrono::seconds(5);

std::vector<std::string_view> api_versions_of(Kind kind) {
  if (kind == Kind::KubernetesGroup) return {traits_of(kind).version, "v1alpha3", "v1alpha2"};
  if (kind == Kind::DeviceTaintRule) return {"v1", "v1beta2", traits_of(kind).version};
  return {traits_of(kind).version};
}

std::vector<std::string> collection_paths(Kind kind, std::string_view home_namespace) {
  const KindTraits& traits = traits_of(kind);
  const std::string api = traits.group.empty() ? "/api" : fmt::format("/apis/{}", traits.group);
  const std::string within =
      traits.scope == KindTraits::Scope::Home ? "/namespaces/" + url_escaped(home_namespace) : "";
  std::vector<std::string> paths;
  for (const std::string_view version : api_versions_of(kind)) {
    paths.push_back(fmt::format("{}/{}{}/{}", api, version, within, traits.resource));
  }
  return paths;
}

std::string page_query(std::string_view token) {
  return fmt::format("?limit={}{}{}", kPageSize, token.empty() ? "" : "&continue=", url_escaped(token));
}

// The server writes a list's metadata before its items, but for custom resources. Empty if the start does not tell.
std::string token_at_start(std::string_view page) {
  const std::size_t items = page.find(R"("items":)");
  if (items == std::string_view::npos) return {};
  return parse_reply(fmt::format(R"({}"items":[]}})", page.substr(0, items)))["metadata"]["continue"].text;
}

// A cluster may keep very many Jobs, each with labels of its own, and nothing reads those.
void drop_unread_metadata(Object& object) {
  if (kind_of(object) != Kind::Job) return;
  Metadata& meta = metadata_of(object);
  meta.labels = meta.annotations = {};
  meta.owners = {};
}

}  // namespace

std::optional<std::uint64_t> version_number(std::string_view version) { return parse_integer<std::uint64_t>(version); }

Collection::Collection(Kind kind, std::string_view home_namespace, ApiClient& client)
    : kind_(kind), paths_(collection_paths(kind, home_namespace)), path_(paths_.front()), client_(client) {}

ApiReply Collection::list_more(ListPage& page) {
  ListPage next;
  ApiReply reply;
  if (page.continue_token.empty()) {
    for (const std::string& path : paths_) {
      path_ = path;
      reply = get_page(page_query(""), next);
      if (reply.status != 404) break;
    }
  } else {
    reply = get_page(page_query(page.continue_token), next);
  }
  if (!reply.ok()) return reply;
  std::ranges::for_each(next.objects, drop_unread_metadata);
  std::ranges::move(next.objects, std::back_inserter(page.objects));
  if (page.continue_token.empty()) page.version = std::move(next.version);
  page.continue_token = std::move(next.continue_token);
  // The decoder's buffers have grown to the size of a page, and a watch needs far less.
  if (page.continue_token.empty()) decoder_ = ObjectDecoder();
  return reply;
}

// Asking for a version that is NotOlderThan ours would be answered from a cache, which lags for a quiet kind.
std::optional<std::uint64_t> Collection::present_version() {
  ListPage page;
  const ApiReply reply = client_.send({.path = path_ + "?limit=1", .timeout = kListTimeout});
  return read_page(reply, page).ok() ? version_number(page.version) : std::nullopt;
}

// The server fetches the next page while it still encodes this one.
ApiReply Collection::get_page(const std::string& query, ListPage& page) {
  const auto next_path = [this](std::string_view start) {
    const std::string token = token_at_start(start);
    return token.empty() ? token : path_ + page_query(token);
  };
  return read_page(client_.send_and_read_ahead({.path = path_ + query, .timeout = kListTimeout}, next_path), page);
}

ApiReply Collection::read_page(ApiReply reply, ListPage& page) {
  if (!reply.ok()) return reply;
  try {
    page = decoder_.decode_list(kind_, reply.body);
    if (page.version.empty()) reply.failure = "the reply is no list";
  } catch (const InputError& error) {
    reply.failure = error.what();
  }
  return reply;
}

ApiReply Collection::watch(const std::string& version, std::chrono::seconds timeout, const EventListener& listener) {
  const ApiRequest request{
      .path = fmt::format("{}?watch=true&resourceVersion={}&allowWatchBookmarks=true&timeoutSeconds={}", path_,
                          url_escaped(version), timeout.count()),
      .timeout = timeout + kWatchGrace};
  LineSplitter lines;
  std::optional<ApiReply> fault;
  const ApiReply reply = client_.stream(request, [&](std::string_view piece) {
    std::vector<WatchEvent> events;
    try {
      lines.feed(piece, [&](std::string_view line) {
        if (fault) return;
        WatchEvent event = decoder_.decode_watch_line(kind_, line);
        if (event.type == WatchEvent::Type::Error) {
          fault = {.status = event.status.code, .failure = "the watch ended with an error: " + event.status.message};
        } else {
          if (event.object) drop_unread_metadata(*event.object);
          events.push_back(std::move(event));
        }
      });
    } catch (const InputError& error) {
      // A resumed watch would send the same line again.
      fault = {.status = 410, .failure = error.what()};
    }
    const Duration patience = listener(std::move(events));
    return fault ? Duration::zero() : patience;
  });
  return fault.value_or(reply);
}

}  // namespace rota
