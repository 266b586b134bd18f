#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "tools/webhook/authority.h"

// When authorities and certificates are replaced, so that the API server trusts every replica at every moment.

namespace rota {

// The Secret's two. One is unset if it is missing or unreadable.
using StoredAuthorities = std::array<std::optional<Authority>, 2>;

// Replaces each that is unset or within 90 days of its end, and says whether there was one. Unless `eager`, it waits
// until one is unset or within 30 days.
bool renew_authorities(StoredAuthorities& authorities, Time now, bool eager, unsigned key_bits = 4096);

// One replica's certificate, and the authorities that the API server must trust.
class Trust {
 public:
  // Both authorities must be set. Returns whether there is a new identity.
  bool follow(const StoredAuthorities& authorities, const std::vector<std::string>& hosts, Time now, bool reissue);

  const TlsIdentity& identity() const { return identity_; }
  // PEM.
  const std::string& bundle() const { return bundle_; }

 private:
  Authority choose_signer(const Authority& longer, const Authority& shorter, Time now) const;

  std::optional<Authority> signer_;
  std::vector<std::string> hosts_;
  Time issued_;
  TlsIdentity identity_;
  std::string bundle_;
  // An authority that has left the Secret, though some replica may still serve under it.
  std::string retiring_;
  Time retiring_until_;
};

}  // namespace rota
