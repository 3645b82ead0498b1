# Codex CLI. Past prompts, the input and most highlighted options all start with `› ` in column 0.
name: codex
process:
  - codex
  - 'codex-(?:x86_64|aarch64)-[\w-]+'
  - '@openai/codex(?:@\S+)?'
title: '^\[ [!.] \] Action Required'
signs:
  - '^.{0,6}(?:>_ (?:OpenAI Codex|You are using)|Welcome to Codex|You are running Codex)'
  - '^  (?:Press enter to (?:confirm(?: or\n.*)?|continue)|tab to add notes|t trust all|enter(?:/esc)? (?:continue|select|confirm) ·)'
  - '^(?:  (?:← for agents|.{0,200}\d% (?:context )?left|\S+ \w+ ·\s[~/]|Worked for [<\d])|⏎ send|› Ask Codex)'
likeness:
  - '^(?:›(?: |$)|▌)'
  - '^[•◦■] \S'
---
newest: 0.177.4
model: {flags: '--model|-m', refuses: 'claude-|gemini-|(?:opus|sonnet|haiku)$'}
folder_flags: '--cd|-C'
submit_during_turn: tab  # it queues, and submits at rest; no dialog takes it or a paste
choosing:
  note: 'None of the above'
files: {format: codex, folders: [$CODEX_HOME, $HOME/.codex]}
restart:
  resume: [resume, '{id}']
  switches: '--(?:all|approve-for-me|dangerously-\S+|full-auto|last|no-alt-screen|no-daemon|oss|search|strict-config|worktree|yolo)'
  valued: '-[aCcimps]|--(?:add-dir|ask-for-approval|cd|config|disable|enable|image|local-provider|model|profile|sandbox)'
  dropped: '-i|--(?:all|approve-for-me|image|last|worktree)'
  variables: 'CODEX_HOME|OPENAI_\w+'
  resumes_mode: true
  modes:
    - {name: read-only, flags: [-s read-only, --sandbox read-only]}
    - {name: workspace-write, flags: [-s workspace-write, --sandbox workspace-write, --full-auto]}
    - name: danger-full-access
      flags: [-s danger-full-access, --sandbox danger-full-access, --dangerously-bypass-approvals-and-sandbox, --yolo]

layout:
  input:
    - {top: '%{rule}$', prompt: '[›!](?: |$)', bottom: '%{rule}$'}
    # Older versions draw no rules. A draft that starts like a menu is told from one by its footer.
    - {prompt: '›(?: |$)', cursor: true}
    - {prompt: '›(?: |$)', footer: 'context left|for shortcuts|for agents|tab to queue| ·\s{1,3}[~/]', footer_rows: 5}
    - {prompt: '›(?: (?!\d{1,2}\. )|$)', footer_rows: 10}
    - {top: '(?!▌)', prompt: '▌ ?', footer: '⏎ send|context left|for shortcuts', footer_rows: 3}
  covered: '[•◦■✗▸─╭]| {0,4}[›>] \d{1,2}\. | {1,2}(?:Press enter to|tab to add notes|enter to submit|Question \d|t trust all)'
  placeholder_style: dim
  placeholder: 'Ask Codex to do anything|Explain this codebase|Summarize recent commits|Implement \{feature\}|.* @filename|Run /review on my current changes|Use /skills to list available skills'
  other_mode: '!'
  subagent_view: '› Viewing sub-agent'
  hidden_agents: '  .* · Main \[default\]'  # a subagent can ask for permission after the turn has ended
  obscured:
    - {region: screen, match: '↓ Back to bottom|enter/esc latest'}
    - {region: draft, match: '\A/\S*\Z|(?:^| )[@$]\S*\Z'}  # completions cover the end of the turn
  turn: '[›▌] \S|(?:│ |  )>_ OpenAI Codex|>_ You are using'
  entry: '[›▌■✗] |> \S|• (?!Queued follow-up|Messages to be submitted)'
  item: '[›▌■✗•] |> \S|🖐'
  # The bullet goes when animations are off, and the hint when no key interrupts.
  status: '(?:[•◦] |(?=\w)).{0,200}\((?:\d+[hms] ?){1,3}(?:•|…|$|\)(?:$| ·))| {1,2}[\w▌].{0,200}\(\d+[hms][^)]{0,12} • Esc|(?:─ |  )Worked for [<\d]'
  lead: '^(?:• Proposed |[•▸] (?:Edit|Add|Delet)(?:ed|ing) |Would you like to |(?:Question|Field) \d+/\d)'
  cut: '^ +\[… \d+ lines\]|^ +\+ Show details'
  buttons: 'Yes|Always|No, provide feedback|No'
  pointers: '›>'

rules:
  - id: trust
    region: dialog
    match: '^(?:> You are (?:in|running Codex in) |  (?:Folder access$|Trust this folder\?|Do you trust the))'
    says: 'Trust this folder\? Codex can|Do you trust the contents of this directory\?'
    unless: [{region: screen, match: '^(?:[•■✗] |› (?!\d\. ))'}]
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Trust and continue|Yes, continue'
      others: 'Back to Agent Command Center|No, quit|Quit'
      trusts: repository
      below: 'Press enter to continue|enter continue(?: . (?:esc|\^c) \w+){0,2}'
  - id: permission
    region: menu
    says: 'tell Codex what to do differently|Yes, proceed|No, provide feedback|Allow for this session'
    state: TUI-BLOCKED
    reason: permission
  - id: question
    region: dialog
    rows: 3
    says: 'enter to submit (?:answer|all)|tab to add notes'
    state: TUI-BLOCKED
    reason: question
  - id: login
    region: dialog
    rows: 30
    says: 'Sign in with ChatGPT|Finish signing in|Paste or type your API key'
    state: TUI-BLOCKED
    reason: login
  - id: setup  # older versions ask about a folder by offering to switch approvals off
    region: menu
    says: 'Try new model|Update now|allow Codex to work in this folder|Keep current model'
    state: TUI-BLOCKED
    reason: setup
  - id: setup-with-its-menu-off-screen
    region: dialog
    match: '^> You are (?:running Codex )?in /'
    unless: [{region: screen, match: '^[•■] '}]
    state: TUI-BLOCKED
    reason: setup
  - id: hooks-review
    region: dialog
    rows: 2
    match: '^  t trust all'
    state: TUI-BLOCKED
    reason: setup

  - id: page  # of a command such as /resume or /diff
    region: dialog
    rows: 3
    says: '\besc (?:to )?(?:exit|back|close|cancel)|\bq (?:to )?(?:quit|close)'
    unless: [{region: menu}]
    state: TUI-BLOCKED
    reason: question
  - id: picker  # its highlighted row looks like the input
    region: screen
    rows: 1
    match: '^  .{0,200}\benter \w+ · esc \w+$|│ esc close · '
    state: TUI-BLOCKED
    reason: question

  - id: starting
    region: title
    match: '^%{braille} '
    also: [{region: input}, {region: turn, match: '\A(?:│ |  )>_ OpenAI Codex'}]
    unless: [{region: status, says: '^(?!\S (?:Booting|Starting) MCP)'}]
    state: WORKING
    reason: starting
  - id: spinner
    region: status
    unless: [{region: menu}, {region: status, match: '\A(?:─ |  )Worked for '}]
    state: WORKING
  - id: interrupt-hint
    region: footer
    match: '(?:^  |· )(?:esc to interrupt|tab to queue)'
    state: WORKING
  - id: title-spinner  # the only sign of a stream that has stalled
    region: title
    match: '^%{braille} '
    also: [{region: input}]
    state: WORKING
  - id: title-action-required
    region: title
    match: '^\[ [!.] \] Action Required'
    unless: [{region: menu}]
    state: TUI-BLOCKED
    reason: question

  - id: interrupted
    region: last
    says: '^(?:■ (?:Conversation|Turn) interrupted|✗ You cancel)'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A(?:■|🖐)'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: subagent
    region: screen
    match: '^• Started (`[^`\n]{1,200}`)(?!(?s:.*)^• (?!Started|Interacted)\w+ \1)'
    also: [{region: input}]
    state: WORKING
    reason: background-agent
  - id: compacted
    region: last
    match: '\A• Context compacted'
    also: [{region: input}]
    state: IDLE
    reason: compacted
  - id: finish-marker
    region: status
    also: [{region: input}]
    state: COMPLETED
  - id: answer  # older versions draw a marker only after tools, and above the answer
    region: turn
    match: '\A(?:[›▌] .*\n|[•▸─] | {2,}(?!>_)\S.*\n.*\n)'
    also: [{region: input}]
    unless: [{region: turn, match: '\A.*\n(?:.*\n){0,8}? {2}To get started|\A[›▌] /'}]
    state: COMPLETED
    unsure: true

  - id: queued
    refines: WORKING
    region: status
    match: '^ {1,2}↳ '
    state: QUEUED
  - id: queued-while-streaming
    refines: WORKING
    region: turn
    rows: 12
    match: '^• (?:Queued follow-up|Messages to be submitted).*\n(?:.*\n)?  ↳ '
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: status
    says: '^\S Re-?connecting'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: turn
    rows: 8
    match: '^(?:    ▸|•) Running '
    state: WORKING
    reason: tool
  - id: background-terminal
    refines: COMPLETED
    region: screen
    rows: 8
    match: '^  \d+ background terminals? running'
    state: COMPLETED
    reason: background-shell
