"""Leaks 200,000 strings in ten seconds, beside a large catalog and much garbage, and then ends."""
import ctypes

CATALOG = [bytes(400) for _ in range(30_000)]
TOKENS = []
sleep = ctypes.CDLL(None).usleep


def render(number):
    return [(str(number), [number], {"n": number}) for _ in range(3)]


def log_in(number):
    TOKENS.append("t" * (100 + number % 2))


for number in range(200_000):
    render(number)
    log_in(number)
    if number % 100 == 0:
        sleep(5000)
