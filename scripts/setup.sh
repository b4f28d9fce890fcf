# shellcheck shell=bash
# Sourced by run, test, fuzz and lint: installs the Debian packages that are missing and configures build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Debian's Python modules are invisible to any other python3 that comes first on the PATH.
export python=/usr/bin/python3

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

# Exceptions leak the frames with which ASan finds uses after return, and it then spends 97% of its time looking for one.
export ASAN_OPTIONS=detect_stack_use_after_return=0 UBSAN_OPTIONS=print_stacktrace=1

build_packages=(
  ccache meson mold ninja-build pkg-config protobuf-compiler
  ca-certificates doctest-dev libabsl-dev libboost1.81-dev libcaf-dev libcli11-dev libcurl4-openssl-dev libdeflate-dev
  libfmt-dev libhwy-dev libjemalloc-dev libjs-chart.js liblz4-dev libprotobuf-dev libpugixml-dev
  librdkafka-dev libre2-dev libsimdjson-dev libspdlog-dev libssl-dev libutf8proc-dev libxxhash-dev libyaml-cpp-dev
  libzstd-dev prometheus-cpp-dev rapidjson-dev tzdata zlib1g-dev
)

# Takes the packages that the caller needs besides those of the build.
install_missing() {
  local package missing=() as_root=()
  for package in "${build_packages[@]}" "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  echo "installing ${missing[*]}"
  "${as_root[@]}" apt-get update --quiet
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

tools=${XDG_CACHE_HOME:-$HOME/.cache}/millrace-tools

# usage: install_server FOLDER PROGRAM PACKAGE...
install_server() {
  local prefix=$tools/$1 program=$2
  shift 2
  if [[ -x $prefix/bin/$program ]]; then
    return
  fi
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  else
    echo "micromamba is missing, so $program cannot be installed, and whatever needs it cannot run" >&2
  fi
}

# usage: install_modules FOLDER PACKAGE...
install_modules() {
  local prefix=$tools/$1
  shift
  if [[ -x $tools/node-clients/bin/node && ! -d $prefix/node_modules ]]; then
    PATH=$tools/node-clients/bin:$PATH npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "$@"
  fi
}

# Installing it would start a system service, and remove any other syslog daemon.
unpack_rsyslog() (
  if [[ ! -x $tools/rsyslog/usr/sbin/rsyslogd ]]; then
    mkdir -p "$tools/rsyslog"
    cd "$tools/rsyslog" || exit
    apt-get download --quiet rsyslog rsyslog-elasticsearch
    dpkg --extract rsyslog-elasticsearch_*.deb .
    dpkg --extract rsyslog_*.deb .
  fi
)

configure() {
  if [[ ! -f $root/build/build.ninja ]]; then
    CXX="ccache ${CXX:-g++}" CXX_LD=mold meson setup "$root/build" "$root"
  fi
}

gcc_file() {
  realpath "$("${CXX:-g++}" -print-file-name="$1")"
}

# The flag that gives Clang's tools the standard library of the build, and not the older one of the system.
use_gcc_library() {
  echo "--gcc-install-dir=$(dirname "$(gcc_file libgcc.a)")"
}

# usage: build_sanitized address|thread NINJA_TARGET...
# Builds in build/address, with ASan, UBSan and libFuzzer's coverage, or in build/thread, with TSan.
build_sanitized() {
  local tree=$root/build/$1 sanitizers=$1
  # Debian's libraries have the symbol names of GCC 12, which Clang gave up in version 18.
  local flags
  flags="-g1 -fclang-abi-compat=17 $(use_gcc_library)"
  if [[ $1 == address ]]; then
    sanitizers+=,undefined
    flags+=" -fno-sanitize-recover=all -fsanitize=fuzzer-no-link"
    flags+=" -fsanitize-ignorelist=$root/tests/support/sanitizer_exceptions.txt"
  fi
  shift
  install_missing clang-22 libclang-rt-22-dev llvm-22
  if [[ ! -f $tree/build.ninja ]]; then
    CXX="ccache clang++-22" CXX_LD=mold meson setup "$tree" "$root" \
      -Db_sanitize="$sanitizers" -Db_lundef=false -Db_ndebug=false -Doptimization=0 -Ddebug=false -Dcpp_args="$flags" \
      -Dcpp_link_args="$(use_gcc_library) -L$(dirname "$(gcc_file libstdc++.so)")"
  fi
  ninja -C "$tree" -j "${JOBS:-$(nproc)}" "$@"
}

# Takes Ninja targets. JOBS limits how many compilers run at once.
build() {
  ninja -C "$root/build" -j "${JOBS:-$(nproc)}" "$@"
}
