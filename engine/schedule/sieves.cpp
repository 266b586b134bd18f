#include "engine/schedule/sieves.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

namespace rota {
namespace {

// More would cost each step of a sweep more than they save.
constexpr std::size_t kMostBars = 32;

template <typename Key>
void unlist(std::unordered_map<Key, std::map<std::uint64_t, Sieve*>>& lists, Key key, const Sieve& sieve) {
  const auto list = lists.find(key);
  list->second.erase(sieve.serial);
  if (list->second.empty()) lists.erase(list);
}

bool keeps_out(const Sieve::Bar& bar, const Profile& profile) {
  return is_no_larger(bar.least.size, profile.size) && bar.least.negated_priority <= profile.negated_priority &&
         !profile.lengths.is_within(bar.allowance);
}

}  // namespace

// Which sizes have what a sieve waits for. It is valid until the next event.
class Sieves::Mesh {
 public:
  // `app` is that of one of the sieve's lanes.
  Mesh(Sieves& sieves, Sieve& sieve, const App& app) : sieves_(sieves), sieve_(sieve), app_(app) {}

  bool admits(const Profile::Size& size) {
    if (std::ranges::any_of(admitted_, [&size](const auto& known) { return is_no_larger(size, known); })) return true;
    if (std::ranges::any_of(refused_, [&size](const auto& known) { return is_no_larger(known, size); })) return false;
    const bool has_room = test(sieve_.berth.request_of(size));
    auto& known = has_room ? admitted_ : refused_;
    if (known.size() == kMostKnown) known.erase(known.begin());
    known.push_back(size);
    return has_room;
  }

 private:
  static constexpr std::size_t kMostKnown = 16;

  bool test(const Resources& request) {
    const Berth& berth = sieve_.berth;
    const Decisions& decisions = sieves_.decisions_;
    std::optional<Shortfall> limit;
    switch (berth.kind) {
      case Berth::Kind::EqualGangs:
        return true;
      case Berth::Kind::Room:
        if (!berth.reaches.empty() && !decisions.placer.has_room(*berth.reaches.front(), request)) return false;
        limit = decisions.settled.find_limit_in_the_way(app_, request, {.limits = LimitsMeant::QueueMaxima});
        break;
      case Berth::Kind::Headroom:
        limit = decisions.settled.find_limit_in_the_way(app_, request, {.only = berth.account});
        break;
      case Berth::Kind::Slot:
        limit = find_shortfall(app_, {}, {.only = berth.account});
        break;
    }
    if (limit) sieves_.await(sieve_, *limit->ceiling.usage);
    return !limit;
  }

  Sieves& sieves_;
  Sieve& sieve_;
  const App& app_;
  boost::container::small_vector<Profile::Size, kMostKnown> admitted_;
  boost::container::small_vector<Profile::Size, kMostKnown> refused_;
};

Sieves::Key Sieves::key_of(const Branch& leaf, const Berth& berth) {
  const Reach* reach = berth.reaches.empty() ? nullptr : berth.reaches.front().get();
  return {&leaf, berth.kind, berth.account, reach, berth.extended, berth.kin};
}

Sieve& Sieves::obtain(const Branch& leaf, Berth berth) {
  const auto [entry, is_new] = sieves_.try_emplace(key_of(leaf, berth));
  Sieve& sieve = entry->second;
  if (is_new) sieve.serial = ++last_serial_;
  // A gang that has a sieve to itself may have other members than before.
  if (!is_new && berth.reaches == sieve.berth.reaches && berth.members == sieve.berth.members &&
      berth.classes == sieve.berth.classes)
    return sieve;
  for (const auto& reach : sieve.berth.reaches) unlist<const Reach*>(by_reach_, reach.get(), sieve);
  sieve.berth = std::move(berth);
  for (const auto& reach : sieve.berth.reaches) by_reach_[reach.get()].emplace(sieve.serial, &sieve);
  if (!sieve.berth.classes.empty()) helped_from_afar_.emplace(sieve.serial, &sieve);
  return sieve;
}

void Sieves::drop(const Branch& leaf, Sieve& sieve) {
  stop_awaiting(sieve);
  due_.erase(sieve.serial);
  helped_from_afar_.erase(sieve.serial);
  for (const auto& reach : sieve.berth.reaches) unlist<const Reach*>(by_reach_, reach.get(), sieve);
  sieves_.erase(key_of(leaf, sieve.berth));
}

void Sieves::clear() {
  due_.clear();
  denied_.clear();
  helped_from_afar_.clear();
  by_reach_.clear();
  by_account_.clear();
  sieves_.clear();
}

void Sieves::moor(Lane& lane, Mooring mooring, const Setback& setback, const Denial* denial) {
  Sieve& sieve = obtain(*lane.leaf, std::move(mooring.berth));
  if (lane.sieve != &sieve) {
    unmoor(lane);
    lane.sieve = &sieve;
    ++sieve.lanes;
  }
  lane.size = mooring.size;
  if (mooring.gang_lengths) lane.shortest = *mooring.gang_lengths;
  just_moored_ = &lane;
  // The first may be waiting for room for one member.
  const Lane* first = sieve.index.first();
  if (mooring.deficit && (first == nullptr || !(first->rank() < lane.rank())))
    sieve.deficit = std::move(mooring.deficit);
  if (setback.needs_only_one || denial != nullptr) sieve.deficit.reset();
  if (setback.limit) await(sieve, *setback.limit->ceiling.usage);
  if (denial != nullptr) {
    note_denial(sieve, lane, *denial);
  } else if (sieve.berth.kind == Berth::Kind::EqualGangs) {
    sieve.is_sweeping = false;
  }
}

void Sieves::note_denial(Sieve& sieve, const Lane& lane, const Denial& denial) {
  sieve.denied_by = denial.by;
  denied_.emplace(sieve.serial, &sieve);
  const Berth& berth = sieve.berth;
  const Pod& pod = lane.head();
  if (lane.fit && decisions_.placer.heeds_other_pods(*lane.fit)) {
    helped_from_afar_.emplace(sieve.serial, &sieve);
    return;
  }
  if (!sieve.is_sweeping || !denial.is_general || sieve.bars.size() == kMostBars) return;
  if (berth.kind != Berth::Kind::EqualGangs) {
    if (pod.request().extended().size() > berth.extended.size()) return;
    if (denial.exempt_from && Mesh(*this, sieve, *pod.app).admits(berth.size_of(*denial.exempt_from))) return;
  }
  const Sieve::Bar bar{{.size = lane.size, .negated_priority = -std::int64_t{pod.priority()}}, denial.allowance};
  std::erase_if(sieve.bars, [&bar](const Sieve::Bar& each) {
    return each.allowance == bar.allowance && each.least.negated_priority == bar.least.negated_priority &&
           is_no_larger(bar.least.size, each.least.size);
  });
  sieve.bars.push_back(bar);
}

void Sieves::unmoor(Lane& lane) {
  if (lane.sieve == nullptr) return;
  Sieve& sieve = *std::exchange(lane.sieve, nullptr);
  if (lane.sifted) sieve.index.erase(std::exchange(lane.sifted, std::nullopt)->rank);
  if (--sieve.lanes == 0) return drop(*lane.leaf, sieve);
  if (sieve.scout == &lane) {
    make_due(sieve);
  } else if (sieve.berth.kind == Berth::Kind::EqualGangs) {
    // What it found out no longer speaks for the others.
    start_sweep(sieve);
  }
}

void Sieves::follow(Lane& lane) {
  Sieve& sieve = *lane.sieve;
  const bool is_open = lane.status == Lane::Status::Open;
  if (sieve.scout == &lane && !(lane.place && (*lane.place)->first == *sieve.swept_to)) make_due(sieve);

  const bool was_tried = std::exchange(just_moored_, nullptr) == &lane;
  std::optional<Lane::Sifted> now;
  // One that is tried in vain needs no new entry.
  if (!lane.asks.empty() && (!is_open || (lane.sifted && lane.sifted->rank == lane.rank()))) {
    const bool passes_anyway =
        lane.may_serve_drivers || lane.hold == Hold::Holder || lane.treatment != Treatment::Usual;
    now = {lane.rank(), {lane.size, passes_anyway ? Lengths() : lane.shortest, lane.rank().priority}};
  }
  if (now == lane.sifted) return;
  if (lane.sifted) sieve.index.erase(lane.sifted->rank);
  // The sweep may have passed the place to which it has moved.
  if (now && !is_open && !was_tried && sieve.is_sweeping && sieve.swept_to && now->rank <= *sieve.swept_to)
    start_sweep(sieve);
  lane.sifted = std::move(now);
  if (lane.sifted) sieve.index.add(lane.sifted->rank, lane.sifted->profile, lane);
}

void Sieves::await(Sieve& sieve, const Usage& account) {
  if (std::ranges::find(sieve.awaited_accounts, &account) != sieve.awaited_accounts.end()) return;
  sieve.awaited_accounts.push_back(&account);
  by_account_[&account].emplace(sieve.serial, &sieve);
}

void Sieves::stop_awaiting(Sieve& sieve) {
  for (const Usage* account : sieve.awaited_accounts) unlist(by_account_, account, sieve);
  sieve.awaited_accounts.clear();
  if (std::exchange(sieve.denied_by, nullptr) == nullptr) return;
  denied_.erase(sieve.serial);
  if (sieve.berth.classes.empty()) helped_from_afar_.erase(sieve.serial);
}

void Sieves::start_sweep(Sieve& sieve) {
  stop_awaiting(sieve);
  sieve.is_sweeping = true;
  sieve.swept_to.reset();
  sieve.bars.clear();
  sieve.deficit.reset();
  make_due(sieve);
}

// A sweep that starts leaves the set, if that is one of those which it forgets.
void Sieves::start_sweeps(const SieveSet& sieves) {
  boost::container::small_vector<Sieve*, 8> all;
  for (const auto& [serial, sieve] : sieves) all.push_back(sieve);
  for (Sieve* sieve : all) start_sweep(*sieve);
}

void Sieves::make_due(Sieve& sieve) {
  sieve.scout = nullptr;
  due_.emplace(sieve.serial, &sieve);
}

bool Sieves::may_help(const Reach& reach, const Sieve& sieve) const {
  return sieve.berth.members.empty() || std::ranges::any_of(sieve.berth.members, [&](const auto& member) {
           return member.first == &reach && decisions_.placer.has_room(*member.first, member.second);
         });
}

void Sieves::stir(const Placer::Woken& woken) {
  for (const Reach* reach : woken.reaches) {
    const auto found = by_reach_.find(reach);
    if (found == by_reach_.end()) continue;
    for (const auto& [serial, sieve] : found->second) {
      std::optional<Deficit>& deficit = sieve->deficit;
      if (deficit && deficit->reach.get() == reach) {
        deficit->members -= decisions_.placer.count_room(*reach, deficit->request, deficit->members, &woken.nodes);
      }
      if ((!deficit || deficit->members <= 0) && may_help(*reach, *sieve)) start_sweep(*sieve);
    }
  }
  if (woken.other_pods_eased) start_sweeps(helped_from_afar_);
}

void Sieves::stir(const Usage& account) {
  if (const auto found = by_account_.find(&account); found != by_account_.end()) start_sweeps(found->second);
}

void Sieves::stir_all_at_limits() {
  while (!by_account_.empty()) start_sweeps(by_account_.begin()->second);
}

void Sieves::stir_the_denied() { start_sweeps(denied_); }

Lane* Sieves::sift() {
  while (!due_.empty()) {
    Sieve& sieve = *due_.extract(due_.begin()).mapped();
    const Lane* any = sieve.is_sweeping ? sieve.index.first() : nullptr;
    Lane* next = nullptr;
    if (any != nullptr) {
      Mesh mesh(*this, sieve, *any->head().app);
      next = sieve.index.find(sieve.swept_to ? &*sieve.swept_to : nullptr, [&](const Profile& profile) {
        const auto is_barred = [&profile](const Sieve::Bar& bar) { return keeps_out(bar, profile); };
        return std::ranges::none_of(sieve.bars, is_barred) && mesh.admits(profile.size);
      });
    }
    sieve.is_sweeping = next != nullptr;
    if (next == nullptr) continue;
    sieve.scout = next;
    sieve.swept_to = next->rank();
    return next;
  }
  return nullptr;
}

}  // namespace rota
