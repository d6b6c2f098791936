#!/bin/sh
# Opens the picker in a private tmux server, with simulated sessions that feed the real hook.
# It needs no Claude account, reads none of your configuration, and leaves nothing behind.
set -eu
cd "$(dirname "$0")/.."
. scripts/lib/need.sh

# tmux, with a scratch home and a socket of its own.
private() {
  env -i HOME="$home" PATH="$PWD/target/release:$PATH" SHELL=/bin/sh TMUX_TMPDIR="$home" \
    TERM="${TERM:-xterm}" LANG="${LC_ALL:-${LANG:-C}}" ${TERMINFO:+TERMINFO="$TERMINFO"} \
    ${TERMINFO_DIRS:+TERMINFO_DIRS="$TERMINFO_DIRS"} ${NO_COLOR:+NO_COLOR=1} tmux -u "$@"
}

clean_up() {
  private kill-server 2>/dev/null || true
  # A hook that was under way may still write a file.
  sleep 1
  rm -rf "$home"
}

start_server() {
  # An outer tmux would keep its own prefix for itself.
  prefix=C-b
  if [ -n "${TMUX:-}" ] && [ "$(tmux show-options -gv prefix 2>/dev/null)" = C-b ]; then
    prefix=C-a
  fi
  cat >"$home/tmux.conf" <<CONFIG
set -g prefix $prefix
set -g mouse on
set -s escape-time 10
set -g default-terminal screen-256color
set -g default-command "PS1='\\\\$ ' exec sh"
set -g automatic-rename off
set -g status-style reverse
set -g status-format[0] ' $prefix then: #[bold]B#[nobold] picker  #[bold]C-n#[nobold] next  #[bold]C-p#[nobold] previous  #[bold]C-^#[nobold] back  #[bold]d#[nobold] quit the demo#[align=right]#S:#W '
CONFIG
  size=$(stty size)
  private -f "$home/tmux.conf" new-session -d -s work -n shell -c "$home" -x "${size#* }" -y "${size% *}"
  private new-session -d -s side -n shell -c "$home" -x "${size#* }" -y "${size% *}"
  # shellcheck disable=SC2016 # tmux's shell expands it, so the path needs no quoting.
  private set-environment -g CHECKOUT "$PWD" \; run-shell '"$CHECKOUT/plugin.tmux"'
}

# start_sessions TMUX_SESSION STORY...
start_sessions() {
  target=$1
  shift
  for story; do
    private new-window -d -t "$target:" -n "$story" sh "$PWD/scripts/demo/session.sh" "$story"
    tries=0
    until [ -e "$home/.ready-$story" ]; do
      [ $((tries += 1)) -lt 200 ] || fail "the simulated session $story did not start"
      sleep 0.05
    done
  done
}

if [ ! -t 0 ] || [ ! -t 1 ]; then
  fail 'the demo needs a terminal'
fi
need_cargo
need_tmux
build_release

# Not TMPDIR, which on macOS leaves too little room in a socket's path. There, /tmp is a link.
home=$(cd "$(mktemp -d /tmp/cts-demo.XXXXXX)" && pwd -P)
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

start_server
start_sessions work api billing search infra web mobile
start_sessions side pipeline docs dotfiles
private attach-session -t work \; display-popup -EE -w 90% -h 80% 'cts pick'
