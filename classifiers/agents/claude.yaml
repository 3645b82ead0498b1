# Claude Code. Its own lines start in column 0; answers, tool output and drafts are indented.
name: claude
process:
  - claude
  - claude-code
  - '\d+\.\d+\.\d+'  # the native installer names the file after the version
  - '@anthropic-ai/claude-code(?:/[\w./-]+|@\S+)?'
title: '^[✳⠂⠐◐◑] (?!Qwen - )'
signs:
  - '^(?:│[ \xa0])?[❯>]\xa0'
  - '^[·✢✳*✶✻✽] \w[^\n]{0,80}(?:…| for \d)'
  - '^ (?:Security notes:|Choose the text style)'
  - '^.{0,16}(?:Claude Code v\d|Welcome to Claude Code)'
  - '^  (?:⏵⏵ \w|⏸ \w+ mode on)'
  - '^  (?:[\w ]{1,20} · )?Showing detailed transcript'
  - '^(?:│ | {0,3})❯ (?:\d\. )?(?:Claude account|Stop and wait)\b'
  - '^ {0,3}(?:[Ee]nter to (?:confirm|select) [·․]|Esc to (?:cancel|exit)|tab to amend)'
likeness:
  - '^─{2}.*\n❯(?: |$)'
  - '^[●⏺∷∴] \S'
  - '^(?:│ | {0,3})❯ (?:\d\. )?(?:Yes|No)\b|^ {0,3}↑/↓ to navigate'
---
newest: 2.1.358
model: {refuses: 'gpt-|gemini-'}
submit_during_turn: never  # 2.1.100 and earlier take Enter for Yes
paste_pause: 0  # it draws a paste only once that is over
choosing:
  text: 'Type something|Type here to tell|Tell Claude what to change'
files: {format: claude, folders: [$CLAUDE_CONFIG_DIR, $HOME/.claude]}
restart:
  resume: [--resume, '{id}']
  switches: '-c|--continue|--fork-session|--(?:allow-)?dangerously-skip-permissions|--allow-account-switch|--ax-screen-reader|--bare|--brief|--(?:no-)?chrome|--disable-slash-commands|--exclude-dynamic-\S+|--ide|--restricted|--safe-mode|--strict-mcp-config|--tmux|--verbose'
  valued: '-[dnrw]|--(?:agents?|(?:append-)?system-prompt\S*|autocompact|debug(?:-file)?|effort|(?:fallback-)?model|from-pr|name|permission-mode|plugin-\w+|prompt-suggestions|remote-control\S*|resume|session-id|setting-sources|settings|teleport|worktree)'
  lists: '--(?:add-dir|(?:dis)?allowed-?[Tt]ools|betas|file|mcp-config|tools)'
  dropped: '-[crw]|--(?:continue|fork-session|file|from-pr|resume|session-id|teleport|tmux|worktree)'
  variables: 'ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:USE_\w+|OAUTH_TOKEN)'
  modes:
    - {name: plan, flags: [--permission-mode plan], shows: '^  ⏸ plan'}
    - {name: dontAsk, flags: [--permission-mode dontAsk], shows: "^  ⏵⏵ don.t ask"}
    - {name: default, flags: [--permission-mode default, --permission-mode manual]}
    - {name: acceptEdits, flags: [--permission-mode acceptEdits], shows: '^  ⏵⏵ accept edits'}
    - {name: auto, flags: [--permission-mode auto], shows: '^  ⏵⏵ auto mode'}
    - name: bypassPermissions
      flags: [--permission-mode bypassPermissions, --dangerously-skip-permissions]
      shows: '^  ⏵⏵ bypass'

layout:
  input:
    - {top: '%{border}', prompt: '[❯>!#](?: |$)', bottom: '%{rule}|%{border}'}
    - {top: '╭─', prompt: '│ [>!#] ', bottom: '╰─'}  # 1.x
    - {top: '%{rule}', prompt: '  (?:[\w ]{1,20} · )?Showing detailed', read_only: true}  # ctrl+o
    - {top: '%{rule}', prompt: '[❯>](?: (?!\d{1,2}\. )|$)', footer_rows: 0}  # a screen cut short
    - {prompt: '❯$', footer_rows: 4}
  covered: '%{rule}|[╭▔]|(?:│ | {0,3})❯ \d{1,2}\. '
  placeholder_style: dim
  placeholder: 'Try ".*|Press up to edit queued.*|Send a message to try again|Once fixed, send.*'
  other_mode: '(?:│ )?[!#]'
  subagent_view: '❯ Message @\S+…$|[ ❯] ◯ main(?: |$)'
  obscured:
    - {region: screen, match: 'to bottom \(ctrl\+end\)|\d new messages? \(ctrl\+end\)'}
    - {region: draft, match: '\A/\S*\Z|(?:^| )@\S*\Z'}  # completions cover the spinner
    - {region: dialog, match: '\A.*\n.*(?:mode|edits|permissions) on'}  # a long draft has lost its prompt
  turn: '[❯>] \S|╭─| ?[▀-▟].{0,12}Claude Code v'  # a prompt, or the banner
  entry: '[❯>∷] |[●⏺] (?![\w-]+…(?: \(|$))|%{rule}'
  item: '[❯>∷●⏺] |  ⎿|%{rule}'
  # With reduced motion the spinner is the same dot that starts an answer.
  status: '[·✢✳*✶✻✽∗✺] \S|[●⏺] [\w-]+…(?: \(|$)'
  noise: ' {20,}\S|  tmux (?:focus|detected)| +[◐◑○●◉] \w+ · /effort|  › |[●⏺] How is Claude doing|  1: Bad |  [❯ ] /[\w:-]+ {2,}\S'
  dialog: '%{rule}|▔{8}|╭─'
  hint: ' Tip: auto mode'
  cut: '^ +[↑↓] \d+ more lines?$| {3}[↑↓]$'
  buttons: 'Accept|Decline'
  finish: 'Submit|Next'
  pointers: '❯'

rules:
  - id: trust
    region: dialog
    says: '^╭?─+╮? (?:Trust this (?:folder|repository)\?|Accessing workspace:|Do you trust the files in this folder\?|Quick safety check|Do you want to work in this folder\?)'
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Yes, (?:I trust this (?:folder|repository)|proceed|continue)'
      others: 'No, (?:exit|continue without these permissions)'
      trusts: repository
      below: 'enter to confirm . esc to (?:cancel|exit)'
  - id: trust-with-its-top-off-screen
    region: dialog
    says: 'Trust this (?:folder|repository)\?|Do you trust the files|Quick safety check|execute files (?:here|contained)|Files here can run code'
    unless: [{region: screen, match: '^(?:%{rule}|╭|[●⏺❯>] )'}]
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Yes, (?:I trust this (?:folder|repository)|proceed)'
      others: 'No, exit'
      trusts: repository
      below: 'enter to confirm . esc to (?:cancel|exit)'
  - id: usage-limit-menu
    region: menu
    says: 'wait for limit to reset'
    unless: [{region: menu, says: 'Type something'}]
    state: RATE-LIMITED
    reason: usage-limit
  - id: question
    region: menu
    says: 'Type something|Chat about this|Submit answers|manually approve edits|tell Claude what to change|keep planning'
    state: TUI-BLOCKED
    reason: question
  - id: login
    region: dialog
    says: "Select login method|Paste code here|Browser didn't open|Opening browser to sign in"
    unless: [{region: dialog, says: 'Do you want to'}]
    state: TUI-BLOCKED
    reason: login
  - id: setup-menu
    region: menu
    says: 'No \(recommended\)|Yes, I accept|Dark mode|default permission mode|recommended settings|MCP servers? in this project|external imports|without these settings'
    unless: [{region: dialog, says: 'Search settings'}]
    state: TUI-BLOCKED
    reason: setup
  - id: permission
    region: dialog
    says: 'Do you want to |requires approval|tab to amend'
    also: [{region: menu}]
    state: TUI-BLOCKED
    reason: permission
  - id: setup-page
    region: dialog
    says: 'Press Enter to continue\W?$|Choose the text style'
    state: TUI-BLOCKED
    reason: setup
  - id: permission-out-of-sight
    region: screen
    rows: 2
    match: '^ +Waiting for your answer \(ctrl|^  dialog waiting · '
    state: TUI-BLOCKED
    reason: permission
  - id: page  # of a command such as /help or /status
    region: dialog
    rows: 3
    says: 'to navigate|esc to (?:cancel|close|clear|dismiss)'
    unless: [{region: menu}, {region: status, says: '^\S [^(]{1,200}…'}]
    state: TUI-BLOCKED
    reason: question
  - id: permission-behind-a-draft  # 2.1.358 keeps the input box, and highlights no option
    region: last
    match: '\A%{rule}'
    says: 'Do you want to '
    also: [{region: input}, {region: last, match: '^ +2\. ?\S'}]
    state: TUI-BLOCKED
    reason: permission
  - id: question-behind-a-draft
    region: last
    match: '\A%{rule}'
    also: [{region: input}, {region: last, match: '^ +[2-9]\. ?\S'}]
    state: TUI-BLOCKED
    reason: question

  - id: retrying
    region: status
    says: 'retrying in \d'
    unless: [{region: menu}]
    state: WORKING
    reason: api-retry
  - id: spinner
    region: status
    says: '^\S [^(⎿]{1,200}?(?:…|\.\.\.)|^[^⎿]{1,300}to interrupt'
    unless: [{region: menu}, {region: status, match: '\A\S \w+ for \d+[dhms]\b'}]
    state: WORKING
  - id: interrupt-hint
    region: footer
    match: '(?:^ +|· )(?:esc|ctrl\+c) to (?:inter|\w{0,5}…)|· esc(?: t?o?)?…|^  working · '
    state: WORKING
  - id: title-spinner  # the only sign in 2.1.100 when text streams under a draft or a status line
    region: title
    match: '^(?:%{braille}|[◐◑◒◓]) '
    also: [{region: input}]
    state: WORKING
  - id: tool-running  # the transcript view hides the spinner
    region: last
    match: '^ {5}\(?ctrl\+[bx] .*to run in background\)?\Z|\A  ⎿ +Running…'
    also: [{region: input}]
    state: WORKING
  - id: background-agent
    region: status
    says: '^\S Waiting for \d+ (?:background|dynamic)|^[^⎿]{1,80}\d (?:local |background |MCP )?(?:agent|workflow|(?<=MCP )task)s?[\w, ]{0,30} still running'
    unless: [{region: menu}]
    state: WORKING
    reason: background-agent
  - id: retrying-without-a-spinner
    region: last
    says: '^⎿ API Error.{0,600}Retrying in \d'
    unless: [{region: status}, {region: menu}]
    state: WORKING
    reason: api-retry

  - id: usage-limit
    region: last
    says: "^[⎿∷●⏺] (?:You've (?:hit|reached) your (?:\\S{1,20} ){0,3}limit|You(?:'re|'ve run) out of (?:extra )?usage|(?:Claude (?:\\w+ )?|Opus |Sonnet )?(?:usage|\\d+-hour|weekly|session) limit reached|Approaching your \\S+ (?:usage )?limit . Claude will|Your usage limit has reset)"
    also: [{region: input}]
    state: RATE-LIMITED
    reason: usage-limit
  - id: usage-limit-notice
    region: footer
    match: '^  (?:[⚠●] )?(?:Usage limit reached|Your usage limit has reset)'
    state: RATE-LIMITED
    reason: usage-limit
  - id: error
    region: last
    says: '^[⎿∷●⏺] (?:API Error\b[: ]|Invalid API key|Not logged in|Please run /login|OAuth token|Login expired|Credit balance (?:is )?too low|Context (?:limit reached|low)|Prompt is too long|Request timed out|Unable to connect to API)|^∷ (?!Interrupt|User )'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: error-placeholder
    region: placeholder
    says: '^(?:Send a message to try again|Once fixed, send)'
    state: ERRORED
    reason: api
  - id: interrupted
    region: last
    says: '^[⎿∷] ?(?:Interrupt(?:ed?)?(?: ?·|$| by user| What)|User (?:rejected|declined)|No \(tell Claude)'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: plan-rejected-with-its-top-off-screen
    region: last
    match: '^ {5}╰─+╯\Z'
    also: [{region: input}]
    unless: [{region: status}, {region: turn, match: '^[●⏺] '}]
    state: IDLE
    reason: interrupted
  - id: compacted
    region: turn
    match: '\A[❯>] /compact'
    also: [{region: input}]
    state: IDLE
    reason: compacted
  - id: finish-marker
    region: status
    match: '\A\S \w+ for \d'
    also: [{region: input}]
    state: COMPLETED
  - id: answer  # there is no marker before 2.1, nor after a short turn in 2.1.100
    region: turn
    match: '^[●⏺] '
    also: [{region: input}]
    state: COMPLETED
    unsure: true
  - id: answer-with-its-top-off-screen
    region: turn
    match: '^  .*\n.*\n'
    also: [{region: input}]
    unless:
      - {region: turn, match: '^[❯>╭│╰▎]|^ {0,3}[▀-▟]|^ ?Tips for getting|\A  ❯ /|^ +Claude Code v\d'}  # the logo is animated
    state: COMPLETED
    unsure: true

  - id: queued-hint
    refines: WORKING
    region: placeholder
    says: '^Press up to edit queued'
    state: QUEUED
  - id: queued-below-the-spinner  # a draft hides the hint
    refines: WORKING
    region: status
    match: '^  [❯>] \S'
    state: QUEUED
  - id: queued-above-the-spinner
    refines: WORKING
    region: turn
    match: '^  (?:⎿ +Queued(?: ·|$)|ctrl\+\S+ (?:ctrl\+\S+ )?to send now)'
    unless: [{region: turn, match: '^[●⏺]'}]
    state: QUEUED
  - id: retrying-above-the-spinner
    refines: WORKING
    region: last
    says: '^⎿ .{0,600}Retrying in \d'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A  ⎿ +(?:Running…|\$ )|^ {5}(?:\(?ctrl\+[bx] .*background|.{0,40}\(\d+[hms]\b.*\)$)'
    state: WORKING
    reason: tool
  - id: background-shell
    refines: COMPLETED
    region: footer
    match: '(?:^ +|· )\d+ (?:shells?|bash(?:es)?|background tasks?|monitors?)\b'
    state: COMPLETED
    reason: background-shell
  - id: background-shell-in-the-marker
    refines: COMPLETED
    region: status
    says: '\d (?:shells?|monitors?) still running'
    unless: [{region: footer, match: '^(?!.*Showing detailed).*for shortcuts'}]  # the marker is never redrawn
    state: COMPLETED
    reason: background-shell
