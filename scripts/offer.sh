#!/bin/sh
# Runs in a tmux window at the first key press, when plugin.tmux has found something missing.
checkout=$(cd "$(dirname "$0")/.." && pwd)
cd "$checkout" || exit
. scripts/lib/need.sh
PATH=$PATH:$HOME/.cargo/bin

# say ENGLISH JAPANESE
say() {
  lang=$(tmux show-options -gqv @cts_lang)
  case ${lang:-${LC_ALL:-${LANG:-}}} in ja*) printf '%s ' "$2" ;; *) printf '%s ' "$1" ;; esac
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
      build_release && target/release/cts init && target/release/cts setup --no-tmux-config
  else
    agreed 'cts is missing or out of date, and there is no cargo. Download a release?' \
      'cts がないか古く、cargo もありません。リリースをダウンロードしますか?' &&
      scripts/install.sh --no-tmux-config
  fi
}

lacks=build
# With the real keys in place, a "no" is not asked again until tmux next loads the plugin.
cts=$(./plugin.tmux --find) && "$cts" init && lacks=$("$cts" lacks "$checkout")
[ -n "$lacks" ] || exec "$cts" pick
see_to "$lacks" && "$(./plugin.tmux --find)" init
echo
say 'Press Enter to close.' 'Enter で閉じます。'
read -r _
