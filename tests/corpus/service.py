"""Serves one client on the Unix socket ./socket, and keeps what it sends in a global dict.

The one argument is how many entries to keep, or 'all'.
"""

import os
import socket
import sys

sessions: dict[str, dict[str, str]] = {}


def handle(request: str, most: int | None) -> None:
    key, payload = request.split()
    sessions[key] = {"user": f"user-{key}", "payload": payload}
    if most is not None and len(sessions) > most:
        del sessions[next(iter(sessions))]


def main() -> None:
    most = None if sys.argv[1] == "all" else int(sys.argv[1])
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("unready")
        listener.listen()
        os.rename("unready", "socket")
        connection, _ = listener.accept()
    with connection, connection.makefile("r") as lines:
        for line in lines:
            handle(line, most)
            connection.sendall(b"ok\n")


if __name__ == "__main__":
    main()
