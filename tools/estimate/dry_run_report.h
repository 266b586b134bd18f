#pragma once

#include <stop_token>

#include "replay/reports/reports.h"
#include "tools/estimate/cluster_policy.h"
#include "tools/estimate/proposal.h"

namespace rota {

// What a daemon adds to a dry run.
struct DryRunHost {
  Caller caller;                          // Whose token it is. The user is empty without one.
  bool is_member = false;                 // Then the pods are the caller's, whatever they or the parameters say.
  const ClusterPolicy* policy = nullptr;  // If set, it must outlive the report.
  std::stop_token stop;
};

// It takes the parameters of the report `estimate`, and throws as prepare_report() does. For a manifest that cannot be
// read it throws InputError, naming the file and line.
Report prepare_dry_run(const ManifestFile& file, const ReportParameters& parameters, Time now, DryRunHost host = {});

}  // namespace rota
