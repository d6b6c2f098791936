#!/bin/sh
# Runs in a tmux window at the first key press, when plugin.tmux has found something missing.
checkout=$(cd "$(dirname "$0")/.." && pwd)
cd "$checkout" || exit
. scripts/lib/need.sh
# No profile has been read, and the server may be older than cargo or claude.
PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin

# say ENGLISH JAPANESE
say() {
  lang=$(tmux show-options -gqv @cts_lang)
  case ${lang:-${LC_ALL:-${LC_MESSAGES:-${LANG:-}}}} in ja*) printf '%s ' "$2" ;; *) printf '%s ' "$1" ;; esac
}

agreed() {
  say "$1 [y/N]" "$2 [y/N]"
  read -r answer && case $answer in [Yy]*) ;; *) false ;; esac
}

see_to() {
  if [ "$1" = plugin ]; then
    "$cts" setup --no-tmux-config
  elif have cargo; then
    agreed 'cts is not built, or is older than this checkout. Build it now? It takes a few minutes.' \
      'cts が未ビルドか、このチェックアウトより古くなっています。ビルドしますか? 数分かかります。' &&
      build_release && target/release/cts setup --no-tmux-config
  else
    agreed 'cts is missing or out of date, and there is no cargo. Download a release?' \
      'cts がないか古く、cargo もありません。リリースをダウンロードしますか?' &&
      scripts/install.sh --no-tmux-config
  fi
}

# With the real keys in place, a "no" is not asked again until tmux next loads the plugin.
load() {
  cts=$(./plugin.tmux --find) && "$cts" init
}

load && lacks=$("$cts" lacks "$checkout") || lacks=build
[ -n "$lacks" ] || exec "$cts" pick
see_to "$lacks"
load
echo
say 'Press Enter to close.' 'Enter で閉じます。'
read -r _
