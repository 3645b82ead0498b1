# Factory Droid. Only its process and its login screen are known, for it cannot run without an account.
name: droid
process: [droid]
title: '⛬ Droid'
signs: ['Welcome to Factory CLI']
---
layout:
  pointers: '❯›>→'

rules:
  - id: login
    region: dialog
    rows: 6
    says: 'Please login with your Factory account'
    state: TUI-BLOCKED
    reason: login
