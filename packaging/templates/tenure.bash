# shellcheck shell=bash
# Completion of tenure(1) for bash.

_tenure_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$word")
}

_tenure_offer_paths() {
    compopt -o filenames 2>/dev/null
    _tenure_offer "$1"
}

_tenure_offer_value() {
    case $1 in
        DIR) _tenure_offer_paths -d ;;
        FILE) _tenure_offer_paths -f ;;
        PID) _tenure_offer -W "$(cd /proc && echo [0-9]*)" ;;
        *" "*) _tenure_offer -W "${1#* }" ;;
    esac
}

_tenure() {
    local commands='@BASH_COMMANDS@'
    # shellcheck disable=SC2190
    local -A values=(
@BASH_OPTIONS@
    )
    local command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]#=}
    local earlier key awaited='' options=--help
    COMPREPLY=()

    if [[ $COMP_CWORD -eq 1 || $command == help ]]; then
        _tenure_offer -W "$commands --help --version"
        return
    fi

    # Bash splits --name=value into three words.
    for earlier in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        if [[ -n $awaited ]]; then
            [[ $earlier == = ]] || awaited=
        elif [[ $earlier == -- ]]; then
            options=
        elif [[ $earlier == -* ]]; then
            key="$command $earlier"
            awaited=${values[$key]-}
        elif [[ $command == run ]]; then
            _tenure_offer_paths -f # the rest is the program's
            return
        fi
    done

    if [[ -n $awaited ]]; then
        _tenure_offer_value "$awaited"
    elif [[ $word == -* && -n $options ]]; then
        for key in "${!values[@]}"; do
            [[ $key != "$command "* ]] || options+=" ${key#* }"
        done
        _tenure_offer -W "$options"
    elif [[ $command == run ]]; then
        _tenure_offer_paths -c
    elif [[ $command =~ ^(attach|detach|dump)$ ]]; then
        _tenure_offer_value PID
    else
        _tenure_offer_paths -f
    fi
}

complete -F _tenure tenure
