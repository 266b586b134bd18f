#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "engine/schedule/cohorts.h"
#include "engine/schedule/rations.h"
#include "engine/schedule/waiting_log.h"

namespace rota {

// Says why pods wait: in the log for each application and shape, and on each pod. A short line is read whole after
// each change. Of a long one it reads the asks that have changed, and samples the others; and it tells those of a new
// cause only once that has lasted, so that the work and the log do not grow with the line.
class WaitingReport : public Observer {
 public:
  WaitingReport(const Decisions& decisions, Line& line, const Wakeups& wakeups, PodNotes& notes);

  // Every lane must be parked. A long report lets the turn's binds go first if `binds_wait`, and is then due at once.
  void run(bool binds_wait = false);
  std::optional<Time> next_due() const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& /*app*/) override { stale_ = true; }
  void node_changed(const Node& /*node*/) override { note_new_surroundings(); }
  void node_removing(const Node& /*node*/) override { note_new_surroundings(); }
  void pause_changed(const Queue& /*queue*/) override { stale_ = true; }
  void budget_changed(const Queue& /*queue*/, const std::string& /*user*/) override { stale_ = true; }
  void queue_changed(const Queue& /*queue*/) override { stale_ = true; }
  void config_changed() override;
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  static constexpr Duration kLeastPatience = std::chrono::seconds(1);

  // What an ask's pods were last told.
  struct Told {
    Finding finding;
    std::string notes;
    bool is_outdated = false;  // Its cohort has been found to have a new cause.
  };

  void note_new_surroundings();
  void forget(const Ask& ask);
  bool has_time() const;
  void list_whole_line();
  void report_news();
  void report(Ask& ask);
  void tell(Ask& ask, bool is_new);
  // Returns how many of the ask's pods call for nodes. It sets `overflow` to a note for the rest, if that is unset.
  std::size_t ration(Ask& ask, const Finding& finding, bool is_new, Shared<PodNote>& overflow);
  void tell_pods(const Ask& ask, Told& told, std::size_t demanding, const Shared<PodNote>& overflow);

  // Samples the cohorts, and moves rations that have been freed or overdrawn.
  void go_on_with_round();
  // False if it runs out of time.
  bool check_all();
  void check(Cohorts::Cohort& cohort);
  void even_out(const Rations::Shares::key_type& share);

  const Decisions& decisions_;
  Line& line_;
  Sleeper unannounced_;  // For the changes that no observer hears of.
  PodNotes& notes_;
  WaitCauses causes_{decisions_, line_};
  WaitingLog log_{decisions_.journal};
  Rations rations_;
  Cohorts cohorts_;
  std::unordered_map<const Ask*, Told> told_;

  bool stale_ = true;
  bool is_short_ = true;    // As the line was at the last report.
  bool may_yield_ = false;  // The last report was long, and the next has not yielded yet.
  std::size_t steps_ = 0;   // Asks that this report has read.
  Time not_before_;

  struct Round {
    std::uint64_t last_cohort = 0;
    std::optional<Rations::Shares::key_type> last_share;
    std::size_t effort = 0;  // In asks read.
    bool has_told_anew = false;
  };
  std::optional<Round> round_;  // One that takes several reports.
  std::optional<Time> next_round_;
  Time rested_at_;
  // How long a new cause must last. It doubles whenever more pods are told anew than have come and gone.
  Duration patience_ = kLeastPatience;
  std::int64_t credit_ = 0;
};

}  // namespace rota
