# shellcheck shell=sh
# What each simulated session does, in the verbs of session.sh. When a story ends, its session rests.

story_api() {
  begin release/4.2 claude-opus-5 200000 118000 'Deploy to staging'
  prompt 'Run the tests, then deploy 4.2 to staging'
  use Bash 'make test' '412 passed in 38s'
  say 'The tests pass. Deploying now.'
  ask 'make deploy ENV=staging' 'Deploy the release to staging' || return
  use Bash 'make deploy ENV=staging' 'Rolled out 4.2.0 to 3 of 3 hosts' 6
  finish '4.2.0 is live on staging.'
}

story_billing() {
  begin fix/invoice claude-sonnet-5 200000 52000 '請求書の端数処理を修正'
  prompt '請求書の合計が 1 円ずれる不具合を直して'
  use Read src/invoice/total.rb 'Read 184 lines'
  say '明細ごとに消費税を丸めているのが原因です。'
  question '端数はどちらで処理しますか?' '合計で切り捨て' '合計で四捨五入' || return
  use Edit src/invoice/total.rb 'Added 6 lines, removed 9' 5
  finish "${answer:?}にしました。テストは通っています。"
}

story_search() {
  begin perf/reindex claude-opus-5 1000000 640000 'Speed up reindexing'
  prompt 'Find out why a full reindex takes four hours'
  use Grep 'commit\(' 'Found 23 lines'
  say 'The indexer commits after every document.'
  hit_limit "You've hit your limit · resets 3pm"
}

story_infra() {
  begin main claude-sonnet-5 200000 31000 'Dependency bumps'
  prompt 'Apply the pending dependency updates and check CI'
  use Edit versions.tf 'Added 14 lines, removed 14'
  use Bash 'terraform validate' 'The configuration is valid.'
  finish 'All 14 updates pass CI.'
}

story_web() {
  begin feature/dark-mode claude-opus-5 200000 74000 'Dark mode for settings'
  prompt 'Add a dark mode to the settings page'
  use Read src/theme/tokens.ts 'Read 96 lines' 5
  use Edit src/theme/tokens.ts 'Added 31 lines' 7
  use Edit src/pages/Settings.tsx 'Added 12 lines, removed 4' 8
  ask 'npm install color2k' 'Add a library for contrast checks' || return
  use Bash 'npm install color2k' 'added 1 package' 4
  finish 'Dark mode works, and follows the system setting.'
}

story_mobile() {
  begin fix/login-crash claude-sonnet-5 200000 45000 'Crash on login'
  prompt 'The app crashes on login when the token has expired'
  use Grep refreshToken 'Found 8 lines' 6
  use Edit Auth/Session.swift 'Added 5 lines, removed 1' 12
  use Bash 'swift test' '96 tests passed' 22
  finish 'Fixed: an expired token now leads to the login screen.'
}

story_pipeline() {
  begin backfill claude-opus-5 1000000 210000 'Backfill the events table'
  prompt 'Backfill the events table, a day at a time'
  hook SubagentStart '"agent_id":"a1","agent_type":"Explore"'
  day=0
  while [ $((day += 1)) -le 365 ]; do
    use Bash "./backfill --day $day" "$((48000 + day * 137)) rows" 4
  done
  finish 'The whole year is backfilled.'
}

story_docs() {
  begin main claude-haiku-5 200000 12000 'Proofread the guide'
  prompt 'Proofread the getting-started guide'
  use Read guide/start.md 'Read 240 lines'
  interrupted
}

story_dotfiles() {
  begin main claude-sonnet-5 200000 0
}

# What any session does with a prompt of the user's.
any_prompt() {
  prompt "$1"
  use Read README.md 'Read 52 lines' 4
  finish 'This session is simulated, so that is all it can do.'
}
