#!/bin/sh
# scripts/test.sh [ARGS]          the unit and integration tests; ARGS go to cargo test
# scripts/test.sh --live [ARGS]   the real Claude Code client; ARGS go to tests/live/rig.py check
#
# CLAUDE_VERSION chooses the client.
set -eu
cd "$(dirname "$0")/.."
. scripts/lib/need.sh

# Fetches the client into target/, once for each version, and sets CLAUDE_BIN.
fetch_client() {
  version=${CLAUDE_VERSION:-2.1.358}
  prefix=$PWD/target/claude-$version
  if [ ! -e "$prefix/fetched" ]; then
    need npm
    npm install --prefix "$prefix" --no-audit --no-fund --ignore-scripts "@anthropic-ai/claude-code@$version"
    : >"$prefix/fetched"
  fi
  for CLAUDE_BIN in "$prefix"/node_modules/@anthropic-ai/claude-code-linux-*/claude; do
    [ -x "$CLAUDE_BIN" ] && export CLAUDE_BIN && return
  done
  fail "npm has no Linux build of Claude Code $version"
}

# The client gets an empty environment, a scratch home and no network.
validate_plugin() (
  home=$(mktemp -d)
  trap 'rm -rf "$home"' EXIT
  checkout=$PWD
  cd "$home"
  for manifest in "$checkout/claude-plugin" "$checkout"; do
    unshare -rn env -i HOME="$home" TMPDIR="$home" PATH="$PATH" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
      "$CLAUDE_BIN" plugin validate --strict "$manifest" </dev/null
  done
)

live() {
  [ "$(uname)" = Linux ] || fail 'the live tests need Linux, for its network namespaces'
  need python3
  need unshare util-linux
  build_release
  fetch_client
  validate_plugin
  python3 -B tests/live/rig.py check --checkout . --jobs 3 --slow "$@"
}

need_cargo
need_tmux
if [ "${1:-}" = --live ]; then
  shift
  live "$@"
else
  cargo test --locked "$@"
fi
