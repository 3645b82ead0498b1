# Pi. Its input has no prompt sign, and the rule above it holds the spinner.
name: pi
process: [pi, 'pi-coding-agent(?:/dist/[\w./-]+)?']
title: '^π - '
signs: ['%/\d+[kM] \(auto\)', 'This allows pi to']
---
newest: 1.12.0
model: {}
choosing: {}
files: {format: pi, folders: [$PI_CODING_AGENT_DIR, $HOME/.pi/agent]}
restart:
  resume: [--session, '{id}']
  variables: 'PI_(?:CODING_AGENT_DIR|OFFLINE)'

layout:
  input: [{top: '%{border}', prompt: '(?!──)', bottom: '%{border}', footer: '%/\d|\?/\d', footer_rows: 12}]
  other_mode: '!'
  entry: ' (?:Error: |Operation aborted|\$ |Steering: |Follow-up: )'
  item: ' Error: |$'
  noise: ' If this looks like a pi bug'
  dialog: '%{rule}'
  pointers: '→'

rules:
  - id: trust
    region: dialog
    says: '^─+ Trust project folder\?'
    unless: [{region: screen, match: '%/\d'}]
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Trust'
      others: 'Trust parent folder.*|Trust \(this session only\)|Do not trust.*'
      below: '↑↓ navigate enter select escape/ctrl\+c cancel'
  - id: page  # of a command such as /model, which stands where the input was
    region: input
    rows: 1
    says: 'escape/ctrl\+c to cancel$'
    state: TUI-BLOCKED
    reason: question
  - id: working
    region: screen
    rows: 24
    match: '^── %{braille} \w.*\n(?:(?!──).*\n)*?──.*\n(?:(?!──).*\n?)*\Z'
    state: WORKING
  - id: interrupted
    region: last
    says: '^Operation aborted'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A Error: '
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer  # the footer counts tokens once there is one
    region: footer
    match: '^↑\d'
    state: COMPLETED

  - id: queued
    refines: WORKING
    region: last
    match: '^ ↳ .* to edit all queued'
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: screen
    rows: 8
    match: '^── \S Retrying'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A Elapsed \d'
    state: WORKING
    reason: tool
