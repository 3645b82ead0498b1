# Amp. Only its process and its login screen are known, for it cannot run without an account.
name: amp
process: [amp, '@(?:ampcode/cli|sourcegraph/amp)(?:[-/@][\w./-]+)?']
signs: ['log in to Amp']
---
layout:
  pointers: '❯›>→'

rules:
  - id: login
    region: dialog
    rows: 6
    says: 'Would you like to log in to Amp\? \S+ \S+$'
    state: TUI-BLOCKED
    reason: login
