/* What a chunk may hold. No recorder comes near these, and past them the work would grow faster
 * than the file. Past one of them, it is refused, but a deep stack is only cut. */
#pragma once

enum {
    LARGEST_CHUNK = 1 << 30,
    LARGEST_UNPACKED_FILE = 1 << 30,
    MAX_DECODED_FRAMES = 2048, /* the JVM's own limit */
    MAX_LINKS = 512,
    MAX_DECODED_HEAPS = 1024,
    MAX_DECODED_THINNINGS = 1024,
};
