/* Commands that leave a folder `recording`. */
#pragma once

#define BUILD_ODD_NAMES                                       \
    "mkdir -p src && cp $ROOT/tests/page/odd_names.c src && " \
    "gcc -g -pthread src/odd_names.c -o '<!--<script>'"

#define RUN_ODD_NAMES "$TENURE run -o recording --interval 1 -- './<!--<script>'"
#define RECORD_ODD_NAMES BUILD_ODD_NAMES " && " RUN_ODD_NAMES

#define RECORD_MANY_STACKS                                                \
    "$TENURE run --no-report -o recording --interval 1 --max-disk 1G -- " \
    "$ROOT/tests/page/many_stacks"
