#include "replay/log/indexer.h"

#include <spdlog/spdlog.h>

#include <boost/crc.hpp>

#include "engine/model/overloaded.h"
#include "engine/projector/all_apps.h"
#include "storage/log_files.h"

namespace rota {
namespace {

std::uint32_t checksum(std::initializer_list<std::string_view> parts) {
  boost::crc_32_type crc;
  for (const std::string_view part : parts) crc.process_bytes(part.data(), part.size());
  return crc.checksum();
}

}  // namespace

std::uint32_t app_index_key(std::string_view id) { return checksum({"app ", id}); }

std::uint32_t pod_index_key(std::string_view name_space, std::string_view name) {
  return checksum({"pod ", name_space, "/", name});
}

std::uint32_t commands_index_key() { return checksum({"commands"}); }

void warn_of_bad_segment(const LogView& view, Seq end, const StorageError& error) {
  const std::filesystem::path path = index_segment_path(view.directory, end);
  if (!has_log_file(view, path)) return;
  spdlog::warn("{} cannot be used ({}); reading the log instead", name_log_file(view, path), error.what());
}

Indexer::Indexer(const State& state) {
  apps_.reserve(number_of_apps(state));
  for_each_brief(state, [this](const AppBrief& app) { apps_.emplace(app.id, app_index_key(app.name)); });
  pods_.reserve(state.pods.size());
  for (const auto& [id, pod] : state.pods) {
    if (const auto app = apps_.find(pod.app_id); app != apps_.end()) pods_.emplace(id, app->second);
  }
  for (const auto& [id, group] : state.groups) {
    if (const auto app = apps_.find(group.app); app != apps_.end()) groups_.emplace(id, app->second);
  }
  for (const auto& [path, queue] : state.queues) note_holder(path, queue.holder);
  for (const ClaimRelease& release : state.claim_releases) claim_releases_.emplace(release.id, release.pod);
}

void Indexer::note_member(PodId pod, GroupId group) {
  if (group == GroupId::None) return;
  if (const auto key = pods_.find(pod); key != pods_.end()) groups_[group] = key->second;
}

void Indexer::note_holder(const std::string& leaf, const Shared<Holder>& holder) {
  if (!holder) {
    holders_.erase(leaf);
    return;
  }
  holders_[leaf] = holder->pod;
  present_holders_.insert(holder->pod);
}

void Indexer::add_entries(const Frame& frame, std::vector<IndexEntry>& entries) {
  mentioned_.clear();
  Seq seq = frame.first_seq;
  for (const Event& event : frame.events) note(seq++, event);
  for (const std::uint32_t key : mentioned_) entries.push_back({key, frame.first_seq});
}

template <typename Id>
void Indexer::mention(const Keys<Id>& keys, Id id) {
  if (const auto found = keys.find(id); found != keys.end()) mentioned_.insert(found->second);
}

void Indexer::note(Seq seq, const Event& event) {
  const Overloaded note_event{
      [&](const AppSubmitted& submitted) { mentioned_.insert(apps_[AppId{seq}] = app_index_key(submitted.spec->id)); },
      [&](const AppMoved& moved) {
        mention(apps_, moved.app);
        if (moved.to == AppState::Expired) apps_.erase(moved.app);
      },
      [&](const PodAdded& added) {
        mention(apps_, added.app);
        if (const auto app = apps_.find(added.app); app != apps_.end()) pods_.emplace(PodId{seq}, app->second);
        note_member(PodId{seq}, added.group);
        mentioned_.insert(pod_index_key(added.spec.name_space, added.spec.name));
      },
      [&](const ForeignPodAdded& foreign) {
        mentioned_.insert(pod_index_key(foreign.spec.name_space, foreign.spec.name));
      },
      [&](const PodDoomed& doomed) {
        mention(pods_, doomed.pod);
        mention(pods_, doomed.doom->beneficiary);
      },
      [&](const PodForgotten& forgotten) {
        mention(pods_, forgotten.pod);
        pods_.erase(forgotten.pod);
      },
      [&](const OneOf<AppRegrouped, WaitingSet, GangMoved, GangBroken, GangDeadlineSet, PlaceholderOrdered,
                      AppPlaced> auto& each) { mention(apps_, each.app); },
      [&](const OneOf<PodUpdated, LimitLowered, RunTimeReset, PodOverdue, ReservationSet, VolumePlanSet, PodPicked,
                      DevicePlanSet> auto& each) { mention(pods_, each.pod); },
      [&](const PodMoved& moved) {
        mention(pods_, moved.pod);
        present_holders_.erase(moved.pod);
      },
      [&](const ClaimReleaseOrdered& ordered) { mention(pods_, claim_releases_[seq] = ordered.release->pod); },
      [&](const ClaimReleased& released) {
        mention(pods_, claim_releases_[released.release]);
        claim_releases_.erase(released.release);
      },
      [&](const HolderSet& set) {
        if (present_holders_.erase(holders_[set.queue]) > 0) mention(pods_, holders_[set.queue]);
        mention(pods_, set.holder->pod);
        note_holder(set.queue, set.holder);
      },
      [&](const PodJoined& joined) {
        mention(pods_, joined.pod);
        note_member(joined.pod, joined.group);
      },
      [&](const OneOf<GroupTermsSet, RoomHoldSet, BindsWithheld, GroupClockSet> auto& each) {
        mention(groups_, each.group);
      },
      [&](const GroupRemoved& removed) { groups_.erase(removed.group); },
      [&](const QueueRemoved& removed) { holders_.erase(removed.path); },
      [&](const OneOf<CommandGiven, CommandLapsed> auto& each) {
        mention(apps_, each.app);
        mentioned_.insert(commands_index_key());
      },
      [](const OneOf<SchedulerAttached, Gap, Away, ConfigAccepted, ConfigRefused, QueueDefined, QuotaDeadlineSet,
                     NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, GroupDefined, BudgetMarked> auto&) {},
  };
  std::visit(note_event, event);
}

}  // namespace rota
