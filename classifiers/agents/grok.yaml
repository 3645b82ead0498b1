# Grok Build. The option that a permission starts on approves everything, for good.
name: grok
process: [grok, '@xai-official/grok(?:[-/@][\w./-]+)?']
title: '(?:^| - )grok$'
signs: ['Ctrl\+[xco;]:[a-z]', 'Grok Build ']
---
newest: 1.0.41
model: {flags: '--model|-m', refuses: 'claude-|gpt-|gemini-'}
choosing: {}
files: {format: grok, folders: [$GROK_HOME, $HOME/.grok]}
restart:
  resume: [--resume, '{id}']
  switches: '-c|--(?:always-approve|continue|debug|disable-web-search|fork-session|fullscreen|minimal|no-\S+|oauth|verbatim)'
  valued: '-[mrsw]|--(?:agents?|allow|cwd|debug-file|deny|(?:disallowed-)?tools|max-turns|model|permission-mode|reasoning-effort|resume|rules|sandbox|session-id|system-prompt-override|worktree\S*)'
  dropped: '-[crsw]|--(?:continue|fork-session|resume|session-id|worktree\S*)'
  variables: 'GROK_HOME|XAI_API_KEY'
  modes:
    - {name: plan, flags: [--permission-mode plan], shows: ' · plan ─'}
    - {name: default, flags: [--permission-mode default]}
    - name: always-approve
      flags: [--always-approve, --permission-mode bypassPermissions]
      shows: ' · always-approve ─'

layout:
  input: [{top: ' {1,3}╭─', prompt: ' {1,3}│ [❯!] ', bottom: ' {1,3}╰─'}]
  placeholder_style: grey
  other_mode: ' {1,3}│ !'
  trim: '(?<! ) +(?:\d{1,2}:\d\d [AP]M *)?█?$'  # the time, and the scrollbar
  turn: ' {5}❯ \S'
  entry: ' {5}❯ '
  item: ' {5}[❯◆] |$'
  status: ' {4}\S .{0,300}\[stop\]$| {5}Worked for \d'
  keyed: '^ +(?P<label>Yes, proceed|No, quit) {3,}(?P<key>[yn])$'
  pointers: '●'

rules:
  - id: trust
    region: dialog
    says: 'Do you trust the contents of this directory\? .{1,400} Grok Build may run'
    unless: [{region: screen, match: '^ {5}❯ |┃'}]
    state: TUI-BLOCKED
    reason: trust
    answer: {accept: 'Yes, proceed', others: 'No, quit', below: 'Grok Build [\d.]+', trusts: repository}
  - id: permission
    region: menu
    says: 'Yes, |No, reject'
    state: TUI-BLOCKED
    reason: permission
  - id: finish-marker
    region: status
    says: '^Worked for'
    also: [{region: input}]
    unless: [{region: footer, says: 'Ctrl\+c:cancel'}]
    state: COMPLETED
  - id: spinner
    region: status
    also: [{region: input}]
    state: WORKING
  - id: interrupted
    region: last
    says: '^Turn cancelled'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A  ┃  '
    also: [{region: input}]
    state: ERRORED
    reason: api

  - id: queued
    refines: WORKING
    region: last
    match: '\A {4}#\d '
    state: QUEUED
  - id: inside-a-tool
    refines: WORKING
    region: footer
    says: 'send to bg'
    state: WORKING
    reason: tool
