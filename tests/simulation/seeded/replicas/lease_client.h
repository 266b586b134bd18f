#pragma once

#include "tests/harness/lease_server.h"
#include "tests/simulation/seeded/replicas/stage.h"

namespace rota::replicas {

// One replica's faulty connection to the API server. It is told to stop after so many pauses, which cuts the loops of
// a Lease into steps: acquire() looks once with none, and keep() renews once with one.
class LeaseClient : public ApiClient {
 public:
  LeaseClient(LeaseServer& server, Stage& stage, const Route& route, int pauses = 0)
      : server_(server), stage_(stage), route_(route), pauses_(pauses) {}

  ApiReply send(const ApiRequest& request) override {
    if (route_.is_away() || stage_.strikes(40)) return {.failure = "refused"};
    route_.in_transit();
    ApiReply reply = server_.send(request);
    route_.in_transit();
    return stage_.strikes(20) ? ApiReply{.failure = "timed out"} : reply;
  }
  ApiReply stream(const ApiRequest& request, const Listener& /*listener*/) override { return send(request); }
  bool pause(Duration /*duration*/) override { return pauses_-- > 0; }

 private:
  LeaseServer& server_;
  Stage& stage_;
  const Route& route_;
  int pauses_;
};

}  // namespace rota::replicas
