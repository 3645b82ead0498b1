# Any program that no other profile knows. Nothing is ever typed on the strength of these rules.
name: generic
---
layout:
  input:
    - {top: ' {0,2}[─╭].*[─╮]$', prompt: ' {0,2}(?:│ )?[❯›>](?: |$)', bottom: ' {0,2}[─╰]─{7}'}
    - {prompt: ' {0,4}(?:[❯›>]|>>>|\w{1,20}>)$', footer_rows: 3}
  covered: ' {0,4}(?:│ )?[❯›>] \d{1,2}\. '
  status: ' {0,4}(?:[·✢✳✶✻✽✾] \w+(?:…| for \d))'
  entry: ' {0,4}(?:[●⏺❯] )'
  pointers: '❯›>●▶→'

rules:
  - id: numbered-menu
    region: menu
    match: '^[ │]{0,8}[❯›>●▶→] {1,2}\d{1,2}\. '
    state: TUI-BLOCKED
    reason: question
  - id: queued-hint
    region: screen
    rows: 8
    match: '^ {0,4}(?:[❯>] )?Press (?:up|↑) to edit queued messages'
    state: QUEUED
  - id: spinner
    region: status
    match: '\A *\S \w+…'
    state: WORKING
  - id: activity
    region: screen
    rows: 6
    match: '^ {0,4}(?:%{braille} \w|(?:⎿ +)?Running(?:…|\.\.\.))|[(·•] ?esc to (?:interrupt|cancel)[,)]|^ {0,4}esc to interrupt'
    state: WORKING
  - id: finish-marker
    region: status
    also: [{region: input}]
    state: COMPLETED
  - id: bare-prompt
    region: input
    state: IDLE
    unsure: true
