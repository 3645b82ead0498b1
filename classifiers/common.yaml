# What all profiles share. docs/profiles.md describes the format.

# Patterns that any profile can use as %{name}.
fragments:
  rule: '─{8,}'
  border: '─{2}(?:.*─)?$'  # a rule, which may hold a label
  braille: '[⠁-⣿]'
  shell_prompt: '(?:\(\S{1,60}\) )?(?:[\w.@-]{1,80}[: ][~/\w][^\n$#%]{0,200}|\[[^\]\n]{1,200}\]|(?:ba|z)?sh-[\d.]{1,8})?[$#%]'
  lasting_error: '\b40[0-4]\b|api key|logged in|/login|authenticat|unauthori[sz]ed|credit|billing|context (?:limit|low|window|length)|too long|too large|input length|certificate'
  usage_limit: "(?:usage|session|weekly|hour|spend|opus|sonnet) limit|hit your (?:\\S{1,20} ){0,3}limit|out of (?:extra usage|(?:usage )?credits)|quota|RESOURCE_EXHAUSTED"

# A profile may replace any of these.
phrases:
  folded: '\[(?:Pasted|paste #|Paste #|📄|\.\.\.Truncated)[^\]]{0,60}\]'
  leaves: '/(?:ex(?:it?)?|q(?:u(?:it?)?)?)|exit|quit|:w?q!?'
  farewell: '(?:Resume|To (?:resume|continue)) this session|To reconnect, run|Continue +\w+ -s |⎿ +(?:Goodbye|See ya|Bye|Catch you later)|Agent powering down'
  progress: '[\d.]{1,9}k? tokens'
  resumes_itself: '(?i)continu\w+ automatically'
  limit_lifted: 'limit has reset'

# Signs that the agent has gone. They count only when no process shows that it is alive.
exited:
  - id: pane-is-dead
    region: screen
    rows: 1
    match: '^Pane is dead \('
    state: DEAD
  - id: shell-prompt-below
    region: screen
    rows: 1
    match: '^%{shell_prompt}$'
    state: DEAD
  - id: farewell-above-a-chevron  # some shells have the same prompt as the agents
    region: screen
    rows: 5
    match: '(?:--resume|codex resume|opencode -s)\b(?:.*\n)+[❯➜]\Z'
    state: DEAD
  - id: shell-prompt-in-footer
    region: footer
    match: '^(?:%{shell_prompt}(?: |$)|[❯➜](?: (?![●◯] )|$))'  # not a list of agents
    state: DEAD
  - id: shell-prompt-over-input  # a killed agent leaves the cursor inside its input box
    region: screen
    rows: 12
    match: '(?:Killed|Terminated|^Resume this session with:)[^\n]*\n(?:[^\n]*\n)?(?:%{shell_prompt}|[❯➜])(?: |$)'
    unless: [{region: screen, rows: 6, match: '^%{rule}\n[❯›>].*\n%{rule}'}]
    state: DEAD

# Tried after a profile's own rules.
rules:
  - id: unfamiliar-menu
    region: menu
    state: TUI-BLOCKED
    reason: question
    catch_all: true
  - id: unfamiliar-dialog
    region: dialog
    rows: 3
    says: '\b(?:enter|esc|escape):? to (?:confirm|select|continue|submit|close|go back|exit)\b|press (?:enter|q to)|[\[(]y/n[\])]\W{0,3}$'
    state: TUI-BLOCKED
    reason: question
    catch_all: true
  - id: at-the-prompt
    region: input
    state: IDLE

  - id: error-is-a-usage-limit
    refines: ERRORED
    region: last
    says: '%{usage_limit}'
    state: RATE-LIMITED
    reason: usage-limit
  - id: error-is-a-rate-limit
    refines: ERRORED
    region: last
    says: '\b429\b|rate.?lim|too many requests'
    unless: [{region: last, says: 'credit balance|billing|too large'}]
    state: RATE-LIMITED
    passing: true
  - id: error-is-about-login
    refines: ERRORED
    region: last
    says: '\b40[13]\b|api key|auth_error|logged in|/login|authenticat|unauthori[sz]ed|token (?:has )?(?:expired|revoked)'
    state: ERRORED
    reason: auth
  - id: error-is-about-billing
    refines: ERRORED
    region: last
    says: 'credit balance|billing'
    state: ERRORED
    reason: billing
  - id: error-is-about-context
    refines: ERRORED
    region: last
    says: 'context (?:limit|low|window|length)|too long|input length'
    state: ERRORED
    reason: context
  - id: error-is-passing
    refines: ERRORED
    region: last
    says: '\b5[0-2]\d\b|overloaded|high demand|at capacity|server.?error|unavailable|bad gateway|time(?:d |-)?out|connect|network|fetch failed|socket|ECONN|ENOTFOUND|EAI_AGAIN|error sending request'
    unless: [{region: last, says: '%{lasting_error}'}]
    state: ERRORED
    reason: api
    passing: true
