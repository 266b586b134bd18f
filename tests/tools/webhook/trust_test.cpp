#include "tools/webhook/trust.h"

#include <gtest/gtest.h>
#include <openssl/pem.h>
#include <openssl/x509_vfy.h>

#include <memory>

namespace rota {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

// Small keys are quick to make.
constexpr unsigned kBits = 1024;
constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
constexpr const char* kHost = "hook.yunikorn.svc";

bool is_trusted(const TlsIdentity& identity, const std::string& bundle, Time now) {
  const auto text_of = [](const std::string& pem) {
    return std::shared_ptr<BIO>(BIO_new_mem_buf(pem.c_str(), -1), BIO_free);
  };
  const auto next_in = [](BIO* text) {
    return std::shared_ptr<X509>(PEM_read_bio_X509(text, nullptr, nullptr, nullptr), X509_free);
  };
  const std::shared_ptr<X509_STORE> store(X509_STORE_new(), X509_STORE_free);
  const auto authorities = text_of(bundle);
  while (const auto authority = next_in(authorities.get())) X509_STORE_add_cert(store.get(), authority.get());
  X509_VERIFY_PARAM_set_time(X509_STORE_get0_param(store.get()), now.time_since_epoch() / 1s);
  X509_VERIFY_PARAM_set1_host(X509_STORE_get0_param(store.get()), kHost, 0);
  const auto certificate = next_in(text_of(identity.certificate_chain).get());
  const std::shared_ptr<X509_STORE_CTX> context(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_CTX_init(context.get(), store.get(), certificate.get(), nullptr);
  return X509_verify_cert(context.get()) == 1;
}

TEST(Trust, RenewsEachAuthorityInTime) {
  StoredAuthorities stored;
  ASSERT_TRUE(renew_authorities(stored, kStart, false, kBits));
  EXPECT_EQ(stored[0]->end(), kStart + days(182));
  EXPECT_EQ(stored[1]->end(), kStart + days(365));
  EXPECT_TRUE(stored[0]->key().starts_with("-----BEGIN RSA"));
  EXPECT_FALSE(Authority::read(stored[0]->certificate(), stored[1]->key()));
  EXPECT_FALSE(renew_authorities(stored, kStart + days(90), true, kBits));
  EXPECT_FALSE(renew_authorities(stored, kStart + days(100), false, kBits));
  EXPECT_TRUE(renew_authorities(stored, kStart + days(100), true, kBits));
  EXPECT_EQ(stored[0]->end(), kStart + days(465));
  EXPECT_EQ(stored[1]->end(), kStart + days(365));
}

// Two replicas look at the Secret in turn, and the API server hears of each bundle one turn late.
TEST(Trust, KeepsEveryReplicaTrustedThroughRenewalsAndAWipedSecret) {
  Time now = kStart;
  StoredAuthorities stored;
  std::array<Trust, 2> replicas;
  std::string in_force;
  std::string registered;
  const auto take_turn = [&](Trust& replica) {
    now += 5s;
    in_force = registered;
    renew_authorities(stored, now, false, kBits);
    replica.follow(stored, {kHost}, now, false);
    registered = replica.bundle();
  };
  for (Trust& replica : replicas) take_turn(replica);
  for (int fortnight = 0; fortnight < 50; ++fortnight) {
    if (fortnight == 30) stored = {};
    for (std::size_t turn = 0; turn < 16; ++turn) {
      take_turn(replicas[turn % 2]);
      for (const Trust& replica : replicas)
        ASSERT_TRUE(is_trusted(replica.identity(), in_force, now)) << fortnight << " " << turn;
    }
    EXPECT_EQ(registered, stored[0]->certificate() + stored[1]->certificate());
    now += days(14);
  }
  EXPECT_FALSE(is_trusted(replicas[0].identity(), registered, now + days(400)));
}

}  // namespace
}  // namespace rota
