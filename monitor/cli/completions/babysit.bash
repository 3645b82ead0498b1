_babysit_files() {
    local line
    compopt -o default 2>/dev/null && return
    # bash 3.2, which macOS has, lacks compopt.
    while IFS= read -r line; do
        [ -d "$line" ] && line=$line/
        COMPREPLY+=("$(printf %q "$line")")
    done < <(compgen -f -- "${1//\\/}")
}

_babysit() {
    local line word=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
            :files) _babysit_files "$word" ;;
            ":command "*)
                if declare -F _command_offset >/dev/null; then
                    _command_offset "${line#* }"
                elif [ "${line#* }" = "$COMP_CWORD" ]; then
                    while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -c -- "$word")
                else
                    _babysit_files "$word"
                fi
                return ;;
            *) COMPREPLY+=("$(printf %q "$line")") ;;
        esac
    done < <(command babysit complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${word//\\/}" 2>/dev/null)
}
complete -F _babysit babysit
