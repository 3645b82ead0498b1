# Aider. It draws no prompt during a turn, and its questions are answered by a letter.
name: aider
process: [aider, aider-chat]
signs: ['^Aider v\d', '^Tokens: [\d.]+k? sent, ', '\(Y\)es/\(N\)o.*\]:', '[░█]  +Waiting for \w']
---
newest: 0.86.2
model: {}
choosing: {enter_after_key: true}
paste_pause: 0.1
phrases:
  farewell: '\^C KeyboardInterrupt|^\w*> /(?:exit|quit)'

layout:
  input:
    - {top: '%{rule}|\S|$', prompt: '(?:\w+ ){0,2}\w*>(?: |$)', cursor: true}
    - {top: '%{rule}', prompt: '(?:\w+ ){0,2}\w*>$', footer_rows: 0}
  other_mode: '\w*> !'
  turn: '(?:\w+ ){0,2}\w*> \S|Aider v\d'
  item: '.{0,16}litellm\.\w+|Tokens: |Running '
  noise: '%{rule}'
  lead: '^Tokens: '
  hint: 'Tokens: '
  keyed: '(?P<label>\((?P<key>[A-Z])\)[a-z'' ]*[a-z])(?=/| \[\w[\w ]*\]:$)(?=.*\]:$)'

rules:
  - id: permission
    region: dialog
    rows: 3
    says: '(?:Run shell commands?|Create new file|Allow edits to [^?]{1,80})\? \(Y\)es[^:]{1,80}\]:$'
    state: TUI-BLOCKED
    reason: permission
  - id: setup
    region: dialog
    rows: 3
    says: "(?:gitignore \\(recommended\\)|what's new in this version|create one to track[^?]{1,60}|more info)\\? \\(Y\\)es[^:]{1,80}\\]:$"
    state: TUI-BLOCKED
    reason: setup
  - id: question
    region: dialog
    rows: 2
    says: '\(Y\)es/\(N\)o[^:]{1,80}\]:(?: \w{1,5})?$'
    state: TUI-BLOCKED
    reason: question
  - id: working
    region: turn
    match: '\A(?:\w+ ){0,2}\w*> \S|^Tokens: |Waiting for \w|^Retrying in|\A(?!Aider v|─)(?:.*\n){12}'
    unless: [{region: input}, {region: turn, match: '\AAider v'}]
    state: WORKING
  - id: interrupted
    region: turn
    match: '\^C(?: again to exit)?$'
    also: [{region: input}]
    unless: [{region: last, match: '\ATokens: '}]
    state: IDLE
    reason: interrupted
  - id: error
    region: last
    match: '\A.{0,16}litellm\.'
    also: [{region: input}]
    state: ERRORED
    reason: api
  - id: finish-marker
    region: turn
    match: '^Tokens: '
    also: [{region: input}]
    state: COMPLETED

  - id: retrying
    refines: WORKING
    region: last
    match: '^Retrying in'
    state: WORKING
    reason: api-retry
  - id: inside-a-tool
    refines: WORKING
    region: last
    match: '\ARunning '
    state: WORKING
    reason: tool
