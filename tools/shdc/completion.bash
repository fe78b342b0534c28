# Bash completion for shdc. Commands, options and choices come from --help, and parameters from the shader.

_shdc() {
    local shdc=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices help
    if ((COMP_CWORD == 1)); then
        choices=$("$shdc" --help | sed -n '/^Subcommands/,$s/^  \([a-z0-9]*\).*/\1/p')
    else
        help=$("$shdc" "$command" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            choices=$(grep -E '^  -' <<<"$help" | grep -oE '^  (-.,)?--[a-z-]+' | tr , ' ')
        elif [[ $previous == -p || $previous == --param ]]; then
            choices=$("$shdc" info "${COMP_WORDS[2]}" 2>/dev/null </dev/null | sed -n 's/^  \([A-Za-z0-9_.]*=\).*/\1/p')
            compopt -o nospace 2>/dev/null
        elif [[ $previous == -* ]]; then
            choices=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
        else
            choices=$("$shdc" list | cut -d ' ' -f 1)
            compopt -o filenames 2>/dev/null
            mapfile -t COMPREPLY < <(compgen -f -- "$word")
        fi
    fi
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _shdc shdc
