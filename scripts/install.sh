#!/bin/sh
# scripts/install.sh [--build] [--yes] [--no-tmux-config]
#
# Gets a cts binary and runs `cts setup`, which shows what it will change and asks. The binary is
# the release of this checkout's version, if the clone's origin has one; else, or with --build, it
# is built here.
set -eu
cd "$(dirname "$0")/.."
. scripts/lib/need.sh

platform() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) return 1 ;;
  esac
  case $(uname -s) in
    Linux) echo "$cpu-unknown-linux-musl" ;;
    Darwin) echo "$cpu-apple-darwin" ;;
    *) return 1 ;;
  esac
}

# The web address of the clone's origin, without any login that it holds.
origin() {
  [ -e .git ] && git remote get-url origin 2>/dev/null | sed -nE '
    s#(\.git)?/*$##
    s#^ssh://([^@/]*@)?([^:/]*)(:[0-9]+)?/#https://\2/#
    s#^[^@/:]*@([^:/]*):#https://\1/#
    s#^(https?://)([^/]*@)?#\1#p' | grep .
}

sha256() {
  if have sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

fetch() {
  curl --fail --silent --location --connect-timeout 10 --max-time 300 --output "$work/$1" "$release/$1"
}

download() {
  version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
  have curl && release=$(origin)/releases/download/v$version && archive=cts-$version-$(platform).tar.gz || return 1
  echo "Looking for $archive in $release"
  if ! { fetch SHA256SUMS && fetch "$archive"; }; then
    echo 'It could not be downloaded.'
    return 1
  fi
  if [ "$(sha256 <"$work/$archive")" != "$(awk -v name="$archive" '$2 == name { print $1 }' "$work/SHA256SUMS")" ]; then
    echo "install.sh: $archive does not match its checksum, and was discarded" >&2
    return 1
  fi
  tar -xzf "$work/$archive" -C "$work" cts && [ "$("$work/cts" --version)" = "cts $version" ] &&
    echo "Downloaded $archive and checked its checksum."
}

build() {
  need_cargo
  need cc gcc
  echo 'Building cts. This takes a few minutes.'
  build_release
  cp target/release/cts "$work/cts"
}

from_source=
for option; do
  shift
  case $option in
    --build) from_source=1 ;;
    --yes | -y | --no-tmux-config) set -- "$@" "$option" ;;
    -h | --help) sed -n '2,6s/^# \{0,1\}//p' scripts/install.sh && exit ;;
    *) echo "install.sh: unknown option $option; see --help" >&2 && exit 2 ;;
  esac
done

need_tmux
have claude || [ -n "$(tmux show-options -gqv @cts_claude_command 2>/dev/null)" ] ||
  fail 'claude is not on PATH; install Claude Code first'
# Not /tmp, from which some systems run nothing.
mkdir -p target
work=$(mktemp -d "$PWD/target/install.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
{ [ -z "$from_source" ] && download; } || build
"$work/cts" setup "$@"
