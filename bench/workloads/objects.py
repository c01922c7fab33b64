"""Does nothing but make and drop small objects, in Python's own code."""
import sys


class Node:
    def __init__(self, key: int) -> None:
        self.key = key
        self.parts = [(key, str(key)), {"size": key * 3}]


rounds: int = int(sys.argv[1]) if len(sys.argv) > 1 else 400
recent: list[Node] = [Node(0)] * 4000
for key in range(rounds * 20_000):
    recent[key % 4000] = Node(key)
