# OpenHands CLI. It asks above an unchanged input box, and its transcript can stop following.
name: openhands
process: [openhands]
signs: ['OpenHands CLI v', 'Ctrl\+L for multi-line']
---
newest: 1.16.0
choosing: {}
files: {format: openhands, folders: [$OPENHANDS_PERSISTENCE_DIR, $HOME/.openhands]}
restart:
  resume: [--resume, '{id}']
  switches: '--(?:always-approve|exit-without-confirmation|last|llm-approve|override-with-envs|yolo)'
  valued: '-[ft]|--(?:file|resume|task)'
  # Its screen does not show whether it still approves by itself, so it comes back asking.
  dropped: '-[ft]|--(?:always-approve|file|last|llm-approve|resume|task|yolo)'
  variables: 'LLM_\w+|OPENHANDS_PERSISTENCE_DIR'

layout:
  input: [{top: ' ╭─', prompt: ' │ ', bottom: ' ╰─'}]
  placeholder: 'Type your message, @mention a file.*'
  asking: '  🔍 Confirm \d'
  trim: '(?<! ) +[▁-█]$'  # the scrollbar
  turn: '  > \S|  What do you want to build'
  entry: '  [>▶] '
  status: ' %{braille} Working'
  lead: '^▶ '
  pointers: '>'

rules:
  - id: permission
    region: dialog
    match: '^  🔍 Confirm \d'
    state: TUI-BLOCKED
    reason: permission
  - id: permission-out-of-sight  # only then does the footer lead with this key
    region: footer
    match: '^ \^q Quit the application'
    unless: [{region: status}]
    state: TUI-BLOCKED
    reason: permission
  - id: spinner
    region: status
    state: WORKING
  - id: error
    region: last
    says: '^▶ Conversation Error'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '\A  > [^/].*\n(?:.*\n)*  [^▶>]'
    also: [{region: input}]
    state: COMPLETED

  - id: inside-a-tool
    refines: WORKING
    region: last
    says: '^▶ terminal:[^✓✗]*$'
    state: WORKING
    reason: tool
