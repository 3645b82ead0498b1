# Cline CLI. A spinner takes the place of the `*` that starts the running message.
name: cline
process: [cline]
title: '^Cline$'
signs: ['○ Plan ● Act', '● Plan ○ Act', 'Auto-approve all', 'ClinePass']
---
newest: 3.0.76
model: {flags: '--model|-m'}
choosing: {}
files: {format: cline, folders: [$CLINE_DIR, $HOME/.cline]}
restart:
  resume: [--id, '{id}']
  switches: '-[ipvy]|--(?:plan|tui|verbose|worktree|yolo)'
  valued: '-[Pckmst]|--(?:auto-approve|compaction|config|cwd|hooks-dir|id|key|model|provider|retries|system|thinking|timeout)'
  dropped: '--(?:id|worktree)'
  variables: 'CLINE_DIR'
  modes:
    - {name: asks, flags: [--auto-approve false]}
    - {name: approves, flags: [--auto-approve true, --yolo, -y], shows: 'Auto-approve all enabled'}

layout:
  input: [{top: ' *%{rule}$', prompt: ' *❯(?: |$)', bottom: ' *%{rule}$', footer: 'Plan . Act|Auto-approve'}]
  placeholder: 'Ask anything\.\.\.|What can I do for you\?|Plan something\.\.\.'
  trim: '(?<! ) +[█▄▀]$'  # the scrollbar
  turn: ' ❯ \S'
  entry: ' (?:[❯*]|%{braille}) '
  dialog: ' Cline needs '
  keyed: '\[(?P<key>[yn])\] (?P<label>Approve|Deny)'
  pointers: '>'

rules:
  - id: permission
    region: menu
    says: '\[y\] Approve'
    state: TUI-BLOCKED
    reason: permission
  - id: offer
    region: dialog
    says: 'any other key to close'
    state: TUI-BLOCKED
    reason: setup
  - id: queued
    region: screen
    match: '^│ Queued messages:'
    also: [{region: input}]
    state: QUEUED
  - id: working
    region: turn
    match: '^ %{braille} '
    also: [{region: input}]
    state: WORKING
  - id: error
    region: last
    match: '\A \* Error: '
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: last
    match: '\A \* '
    also: [{region: input}]
    state: COMPLETED
  - id: answer-with-its-top-off-screen  # and so its spinner
    region: turn
    match: '\A(?: {3}\S| {4,6}\d+\. )'  # numbers are aligned on the right
    also: [{region: input}]
    state: COMPLETED
    unsure: true

  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A \S \w+\('
    state: WORKING
    reason: tool
