#include "replay/log/work_search.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/model/overloaded.h"
#include "replay/chronicle/name_pattern.h"
#include "replay/chronicle/names.h"
#include "replay/log/chronicle.h"

namespace rota {
namespace {

using chronicle::ExpiryRecord;
using chronicle::NameRecord;
using chronicle::Passage;
using chronicle::WorkRecord;

std::vector<Passage> passages_of_names(const LogReader& log, const WorkQuery& query) {
  std::vector<Passage> passages =
      chronicle::read_passages(log, chronicle::kNamesSection, 0, query.until, query.progress);
  if (log.info().base_seq > 0) passages.insert(passages.begin(), chronicle::names_in_base(log));
  return passages;
}

WorkRecord unpack_work(std::string_view bytes) { return chronicle::Unpacker(bytes).take<WorkRecord>(); }

struct NameMatch {
  Likeness likeness{};
  std::string_view name;
  PodId pod{};

  // Of equals, a name of the work goes before a pod's, and a later pod before an earlier one.
  void improve(std::optional<NameMatch>& best) const {
    const bool is_later_pod = best && likeness == best->likeness && best->pod != PodId::None;
    if (!best || likeness < best->likeness || is_later_pod) best = *this;
  }
};

// An application can move, so whether its queue matches, or is in the scope, is known only at the end.
struct Candidate {
  std::string_view work;  // Its latest WorkRecord.
  Seq expired_at = 0;
  std::optional<NameMatch> best;
  std::optional<NameMatch> best_of_own;  // Leaving out what only others' pods tell.
};

class WorkSearch {
 public:
  explicit WorkSearch(const WorkQuery& query) : query_(query), pattern_(query.words) {}

  // Its text must outlive the search.
  void read(const Passage& passage) {
    // One pass over the bytes spares most passages a comparison of each name.
    const bool may_match = pattern_.occurs_in(*passage.text);
    if (!may_match && candidates_.empty()) return;
    boost::unordered_flat_map<AppId, std::string_view> described;
    const Overloaded visit{[&](const WorkRecord& work, std::string_view bytes) {
                             const AppId app = work.app.instance;
                             if (may_match) described[app] = bytes;
                             if (work.seq <= passage.after) return;
                             if (const auto known = candidates_.find(app); known != candidates_.end())
                               known->second.work = bytes;
                             if (!may_match) return;
                             if (const std::optional<NameMatch> match = match_of(work.app))
                               note(app, bytes, *match, true);
                             if (match_of_user_or_queue(work.app)) candidates_[app].work = bytes;
                           },
                           [&](const NameRecord& name) {
                             if (!may_match || name.seq <= passage.after) return;
                             const bool is_own = !name.owner.empty() && name.owner == query_.scope.member();
                             if (const auto match = match_of(name))
                               note(name.app, described.at(name.app), *match, is_own);
                           },
                           [&](const ExpiryRecord& expiry) {
                             if (const auto known = candidates_.find(expiry.app); known != candidates_.end()) {
                               known->second.expired_at = expiry.seq;
                             }
                           }};
    chronicle::read_names(*passage.text, passage.last, visit);
  }

  WorkFound result() const {
    std::vector<std::pair<Likeness, AppId>> ranked;
    for (const auto& [app, candidate] : candidates_) {
      const std::optional<FoundWork> found = as_seen(candidate);
      if (found && (!query_.wanted || query_.wanted(*found))) ranked.emplace_back(found->likeness, app);
    }
    std::ranges::sort(ranked, [](const auto& one, const auto& other) {
      return std::tie(one.first, other.second) < std::tie(other.first, one.second);
    });
    WorkFound found{.total = ranked.size()};
    for (std::size_t index = query_.offset; index < ranked.size() && found.page.size() < query_.limit; ++index) {
      found.page.push_back(*as_seen(candidates_.at(ranked[index].second)));
    }
    return found;
  }

 private:
  std::optional<NameMatch> compare(std::string_view name, Likeness if_equal) const {
    if (!pattern_.occurs_in(name)) return std::nullopt;
    return NameMatch{!pattern_.empty() && pattern_.equals(name) ? if_equal : Likeness::Part, name};
  }

  std::optional<NameMatch> match_of(const chronicle::Party& app) const {
    if (query_.only_pods) return std::nullopt;
    std::optional<NameMatch> best = compare(app.id, app.id == pattern_.words() ? Likeness::Id : Likeness::IdInAnyCase);
    if (const auto match = compare(app.known_as, Likeness::Name)) match->improve(best);
    return best;
  }

  std::optional<NameMatch> match_of_user_or_queue(const chronicle::Party& app) const {
    if (!query_.with_users_and_queues || query_.least < Likeness::Part) return std::nullopt;
    const std::optional<NameMatch> user = compare(app.user, Likeness::Part);
    return user ? user : compare(app.queue, Likeness::Part);
  }

  std::optional<NameMatch> match_of(const NameRecord& record) const {
    if (record.pod == PodId::None) return query_.only_pods ? std::nullopt : compare(record.name, Likeness::Name);
    const std::size_t start = is_qualified_ ? 0 : record.name.find('/') + 1;
    const std::optional<NameMatch> match = compare(record.name.substr(start), Likeness::Name);
    return match ? std::optional(NameMatch{match->likeness, record.name, record.pod}) : std::nullopt;
  }

  void note(AppId app, std::string_view work, const NameMatch& match, bool is_own) {
    if (match.likeness > query_.least) return;
    Candidate& candidate = candidates_[app];
    candidate.work = work;
    match.improve(candidate.best);
    if (is_own) match.improve(candidate.best_of_own);
  }

  std::optional<FoundWork> as_seen(const Candidate& candidate) const {
    const WorkRecord work = unpack_work(candidate.work);
    const chronicle::Party& app = work.app;
    std::optional<NameMatch> match = query_.scope.covers(app.queue) ? candidate.best : candidate.best_of_own;
    if (!match) match = match_of_user_or_queue(app);
    if (!match || !app.is_seen_by(query_.scope)) return std::nullopt;
    return FoundWork{.instance = app.instance,
                     .id = std::string(app.id),
                     .known_as = std::string(app.known_as),
                     .name_space = std::string(work.name_space),
                     .user = std::string(app.user),
                     .queue = std::string(app.queue),
                     .submitted = work.submitted,
                     .finished = work.finished,
                     .outcome = work.outcome,
                     .expired_at = candidate.expired_at > 0 ? std::optional(candidate.expired_at) : std::nullopt,
                     .likeness = match->likeness,
                     .matched = std::string(match->name),
                     .pod = match->pod};
  }

  const WorkQuery& query_;
  NamePattern pattern_;
  bool is_qualified_ = pattern_.words().find('/') != std::string::npos;
  boost::unordered_flat_map<AppId, Candidate> candidates_;
};

}  // namespace

WorkFound find_work(const LogReader& log, const WorkQuery& query) {
  WorkSearch search(query);
  const std::vector<Passage> passages = passages_of_names(log, query);
  for (const Passage& passage : passages) search.read(passage);
  return search.result();
}

void for_each_work_name(const LogReader& log, const WorkQuery& query,
                        const std::function<void(std::string_view name, bool is_of_pod)>& visit) {
  for (const Passage& passage : passages_of_names(log, query)) {
    boost::unordered_flat_map<AppId, chronicle::Party> apps;
    const Overloaded visit_record{
        [&](const WorkRecord& work, std::string_view /*bytes*/) {
          apps[work.app.instance] = work.app;
          if (work.seq <= passage.after || !work.app.is_seen_by(query.scope)) return;
          visit(work.app.id, false);
          if (!work.app.known_as.empty()) visit(work.app.known_as, false);
        },
        [&](const NameRecord& name) {
          if (name.seq <= passage.after || !apps.at(name.app).shows_pod_to(query.scope, name.owner)) return;
          visit(name.name, name.pod != PodId::None);
        },
        [](const ExpiryRecord& /*expiry*/) {}};
    chronicle::read_names(*passage.text, passage.last, visit_record);
  }
}

}  // namespace rota
