/* What keeps recorded processes from writing their chunks. They have no way to say so themselves.
 */
#pragma once

/* Each gives the cause and its remedy, or NULL if it finds none. Free the result. */
char *why_locked_out(const char *recording); /* of a process that changed its user */
char *why_no_room(const char *recording);
char *write_obstacle(const char *recording); /* either of those */

/* Also finds quotas and limits, since it tries. */
char *why_writing_fails(const char *recording);
