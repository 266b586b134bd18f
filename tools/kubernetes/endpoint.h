#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/labels.h"

namespace rota {

// A program that prints an ExecCredential.
struct ExecPlugin {
  std::string command;
  std::vector<std::string> arguments;
  std::vector<Label> environment;
  std::string api_version;
  bool wants_cluster_info = false;
  std::string cluster_config;  // JSON: what the cluster's entry holds for the plugin, if anything.
};

// What proves who we are. Any part may be empty.
struct Credential {
  std::string token;
  std::string certificate;  // PEM, as is the key.
  std::string key;
};

// Where an API server is, and how to sign in to it.
struct Endpoint {
  std::string server;                    // A URL, which may have a path but ends in no slash.
  std::string authority;                 // PEM. If empty, the system's roots are trusted.
  std::filesystem::path authority_file;  // If set, `authority` is what it held at first.
  bool insecure = false;
  std::string tls_server_name;
  std::string proxy_url;

  Credential credential;
  // Each overrides its part of `credential`, and is read again from time to time.
  std::filesystem::path token_file;
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
  std::optional<ExecPlugin> exec;

  std::string name_space;  // That of the kubeconfig's context, if it has one.
};

// The current context of a kubeconfig. Throws InputError, naming the file and line.
Endpoint read_kubeconfig(const std::filesystem::path& file);
// Likewise for one or more, merged as kubectl merges them: the first to have an entry wins. `context` may name another.
Endpoint read_kubeconfigs(const std::vector<std::filesystem::path>& files, const std::string& context);

// The service account of the pod that this process runs in. Unset outside a pod; throws InputError if its files
// cannot be read.
std::optional<Endpoint> in_cluster_endpoint(
    const std::filesystem::path& account = "/var/run/secrets/kubernetes.io/serviceaccount");

}  // namespace rota
