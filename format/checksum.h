/* A chunk's last nine bytes are its checksum, as a padded varint. */
#pragma once

#include "base/hash.h"
#include "format/jfr.h"

/* `body_hash` is the XXH3 of all bytes between the header and the checksum. The header comes
 * second, because the writer knows it last. */
static inline uint64_t chunk_checksum(const uint8_t header[JFR_HEADER_SIZE], uint64_t body_hash) {
    return XXH3_64bits_withSeed(header, JFR_HEADER_SIZE, body_hash);
}
