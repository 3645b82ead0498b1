# Continue CLI. Prompts and answers both start with `●`, and an answer appears only when it is whole.
name: cn
process: [cn, '@continuedev/cli(?:[/@][\w./-]+)?']
signs: ['◉ Continue CLI']
---
newest: 1.5.47
choosing: {}
files: {format: continue_cli, folders: [$CONTINUE_GLOBAL_DIR, $HOME/.continue]}
restart:
  resume: [--fork, '{id}']  # --resume takes the latest conversation, whoever's it is
  switches: '--(?:auto|beta-\S+|readonly|resume|verbose)'
  valued: '--(?:agent|allow|ask|config|exclude|fork|mcp|model|org|prompt|rule)'
  dropped: '--(?:fork|prompt|resume)'
  variables: 'CONTINUE_(?:API_KEY|GLOBAL_DIR)'
  modes:
    - {name: plan, flags: [--readonly], shows: '\[.{0,3}plan\]'}
    - {name: normal}
    - {name: auto, flags: [--auto], shows: '\[.{0,3}auto\]'}

layout:
  input: [{top: '╭─', prompt: '│ [●$] ', bottom: '╰─'}]
  placeholder: '▋?Ask anything, @ for context.*'
  other_mode: '│ \$|│ ● !'
  turn: '● (?!\w+\()| Model: '
  entry: '[●○] |Error: '
  item: '[●○] |Error: | Interrupted by user|\[Tool canceled'
  status: ' ?[ ⠀-⣿]{3} +\( *\d.{0,12}esc to interrupt'
  dialog: '╭─'
  pointers: '>'

rules:
  - id: permission
    region: dialog
    says: 'Would you like to continue\?'
    state: TUI-BLOCKED
    reason: permission
  - id: spinner
    region: status
    also: [{region: input}]
    state: WORKING
  - id: interrupted
    region: last
    says: '^Interrupted by user|^\[Tool canceled'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\AError: '
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '\A(?:● |(?:  .*\n){3})'
    also: [{region: input}]
    unless: [{region: turn, match: '^ +v\d|^ Model: '}]
    state: COMPLETED

  - id: retrying
    refines: WORKING
    region: screen
    rows: 10
    match: '^Retrying request'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A○ '
    state: WORKING
    reason: tool
