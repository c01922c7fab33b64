#compdef tenure
# Completion of tenure(1) for zsh.

local -a summaries specs
summaries=(
@ZSH_COMMANDS@
)

if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then
    if [[ $PREFIX == -* ]]; then
        compadd -- --help --version
    else
        _describe command summaries
    fi
    return
fi

shift words
(( CURRENT-- ))
case $words[1] in
@ZSH_OPTIONS@
esac
specs+='--help[list the options]'

case $words[1] in
    run) _arguments -S $specs '(-)1:program:_command_names -e' '*::argument:_normal' ;;
    attach | detach | dump) _arguments -S $specs '1:process:_pids' ;;
    *) _arguments -S $specs '*:recording:_files' ;;
esac
