# Kilo CLI, which is built on OpenCode.
name: kilo
process: [kilo, kilocode, '@kilocode/cli(?:[-/@][\w./-]+)?']
title: 'Kilo CLI'
likeness: ['^  ┃  .{0,200}(?:enter (?:confirm|submit)|esc dismiss)']
---
extends: opencode
newest: 7.7.7
files: {format: opencode, folders: [$XDG_DATA_HOME/kilo, $HOME/.local/share/kilo]}
restart:
  resume: [--session, '{id}']
  switches: '-c|--(?:auto|cloud-fork|continue|fork|mdns|mini|no-replay|print-logs|pure)'
  valued: '-[ms]|--(?:agent|hostname|log-level|model|port|prompt|replay-limit|session|worktree)'
  dropped: '-[cs]|--(?:agent|cloud-fork|continue|fork|prompt|session|worktree)'
  variables: 'KILO_(?:CONFIG\w*|PERMISSION)|XDG_(?:CONFIG|DATA)_HOME'
