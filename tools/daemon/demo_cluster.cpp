#include "tools/daemon/demo_cluster.h"

#include "tools/kubernetes/operator_log.h"

namespace rota {

DemoCluster::DemoCluster(Script script, EngineClock& clock, Mailbox<Input>& inbox,
                         std::function<void(std::exception_ptr)> on_failure)
    : clock_(clock),
      inbox_(inbox),
      cluster_(std::move(script), clock.now(), [](const Notice& notice) { log_line(notice.severity, notice.text); }),
      thread_([this, on_failure = std::move(on_failure)](const std::stop_token& stop) {
        try {
          play(stop);
        } catch (const std::exception&) {
          on_failure(std::current_exception());
        }
      }) {}

void DemoCluster::play(const std::stop_token& stop) {
  inbox_.put(cluster_.with_commands(cluster_.list_all()));
  while (!stop.stop_requested()) {
    std::vector<Effect> effects = effects_.take(clock_.time_until(cluster_.next_change()), stop).items;
    cluster_.advance_to(clock_.now());
    cluster_.perform(std::move(effects));
    if (cluster_.has_inputs() || cluster_.has_commands()) inbox_.put(cluster_.with_commands(cluster_.take_inputs()));
  }
}

}  // namespace rota
