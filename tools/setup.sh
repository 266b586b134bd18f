# shellcheck shell=bash
# What the scripts beside this and .ci/run share. Source it with $root set to the project's root.
# Progress goes to stderr, which leaves stdout to Rota.

: "${root:?}"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rota
build_folder=$root/build

fail() {
  echo "$*" >&2
  exit 1
}

is_debian_12() { grep -qx VERSION_CODENAME=bookworm /etc/os-release; }

apt_get() {
  local sudo=()
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || fail "There is no sudo. Run this as root."
    sudo=(sudo)
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

# Installs those of the named packages that are missing.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  apt_get update
  apt_get install --no-install-recommends "${missing[@]}"
}

# Installs what tools/packages.txt lists for the named purposes.
install_for() {
  local boost=1.83 purpose names packages=()
  command -v apt-get >/dev/null || fail "This needs Debian 12 or 13. Elsewhere, see docs/install.md."
  if is_debian_12; then boost=1.81; fi
  while read -r purpose names; do
    [[ " $* " == *" $purpose "* ]] || continue
    read -ra names <<<"${names//BOOST/$boost}"
    packages+=("${names[@]}")
  done <"$root/tools/packages.txt"
  install_packages "${packages[@]}"
}

# Installs the API server, kubectl and helm, which Debian lacks, unless $KUBE_BIN names a folder that has them.
install_kubernetes() {
  local prefix=$cache/kubernetes
  if [ -n "${KUBE_BIN:-}" ] || { [ -x "$prefix/bin/kube-apiserver" ] && [ -x "$prefix/bin/helm" ]; }; then return 0; fi
  command -v micromamba >/dev/null || fail "The cluster tests need kube-apiserver, kube-controller-manager," \
    "kube-scheduler, kubectl and helm. Install micromamba, which gets them from conda-forge, or name their folder" \
    "in \$KUBE_BIN."
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-helm >&2
}

# Installs the object store of the tests, which Debian lacks, unless $MINIO names the program.
install_minio() {
  local prefix=$cache/minio
  if [ -n "${MINIO:-}" ] || [ -x "$prefix/bin/minio" ]; then return 0; fi
  command -v micromamba >/dev/null || fail "The cluster tests need MinIO's server, of January 2025 or later." \
    "Install micromamba, which gets it from conda-forge, or name the program in \$MINIO."
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    minio-server=2025.01 >&2
}

# Puts promtool on the PATH. On Debian 12 it comes with a server that installing would start, so that is only unpacked.
install_promtool() {
  local folder=$cache/prometheus
  PATH=$PATH:$folder/usr/bin
  if command -v promtool >/dev/null; then return 0; fi
  if is_debian_12; then
    apt_get update
    mkdir -p "$folder"
    (cd "$folder" && apt-get -qq download prometheus && dpkg-deb --extract prometheus_*.deb . && rm prometheus_*.deb)
  else
    install_packages promtool
  fi
}

# Arguments go to CMake.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build_folder" --log-level=WARNING "$@" >&2
}

build() {
  cmake --build "$build_folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$1" >&2
}
