#!/bin/sh
# Installs the missing system packages of the build. `python` adds Python, `test` all that the tests need, `npm` npm,
# `web` Rust's target for browsers, and `hub` what the tests need and npm, for JupyterHub's proxy.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
# Fedora's OpenBLAS has no file for pkg-config.
has_openblas() { pkg-config --exists openblas || [ -e "$(cc -print-file-name=libopenblas.so)" ]; } 2>/dev/null
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else has sudo && sudo "$@"; fi; }

if ! has cargo; then
    echo "Lectern is built with Rust, which is missing. Install it from https://rustup.rs, then try again." >&2
    exit 1
fi

# Debian's three builds of OpenBLAS, for the tests. They are only unpacked, so that the system keeps the one it has.
builds=$(cd "${0%/*}/.." && pwd)/target/openblas
if [ "${1:-}" = test ] && has apt-get && [ ! -d "$builds" ]; then (
    mkdir -p "$builds.new" && cd "$builds.new"
    download() { apt-get download -qq libopenblas0-pthread libopenblas0-openmp libopenblas0-serial; }
    download || { as_root apt-get update -qq || true; download; }
    for package in *.deb; do dpkg -x "$package" . && rm "$package"; done
    mv "$builds.new" "$builds"
) fi

if [ "${1:-}" = web ]; then
    target=wasm32-unknown-unknown
    [ ! -d "$(rustc --print target-libdir --target $target)" ] || exit 0
    # rustup waits for ever on a network that drops its requests. macOS has no `timeout`.
    within() { if has timeout; then timeout "$@"; else shift && "$@"; fi; }
    has rustup && within "${RUSTUP_SECONDS:-300}" rustup target add $target && exit 0
    echo "The browser's engine needs Rust's $target target. Add it with: rustup target add $target" >&2
    echo "Without rustup, take rust and rust-std-$target, of one version, from your system or from conda-forge." >&2
    exit 1
fi

# Each line is what is missing, then its package for apt, dnf and brew.
missing=$(
    has pkg-config || echo "pkg-config pkg-config pkgconf-pkg-config pkgconf"
    has_openblas || echo "OpenBLAS libopenblas-dev openblas-devel openblas"
    has c++ || echo "c++ g++ gcc-c++ gcc"
    if [ "${1:-npm}" != npm ]; then
        python3 -c 'import ensurepip' 2>/dev/null || echo "Python python3-venv python3 python"
    fi
    if [ "${1:-}" = test ] || [ "${1:-}" = hub ]; then
        has chromium || has chromium-browser || has google-chrome || echo "Chromium chromium chromium chromium"
        parallel --version 2>/dev/null | grep -q GNU || echo "parallel parallel parallel parallel"
        has firefox-esr || has firefox || echo "Firefox firefox-esr firefox firefox"
        if has apt-get; then
            has WebKitWebDriver || echo "WebKitGTK webkit2gtk-driver"
            has Xvfb || echo "Xvfb xvfb"
            has xauth || echo "xauth xauth"
        fi
    fi
    if [ "${1:-}" = npm ] || [ "${1:-}" = hub ]; then
        has npm || echo "npm npm npm node"
    fi
)
[ -n "$missing" ] || exit 0

column() { echo "$missing" | cut -d' ' -f"$1" | xargs; }
announce() { plan=$*; echo "Missing: $(column 1). Installing with: $plan"; }
give_up() { echo "That did not work. Ask an administrator to run: $plan" >&2; exit 1; }

# shellcheck disable=SC2046 # The names are meant to be split.
if has apt-get; then
    announce apt-get install $(column 2)
    # One stale source fails the update, though the others may well have the packages.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(column 2) || give_up
elif has dnf; then
    announce dnf install $(column 3)
    as_root dnf install -y $(column 3) || give_up
elif has brew; then
    announce brew install $(column 4)
    brew install $(column 4)
else
    echo "Missing: $(column 1). Install them with this system's package manager, then try again." >&2
    exit 1
fi
