#!/usr/bin/env bash
# Usage: embed.sh HTML [CSS|SCRIPT]...
# Prints the C source of template.h: the HTML, with the styles and the scripts in place of its marks.
set -euo pipefail

html=$(<"$1")
styles=() scripts=()
for file in "${@:2}"; do
    if [[ $file == *.css ]]; then styles+=("$file"); else scripts+=("$file"); fi
done
style=$(cat "${styles[@]}")

# The modules become one, in the order given. So an import may not rename anything.
script=$(sed -e '/^import .*;$/d' -e '/^import /,/;$/d' -e 's/^export //' "${scripts[@]}")

# The page's security policy allows this very text, and nothing else.
digest() {
    printf '%s' "$1" | sha256sum | cut -d' ' -f1 | tr a-f A-F | basenc --base16 -d | base64
}

fill() {
    html=${html%%"$1"*}$2${html#*"$1"}
}

fill @STYLE_DIGEST@ "$(digest "$style")"
fill @SCRIPT_DIGEST@ "$(digest "$script")"
fill '<!-- @SCRIPT@ -->' "<script type=\"module\">$script</script>"
fill '<!-- @STYLE@ -->' "<style>$style</style>"

echo '#include "cli/page/web/template.h"'
echo 'const char page_template[] ='
printf '%s\n' "$html" | od -An -v -tx1 | sed -e 's/ /\\x/g' -e 's/.*/"&"/'
echo ';'
