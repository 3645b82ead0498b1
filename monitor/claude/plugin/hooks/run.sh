#!/bin/sh
# Always exits 0: Claude Code would take 2 as a reason to go on, and anything else as an error.
type=$1
if [ "$type" = stop ]; then
    set -- "${BABYSITTER_STATE_DIR:-$HOME/.a5c/state}"/*.bound
    [ -e "$1" ] || exit 0
fi
program=$(cat "${0%/*}/program" 2>/dev/null) || program=babysitter
said=$("$program" hook:run --hook-type "$type" 2>/dev/null) && printf '%s\n' "$said"
exit 0
