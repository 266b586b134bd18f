#include "tools/webhook/authority.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <ctime>
#include <memory>
#include <stdexcept>

namespace rota {
namespace {

// Certificates start early, for clocks that are behind.
constexpr std::chrono::minutes kBackdating(5);

template <auto kFree>
struct Freeing {
  void operator()(auto* pointer) const { kFree(pointer); }
};

using Buffer = std::unique_ptr<BIO, Freeing<BIO_free>>;
using Certificate = std::unique_ptr<X509, Freeing<X509_free>>;
using Key = std::unique_ptr<EVP_PKEY, Freeing<EVP_PKEY_free>>;

void require(bool worked) {
  if (worked) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw std::runtime_error(std::string("cannot make a certificate: ") +
                           (reason != nullptr ? reason : "OpenSSL failed"));
}

Buffer reading(const std::string& pem) { return Buffer(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))); }

// Without it, an encrypted key would make OpenSSL ask the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

Certificate certificate_in(const std::string& pem) {
  return Certificate(PEM_read_bio_X509(reading(pem).get(), nullptr, no_password, nullptr));
}

Key key_in(const std::string& pem) {
  return Key(PEM_read_bio_PrivateKey(reading(pem).get(), nullptr, no_password, nullptr));
}

template <typename Write>
std::string written_by(Write write) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  require(buffer && write(buffer.get()) == 1);
  char* start = nullptr;
  const auto length = BIO_get_mem_data(buffer.get(), &start);
  return {start, static_cast<std::size_t>(length)};
}

std::string pem_of(const Certificate& certificate) {
  return written_by([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); });
}

std::string pem_of(const Key& key) {
  return written_by([&](BIO* out) {
    return PEM_write_bio_PrivateKey_traditional(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

Time time_of(const ASN1_TIME* time) {
  std::tm parts{};
  return ASN1_TIME_to_tm(time, &parts) == 1 ? Time(std::chrono::seconds(timegm(&parts))) : Time{};
}

void set_time(ASN1_TIME* field, Time time) {
  require(ASN1_TIME_set(field, std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count()) != nullptr);
}

Certificate unsigned_certificate(const Key& key, const std::string& role, Time now, std::chrono::days lifetime) {
  Certificate certificate(X509_new());
  std::uint32_t serial = 0;
  require(key && certificate && RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
  // Authorities that share a bundle must differ in name.
  const std::string name = role + " " + std::to_string(serial);
  X509* const raw = certificate.get();
  require(X509_set_version(raw, X509_VERSION_3) == 1 && X509_set_pubkey(raw, key.get()) == 1 &&
          ASN1_INTEGER_set_uint64(X509_get_serialNumber(raw), std::uint64_t{serial} + 1) == 1 &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(raw), "CN", MBSTRING_ASC,
                                     reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1);
  set_time(X509_getm_notBefore(raw), now - kBackdating);
  set_time(X509_getm_notAfter(raw), now + lifetime);
  return certificate;
}

void sign(const Certificate& certificate, const Certificate& issuer, const Key& issuer_key,
          std::initializer_list<std::pair<int, std::string>> extensions) {
  require(X509_set_issuer_name(certificate.get(), X509_get_subject_name(issuer.get())) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.get(), certificate.get(), nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, Freeing<X509_EXTENSION_free>> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    require(extension && X509_add_ext(certificate.get(), extension.get(), -1) == 1);
  }
  require(X509_sign(certificate.get(), issuer_key.get(), EVP_sha256()) > 0);
}

bool is_ip_address(const std::string& host) {
  return host.find(':') != std::string::npos || host.find_first_not_of("0123456789.") == std::string::npos;
}

}  // namespace

Authority Authority::create(Time now, std::chrono::days lifetime, unsigned key_bits) {
  const Key key(EVP_RSA_gen(key_bits));
  const Certificate certificate = unsigned_certificate(key, "Rota webhook authority", now, lifetime);
  sign(certificate, certificate, key,
       {{NID_basic_constraints, "critical,CA:TRUE"},
        {NID_key_usage, "critical,digitalSignature,keyCertSign"},
        {NID_subject_key_identifier, "hash"}});
  return read(pem_of(certificate), pem_of(key)).value();
}

std::optional<Authority> Authority::read(const std::string& certificate, const std::string& key) {
  const Certificate parsed = certificate_in(certificate);
  const Key parsed_key = key_in(key);
  const bool usable = parsed && parsed_key && X509_check_private_key(parsed.get(), parsed_key.get()) == 1 &&
                      X509_check_ca(parsed.get()) == 1;
  ERR_clear_error();
  if (!usable) return std::nullopt;
  Authority authority;
  // Written afresh, so that nothing else in that text reaches the bundle.
  authority.certificate_ = pem_of(parsed);
  authority.key_ = key;
  authority.made_ = time_of(X509_get0_notBefore(parsed.get())) + kBackdating;
  authority.end_ = time_of(X509_get0_notAfter(parsed.get()));
  return authority;
}

TlsIdentity Authority::issue(const std::vector<std::string>& hosts, Time now, std::chrono::days lifetime) const {
  std::string names;
  for (const std::string& host : hosts)
    names.append(names.empty() ? "" : ",").append(is_ip_address(host) ? "IP:" : "DNS:").append(host);
  const Key key(EVP_EC_gen("P-256"));
  const Certificate certificate = unsigned_certificate(key, "Rota webhook", now, lifetime);
  sign(certificate, certificate_in(certificate_), key_in(key_),
       {{NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage, "critical,digitalSignature"},
        {NID_ext_key_usage, "serverAuth"},
        {NID_authority_key_identifier, "keyid,issuer"},
        {NID_subject_alt_name, names}});
  return {pem_of(certificate), pem_of(key)};
}

}  // namespace rota
