"""Workers that are forked, spawned and served, each of which keeps some memory."""

import hashlib
import multiprocessing
import sys

kept: list[bytes] = []


def digest(number: int) -> str:
    kept.append(bytes([number]) * 200_000)
    return hashlib.sha256(kept[-1]).hexdigest()[:8]


if __name__ == "__main__":
    for method in ("fork", "spawn", "forkserver"):
        pool = multiprocessing.get_context(method).Pool(2)
        print(method, *pool.map(digest, range(40)))
        pool.close()
        pool.join()
    sys.exit(3)
