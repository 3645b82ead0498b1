# Copy this to ~/.config/babysit/config.yaml and keep the lines that you change.
# Every value shown is the default. Durations read 90s, 10m, 1h30m, or a number of seconds.

# The sessions that `watch-all` covers, as globs. Empty means ao's workers.
workers: []

# The time between two looks at the whole server. Unset is 1s, or 2s where output wakes a watch.
poll:

# On Linux, also look at a pane as soon as it prints. false: the poll alone.
wake_on_output: true

# How long something lasts before it raises an alert.
after:
  blocked:           # a dialog that babysit may not answer; unset is 1s, or 10s while you look at it
  queued: 10m        # a message that waits behind a turn
  idle: 10m          # a prompt with no finished turn
  completed:         # a finished turn; set it (0s will do) to hear of every one
  uncommitted: 15m   # uncommitted changes at a prompt: HAS-WORK-NO-COMMIT
  stalled: 30m       # a finished turn that nobody touches: STALLED-COMPLETED
  hung: 10m          # a turn that shows no progress: HUNG
  hung_in_tool: 1h   # the same inside a tool, a retry or a background agent
  dead: 5m           # a silent, unknown program (DEAD) or screen (UNKNOWN)

repeat:
  enter: 60s         # the least time between two answers to one worker's trust dialog
  notify: 30m        # the first reminder; the second and third wait twice as long each
  driver: 30m        # the least time between two DRIVER messages about one failure

trust:
  enabled: true      # false: never answer a trust dialog
  # If set, only these folders and those inside them are trusted. `--agents` needs it.
  # In a git worktree, Claude Code and Codex trust the main repository, so list that too.
  folders: []        # [~/code/shop, ~/.worktrees]

notify:
  desktop: true
  # Each has a `url` for Apprise, a `command`, or `tmux: true`, and may be limited to some `states`.
  channels: []       # [{url: "ntfys://my-topic", states: [TUI-BLOCKED, DEAD]}, {tmux: true}]

driver:
  enabled: false     # true: every watch tells workers what to fix when CI fails, like --driver
  poll: 60s          # how often each worker's PR is looked at; longer above 20 workers
  # The Verify: command for checks whose name fits a glob.
  verify: {}         # {"test*": make test}

resume:
  enabled: false     # true: send this message when a usage limit has reset
  message: The usage limit has reset. Continue where you left off.

retry:
  enabled: false     # true: send this message when a turn ends on an overloaded, 5xx, 429 or connection error
  message: That error has passed. Continue where you left off.
  gap: 30s           # before the first try; it doubles for each one after that
  tries: 4           # you get an alert only when these are spent

# A watch stands down while one of these files was touched in the last 15 minutes.
# /eloop touches the first example; tell /auton to touch the second.
yield_to: []         # [/tmp/evolve_loop_last_run, ~/.cache/babysit/auton.active]

# Other machines, by their names in ~/.ssh/config.
hosts: []
