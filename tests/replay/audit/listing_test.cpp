#include <gmock/gmock.h>

#include "engine/queues/scope.h"
#include "replay/reports/view_tables.h"
#include "tests/replay/audit/night.h"

namespace rota {
namespace {

// For whoever administers root.ml, which has only the application "victim".
class ListingsOfMember : public testing::Test {
 protected:
  std::string read(std::string_view report, const ReportParameters& parameters) const {
    Reply reply(scope_);
    try {
      prepare_report(report, parameters, Night::at(5000)).write(LogReader(night_.data), reply);
    } catch (const NotInLog& error) {
      return error.what();
    }
    return reply.text();
  }

 private:
  class Reply : public StringOutput {
   public:
    explicit Reply(const Scope& scope) : scope_(scope) {}
    const Scope& scope() const override { return scope_; }
    void remark(std::string_view sentence) override { write(sentence); }

   private:
    const Scope& scope_;
  };

  Night night_;
  Scope scope_{Configuration{.partition = {.queues = {{.path = "root.ml", .admin_acl = {.users = {"mia"}}}}}},
               Caller{.user = "mia"}};
};

TEST_F(ListingsOfMember, NameNoWorkOfOthers) {
  std::string all;
  for (const char* output : {"wide", "json", "csv"}) {
    const ReportParameters past{{"output", output}, {"at", Night::text_at(250)}};
    for (const char* kind : {"apps", "pods", "queues", "nodes"}) {
      ReportParameters parameters = past;
      parameters.insert({{kind, ""}, {"all", "true"}});
      all += read("get", parameters);
    }
    for (const std::string& view : audit::view_names()) {
      ReportParameters parameters = past;
      parameters["view"] = view;
      all += read("replay", parameters);
    }
  }
  EXPECT_THAT(all, testing::HasSubstr("team/victim-0"));
  EXPECT_THAT(all, testing::Not(testing::ContainsRegex("long|first|second|gang|[^M]ana|team/foreign")));
}

TEST_F(ListingsOfMember, AnswerAboutOthersAsAboutNobody) {
  EXPECT_EQ(read("get", {{"apps", "first"}}), "there is no application 'first'");
  EXPECT_EQ(read("get", {{"pods", "first-1"}}), "there is no pod 'first-1'");
  EXPECT_EQ(read("get", {{"apps", "victin"}}), "there is no application 'victin'; near matches: victim");
  for (const char* kind : {"queues", "nodes"}) {
    const auto of_user = [&](const char* user) {
      return read("get", {{kind, ""}, {"user", user}, {"at", Night::text_at(250)}});
    };
    EXPECT_EQ(of_user("ana"), of_user("nobody"));
    EXPECT_NE(of_user("bo"), of_user("nobody"));
  }
}

TEST(Listings, FindAnExpiredApplicationAndKeepItsUserFromSpreadsheets) {
  EXPECT_THAT(Night().report("get", {{"apps", "second"}, {"output", "csv"}}),
              testing::HasSubstr(
                  "\nsecond,,team,root.etl,\"'=1+1,\"\"x\"\"\x1b[2J\",Expired,NeverStarted,2024-01-01T00:03:20.000Z,"));
}

}  // namespace
}  // namespace rota
