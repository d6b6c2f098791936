#!/bin/sh
# Stands in for Claude Code. It records what is typed, and runs each line that a test sends it.
desk=$1
export CLAUDE_PID=$$ CLAUDE_PROJECT_DIR="$PWD" CLAUDE_CODE_ENTRYPOINT="${CLAUDE_CODE_ENTRYPOINT:-cli}"
if [ -t 0 ]; then
  stty raw -echo opost
  cat </dev/tty >>"$desk/typed" &
  trap 'kill $!; stty sane' EXIT
fi
while read -r order; do
  eval "$order"
  : >"$desk/done"
done <"$desk/orders"
