"""Allocates in three interpreters at once."""
import threading
from concurrent import interpreters

SCRIPT = """
KEPT = []
class Garbage: pass
def keep(i): KEPT.append({"name": str(i) * 20})
for i in range(100_000):
    keep(i)
    garbage = [(i, j, Garbage()) for j in range(5)]
"""


def run():
    interpreter = interpreters.create()
    interpreter.exec(SCRIPT)
    interpreter.close()


threads = [threading.Thread(target=run) for _ in range(3)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print("done")
