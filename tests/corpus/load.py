"""A light, even load for the server on the Unix socket ./socket."""

import argparse
import collections
import functools
import itertools
import random
import resource
import socket
import time
from collections.abc import Callable, Iterator
from io import BufferedRWPair

TICKS_PER_S = 20

Batch = list[tuple[int, bytes]]  # keys and their values


def connect() -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect("socket")
    return connection


def expect(stream: BufferedRWPair, *beginnings: bytes) -> None:
    stream.flush()
    if not (line := stream.readline()).startswith(beginnings):
        raise SystemExit(f"the server answered {line!r}")


def send_redis(template: bytes, stream: BufferedRWPair, batch: Batch) -> None:
    for key, value in batch:
        stream.write(template.replace(b"KEY", b"%d" % key).replace(b"VALUE", value) + b"\r\n")
    for _ in batch:
        expect(stream, b"+", b":")


def send_memcached(stream: BufferedRWPair, batch: Batch) -> None:
    for key, value in batch:
        stream.write(b"set key:%d 0 0 %d noreply\r\n%s\r\n" % (key, len(value), value))
    stream.write(b"version\r\n")
    expect(stream, b"VERSION")


def send_http(stream: BufferedRWPair, batch: Batch) -> None:
    for key, _ in batch:
        stream.write(b"HEAD /page?%d HTTP/1.1\r\nHost: localhost\r\n\r\n" % key)
    for _ in batch:
        expect(stream, b"HTTP/1.1 200")
        while stream.readline().strip():
            pass


def send_lines(stream: BufferedRWPair, batch: Batch) -> None:
    for key, value in batch:
        stream.write(b"%d %s\n" % (key, value))
    for _ in batch:
        expect(stream, b"ok")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("seconds", type=int)
    add("protocol", choices=("redis", "memcached", "http", "lines"))
    add("--rate", type=int, default=2000, help="requests a second")
    add("--size", type=int, nargs=2, default=(400, 400), help="the least and most bytes in a value")
    add("--keys", type=int, help="go round this many keys, where otherwise each is new")
    add("--first", type=int, default=0, help="requests to make at once, at the start")
    add("--command", default="SET key:KEY VALUE", help="for Redis")
    add("--stall", type=int, default=0, help="connections a second that stop in mid-request")
    add("--most-stalled", type=int, help="beyond which the oldest is closed")
    return parser.parse_args()


def requests(options: argparse.Namespace) -> Iterator[tuple[int, bytes]]:
    sizes = random.Random(1)
    for key in itertools.cycle(range(options.keys)) if options.keys else itertools.count():
        yield key, b"v" * sizes.randint(*options.size)


def main() -> None:
    options = parse_options()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    stream = connect().makefile("rwb")
    source = requests(options)
    stalled: collections.deque[socket.socket] = collections.deque()
    protocols: dict[str, Callable[[BufferedRWPair, Batch], None]] = {
        "redis": functools.partial(send_redis, options.command.encode()),
        "memcached": send_memcached,
        "http": send_http,
        "lines": send_lines,
    }

    def send(count: int) -> None:
        protocols[options.protocol](stream, list(itertools.islice(source, count)))

    for _ in range(options.first // 100):  # in batches whose replies fit the socket's buffer
        send(100)
    for _ in range(options.seconds * TICKS_PER_S):
        send(options.rate // TICKS_PER_S)
        for _ in range(options.stall // TICKS_PER_S):
            stalled.append(connect())
            stalled[-1].sendall(b"GET /page HTTP/1.1\r\n")
            if options.most_stalled and len(stalled) > options.most_stalled:
                stalled.popleft().close()
        time.sleep(1 / TICKS_PER_S)


if __name__ == "__main__":
    main()
