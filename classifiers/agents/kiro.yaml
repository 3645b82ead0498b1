# Kiro CLI. Only its process is known, for it cannot run without an account.
name: kiro
process: [kiro-cli, kiro-cli-chat]
---
layout:
  pointers: '❯›>'
