#!/bin/sh
# One simulated Claude Code session: sh session.sh STORY. It tells cts what the real client would,
# through the hook, a status file and a transcript.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/screen.sh"
. "$(dirname "$0")/stories.sh"

# The inside of a JSON string.
json() {
  printf '%s\n' "$1" | tr -d '\000-\037' | sed 's/[\\"]/\\&/g'
}

# hook EVENT FIELDS
hook() {
  printf '{"hook_event_name":"%s","session_id":"%s","cwd":"%s","transcript_path":"%s",%s}' \
    "$1" "$id" "$PWD" "$transcript" "$2" | CLAUDE_PID=$$ CLAUDE_PROJECT_DIR=$PWD cts hook
}

# status STATUS [WAITING_FOR]
status() {
  printf '{"pid":%s,"sessionId":"%s","cwd":"%s","version":"2.1.358","startedAt":%s999,"statusUpdatedAt":%s000,%s}' \
    $$ "$id" "$PWD" "$started" "$(date +%s)" "\"status\":\"$1\",\"waitingFor\":\"${2:-}\"" >"$HOME/.claude/sessions/$$.json"
}

# record ROLE TEXT
record() {
  tokens=$((tokens + 900))
  printf '{"type":"%s","message":{"content":"%s","usage":{"input_tokens":%s}}}\n' "$1" "$(json "$2")" $tokens >>"$transcript"
}

# The verbs of a story.

# begin BRANCH MODEL WINDOW TOKENS [TITLE]
begin() {
  echo "ref: refs/heads/$1" >.git/HEAD
  tokens=$4
  [ -z "${5:-}" ] || printf '{"type":"ai-title","aiTitle":"%s"}\n' "$5" >>"$transcript"
  hook SessionStart "\"source\":\"startup\",\"model\":\"$2\",\"context_window\":{\"context_window_size\":$3}"
  status idle
  log_banner "$2"
}

prompt() {
  hook UserPromptSubmit "\"prompt\":\"$(json "$1")\""
  status busy
  record user "$1"
  log_prompt "$1"
}

say() {
  record assistant "$1"
  log_words "$1"
}

# use TOOL ARGUMENT RESULT [SECONDS]
use() {
  case $1 in Bash) field='command' ;; Grep) field=pattern ;; *) field=file_path ;; esac
  call="\"tool_name\":\"$1\",\"tool_input\":{\"$field\":\"$(json "$2")\"}"
  hook PreToolUse "$call"
  log_call "$1" "$2"
  work "${4:-0}"
  hook PostToolUse "$call"
  log_result "$3"
}

# ask COMMAND DESCRIPTION: succeeds if the user allows it.
ask() {
  hook PermissionRequest "\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"$(json "$1")\",\"description\":\"$2\"}"
  status waiting 'permission prompt'
  choose draw_permission "$1" "$2"
  [ "$choice" = 1 ] || interrupted
}

# question TEXT FIRST SECOND: succeeds if the user chooses, and sets $answer.
question() {
  options="[{\"label\":\"$2\"},{\"label\":\"$3\"}]"
  call="\"tool_name\":\"AskUserQuestion\",\"tool_input\":{\"questions\":[{\"question\":\"$1\",\"options\":$options}]}"
  hook PermissionRequest "$call"
  status waiting 'input needed'
  choose draw_question "$@"
  case $choice in 1) answer=$2 ;; 2) answer=$3 ;; *) interrupted || return ;; esac
  hook PostToolUse "$call"
  log_result "$answer"
}

finish() {
  say "$1"
  hook Stop "\"last_assistant_message\":\"$(json "$1")\""
  status idle
}

# hit_limit MESSAGE
hit_limit() {
  log_error "$1"
  hook StopFailure "\"error\":\"rate_limit\",\"last_assistant_message\":\"$1\""
  status idle
}

# The keyboard.

# Waits a second at most for input, and sets $keys.
listen() {
  [ -e "$HOME/.ready-$story" ] || : >"$HOME/.ready-$story"
  keys=$(dd bs=4096 count=1 2>/dev/null) || exit
}

# choose DRAW...: shows a dialog until it is answered, and sets $choice to 1, 2 or esc.
choose() {
  choice=
  while [ -z "$choice" ]; do
    draw "$@"
    listen
    case $keys in 1 | "$cr") choice=1 ;; 2) choice=2 ;; "$esc") choice=esc ;; esac
  done
  status busy
}

interrupted() {
  hook Interrupt '"reason":"user"'
  status idle
  log_result 'Interrupted · What should Claude do instead?'
  false
}

# work SECONDS
work() {
  deadline=$(($(date +%s) + $1))
  while [ "$(date +%s)" -lt $deadline ]; do
    draw draw_working
    listen
  done
}

# Shows the input box, and answers whatever is submitted.
rest() {
  draft=
  while :; do
    draw draw_box "$draft" '? for shortcuts'
    listen
    case $keys in
      "$backspace") draft=${draft%?} ;;
      "${esc}[200~"*) draft=$draft$(printf '%s\n' "$keys" | sed "s/$esc\[20[01]~//g" | tr '\r' ' ') ;;
      "$esc"*) ;;
      *) draft=$draft$(printf %s "$keys" | tr -d '\000-\037') ;;
    esac
    if [ -n "$draft" ] && [ "${keys%"$cr"}" != "$keys" ]; then
      any_prompt "$draft"
      draft=
    fi
  done
}

story=$1 started=$(date +%s)
cr=$(printf '\r') backspace=$(printf '\177')
id=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n' | sed -E 's/(.{8})(.{4})(.{4})(.{4})/\1-\2-\3-\4-/')
project=$HOME/src/$story
transcripts=$HOME/.claude/projects/$(echo "$project" | sed 's/[^a-zA-Z0-9]/-/g')
transcript=$transcripts/$id.jsonl
mkdir -p "$project/.git" "$transcripts" "$HOME/.claude/sessions"
cd "$project" || exit
stty -icanon -icrnl -echo min 0 time 10
"story_$story"
rest
