function __babysit_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -e words[1]
    set -l lines (command babysit complete -- $words (string unescape -- "$word"; or echo) 2>/dev/null)
    switch "$lines[1]"
        case :files
            __fish_complete_path "$word"
        case ':command *'
            set -l start (string split ' ' -- $lines[1])[2]
            complete -C (string join ' ' -- (string escape -- $words[$start..]) "$word")
        case '*'
            string join \n -- $lines
    end
end
complete -c babysit -f -a '(__babysit_complete)'
