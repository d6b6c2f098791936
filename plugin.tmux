#!/bin/sh
# Finds cts and lets it bind its keys.
checkout=$(cd "$(dirname "$0")" && pwd)
for cts in "$checkout/target/release/cts" "$HOME/.local/bin/cts" "$(command -v cts)"; do
  [ -x "$cts" ] && exec "$cts" init
done
tmux bind-key B display-message -d 0 'cts: no binary found; run cargo build --release in the plugin folder, then reload'
