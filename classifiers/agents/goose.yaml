# Goose. Only its process is known, for no build of it was at hand.
name: goose
process: [goose]
---
layout:
  pointers: '❯›>'
