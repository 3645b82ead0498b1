# OpenCode. Its input, dialogs, past prompts, tool output and errors all have the same `┃` bar.
name: opencode
process: [opencode, 'opencode-ai(?:@\S+)?']
title: '^(?:OpenCode$|OC \| )'
signs:
  - '^ *┃.*\n *╹'
  - '^ {5}▣  '
  - '^(?!.*ctrl\+l models).{0,300}ctrl\+p commands'
  - '^  ┃  (?:△ |.{0,200}(?:enter (?:confirm|submit)|esc dismiss|Parent up))'
  - '^.{0,200}Connect a provider {2,}esc'
---
newest: 1.19.5
model: {flags: '--model|-m', refuses: '[^/]*$'}  # it needs the provider too
submit_during_turn: never  # Enter approves a permission
choosing:
  text: 'Type your own answer'
  opens_text: true
  tick: enter
  done: tab
files: {format: opencode, folders: [$XDG_DATA_HOME/opencode, $HOME/.local/share/opencode]}
restart:
  resume: [--session, '{id}']
  switches: '-c|--(?:auto|continue|fork|mdns|mini|no-replay|print-logs|pure)'
  valued: '-[ms]|--(?:agent|hostname|log-level|mdns-domain|model|port|prompt|replay-limit|session)'
  lists: '--cors'
  dropped: '-[cs]|--(?:agent|continue|fork|prompt|session)'  # a conversation keeps its own agent
  variables: 'OPENCODE_(?:CONFIG\w*|PERMISSION)|XDG_(?:CONFIG|DATA)_HOME'

layout:
  input:
    - {top: '(?! *┃)', prompt: ' *┃ {0,2}', bottom: ' *╹▀', label_rows: 1, crop: true}
    # A theme with a transparent background draws no lower edge.
    - {top: '(?! *┃)', prompt: ' *┃ {0,2}', bottom: '(?! *┃)', label_rows: 1, footer: 'ctrl\+p|commands|interrupt', footer_rows: 5}
  placeholder: 'Ask anything(?:…|\.\.\.).*'
  other_mode: ' *┃  Shell(?:$|   )'
  # Nothing marks a scrolled transcript, but that its end is missing.
  obscured: [{region: turn, match: '^ {5}\w', also: [{region: footer, match: '\d[KM%]'}], unless: [{region: status}]}]
  item: '$'
  status: ' {5}▣ '
  dialog: '  ┃  △ '
  hint: '  ┃ {60}'  # the sidebar
  cut: '\A  ┃  △ Permission.*(?:\n.*){14}'  # it grows no taller, and does not say so
  buttons: 'Allow once|Allow always|Reject|Confirm|Cancel'
  submit: '(?:^|tab )enter (?:submit|confirm) esc'
  pointers: '●'

rules:
  - id: permission
    region: dialog
    match: '\A  ┃  △ (?:Permission|Always allow|Reject)'
    unless: [{region: dialog, rows: 3, says: 'esc dismiss'}]
    state: TUI-BLOCKED
    reason: permission
  - id: question
    region: dialog
    rows: 4
    says: 'esc dismiss|enter (?:submit|confirm|toggle)|Type your own answer'
    state: TUI-BLOCKED
    reason: question
  - id: connect-a-provider
    region: screen
    match: '^(?!  ┃  \S).{0,200}Connect a provider {2,}esc'
    unless: [{region: cursor, match: '^ *┃'}]
    state: TUI-BLOCKED
    reason: login
  # On a tall screen a window leaves the input box whole. Only the cursor shows which has the keys.
  - id: window-above-the-input
    region: screen
    match: '\w {4,200}esc(?:$|  )'
    also: [{region: cursor}]
    unless: [{region: cursor, match: '^ *┃'}]
    state: TUI-BLOCKED
    reason: question
  - id: window-without-a-field
    region: screen
    match: '^ {6,}\w[\w ]{0,40} {4,200}esc(?:/enter)?(?:$|  )'
    unless: [{region: cursor}, {region: status}]
    state: TUI-BLOCKED
    reason: question

  - id: progress-bar
    region: footer
    match: '\A {0,4}[⬝■]|^.{0,200}esc (?:again to )?interrupt|\[retrying'
    state: WORKING

  - id: subagent  # a view of one, which has no input box
    region: dialog
    rows: 3
    says: 'Parent up +Prev'
    also: [{region: status}]
    unless: [{region: status, match: '\A.*· (?:\d[\d.]{0,8} ?(?:ms|[smh])\b|interrupted)'}]
    state: WORKING

  - id: interrupted
    region: status
    says: '^▣ .{0,120}· interrupted'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: finish-marker
    region: status
    says: '^▣ .{0,120}· \d[\d.]{0,8} ?(?:ms|[smh])\b'
    also: [{region: input}]
    state: COMPLETED
  - id: error  # the provider's bare message, in a block above a marker that has no duration
    region: last
    match: '\A  ┃'
    also: [{region: input}, {region: status}]
    unless: [{region: last, match: '\A(?:  ┃\n)*  ┃  (?:[$#←→] |%{braille} )'}]
    state: ERRORED
    reason: api
  - id: cut-short  # a rejected permission leaves the same marker
    region: status
    also: [{region: input}]
    state: IDLE
    reason: interrupted

  - id: queued
    refines: WORKING
    region: status
    match: '^  ┃   QUEUED$'
    state: QUEUED
  - id: queued-with-the-marker-off-screen
    refines: WORKING
    region: last
    rows: 2
    match: '^  ┃   QUEUED$'
    unless: [{region: status}]
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: footer
    says: 'retrying|attempt #'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '^(?:  ┃  | {5})%{braille} (?!Thinking)'
    state: WORKING
    reason: tool
