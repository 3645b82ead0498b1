# GitHub Copilot CLI. Only the row below its input box shows that it is working.
name: copilot
process: [copilot, '@github/copilot(?:[-/@][\w./-]+)?']
title: 'GitHub Copilot'
signs: ['Manual Approval', 'esc esc interrupt', 'tell Copilot what', 'Copilot can read', 'Copilot needs', '↑/↓ to navigate · enter to select', '\[Current\] +Sessions']
---
newest: 1.0.102
model: {}
choosing:
  text: 'Other \(type'
  note: '\(Esc to stop\)'
  escapes: '\(Esc to stop\)'  # Enter does nothing until it has text
files: {format: copilot, folders: [$COPILOT_HOME, $HOME/.copilot]}
restart:
  resume: ['--resume={id}']
  switches: '--(?:allow-all\S*|assisted-approval|autopilot|banner|continue|disa\S+-(?:telemetry|dir|mcps)|enable-(?:memory|all\S+)|experimental|fleet|no-\S+|plain-diff|plan|remote\S*|screen-reader|trust-folder|yolo)'
  valued: '-[Cinr]|--(?:add\S+|agent|attachment|auto-tier|context|\w+-mcp-server|interactive|log-\w+|max-\S+|mode|model|name|plugin-dir|reasoning-effort|resume|session-id|stream)'
  lists: '--(?:allow|deny)-(?:tool|url)|--(?:available|excluded)-tools|--secret-env-vars'
  dropped: '-[Cinr]|--(?:attachment|continue|interactive|name|resume|session-id)'
  variables: 'COPILOT_(?:HOME|MODEL|OFFLINE|PROVIDER_\w+)'
  modes:
    - {name: manual, shows: 'Manual Approval'}
    - {name: all, flags: [--allow-all, --yolo], shows: '(?i)allow all'}

layout:
  input: [{top: '%{border}', prompt: '[❯!](?: |$)', bottom: '%{border}'}]
  covered: '[╭─]'
  placeholder_style: grey
  other_mode: '!'
  trim: '(?<! ) *┃$'  # the scrollbar
  turn: ' ❯ \S'
  entry: ' [❯●○✗$!◐◉] '
  noise: ' [~/]\S{0,200}(?: \[⎇.*)?(?: {3}.*)?$| ● (?:MCP Servers|Tip:|No copilot-)'
  dialog: '╭─|%{rule}(?=.*─$)'
  cut: '\d+ more lines'
  pointers: '❯'

rules:
  - id: trust
    region: dialog
    says: 'Copilot can read files in this folder.* Do you trust the files in this folder\?'
    unless: [{region: screen, match: '^ [❯$] '}]
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Yes'  # for this session
      others: 'Yes, and remember this folder.*|No \(Esc\)'
      below: '↑/↓ to navigate . enter to select . esc to cancel'
  - id: permission
    region: menu
    says: 'tell Copilot what to do|\(Esc to stop\)'
    state: TUI-BLOCKED
    reason: permission
  - id: page
    region: dialog
    rows: 3
    says: 'esc (?:to )?(?:cancel|close|back)'
    state: TUI-BLOCKED
    reason: question
  - id: working
    region: footer
    match: '^ [○◎◉●∙◐◑] \w|esc (?:esc )?(?:to )?(?:interrupt|cancel|edit prompt)'
    state: WORKING
  - id: interrupted
    region: last
    says: '^● Operation cancelled|^✗ .{0,200}Operation aborted by user'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A ✗ '
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '\A ❯ .*\n(?:.*\n)* ● |\A(?: .Current. .*\n)?(?:   .*\n){3}'
    also: [{region: input}]
    unless: [{region: turn, match: '\A ❯ /|^ ! Model|Describe a task'}]
    state: COMPLETED

  - id: queued
    refines: WORKING
    region: last
    match: '^   └ \[pending'
    state: QUEUED
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A \$ '
    state: WORKING
    reason: tool
