# Auggie. Only its process and its login screen are known, for it cannot run without an account.
name: auggie
process: [auggie, '@augmentcode/auggie(?:[/@][\w./-]+)?']
signs: ['New to Augment']
---
layout:
  pointers: '❯›>→'

rules:
  - id: login
    region: dialog
    rows: 6
    says: 'Login to continue'
    state: TUI-BLOCKED
    reason: login
