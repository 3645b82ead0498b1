# Antigravity CLI, written from descriptions of its interface: no capture of it is among the fixtures.
name: antigravity
process: [agy, antigravity, antigravity-cli]
signs:
  - '^.{0,24}Antigravity CLI'
  - '^ {0,4}↑/↓ Navigate · '
  - '^Requesting permission for:'
  - '^ {0,2}(?:\? for shortcuts|esc to cancel) {3,}(?:Gemini|Claude|GPT)\b'
  - '^─{8}.*\n>(?: .*)?\n─{8}.*\n(?:\? for shortcuts| {0,2}esc to cancel)'
---
command: agy
submit_during_turn: never  # its dialogs have not been tried

layout:
  input:
    - {top: ' ?%{rule}', prompt: ' ?>(?: |$)', bottom: ' ?%{rule}', footer: '\S'}
    - {top: ' ?%{rule}', prompt: ' ?>$', bottom: ' ?%{rule}'}
  covered: ' {0,4}(?:> \S|↑/↓ Navigate)|%{rule}'
  placeholder_style: dim
  turn: '> \S|.{0,24}Antigravity CLI \d'
  entry: '[>●○▸] '
  item: '\S|  ⎿'
  status: ' ?%{braille} '
  dialog: '%{rule}'
  pointers: '>❯'

rules:
  - id: trust
    region: dialog
    match: '^ {0,2}Do you trust the'
    says: 'Do you trust the contents of this project\?'
    unless: [{region: dialog, match: '^(?:[●▸] |> (?!Yes, I trust|No, exit))'}]
    state: TUI-BLOCKED
    reason: trust
    answer:
      accept: 'Yes, I trust this folder'
      others: 'No, exit'
      below: '(?:↑/↓ Navigate . enter Confirm(?: (?:Gemini|Claude|GPT)[\w .()-]{0,40})?)?'
  - id: permission
    region: dialog
    says: 'Requesting permission|Do you want to proceed\?|Allow \w+'
    also: [{region: menu}]
    state: TUI-BLOCKED
    reason: permission
  - id: picker
    region: dialog
    rows: 3
    says: '↑/↓ Navigate'
    state: TUI-BLOCKED
    reason: question
  - id: spinner
    region: status
    unless: [{region: menu}, {region: footer, says: '\? for shortcuts'}]
    state: WORKING
  - id: cancel-hint
    region: footer
    match: '^ {0,2}esc to cancel'
    state: WORKING
  - id: interrupted
    region: last
    says: '^⎿ Interrupted'
    also: [{region: input}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A[⚠✕✗] '
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: answer
    region: turn
    match: '\A> \S.*\n.'
    also: [{region: input}]
    state: COMPLETED
