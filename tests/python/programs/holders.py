"""Keeps 4,000 things in each of many ways, beside a function that only refills the free lists."""
import asyncio, collections, dataclasses, json, os, sys, threading

COUNT = 4000
SESSIONS, TUPLES, LISTS, DICTS, FLOATS = {}, [], [], [], []
QUEUE, ORDER = collections.deque(), collections.OrderedDict()


class Session:
    def __init__(self):
        self.number = 1


class Slotted:
    __slots__ = ("rows",)


class App:
    parsed = []

    def __init__(self):
        self.cache = {}


@dataclasses.dataclass
class Point:
    x: int


app, slotted = App(), Slotted()
slotted.rows = []


def innocent(i):
    garbage = (i, i), [i], {"a": i}, i * 0.5
    grown = {"a": 1, "b": 2, "c": 3, "d": 4, "e": 5}
    grown["f"] = grown["g"] = len(garbage)


def open_session(i):
    session = Session()
    SESSIONS.setdefault(i % 4, []).append(session)


def keep_tuple(i): TUPLES[i] = (None, FLOATS)
def keep_list(i): LISTS[i] = []
def keep_dict(i): DICTS[i] = {"key": None}
def keep_float(i): FLOATS[i] = i * 1.5
def keep_in_attribute(i): app.cache[i] = bytes(300)
def keep_in_slot(i): slotted.rows.append(bytes(3000 if i % 10 == 0 else 0))
def keep_in_class(i): App.parsed.append(json.loads('"%s"' % ("j" * 300)))
def keep_in_queue(i): QUEUE.extend([None] * 32)
def keep_in_order(i): ORDER[i] = None
def größe(i): app.points.append(Point(i))


def keep_in_generator():
    kept = []
    while True:
        kept.append(bytearray(300))
        yield


async def keep_in_task(done):
    kept = []
    for _ in range(COUNT):
        kept.append(bytes(300))
    done.set()
    await asyncio.sleep(600)


def main():
    generator, done, app.points = keep_in_generator(), threading.Event(), []
    for kept in TUPLES, LISTS, DICTS, FLOATS:
        kept += [None] * COUNT
    for i in range(COUNT):
        for keep in (open_session, keep_tuple, keep_list, keep_dict, keep_float, keep_in_attribute,
                     keep_in_slot, keep_in_class, keep_in_queue, keep_in_order, größe):
            innocent(i)
            keep(i)
        next(generator)
    threading.Thread(target=asyncio.run, args=(keep_in_task(done),), daemon=True).start()
    done.wait()
    print(sys.getsizeof(TUPLES[0]), sys.getsizeof(LISTS[0]), sys.getsizeof(DICTS[0]), flush=True)
    os._exit(0)


main()
