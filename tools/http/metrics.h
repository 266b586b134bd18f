#pragma once

#include "tools/http/api.h"
#include "tools/http/metric_set.h"
#include "tools/http/observations.h"
#include "tools/http/scene.h"

namespace rota {

// What the state says, under YuniKorn's names and under Rota's own.
void add_yunikorn_metrics(MetricSet& metrics, const State& state);
void add_state_metrics(MetricSet& metrics, const Scene& scene);
// A part of the latter.
void add_share_metrics(MetricSet& metrics, const Scene& scene);

// What this daemon has measured since its start.
void add_daemon_metrics(MetricSet& metrics, const ApiOptions& options);
void add_log_metrics(MetricSet& metrics, const LogWriter& writer, const Follower& follower);
void add_observed_metrics(MetricSet& metrics, const Observations& observations, Time now);

}  // namespace rota
