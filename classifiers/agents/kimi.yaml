# Kimi Code. A moon or a spinner above its input box shows that it is working.
name: kimi
process: [kimi, kimi-code, '@moonshot-ai/kimi-code(?:[/@][\w./-]+)?']
signs: ['^ +context: \d+% \(', '^ +↑/?↓ select .{0,20}choose', 'Trust is remembered for this project']
---
newest: 2.12.0
choosing: {}
files: {format: kimi, folders: [$KIMI_CODE_HOME, $HOME/.kimi-code]}
restart:
  resume: [--session, '{id}']
  variables: 'KIMI_(?:CODE_HOME|MODEL_\w+)'

layout:
  input: [{top: ' ╭─', prompt: ' │ [>!] ', bottom: ' ╰─'}]
  covered: ' %{rule}'
  other_mode: ' │ !'
  turn: ' ❯ \S| ╭─'
  entry: ' [❯●] |   (?:Error: \[|Interrupted by user)'
  status: '  (?:[🌑-🌘]|%{braille})(?: |$)|  Worked for \d'
  noise: '   If this persists| diagnosis\.'
  dialog: ' %{rule}'
  hint: '  ↑↓ navigate'
  pointers: '▶→❯'

rules:
  - id: trust
    region: dialog
    says: '^─+ Trust this project\?'
    state: TUI-BLOCKED
    reason: trust
    answer: {accept: 'Trust and continue', others: 'Exit', trusts: repository}
  - id: permission
    region: menu
    says: 'Approve once'
    state: TUI-BLOCKED
    reason: permission
  - id: page
    region: screen
    match: '^ %{rule}\n(?:.*\n){0,3}.{0,200}\bEsc (?:/ \w+ ){0,2}(?:to )?(?:cancel|close)'
    unless: [{region: input}]
    state: TUI-BLOCKED
    reason: question
  - id: finish-marker
    region: status
    says: '^Worked for'
    also: [{region: input}]
    state: COMPLETED
  - id: spinner
    region: status
    unless: [{region: menu}]
    state: WORKING
  - id: interrupted
    region: last
    says: '^Interrupted by user'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    says: '^Error: \['
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer  # before 1.0 there is no marker
    region: turn
    match: '^ ● |\A(?:   .*\n){3}'
    also: [{region: input}]
    unless: [{region: turn, match: '\A ╭'}]
    state: COMPLETED
    unsure: true

  - id: queued
    refines: WORKING
    region: status
    says: '↑ to edit'
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: status
    says: '^\S Retrying'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '^   Running \d'
    state: WORKING
    reason: tool
