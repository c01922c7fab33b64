"""As service.c, with the traits leak and cache."""

import sys
import time

PAGES = 30000
SESSIONS: list[dict[str, object]] = []
CACHE: list[list[str]] = [[] for _ in range(PAGES)]


def open_session(request: int) -> None:
    SESSIONS.append({"id": request, "token": str(request).rjust(300)})


def cache_page(request: int) -> None:
    CACHE[request % PAGES] = [str(request).rjust(300), str(request).ljust(300)]


for page in range(PAGES if "cache" in sys.argv else 0):
    cache_page(page)
print("ready")
for line in sys.stdin:
    for number in range(int(line)):
        (cache_page if "cache" in sys.argv else open_session)(number)
        if number % 10 == 0:
            time.sleep(0.01)
    print("done")
