# Gemini CLI. It draws inline, so answered dialogs stay on screen, and past prompts look like the input.
name: gemini
process:
  - gemini
  - gemini-cli
  - '@google/gemini-cli(?:/[\w./-]+|@\S+)?'
title: '^(?:[◇✦✋]  ?(?:Ready|Working|Action Required)|Gemini - )'
signs:
  - '^▄{8}.*\n [>!*] '
  - '^│ [>!*] {2,3}Type your message'
  - '^.{0,12}Gemini CLI v\d'
  - '^ ?│ {1,3}● \d{1,2}\. '
  - '^ ?│ .{0,60}(?:Gemini CLI|Gemini API Key)'
  - '^ ?(?:workspace \(/directory\)|[~/].{0,200}(?:no sandbox|gemini-\d))'
likeness: ['^✦ ']
---
newest: 0.72.0
model: {flags: '--model|-m', refuses: 'claude-|gpt-|(?:opus|sonnet|haiku)$'}
submit_during_turn: never  # a dialog takes Enter before it is drawn
choosing:
  text: 'Enter a custom value|Type your feedback|Enter your response'
files: {format: gemini, folders: [$GEMINI_CLI_HOME/.gemini, $HOME/.gemini]}
restart:
  resume: [--resume, '{id}']
  switches: '-[dsy]|--(?:accept-raw-output-risk|debug|raw-output|sandbox|screen-reader|skip-trust|yolo)'
  valued: '-[eimrw]|--(?:(?:admin-)?policy|allowed-\S+|approval-mode|extensions|include-directories|model|prompt-interactive|resume|session-\w+|worktree)'
  dropped: '-[irw]|--(?:prompt-interactive|resume|session-\w+|worktree)'
  variables: 'GEMINI_(?:API_KEY|CLI_HOME|MODEL|SANDBOX)|GOOGLE_(?:API_KEY|CLOUD_\w+|GE\w+)'
  modes:
    - {name: plan, flags: [--approval-mode plan], shows: '^ ?plan |\bplan mode'}
    - {name: default, flags: [--approval-mode default]}
    - {name: auto_edit, flags: [--approval-mode auto_edit], shows: '^ ?auto-accept edits|accepting edits'}
    - {name: yolo, flags: [--approval-mode yolo, --yolo, -y], shows: '^ ?YOLO |YOLO mode'}

layout:
  input:
    - {top: '[▄▀]{8}', prompt: ' [>!*](?: |$)', bottom: '[▄▀]{8}'}
    - {top: ' ?╭─', prompt: ' ?│ [>!*] ', bottom: ' ?╰─'}
    - {top: '%{border}', prompt: ' ?[>!*](?: |$)', bottom: '%{border}'}
    # Without true colour, blank shaded rows stand for the edges.
    - {top: '$', prompt: ' [>!*](?: |$)', footer: '\A (?:workspace |[~/])', footer_rows: 2}
    - {top: '$', prompt: ' [>!*](?: |$)', footer_rows: 12}
  covered: ' ?╭|[✦✕ℹ] | Press \w+ to '
  placeholder: 'Type your message or @path/to/file|Type your shell command|Press .(?:Esc|i). for \w+ mode.*'
  trim: '(?<! ) *█$'  # the scrollbar
  other_mode: ' ?(?:│ )?! '
  turn: ' ?> \S| ▝▜▄|Tips for getting started'
  entry: '[✦✕ℹ] | ?> | ?╭'
  item: '[✦✕] |ℹ (?!This request failed)| ?> | ?╭|⚡ You|Usage limit'
  # A long status is overprinted by the hint, and loses its spinner.
  status: ' ?%{braille}[ \w]|\? for shortcuts\S| ! Shell awaiting input'
  noise: ' {12,}\? for shortcuts|%{rule}| (?:Press Ctrl|Shift\+Tab|shift\+tab|auto-accept|plan |YOLO)'
  dialog: ' ?╭─'
  cut: '^[ │]+\.\.\. (?:first |last )?\d+ (?:lines? )?hidden|press Ctrl\+O to expand'
  finish: 'Done'
  submit: '^Enter to submit'
  field: ' ?│ > '
  pointers: '●'

rules:
  - id: trust
    region: dialog
    says: '^╭─+╮? Do you trust (?:the files in )?this folder\?'
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Trust folder(?: \(.*)?'
      others: 'Trust par.*|Don''t trust(?: \(esc\))?'
  - id: restarting  # the answered trust dialog stays above this line
    region: dialog
    rows: 3
    match: '^ Gemini CLI is restarting'
    state: WORKING
    reason: starting
  - id: usage-limit-menu
    region: dialog
    says: '^╭─+╮? (?:Usage limit reached|(?:Pro )?quota limit reached|You have (?:reached|exhausted) your|We are currently experiencing high demand)'
    state: RATE-LIMITED
    reason: usage-limit
  - id: question
    region: dialog
    says: '^╭─+╮? (?:Answer Questions|Ready to start)'
    state: TUI-BLOCKED
    reason: question
  - id: permission
    region: menu
    says: 'allow once|suggest changes'
    state: TUI-BLOCKED
    reason: permission
  - id: login
    region: dialog
    says: 'How would you like to authenticate|Enter Gemini API Key|Waiting for auth|(?:Sign in|Login) with Google'
    state: TUI-BLOCKED
    reason: login
  - id: shell-awaits-input
    region: status
    match: '\A ! Shell awaiting input'
    state: TUI-BLOCKED
    reason: question

  - id: spinner
    region: status
    unless: [{region: menu}]
    state: WORKING
  - id: title-working
    region: title
    match: '^[✦⏲] '
    also: [{region: input}]
    state: WORKING
  - id: title-action-required
    region: title
    match: '^✋ '
    unless: [{region: menu}]
    state: TUI-BLOCKED
    reason: question

  - id: interrupted
    region: last
    says: '^ℹ (?:Request|User) cancelled|^╭─+╮? - '
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A(?:✕ |(?:ℹ )?(?:⚡ You have reached your daily|Usage limit reached))'
    also: [{region: input}]
    unless: [{region: turn, match: '\A ?> /\S+\n(?:▀.*\n)?✕ (?!.API)'}]  # a mistyped command
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '^✦ '
    also: [{region: input}]
    state: COMPLETED
  - id: answer-with-its-top-off-screen
    region: turn
    match: '\A(?:  .*\n){3}'
    also: [{region: input}]
    unless: [{region: turn, match: '^[^ ]|[▝▗█]'}]
    state: COMPLETED

  - id: background-shell
    refines: COMPLETED
    region: screen
    rows: 9
    match: '^ [^│✦].{0,300} \d+ Background process'
    state: COMPLETED
    reason: background-shell
  - id: queued
    refines: WORKING
    region: screen
    rows: 18
    match: '^  Queued \(press ↑ to edit\):\n(?:    .*\n)+(?: ?%{braille} |\? for shortcuts|[─▄▀╭])'
    state: QUEUED
  - id: queued-below-the-spinner  # before 0.11
    refines: WORKING
    region: status
    match: '\A\S.*\(esc to cancel, [^)\n]*\)\n  \S'
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: status
    says: 'Retrying in|\(Attempt \d'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A.*\n ?│ [⊷⊶]'
    state: WORKING
    reason: tool
