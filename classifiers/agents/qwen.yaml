# Qwen Code. Its transcript is indented by two columns, and quoted text by four or more.
name: qwen
process:
  - 'qwen'
  - '@qwen-code/qwen-code(?:/[\w./-]+|@\S+)?'
title: '^(?:\S{1,2} )?Qwen - '
signs:
  - '^ ?[>*] {2,3}Type your message'
  - '^> .*\u200b'
  - '^  (?:[✦◆] |✕ \[API|\.{1,3} .*esc to|⠏ Waiting for user)'
  - '^.{0,60}>_ Qwen Code'
  - '^ {0,3}│ (?:[›❯] \S| {0,2}● \d\. |Do you trust this folder)'
  - '^  (?:➜ .* · |.{0,60}⏸ Ask permissions)'
  - '^[~/].{0,200}no sandbox'
submit_during_turn: never  # Enter approves a permission
choosing:
  text: 'Type something'
  done: enter
files: {format: qwen, folders: [$QWEN_RUNTIME_DIR, $QWEN_HOME, $HOME/.qwen]}
restart:
  resume: [--resume, '{id}']
  switches: '-[cdsy]|--(?:bare|chat-recording|checkpointing|continue|debug|experimental-lsp|fork-session|openai-logging|sandbox|screen-reader|telemetry|yolo)'
  valued: '-[imr]|--(?:(?:append-)?system-prompt|approval-mode|auth-type|max-session-turns|mcp-config|model|openai-(?:api-key|base-url|logging-dir)|prompt-interactive|proxy|resume|sandbox-image|session-id|telemetry-\S+|worktree)'
  lists: '-e|--(?:add-dir|allowed-\S+|core-tools|disabled-slash-commands|exclude-tools|extensions|include-directories)'
  dropped: '-[cir]|--(?:continue|fork-session|prompt-interactive|resume|session-id|worktree)'
  variables: 'OPENAI_\w+|DASHSCOPE_API_KEY|QWEN_(?:HOME|RUNTIME_DIR|SANDBOX)'
  modes:
    - {name: plan, flags: [--approval-mode plan], shows: '(?i)^  (?:\S )?plan mode'}
    - {name: default, flags: [--approval-mode default]}
    - {name: auto-edit, flags: [--approval-mode auto-edit], shows: '(?i)^  (?:\S+ )?auto-accept edits'}
    - {name: auto, flags: [--approval-mode auto], shows: '(?i)^  (?:\S+ )?auto mode'}
    - {name: yolo, flags: [--approval-mode yolo, --yolo, -y], shows: '^  (?:\S+ )?YOLO mode'}

layout:
  input:
    - {top: '─{2}.*─$', prompt: ' ?[>!*](?: |$)', bottom: '%{rule}'}
    - {top: ' ?╭─', prompt: ' ?│ [>!*] ', bottom: ' ?╰─'}
  covered: ' {0,3}[╭┌]|%{rule}'
  placeholder: 'Type your message or @path/to/file'
  placeholder_style: tinted
  trim: '█$'  # the scrollbar
  other_mode: ' ?(?:│ )?! '
  turn: ' {0,2}> \S|  Tips: |Tips for getting started'
  entry: ' {0,2}[✦◆✕●ℹ>] | {0,2}╭|  [-✓x?⊷⊶] [A-Z]\w+ '
  status: ' {0,2}(?:\.{1,3}|%{braille}) +\S'
  dialog: ' {0,3}[╭┌]─'
  lead: '(?:^| )\? [A-Z]\w+ '
  cut: '^[ │]+\.\.\. (?:first |last )?\d+ lines? hidden'
  pointers: '›❯●'

rules:
  - id: trust
    region: dialog
    says: '^╭─+╮? Do you trust this folder\?'
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Trust folder(?: \(.*)?'
      others: 'Trust par.*|Don''t trust(?: \(esc\))?'
  - id: question
    region: menu
    says: 'Type something'
    state: TUI-BLOCKED
    reason: question
  - id: permission
    region: menu
    says: 'allow once|suggest changes'
    state: TUI-BLOCKED
    reason: permission
  - id: login
    region: dialog
    says: 'Select Authentication Method|How would you like to authenticate|Qwen OAuth|Connect a Provider|Terms of Services and Privacy Notice'
    state: TUI-BLOCKED
    reason: login
  - id: awaits-confirmation
    region: screen
    rows: 2
    match: '^ {0,2}%{braille} Waiting for user confirmation'
    unless: [{region: input}]
    state: TUI-BLOCKED
    reason: permission

  - id: spinner
    region: status
    says: 'esc to cancel|\(\d+[hms]\b'
    unless: [{region: menu}]
    state: WORKING
  - id: steering-hint
    region: footer
    match: '^  Enter to steer'
    state: WORKING

  - id: interrupted
    region: last
    says: '^[●ℹ] Request cancelled|^(?:╭─+╮? )?- \w'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    says: '^✕ |^[✦◆] \[API Error'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '^ {0,2}[✦◆] '
    also: [{region: input}]
    state: COMPLETED
  - id: answer-with-its-top-off-screen
    region: turn
    match: '^  .*\n.*\n'
    also: [{region: input}]
    unless: [{region: turn, match: '^ {0,2}(?:> |Tips|[╭╰└●])|██|>_ Qwen'}]
    state: COMPLETED

  - id: queued
    refines: WORKING
    region: status
    match: '^  Press ↑ to edit queued|(?:cancel|\d[hms])\)\n  (?!Tip)\w'
    state: QUEUED
  - id: queued-count
    refines: WORKING
    region: footer
    says: '⏳ \d+ queued'
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: last
    match: '^  ↻ Retrying in'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    says: '^(?:╭─+╮? )?(?:\.|[⊷⊶])'
    state: WORKING
    reason: tool
