# shellcheck shell=bash
# Usage: bash complete.bash LINE...
# Prints what each line becomes at a tab, if there is only one way to go on.
# shellcheck source=/dev/null
source "$ROOT/dist/share/bash-completion/completions/tenure"

for line; do
    read -ra COMP_WORDS <<<"${line//=/ = }"
    [[ $line != *" " ]] || COMP_WORDS+=("")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _tenure
    if [[ $(printf '%s\n' "${COMPREPLY[@]}" | sort -u | grep -c .) -eq 1 ]]; then
        line=${line%"${line##*[ =]}"}${COMPREPLY[0]}
    fi
    echo "${line% }"
done
