/* What a chunk may hold. No recorder comes near these, and past them the work would grow faster
 * than the file. docs/commands.md lists them. */
#pragma once

enum {
    LARGEST_CHUNK = 1 << 30,
    MOST_FRAMES = 2048, /* the JVM's own limit */
    MOST_LINKS = 512,
    MOST_HEAPS = 1024,
    MOST_THINNINGS = 1024,
};
