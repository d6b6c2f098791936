# shellcheck shell=sh
# Sourced by the other scripts, to see to missing programs.

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null 2>&1
}

# need PROGRAM [PACKAGE]: installs a missing program with the system's package manager.
need() {
  have "$1" && return
  install=$(install_command "${2:-$1}") || fail "$1 is missing; install it, then run this again"
  if [ "$(id -u)" != 0 ] && [ -z "${CI:-}" ]; then
    [ -t 0 ] || fail "$1 is missing; install it with: $install"
    printf '%s is missing. Run "%s"? [y/N] ' "$1" "$install" >&2
    read -r answer || answer=no
    case $answer in [Yy]*) ;; *) fail "$1 is needed" ;; esac
  fi
  sh -c "$install" >&2 || fail "could not install $1"
}

install_command() {
  sudo='sudo '
  [ "$(id -u)" = 0 ] && sudo=
  if have apt-get; then
    echo "${sudo}apt-get update -qq && ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -qqy $1"
  elif have dnf; then
    echo "${sudo}dnf install -y $1"
  elif have pacman; then
    echo "${sudo}pacman -S --noconfirm $1"
  elif have zypper; then
    echo "${sudo}zypper install -y $1"
  elif have apk; then
    echo "${sudo}apk add $1"
  elif have brew; then
    echo "brew install $1"
  else
    return 1
  fi
}

need_tmux() {
  need tmux
  case $(tmux -V) in
    'tmux '[012].* | 'tmux 3.'[01] | 'tmux 3.'[01][a-z]) fail "cts needs tmux 3.2 or later; this is $(tmux -V)" ;;
  esac
}

need_cargo() {
  have cargo || fail 'cargo is missing; install Rust with rustup, then run this again'
}

# plugin.tmux looks in the checkout's own target/, wherever CARGO_TARGET_DIR points.
build_release() {
  cargo build --release --locked --target-dir target
}
