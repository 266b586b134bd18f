#include "replay/audit/journeys.h"

namespace rota::audit {

void Journeys::add(Seq seq, const Transition& transition) {
  const Subject& subject = transition.subject;
  if (subject.pod == nullptr) {
    add(apps_, static_cast<Seq>(subject.instance), subject.queue, transition,
        transition.to == name_of(AppState::Expired));
  } else if (const PodMoved* move = transition.move) {
    add(pods_, static_cast<Seq>(move->pod), subject.application, transition, !is_live(move->to));
  } else {
    add(pods_, seq, subject.application, transition, false);
  }
}

void Journeys::add(Travellers& travellers, Seq id, std::string_view owner, const Transition& transition,
                   bool is_last) const {
  if (!travellers.kept.contains(id) && travellers.kept.size() >= limit_) {
    if (travellers.under_way.insert(id).second) ++travellers.left_out;
    if (is_last) travellers.under_way.erase(id);
    return;
  }
  Journey& journey = travellers.kept[id];
  if (journey.transitions++ == 0) {
    journey.name = transition.id();
    journey.from = transition.from;
  }
  journey.owner = owner;
  journey.to = transition.to;
  journey.node = transition.node;
}

Table Journeys::of_apps() const {
  Table table{"applications", "Applications", {"application", "queue", "from", "to", "transitions"}};
  for (const auto& [id, each] : apps_.kept)
    table.rows.push_back({each.name, each.owner, each.from, each.to, each.transitions});
  table.left_out = apps_.left_out;
  return table;
}

Table Journeys::of_pods() const {
  Table table{"pods", "Pods", {"pod", "application", "from", "to", "transitions", "node"}};
  for (const auto& [id, each] : pods_.kept)
    table.rows.push_back({each.name, each.owner, each.from, each.to, each.transitions, each.node});
  table.left_out = pods_.left_out;
  return table;
}

}  // namespace rota::audit
