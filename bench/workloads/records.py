"""Encodes and decodes JSON records."""
import json
import sys

rounds: int = int(sys.argv[1]) if len(sys.argv) > 1 else 120
records: list[dict[str, object]] = [
    {"id": i, "name": f"user {i}", "tags": [str(t) for t in range(i % 9)]} for i in range(4000)
]
print(sum(len(json.loads(json.dumps(records))) for _ in range(rounds)))
