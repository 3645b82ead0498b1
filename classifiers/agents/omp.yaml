# Oh My Pi. Its input hangs below the status row, which starts with a spinner while it works.
name: omp
process: [omp, '@oh-my-pi/pi-coding-agent(?:[/@][\w./-]+)?']
title: '^π [>⠁-⣿] '
signs: ['^ (?:π|%{braille} \d+[smh]) > ']
---
newest: 19.9.4
model: {}
choosing: {}
files: {format: pi, folders: [$PI_CODING_AGENT_DIR, $HOME/.omp/agent]}
restart:
  resume: [--resume, '{id}']
  switches: '-c|--(?:advisor|allow-home|auto-approve|continue|hide-thinking|no-\S+|offline|untrusted-project)'
  valued: '-[er]|--(?:add-dir|(?:append-)?system-prompt|approval-mode|config|extension|fork|hook|max-\w+|models?|plan|preset|profile|provider|resume|session\S*|skills?|slow|smol|thinking|tools)'
  dropped: '-[cr]|--(?:continue|fork|goal|resume|session|session-id)'
  variables: 'PI_CODING_AGENT_DIR'

layout:
  input: [{top: ' (?:π|%{braille} \d[\dsmh ]{0,9}) ', prompt: '╰─ ?', footer_rows: 16}]
  placeholder: '\S{1,3} to change thinking effort'
  placeholder_style: grey
  other_mode: '╰─ [!$]'
  item: '%{rule}(?!\Z)|╭─| Steering · |$'
  noise: ' {30,}\S|%{rule}| Dismissed when you send'
  status: '  ⎋ | ⏱ [\d.]{1,8} ?[ms]'
  entry: ' [^ ⏱]|╭─'
  pointers: '❯'

rules:
  - id: setup
    region: dialog
    rows: 3
    says: 'exit setup'
    state: TUI-BLOCKED
    reason: setup
  - id: working
    region: screen
    rows: 18
    match: '^ %{braille} \d[\dsmh ]{0,9} > .*\n╰─'
    state: WORKING
  - id: error
    region: last
    match: '\A ✘ '
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: finish-marker
    region: status
    says: '^⏱ '
    also: [{region: input}]
    state: COMPLETED
  - id: interrupted  # nothing marks that, but that the marker is missing
    region: last
    match: '\A [^ ]'
    also: [{region: input}]
    state: IDLE
    reason: interrupted

  - id: queued
    refines: WORKING
    region: last
    match: '\A Steering · \d'
    state: QUEUED
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A╭─'
    state: WORKING
    reason: tool
