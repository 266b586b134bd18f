#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "tools/http/server.h"

namespace rota {

// A self-signed certificate authority. A failure inside OpenSSL throws std::runtime_error.
class Authority {
 public:
  // With an RSA key, in the form that YuniKorn reads too.
  static Authority create(Time now, std::chrono::days lifetime, unsigned key_bits);
  // Unset unless the two are an authority's certificate and its key, in PEM.
  static std::optional<Authority> read(const std::string& certificate, const std::string& key);

  const std::string& certificate() const { return certificate_; }
  const std::string& key() const { return key_; }
  Time made() const { return made_; }
  Time end() const { return end_; }

  // A new key, with a certificate for these DNS names or IP addresses.
  TlsIdentity issue(const std::vector<std::string>& hosts, Time now, std::chrono::days lifetime) const;

  bool operator==(const Authority&) const = default;

 private:
  Authority() = default;

  std::string certificate_;
  std::string key_;
  Time made_;
  Time end_;
};

}  // namespace rota
