#include "engine/loop/loop.h"

#include <algorithm>
#include <span>

#include "engine/commands/lapses.h"
#include "engine/commands/obey.h"
#include "engine/gang/member_losses.h"
#include "engine/lifecycle/budget_keeper.h"
#include "engine/lifecycle/intake.h"
#include "engine/lifecycle/timers.h"
#include "engine/loop/claim_writes.h"
#include "engine/loop/conditions.h"
#include "engine/loop/group_phases.h"
#include "engine/loop/nominations.h"
#include "engine/loop/placeholder_writes.h"
#include "engine/loop/pod_writes.h"
#include "engine/loop/scheduler.h"
#include "engine/loop/stray_claims.h"
#include "engine/model/overloaded.h"
#include "engine/model/prefetch.h"

namespace rota {
namespace {

// Large enough to make a slow fsync cheap, small enough that new input waits only milliseconds.
constexpr std::size_t kEventsPerFrame = 4096;
constexpr std::size_t kAllocationsPerTurn = 2048;

// Each input is met twice: to load it, and then to load what it points to.
void prefetch_later_inputs(std::span<const Input> inputs) {
  constexpr std::size_t kAhead = 4;
  if (inputs.size() <= 2 * kAhead) return;
  prefetch_whole(inputs[2 * kAhead]);
  const auto* observed = std::get_if<Observed>(&inputs[kAhead]);
  const auto* pod = observed != nullptr ? std::get_if<PodObject>(&observed->object) : nullptr;
  if (pod == nullptr) return;
  prefetch_text(pod->meta.uid);
  prefetch_whole(*pod->shape);
}

}  // namespace

class Loop::Parts : private IntakeHost {
 public:
  Parts(State state, LoopOptions options, Log& log, Cluster& cluster)
      : options_(std::move(options)), log_(log), cluster_(cluster), journal_(std::move(state)) {
    journal_.add_observer(timers_);
    journal_.add_observer(limits_);
    journal_.add_observer(gangs_);
    journal_.add_observer(losses_);
    journal_.add_observer(lapses_);
    journal_.add_observer(budgets_);
    if (options_.observe) return;
    journal_.add_observer(pod_writes_);
    journal_.add_observer(claim_writes_);
    journal_.add_observer(strays_);
    journal_.add_observer(placeholder_writes_);
    journal_.add_observer(conditions_);
    journal_.add_observer(nominations_);
    if (options_.serves(kVolcanoScheduler)) journal_.add_observer(phases_);
    scheduler_.emplace(journal_, transitions_, catalog_, devices_, gangs_, conditions_, options_.reports_until);
  }

  void turn(Time now, std::vector<Input>& inputs) {
    journal_.advance_to(now);
    std::vector<const CommandAsked*> commands;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      prefetch_later_inputs(std::span(inputs).subspan(index));
      Input& input = inputs[index];
      if (scheduler_) strays_.hear(input);
      std::visit(Overloaded{[this](Answered& answer) { receive(answer); },
                            [&commands](CommandAsked& asked) { commands.push_back(&asked); },
                            [this](auto& news) { intake_.take_in(std::move(news)); }},
                 input);
    }
    if (intake_.is_caught_up()) devices_.follow();
    if (is_ready()) {
      intake_.groups().follow();
      lapses_.fire();
    }
    for (const CommandAsked* asked : commands) journal_.perform(CommandAnswered{asked->number, hear(asked->request)});
    // An answer need not wait for all that follows from its command.
    if (!commands.empty() && may_end_frame()) conclude();
    if (is_ready()) decide();
    conclude();
  }

  // All but expiry.
  std::optional<Time> next_work() const {
    if (!is_ready()) return std::nullopt;
    if (unfinished_ || intake_.groups().has_news() || devices_.has_news()) return journal_.now();
    std::optional<Time> next = earliest(lapses_.next_due(), budgets_.next_renewal());
    if (has_passed_)
      next = earliest(earliest(next, timers_.next_due()), earliest(limits_.next_due(), gangs_.next_due()));
    if (!scheduler_) return next;
    for (const std::optional<Time> due :
         {pod_writes_.next_due(), claim_writes_.next_due(), placeholder_writes_.next_due(), conditions_.next_due(),
          nominations_.next_due(), phases_.next_due(),
          paused_ ? std::nullopt : earliest(scheduler_->next_due(), scheduler_->next_deadline())}) {
      next = earliest(next, due);
    }
    return next;
  }

  std::optional<Time> next_expiry() const {
    if (!has_passed_) return std::nullopt;
    // No decision depends on an expiry, so in a forecast it is not worth a turn of its own.
    const std::optional<Time> expiry = options_.is_forecast ? std::nullopt : timers_.next_expiry();
    return earliest(earliest(expiry, is_ready() ? budgets_.next_due() : std::nullopt),
                    scheduler_ && !paused_ && is_ready() ? scheduler_->next_lapse() : std::nullopt);
  }

  bool is_ready() const { return intake_.is_caught_up() && journal_.state().config; }
  const State& state() const { return journal_.state(); }

 private:
  void receive(const Answered& answer) {
    if (!pod_writes_.receive(answer) && !claim_writes_.receive(answer) && !conditions_.receive(answer) &&
        !nominations_.receive(answer) && !phases_.receive(answer)) {
      placeholder_writes_.receive(answer);
    }
    pause();
  }

  CommandResult hear(const CommandRequest& request) {
    if (options_.observe) return {CommandVerdict::Unavailable, "Rota only observes another scheduler (--observe)"};
    if (!is_ready()) return {CommandVerdict::Unavailable, "Rota has not caught up with the cluster yet"};
    return obey(journal_, request);
  }

  bool may_end_frame() const { return !scheduler_ || !scheduler_->is_handing_over(); }

  void pause() override {
    if (journal_.uncommitted_events() >= kEventsPerFrame && may_end_frame()) commit();
  }

  void conclude() {
    commit();
    std::vector<Effect> effects = journal_.take_effects();
    if (options_.observe) {
      std::erase_if(effects, [](const Effect& effect) {
        return !std::holds_alternative<Notice>(effect.action) &&
               !std::holds_alternative<CommandAnswered>(effect.action);
      });
    }
    if (!effects.empty()) cluster_.perform(std::move(effects));
  }

  // A loss is in the frame that shows it, or a crash could hide it.
  void commit() {
    losses_.record();
    if (scheduler_) scheduler_->answer_losses();
    journal_.commit(log_);
  }

  // A write of a claim stands for the bind that will follow it.
  std::size_t unanswered() const { return pod_writes_.under_way() + claim_writes_.under_way(); }

  void decide() {
    losses_.record();
    budgets_.fire();
    const std::size_t room = options_.max_unanswered_binds - std::min(options_.max_unanswered_binds, unanswered());
    bool exhausted = true;
    if (scheduler_) {
      exhausted = scheduler_->run(std::min(room, kAllocationsPerTurn));
    } else {
      gangs_.advance();
    }
    // Timers that fell due while Rota was down wait for one whole pass, which may make them moot.
    has_passed_ = has_passed_ || exhausted;
    const Seq scheduled_up_to = state().seq;
    if (has_passed_) {
      gangs_.fire_deadlines();
      if (scheduler_ && exhausted) scheduler_->fire_deadlines();
      limits_.fire();
      timers_.fire();
    }
    budgets_.fire();
    if (scheduler_) {
      strays_.release(exhausted);
      claim_writes_.dispatch();
      pod_writes_.dispatch();
      placeholder_writes_.dispatch();
      conditions_.dispatch();
      nominations_.dispatch();
      phases_.dispatch();
    }
    paused_ = !exhausted && unanswered() >= options_.max_unanswered_binds;
    unfinished_ = (!exhausted && !paused_) || state().seq != scheduled_up_to;
  }

  void saw(const Pod& pod, const PodObject& object) override {
    if (options_.observe) return;
    pod_writes_.saw(pod, object);
    if (pod.state == PodState::Terminating) return;
    strays_.saw(pod, object);
    conditions_.saw(pod, object);
    nominations_.saw(pod, object);
  }

  void evicted(const Pod& pod, const std::string& reason) override { losses_.note_eviction(pod, reason); }

  bool is_deletion_due(const Pod& pod) const override { return !options_.observe && pod_writes_.is_ending_due(pod); }

  LoopOptions options_;
  Log& log_;
  Cluster& cluster_;
  Journal journal_;
  Catalog catalog_;
  TicketRoll tickets_;
  Transitions transitions_{journal_, options_.completing_timeout};
  Timers timers_{journal_, transitions_, options_};
  GangKeeper gangs_{journal_, transitions_, options_.observe};
  MemberLosses losses_{journal_};
  Lapses lapses_{journal_};
  BudgetKeeper budgets_{journal_};
  TimeLimits limits_{journal_, transitions_, options_.observe};
  Intake intake_{journal_, transitions_, limits_, catalog_, options_, *this};
  DeviceKeeper& devices_ = intake_.devices();
  Conditions conditions_{journal_, tickets_};
  PodWrites pod_writes_{journal_, transitions_, catalog_, devices_, intake_.held_pods(), conditions_, tickets_};
  ClaimWrites claim_writes_{journal_, transitions_, devices_, intake_.held_pods(), conditions_, tickets_};
  StrayClaims strays_{journal_, devices_, intake_.held_pods(), options_};
  PlaceholderWrites placeholder_writes_{journal_, gangs_, tickets_};
  Nominations nominations_{journal_, tickets_};
  GroupPhases phases_{journal_, catalog_, tickets_};
  std::optional<Scheduler> scheduler_;  // Unset while observing.

  bool has_passed_ = false;
  bool paused_ = false;  // Allocation waits for binds to be answered.
  bool unfinished_ = false;
};

Loop::Loop(State state, LoopOptions options, Log& log, Cluster& cluster)
    : parts_(std::make_unique<Parts>(std::move(state), std::move(options), log, cluster)) {}

Loop::~Loop() = default;

void Loop::turn(Time now, std::vector<Input> inputs) { parts_->turn(now, inputs); }
std::optional<Time> Loop::next_turn() const { return earliest(parts_->next_work(), parts_->next_expiry()); }
bool Loop::is_settled() const { return !parts_->next_work(); }
bool Loop::is_ready() const { return parts_->is_ready(); }
const State& Loop::state() const { return parts_->state(); }

}  // namespace rota
