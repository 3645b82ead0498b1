# Qwen Code. Its transcript is indented by two columns, and quoted text by four or more.
name: qwen
process:
  - qwen
  - qwen-code
  - qwen-next
  - '@qwen-code/qwen-code(?:/[\w./-]+|@\S+)?'
title: '^(?:\S{1,2} )?Qwen - |^[◇✦✋] .* \| (?:Ready|Working)$'
signs:
  - '^ {0,2}[>*] {2,3}Type your message'
  - '^> .*\u200b'
  - '^  (?:[✦◆] |✕ \[API|\.{1,3} .*esc to|⠏ Waiting for user)'
  - '^.{0,60}>_ Qwen Code'
  - '^ {0,12}│ (?:› \S| {0,2}● \d\. |Do you trust this folder|↑/↓: Navigate)'
  - '^  (?:➜ .* · |.{0,160}⏸ Ask permissions)'
  - '^[~/].{0,200}no sandbox|^ \S+ Model · ctx |^ Permission Required$|trusted, Qwen Code|qwen-code-docs'
---
newest: 1.0.0
model: {flags: '--model|-m'}
later:
  version: 1.0.0
  files: {format: claude, folders: [$QWEN_CONFIG_DIR, $HOME/.qwen]}
  restart:
    resume: [--resume, '{id}']
    switches: '-[cd]|--(?:continue|dangerously-skip-permissions|debug|fork-session|strict-mcp-config)'
    valued: '-[imnrw]|--(?:add-dir|agents?|(?:dis)?allowed-\S+|(?:append-)?system-prompt|config-dir|context-window|cwd|max-\S+|mcp-config|model|name|output-style|permission-mode|plugin-dir|prompt-interactive|reasoning-effort|resume|session-id|setting\S+|thinking\S*|worktree)'
    lists: '--tools'
    dropped: '-[cirw]|--(?:continue|cwd|fork-session|prompt-interactive|resume|session-id|worktree)'
    variables: 'OPENAI_\w+|QWEN_CONFIG_DIR'
    modes:
      - {name: plan, flags: [--permission-mode plan]}
      - {name: default, flags: [--permission-mode default]}
      - {name: auto-edit, flags: [--permission-mode accept_edits]}
      - {name: auto, flags: [--permission-mode auto]}
      - {name: yolo, flags: [--permission-mode bypass_permissions, --dangerously-skip-permissions]}
submit_during_turn: never  # Enter approves a permission
trust_pause: 3  # it restarts at the answer, and hangs if it was still taking a lock
choosing:
  text: '[Tt]ype something'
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
    - {name: plan, flags: [--approval-mode plan], shows: '(?i)^  (?:─+ )?(?:\S+ )?plan mode|^ Plan '}
    - {name: default, flags: [--approval-mode default]}
    - {name: auto-edit, flags: [--approval-mode auto-edit], shows: '(?i)^  (?:─+ )?(?:\S+ )?auto-accept edits|^ Accept Edits '}
    - {name: auto, flags: [--approval-mode auto], shows: '(?i)^  (?:─+ )?(?:\S+ )?auto mode|^ Auto '}
    - {name: yolo, flags: [--approval-mode yolo, --yolo, -y], shows: '^  (?:─+ )?(?:\S+ )?YOLO mode|^ YOLO '}

layout:
  input:
    - {top: '%{border}', prompt: ' ?[>!*](?: |$)', bottom: '%{border}'}
    - {top: ' {1,2}%{border}', prompt: ' {1,2}[>!*](?: |$)', bottom: ' {1,2}%{border}'}
    - {top: ' ?╭─', prompt: ' ?│ [>!*] ', bottom: ' ?╰─'}
  covered: ' {0,3}[╭┌]|%{rule}|  ❯ \d\. '
  placeholder: 'Type your message or @path/to/file'
  placeholder_style: tinted
  trim: '█$|^(?:╭─|│ |╰─) (?=[╭│╰])'  # the scrollbar, and the edge of a warning under a dialog
  other_mode: ' {0,2}(?:│ )?! '
  turn: ' {0,2}> \S|  Tips: | ?Tips for getting started'
  entry: ' {0,2}[✦◆✕●ℹ>] | {0,2}╭|  [-✓x?⊷⊶] [A-Z]\w+ | [-x▪▫] '
  status: ' {0,2}(?:\.{1,3}|%{braille})(?: +\S|[^. ])'  # a long phrase squeezes out the space
  noise: ' {12,}\? for shortcuts|%{rule}| [\w ]{1,20} Shift\+Tab to | YOLO '
  dialog: ' {0,24}[╭┌]─| (?:Permission Required$|Do you trust the files|Asking User$)'
  lead: '(?:^| )\? [A-Z]\w+ '
  cut: '^[ │]+\.\.\. (?:first |last )?\d+ lines? hidden'
  pointers: '›❯●'

rules:
  - id: trust
    region: dialog
    says: '^(?:╭─+╮? Do you trust this folder\?|Do you trust the files in this folder\? ─+ Please confirm)'
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Trust folder(?: \(.*)?'
      others: 'Trust par.*|Don''t trust(?: \(esc\)| and exit)?'
      below: '❯?|↑/↓ navigate . Enter select . Esc back'
  - id: starting  # an answered trust dialog stays above the first of these
    region: screen
    rows: 4
    match: '^ {0,3}(?:Qwen Code is restarting to|%{braille} Initializing\.\.\.$)'
    unless: [{region: input}]
    state: WORKING
    reason: starting
  - id: question
    region: menu
    says: '\d\. (?:\[.\] |> )?Type something|keep planning'
    state: TUI-BLOCKED
    reason: question
  - id: permission
    region: menu
    says: 'allow once|suggest changes'
    state: TUI-BLOCKED
    reason: permission
  - id: login
    region: dialog
    says: 'Select Authentication Method|How would you like to authenticate|Qwen OAuth|Connect a Provider|Terms of Services and Privacy Notice|Sign in with a'
    state: TUI-BLOCKED
    reason: login
  - id: page  # of a command such as /stats
    region: screen
    rows: 9
    match: '^ {0,2}│ .{0,200}(?:\b[Ee]sc to (?:cancel|close)|· esc\b)'
    unless: [{region: menu}, {region: input}, {region: status}]
    state: TUI-BLOCKED
    reason: question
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

  - id: interrupted
    region: last
    says: '^[●ℹ] Request cancelled|^(?:╭─+╮? )?- \w'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A(?: {0,2}✕ | x | {0,2}[✦◆] \[API Error)'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '^(?: {0,2}[✦◆]| ▪) '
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
