# Hermes Agent. The sign before its prompt says whether it is working or asking.
name: hermes
process: [hermes, hermes-agent]
signs: ['^ ⚕ \S+ [│·]']
---
newest: 0.19.0
model: {flags: '--model|-m'}
choosing: {}
files: {format: hermes, folders: [$HERMES_HOME, $HOME/.hermes]}
restart:
  resume: [--resume, '{id}']
  switches: '-w|--(?:accept-hooks|cli|ignore-\S+|no-restore-cwd|pass-session-id|safe-mode|tui|worktree|yolo)'
  valued: '-[cmrst]|--(?:continue|model|provider|resume|skills|toolsets)'
  dropped: '-[crw]|--(?:continue|resume|worktree)'
  variables: 'HERMES_HOME'
  modes:
    - {name: manual}
    - {name: yolo, flags: [--yolo], shows: 'YOLO'}

layout:
  input: [{top: '%{rule}', prompt: '(?:⚕ )?(?:\S+ )?(?<!⚠ )(?<!\? )(?<!🔐 )❯(?: |$)', bottom: '%{rule}'}]
  placeholder: 'msg=\w+ · .*'
  turn: '● \S|Welcome to Hermes'
  entry: '● |╭─ ⚕| ─  ⚕|  ┊ '
  item: '● |╭─ ⚕| ─  ⚕|  💻 '
  noise: ' ⚕ \S+ [│·]| ?%{rule}'
  dialog: '╭─(?! ⚕)'
  pointers: '❯'

rules:
  - id: permission
    region: menu
    says: 'Allow once'
    state: TUI-BLOCKED
    reason: permission
  - id: working
    region: screen
    rows: 14
    match: '^⚕ ❯'
    also: [{region: input}]
    state: WORKING
  - id: interrupted
    region: turn
    match: '^⚡ Interrupted'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A ─  ⚕ .*\n +(?:HTTP \d|API call failed|Error)'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: screen
    rows: 16
    match: '^ ⚕ .*[│·] ✓ \d|^╰─+(?:\n─*)?╯\n ⚕ '
    also: [{region: input}]
    state: COMPLETED

  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A  💻 '
    state: WORKING
    reason: tool
