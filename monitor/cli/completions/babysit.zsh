_babysit() {
    local -a lines
    lines=(${(f)"$(command babysit complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
    case $lines[1] in
        :files) _files ;;
        ":command "*)
            local -i start=${lines[1]#* }
            shift $start words
            (( CURRENT -= start ))
            _normal ;;
        *) compadd -a lines ;;
    esac
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i -D; }
compdef _babysit babysit
