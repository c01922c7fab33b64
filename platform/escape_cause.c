#include "platform/escape_cause.h"

#include <string.h>

#include "platform/arch.h"

#define IGNORES_PRELOAD ", so the loader ignores preloaded libraries"
#define WITHOUT_VARIABLES "was started without tenure's variables"

const escape_wording escape_wordings[ESCAPE_CAUSES] = {
    [ESCAPE_NONE] = {"", ""},
    [ESCAPE_STATIC] = {"static", "is statically linked, so nothing can be preloaded"},
    [ESCAPE_SET_UID] = {"set_uid", "is set-uid to another user" IGNORES_PRELOAD},
    [ESCAPE_SET_GID] = {"set_gid", "is set-gid to another group" IGNORES_PRELOAD},
    [ESCAPE_CAPABILITIES] = {"capabilities", "has file capabilities" IGNORES_PRELOAD},
    [ESCAPE_EFFECTIVE_ID] = {"effective_id", "was started with an effective user or group other "
                                             "than the real one" IGNORES_PRELOAD},
    [ESCAPE_OTHER_PROCESSOR] = {"other_processor", "is not built for " ARCH_NAME},
    [ESCAPE_MUSL] = {"musl", "is built for musl, and tenure needs glibc"},
    [ESCAPE_SANITIZER] = {"sanitizer", "is built with a sanitizer, which has its own malloc"},
    [ESCAPE_UNKNOWN_LOADER] = {"unknown_loader", WITHOUT_VARIABLES
                               ", which could harm it: it has another loader, or cannot be read"},
    [ESCAPE_NO_LIBRARY] = {"no_library", "was started by a user, or in a sandbox, that cannot read "
                                         "tenure's library"},
    [ESCAPE_CHANGED_ROOT] = {"changed_root", "changed its root folder, and so left the recording "
                                             "behind, with all that it starts"},
    [ESCAPE_SHELL] = {"shell", WITHOUT_VARIABLES ", by system or popen, and so was its command"},
    [ESCAPE_LARGE_ENVIRONMENT] = {"large_environment",
                                  WITHOUT_VARIABLES ", for which its environment has no room"},
};

const char *escape_clause(const char *name) {
    for (escape_cause cause = ESCAPE_NONE; cause < ESCAPE_CAUSES; cause++) {
        if (strcmp(name, escape_wordings[cause].name) == 0) {
            return escape_wordings[cause].clause;
        }
    }
    return name;
}
