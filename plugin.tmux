#!/bin/sh
# Finds cts and lets it bind its keys. If something is missing, a key offers to see to it instead.
checkout=$(cd "$(dirname "$0")" && pwd)

# Prints the cts to use: the checkout's own build, or else the one that hooks would run.
find_cts() {
  for cts in "$checkout/target/release/cts" "$HOME/.local/bin/cts" "$(command -v cts)"; do
    [ -x "$cts" ] && printf '%s\n' "$cts" && return
  done
  return 1
}

# offer OPTION:DEFAULT...: points the keys of these options at the offer.
offer() {
  # The path goes by the environment, where it needs no quoting.
  tmux set-environment -g CTS_CHECKOUT "$checkout"
  set -f
  for option; do
    keys=$(tmux show-options -gqv "@cts_${option%%:*}_key")
    for key in ${keys:-${option#*:}}; do
      # shellcheck disable=SC2016 # The new window's shell expands it.
      [ "$key" = off ] || tmux bind-key -N 'cts: set up' -- "$key" new-window -n cts sh -c '"$CTS_CHECKOUT/scripts/offer.sh"'
    done
  done
}

[ "${1:-}" != --find ] || { find_cts; exit; }
if ! { cts=$(find_cts) && "$cts" init; }; then
  # Not C-n and C-p, which many have bound: only cts itself can remember a key and give it back.
  offer popup:B toggle:b
  exit
fi
case $("$cts" lacks "$checkout" || echo build) in
  build) offer popup:B ;;
  # Whoever loads this file by hand has chosen to do without `cts setup`.
  plugin) if tmux show-environment -g TMUX_PLUGIN_MANAGER_PATH >/dev/null 2>&1; then offer popup:B; fi ;;
esac
