#include "tools/kubernetes/endpoint.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "engine/model/check.h"
#include "engine/objects/base64.h"
#include "engine/objects/yaml.h"
#include "tools/files/read_file.h"
#include "tools/kubernetes/credentials.h"

namespace rota {
namespace {

constexpr std::size_t kMostKubeconfigBytes = std::size_t{16} << 20U;
constexpr std::string_view kCertificateMark = "-----BEGIN CERTIFICATE-----";
constexpr std::string_view kKeyMark = "PRIVATE KEY-----";

bool is_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  return curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
}

// Its messages quote no value that could be a secret.
class KubeconfigReader {
 public:
  explicit KubeconfigReader(const std::vector<std::filesystem::path>& paths) {
    for (const std::filesystem::path& path : paths) {
      const std::string name = path.string();
      std::vector<YamlNode> documents =
          parse_yaml(read_file(name, kMostKubeconfigBytes), name, {.last_duplicate_wins = true});
      if (documents.empty()) continue;
      if (documents.size() > 1) fail_at(name, documents[1].line, "a kubeconfig is one document");
      if (!documents.front().is_map()) fail_at(name, documents.front().line, "a kubeconfig is a map");
      files_.push_back({name, std::filesystem::absolute(path).parent_path(), std::move(documents.front())});
    }
    if (files_.empty()) fail_at(paths.at(0).string(), 1, "the kubeconfig is empty");
  }

  Endpoint read(const std::string& chosen_context) {
    file_ = &files_.front();
    const YamlNode& context =
        entry("context", chosen_context.empty() ? current_context() : YamlNode{.line = 1, .text = chosen_context});
    const File* const context_file = file_;
    endpoint_.name_space = text(context, "namespace");
    read_cluster(entry("cluster", required(context, "cluster")));
    file_ = context_file;
    if (!text(context, "user").empty()) read_user(entry("user", context["user"]));
    return std::move(endpoint_);
  }

 private:
  struct File {
    std::string name;
    std::filesystem::path folder;
    YamlNode root;
  };

  [[noreturn]] void fail(const YamlNode& node, std::string_view cause) const { fail_at(file_->name, node.line, cause); }

  const std::string& text(const YamlNode& map, std::string_view key) const {
    const YamlNode& value = map[key];
    if (value.is_list() || value.is_map()) fail(value, fmt::format("{} must be text", key));
    return value.text;
  }

  const YamlNode& required(const YamlNode& map, std::string_view key) const {
    if (text(map, key).empty()) fail(map.find(key) != nullptr ? map[key] : map, fmt::format("{} is missing", key));
    return map[key];
  }

  bool flag(const YamlNode& map, std::string_view key) const {
    const YamlNode& value = map[key];
    if (!value.is_null() && !value.boolean()) fail(value, fmt::format("{} must be true or false", key));
    return value.boolean().value_or(false);
  }

  const std::vector<YamlNode>& list(const YamlNode& map, std::string_view key) const {
    const YamlNode& value = map[key];
    if (!value.is_null() && !value.is_list()) fail(value, fmt::format("{} must be a list", key));
    return value.children;
  }

  const YamlNode& current_context() {
    const auto first =
        std::ranges::find_if(files_, [](const File& file) { return !file.root["current-context"].text.empty(); });
    if (first != files_.end()) file_ = &*first;
    return required(file_->root, "current-context");
  }

  // The context, cluster or user that `reference` names. Its file is the one being read from then on.
  const YamlNode& entry(const std::string& what, const YamlNode& reference) {
    const std::string referrer = file_->name;
    const YamlNode* found = nullptr;
    for (auto file = files_.begin(); found == nullptr && file != files_.end(); ++file) {
      file_ = &*file;
      for (const YamlNode& item : list(file->root, what + 's')) {
        if (text(item, "name") != reference.text) continue;
        if (found != nullptr) fail(item, fmt::format("there are two {}s named '{}'", what, reference.text));
        found = &item;
      }
    }
    if (found == nullptr)
      fail_at(referrer, reference.line, fmt::format("there is no {} named '{}'", what, reference.text));
    const YamlNode* body = found->find(what);
    if (body != nullptr && !body->is_map()) fail(*body, fmt::format("{} must be a map", what));
    return body != nullptr ? *body : *found;
  }

  std::string file_named_by(const YamlNode& node) const {
    try {
      return read_file(file_->folder / node.text, kMostCredentialBytes);
    } catch (const InputError& error) {
      fail(node, fmt::format("{}: {}", node.key, error.what()));
    }
  }

  // From KEY-data, or else from the file that KEY names. Empty if there is neither.
  std::string pem(const YamlNode& map, const std::string& key, std::string_view mark) const {
    const std::string data_key = key + "-data";
    const bool is_inline = !text(map, data_key).empty();
    if (!is_inline && text(map, key).empty()) return {};
    const YamlNode& source = map[is_inline ? data_key : key];
    const std::optional<std::string> content = is_inline ? base64_decode(source.text) : file_named_by(source);
    if (!content) fail(source, fmt::format("{} is not base64", data_key));
    if (content->find(mark) == std::string::npos) {
      fail(source, fmt::format("{} holds no {} in PEM form", source.key, mark == kKeyMark ? "key" : "certificate"));
    }
    return *content;
  }

  std::filesystem::path pem_file(const YamlNode& map, const std::string& key) const {
    return text(map, key).empty() || !text(map, key + "-data").empty() ? "" : file_->folder / text(map, key);
  }

  void read_cluster(const YamlNode& cluster) {
    std::string server = required(cluster, "server").text;
    if (!(server.starts_with("https://") || server.starts_with("http://")) || !is_url(server)) {
      fail(cluster["server"], "server must be a URL that starts with https:// or http://");
    }
    endpoint_.server = server.erase(server.find_last_not_of('/') + 1);
    endpoint_.authority = pem(cluster, "certificate-authority", kCertificateMark);
    endpoint_.authority_file = pem_file(cluster, "certificate-authority");
    endpoint_.insecure = flag(cluster, "insecure-skip-tls-verify");
    if (endpoint_.insecure && !endpoint_.authority.empty()) {
      fail(cluster["insecure-skip-tls-verify"], "insecure-skip-tls-verify cannot go with a certificate authority");
    }
    endpoint_.tls_server_name = text(cluster, "tls-server-name");
    if (!endpoint_.tls_server_name.empty() && !is_url("https://" + endpoint_.tls_server_name)) {
      fail(cluster["tls-server-name"], "tls-server-name must be a host name");
    }
    endpoint_.proxy_url = text(cluster, "proxy-url");
    if (!endpoint_.proxy_url.empty() && !is_url(endpoint_.proxy_url)) {
      fail(cluster["proxy-url"], "proxy-url must be a URL");
    }
    for (const YamlNode& each : list(cluster, "extensions")) {
      if (each["name"].text == "client.authentication.k8s.io/exec") cluster_config_ = to_json(each["extension"]);
    }
  }

  void read_user(const YamlNode& user) {
    for (const char* key : {"auth-provider", "username", "password", "as", "as-uid", "as-groups", "as-user-extra"}) {
      if (user[key].text.empty() && user[key].children.empty()) continue;
      fail(user[key], fmt::format("{} is not supported: use token, tokenFile, a client certificate or exec", key));
    }
    Credential& credential = endpoint_.credential;
    credential.token = text(user, "token");
    if (!text(user, "tokenFile").empty()) {
      credential.token = file_named_by(user["tokenFile"]);
      endpoint_.token_file = file_->folder / text(user, "tokenFile");
    }
    credential.certificate = pem(user, "client-certificate", kCertificateMark);
    credential.key = pem(user, "client-key", kKeyMark);
    if (credential.certificate.empty() != credential.key.empty()) {
      fail(user, "client-certificate and client-key must be given together");
    }
    endpoint_.certificate_file = pem_file(user, "client-certificate");
    endpoint_.key_file = pem_file(user, "client-key");
    // As with kubectl, a credential that is written out wins over a plugin.
    if (user.find("exec") != nullptr && credential.token.empty() && credential.certificate.empty()) {
      endpoint_.exec = plugin(user["exec"]);
    }
  }

  ExecPlugin plugin(const YamlNode& exec) const {
    ExecPlugin plugin{.command = required(exec, "command").text,
                      .api_version = required(exec, "apiVersion").text,
                      .wants_cluster_info = flag(exec, "provideClusterInfo"),
                      .cluster_config = cluster_config_};
    if (plugin.command.find('/') != std::string::npos) plugin.command = file_->folder / plugin.command;
    if (plugin.api_version != "client.authentication.k8s.io/v1" &&
        plugin.api_version != "client.authentication.k8s.io/v1beta1") {
      fail(exec["apiVersion"], "apiVersion must be client.authentication.k8s.io/v1 or v1beta1");
    }
    if (const std::string& mode = text(exec, "interactiveMode");
        !mode.empty() && mode != "Never" && mode != "IfAvailable") {
      fail(exec["interactiveMode"],
           fmt::format("interactiveMode is {}, but Rota gives it no terminal: use Never or IfAvailable", mode));
    }
    for (const YamlNode& argument : list(exec, "args")) {
      if (!argument.is_scalar()) fail(argument, "each of args must be text");
      plugin.arguments.push_back(argument.text);
    }
    for (const YamlNode& variable : list(exec, "env")) {
      plugin.environment.push_back({required(variable, "name").text, text(variable, "value")});
    }
    return plugin;
  }

  std::vector<File> files_;
  const File* file_ = nullptr;  // The one being read.
  std::string cluster_config_;
  Endpoint endpoint_;
};

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Endpoint read_kubeconfig(const std::filesystem::path& file) { return read_kubeconfigs({file}, ""); }

Endpoint read_kubeconfigs(const std::vector<std::filesystem::path>& files, const std::string& context) {
  return KubeconfigReader(files).read(context);
}

std::optional<Endpoint> in_cluster_endpoint(const std::filesystem::path& account) {
  std::string host(environment_variable("KUBERNETES_SERVICE_HOST"));
  const std::string_view port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) return std::nullopt;
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return Endpoint{.server = fmt::format("https://{}:{}", host, port),
                  .authority = read_file(account / "ca.crt", kMostCredentialBytes),
                  .authority_file = account / "ca.crt",
                  .credential = {.token = read_file(account / "token", kMostCredentialBytes)},
                  .token_file = account / "token"};
}

}  // namespace rota
