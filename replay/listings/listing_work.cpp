#include "replay/listings/listing_work.h"

#include <algorithm>

#include "replay/views/waiting.h"

namespace rota::audit {

std::string cause_of_wait(const Viewpoint& at, const App& app) {
  // Pods that wait for their gang only point at the cause, which its placeholders have.
  const auto cause = std::ranges::min_element(app.waiting, {}, [](const Waiting& each) {
    return std::pair(each.obstacle->reason == WaitReason::Gang, each.since);
  });
  return cause == app.waiting.end() ? "" : waiting_message(at.state, at.scope(), app, *cause);
}

void offer_work_names(const Viewpoint& at, NearMatches& matches) {
  for_each_work_name(at.log, query_for(at), [&](std::string_view name, bool is_of_pod) {
    matches.offer(name);
    if (is_of_pod) matches.offer(name.substr(name.find('/') + 1), name);
  });
}

WorkQuery query_for(const Viewpoint& at) {
  return {.words = at.selection.name, .until = at.state.seq, .scope = at.scope(), .progress = [&at](Seq seq) {
            at.output.progress(seq, at.state.seq);
          }};
}

}  // namespace rota::audit
