"""What a hook in the interpreter could break. Prints the same with and without tenure."""
import collections, gc, multiprocessing, threading, tracemalloc, weakref

KEPT = []


def nest(wrap):
    deep = None
    for _ in range(200_000):  # freeing it overflows the stack, unless Python puts levels off
        deep = wrap(deep)


def recurse(depth):
    return recurse(depth - 1) if depth else [bytes(100) for _ in range(2000)]


def keep_in_worker(count):
    KEPT.extend([bytes(1000) for _ in range(count)])
    return len(KEPT)


class Revived:
    def __del__(self):
        KEPT.append([str(id(self))] * 100)


class Items(list):
    pass


def churn():
    for i in range(5000):
        cycle = Revived()
        cycle.itself = cycle
        weakref.finalize(cycle, dict, a=i)


if __name__ == "__main__":

    for wrap in (lambda x: [x], lambda x: (x,), lambda x: {0: x}, lambda x: Items([x]),
                 lambda x: collections.OrderedDict(a=x)):
        nest(wrap)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.map(keep_in_worker, [3000]))
        pool.close()
        pool.join()
    threads = [threading.Thread(target=churn) for _ in range(3)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    gc.collect()
    tracemalloc.start()
    traced = recurse(600)
    print(len(KEPT), tracemalloc.get_traced_memory()[0] // 50_000)
    tracemalloc.stop()
    del traced
