# Usage: zsh complete.zsh LINE...
# Types each line and a tab into an interactive zsh, and prints what the line has become.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($ROOT/dist/share/zsh/site-functions $fpath); autoload compinit; compinit -uD'
zpty -w shell 'show() { print -r -- "${BUFFER% }" >>completed; BUFFER="echo \$((6 * 7))done"; zle accept-line }'
zpty -w shell 'bindkey -e; zle -N show; bindkey "^X^X" show; echo $((6 * 7))done'
: >completed
for line; do
    zpty -r shell seen $'*42done*\e\\[?2004h' # the line editor has the terminal again
    zpty -wn shell "$line"$'\t\C-x\C-x'
done
zpty -r shell seen '*42done*'
zpty -d shell
cat completed
