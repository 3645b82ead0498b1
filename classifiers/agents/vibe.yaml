# Mistral Vibe. Only colour shows the choice in its dialogs.
name: vibe
process: [vibe, vibe-rs, mistral-vibe]
title: '^(?:>> |\? )?Vibe$'
signs: ['\[PID \d+\]', 'Mistral Vibe v', 'trusted_folders.toml']
---
newest: 3.0.2
trust_pause: 1  # it drops keys while it loads
choosing: {}
files: {format: vibe, folders: [$VIBE_HOME, $HOME/.vibe]}
restart:
  launcher: vibe
  resume: [--resume, '{id}']
  switches: '-c|--(?:auto-approve|continue|trust|yolo)'
  valued: '--(?:add-dir|agent|(?:dis|en)abled-tools|max-\w+|resume|workdir|worktree)'
  dropped: '-c|--(?:continue|resume|workdir|worktree)'
  variables: 'VIBE_(?:HOME|ACTIVE_MODEL)|MISTRAL_API_KEY'
  modes:
    - {name: plan, flags: [--agent plan], shows: '─ plan ─$'}
    - {name: ask, flags: [--agent ask], shows: '─ ask ─$'}
    - {name: accept-edits, flags: [--agent accept-edits], shows: '─ accept edits ─$'}
    - {name: auto-approve, flags: [--agent auto-approve, --auto-approve, --yolo], shows: '─ auto.approve ─$'}

layout:
  input: [{top: '%{border}', prompt: '[>!/&](?: |$)', bottom: '%{border}', footer: '\[PID|tokens'}]
  covered: '┌'
  overlay: '│  ↑↓/jk navigate'
  other_mode: '!'
  trim: '(?<! ) +[▁-█]$'  # the scrollbar
  turn: '[>/] \S|.{0,20}Mistral Vibe v'
  entry: '[>□⏵»] '
  item: '[>□⏵»] |  [⎢⎣] (?:Error:|Interrupted)'
  status: '[ ⠁-⣿]{2} \w[^(]{1,200}… \('
  noise: '%{rule}'
  dialog: '┌─| *╭─'
  buttons: 'Trust folder|Trust full repo|Don''t trust'
  pointers: '›'

rules:
  - id: trust
    region: dialog
    says: 'Trust this folder\?'
    unless: [{region: screen, match: '\[PID \d'}]
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Trust folder'
      others: 'Trust full repo|Don''t trust'
      below: '↑↓/jk scroll ←→ navigate Enter select Setting will be saved in: .{1,400}\.toml'
  - id: permission
    region: dialog
    says: '^┌─+┐ Permission for'
    state: TUI-BLOCKED
    reason: permission
  - id: page
    region: dialog
    rows: 5
    says: 'Enter (?:select|confirm)|Esc (?:cancel|close|exit)'
    state: TUI-BLOCKED
    reason: question
  - id: spinner
    region: status
    state: WORKING
  - id: interrupted
    region: last
    says: '^⎣ Interrupted'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    says: '^[⎢⎣] Error:'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '\A> [^/].*\n(?:.*\n)*  \S|\A(?:  .*\n){3}'
    also: [{region: input}]
    unless: [{region: turn, match: '\A(?:.{0,20}Mistral Vibe v|/ |  ⎢)'}, {region: title, match: '^>> '}]
    state: COMPLETED

  - id: queued
    refines: WORKING
    region: status
    says: 'Enter to steer'
    state: QUEUED
  - id: retrying
    refines: WORKING
    region: status
    says: '^\S{0,2} ?Retrying'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\A□ '
    state: WORKING
    reason: tool
