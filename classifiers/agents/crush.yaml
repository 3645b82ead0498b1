# Crush. Its dialogs are drawn over the transcript, and only colour shows the choice.
name: crush
process: [crush, run-crush]
title: '^crush [~/]'
signs: ['ctrl\+l models', 'Charm™']
---
newest: 0.46.1
choosing: {}

layout:
  input:
    - {prompt: '   > ?|  [!Y] +', bottom: '$', footer: 'ctrl\+|esc ', footer_rows: 8}
  placeholder: 'Ready(?:[!?.]{1,3}| for instructions)|(?:Working|[BP]r+|Processing|Thinking)[!.]{1,3}|Yolo mode!'
  other_mode: '  ! +(?! |Yolo)'
  sidebar: '(?<=  )(?:Modified Files|LSPs|MCPs) ─'
  overlay: '│ +\w[\w ]{1,60} ╱{3}'
  turn: ' [│▌] \S'
  entry: ' [│▌] \S|   [●✓×] '
  item: ' [│▌] \S| {4}ERROR |   [●✓×] |   Canceled$'
  status: '   ◇ .{1,200} \d[\d.hm ]{0,12}s ─'
  dialog: ' *╭─'
  buttons: 'Allow for Session|Allow|Deny|Yep!|Nope'
  pointers: '❯'

rules:
  - id: permission
    region: dialog
    says: '^╭─+╮ Permission Required'
    state: TUI-BLOCKED
    reason: permission
  - id: setup
    region: dialog
    says: 'initialize now\?'
    state: TUI-BLOCKED
    reason: setup
  - id: window
    region: dialog
    match: '\A *╭─'
    state: TUI-BLOCKED
    reason: question
  - id: queued
    region: footer
    says: '^esc clear queue'
    state: QUEUED
  - id: working
    region: footer
    says: '^esc (?:cancel|press again)'
    state: WORKING
  - id: finish-marker
    region: status
    also: [{region: input}]
    state: COMPLETED
  - id: interrupted
    region: last
    says: '^Canceled|^ERROR user denied'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A {4}ERROR '
    also: [{region: input}]
    state: ERRORED
    reason: api

  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A   ● '
    state: WORKING
    reason: tool
