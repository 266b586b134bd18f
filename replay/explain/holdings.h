#pragma once

#include <unordered_map>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/report_io/other_teams.h"

namespace rota::audit {

// Adds up amounts over time for each application, and each pod of another scheduler. Of those that have ended, it
// keeps only the few that it will show. Those outside the scope have only a sum.
class Holdings {
 public:
  // `scope` must outlive it.
  explicit Holdings(const Scope& scope) : scope_(scope) {}

  // From now on the pod, a group's held room, or the application by itself, counts with these amounts. They may be
  // empty.
  void set(const Pod& pod, Resources amounts, Time now);
  void set(const PodGroup& group, const App& app, Resources amounts, Time now);
  void set(const App& app, Resources amounts, Time now);
  // Both take the id of a pod, a group or an application. Nothing of one that is closed may still count.
  void release(Seq id, Time until);
  void close(Seq id);
  void release_all(Time until);
  // What counts now is what is held at the point that is explained.
  void note_present();

  // The largest of each resource, the resources with the most `weights` first. Nothing may still count.
  Table table(const Resources& weights);
  // After table().
  void tell_of(OtherTeams& others) const;

 private:
  struct Account {
    Seq id = 0;
    std::string name;
    std::string queue;
    std::string user;
    bool is_foreign = false;
    bool is_seen = true;
    Resources allocated;  // The most, of all resources.
    Resources counted;    // The largest amounts that were set.
    Resources milliseconds;
  };
  struct Charge {
    Account* account = nullptr;
    Resources amounts;
    Time since;
    bool is_seen = true;
  };
  struct Hidden {
    OtherTeams::Count count;
    Resources amounts;

    void count_in(const Account& account) { ++(account.is_foreign ? count.foreign_pods : count.applications); }
  };

  // Returns whether a new charge is due.
  bool release_if_changed(Seq id, const Resources& amounts, Time now);
  Account& account_of(const App& app);
  void charge(Seq id, Account& account, Resources amounts, Time now);

  const Scope& scope_;
  std::unordered_map<Seq, Account> accounts_;
  std::unordered_map<Seq, Charge> charges_;
  ByName<std::vector<Account>> largest_;  // Of the closed ones, by resource.
  Resources hidden_charges_;
  Hidden ever_;  // The closed ones, and the most that was held at once.
  Hidden present_;
};

}  // namespace rota::audit
