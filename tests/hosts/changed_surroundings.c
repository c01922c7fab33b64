/* Clears its environment, changes its umask, and moves into an empty folder, which becomes its root
   if it may. All of that stays as it was set, and the folder stays empty. */
#include "host.h"
#include <sys/stat.h>

static char folder[] = "/tmp/surroundings-XXXXXX";

static void move_in(void) {
    CHECK(clearenv() == 0 && chdir(folder) == 0);
    churn_past_checkpoint();
    umask(0777);
    churn_past_checkpoint();
    CHECK(chroot(".") == 0 || errno == EPERM);
    churn_past_checkpoint();
    CHECK(!environ && umask(0) == 0777);
}

int main(void) {
    if (!mkdtemp(folder)) {
        return skip("there is no folder for temporary files");
    }
    CHECK(outcome_in_child(move_in) == 0);
    CHECK(chdir(folder) == 0 && rmdir(folder) == 0);
    churn_past_checkpoint();
    return pass();
}
