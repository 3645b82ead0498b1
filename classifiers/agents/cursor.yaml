# Cursor Agent. Only its process is known, for it cannot run without an account.
name: cursor
process: [cursor-agent, 'cursor-agent/versions/[^/]+/\S+']
---
layout:
  pointers: '❯›>'
