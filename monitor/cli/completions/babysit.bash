_babysit() {
    local line word=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
            :files) compopt -o default 2>/dev/null ;;
            ":command "*)
                if declare -F _command_offset >/dev/null; then
                    _command_offset "${line#* }"
                elif [ "${line#* }" = "$COMP_CWORD" ]; then
                    while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -c -- "$word")
                else
                    compopt -o default 2>/dev/null
                fi
                return ;;
            *) COMPREPLY+=("$(printf %q "$line")") ;;
        esac
    done < <(command babysit complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${word//\\/}" 2>/dev/null)
}
complete -F _babysit babysit
