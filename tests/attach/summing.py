"""Answers each number with a sum, while a second thread makes garbage."""

import json
import sys
import threading
import time


def make_garbage() -> None:
    while True:
        json.loads(json.dumps([{"id": number} for number in range(1000)]))
        time.sleep(0.001)


threading.Thread(target=make_garbage, daemon=True).start()
print("ready")
for line in sys.stdin:
    rows = json.loads(json.dumps([{"value": int(line) * number} for number in range(1000)]))
    print(sum(row["value"] for row in rows))
