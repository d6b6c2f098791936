# shellcheck shell=sh
# A simulated session's screen: the conversation so far, over a dialog or the input box.

esc=$(printf '\033')
plain="${esc}[0m" bold="${esc}[1m" inverse="${esc}[7m" grey="${esc}[38;5;244m"
orange="${esc}[38;5;173m" blue="${esc}[38;5;68m" green="${esc}[38;5;71m" red="${esc}[38;5;167m"
conversation='' drawn=''

lines() {
  printf '%s\n' "$@"
}

log() {
  conversation=$(lines "$conversation" "$@" | tail -n 60)
}

log_banner() {
  log "$orange ▐▛███▜▌ $plain ${bold}Claude Code$plain $grey(simulated)$plain" \
    "${orange}▝▜█████▛▘$plain $grey$1$plain" \
    "$orange  ▘▘ ▝▝  $plain $grey~${PWD#"$HOME"}$plain"
}

log_prompt() { log '' "${esc}[48;5;236m${esc}[38;5;231m❯ $1 $plain"; }
log_words() { log '' "● $1"; }
log_call() { log '' "${green}●$plain $bold$1$plain($2)"; }
log_result() { log "$grey  ⎿  $1$plain"; }
log_error() { log "$grey  ⎿  $red$1$plain"; }

# rule COLOUR STROKE
rule() {
  lines "$1$(printf "%${size#* }s\n" '' | sed "s/ /$2/g")$plain"
}

# draw FOOT...: paints the screen, if it has changed.
draw() {
  size=$(stty size) || exit
  frame=$({ lines "$conversation" ''; "$@"; } | tail -n "${size% *}")
  [ "$frame" = "$drawn" ] || printf '%s' "${esc}[?25l${esc}[H${esc}[J$frame"
  drawn=$frame
}

# draw_box DRAFT HINT
draw_box() {
  rule "$grey" ─
  lines "❯ $1$inverse $plain"
  rule "$grey" ─
  lines "  ${grey}⏸ manual mode on · $2$plain"
}

draw_working() {
  case $(($(date +%s) % 3)) in 0) star=✶ ;; 1) star=✻ ;; *) star=✢ ;; esac
  lines "$orange$star Working…$plain" ''
  draw_box '' 'simulated work'
}

# draw_permission COMMAND DESCRIPTION
draw_permission() {
  rule "$blue" ─
  lines " $bold${blue}Bash command$plain" " $grey$2$plain"
  rule "$grey" ╌
  lines " $1"
  rule "$grey" ╌
  lines ' Do you want to proceed?' " ${blue}❯ ${grey}1. ${blue}Yes$plain" "   ${grey}2.$plain No" " ${grey}esc to cancel$plain"
}

# draw_question TEXT FIRST SECOND
draw_question() {
  rule "$blue" ─
  lines "  $bold$1$plain" '' "  ${blue}❯ ${grey}1. $blue$2$plain" "    ${grey}2.$plain $3" ''
  lines "  ${grey}enter to select · esc to cancel$plain"
}
