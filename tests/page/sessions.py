"""Keeps every session, for four seconds."""
import time


class Session:
    def __init__(self, number: int) -> None:
        self.number = number


SESSIONS: list[Session] = []


def open_session() -> None:
    SESSIONS.append(Session(0))


def main() -> None:
    for _ in range(200):
        for _ in range(200):
            open_session()
        time.sleep(0.02)


main()
