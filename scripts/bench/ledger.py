"""Sends numbered batches of a corpus to one index, and checks that the node holds just what it acknowledged."""

from __future__ import annotations

import json
import time
from collections import Counter
from dataclasses import dataclass
from itertools import count, islice

from engines import Busy, Connection, Engine
from loading import Corpus
from queries import rfc3339

STAMP = b"<stamp>"

Fingerprint = tuple[int, int]  # how many lines of a batch, and the sum of their numbers


def fingerprint(lines: list[int]) -> Fingerprint:
    return len(lines), sum(lines)


@dataclass(frozen=True)
class Receipt:
    sent_at: float
    outcome: str
    owed: Fingerprint | None  # none if the outcome is unknown


class Ledger:
    def __init__(self, node: Engine, index: str, corpus: Corpus, batch_size: int) -> None:
        self.node, self.index, self.batch_size = node, index, batch_size
        self.numbers = count()
        self.receipts: dict[int, Receipt] = {}
        documents = (line for bulk in corpus.bulks for line in bulk.splitlines()[1::2])
        self.templates = [
            b"".join(
                b'{"create":{}}\n{%s,"line":%d,%s\n' % (STAMP, line, document.partition(b",")[2])
                for line, document in enumerate(islice(documents, batch_size))
            )
            for _ in range(min(corpus.count, 500_000) // batch_size)
        ]

    def send(self) -> None:
        """The time of sending takes the place of each document's first field, which is its timestamp."""
        number, now = next(self.numbers), time.time()
        stamp = f'"@timestamp":"{rfc3339(int(now * 1000))}","batch":{number}'.encode()
        body = self.templates[number % len(self.templates)].replace(STAMP, stamp)
        try:
            reply = Connection(self.node.port).call("POST", f"/{self.index}/_bulk", body, "application/x-ndjson")
        except Busy:
            self.receipts[number] = Receipt(now, "refused", fingerprint([]))
        except OSError:
            self.receipts[number] = Receipt(now, "unanswered", None)
        else:
            lines = [line for line, item in enumerate(json.loads(reply)["items"]) if item["create"]["status"] < 300]
            outcome = "acknowledged" if len(lines) == self.batch_size else "partly refused"
            self.receipts[number] = Receipt(now, outcome, fingerprint(lines))

    def outcomes(self) -> dict[str, int]:
        return dict(Counter(receipt.outcome for receipt in self.receipts.copy().values()))

    def audit(self, since: float = 0) -> int:
        """Raises unless every batch sent since then is there as it was answered. Gives the documents found."""
        receipts = {number: receipt for number, receipt in self.receipts.copy().items() if receipt.sent_at >= since}
        self.node.call("POST", f"/{self.index}/_refresh")
        batches = {"terms": {"field": "batch", "size": 60_000}, "aggs": {"lines": {"sum": {"field": "line"}}}}
        reply = self.node.call("POST", f"/{self.index}/_search", {"size": 0, "aggs": {"batches": batches}})
        buckets = json.loads(reply)["aggregations"]["batches"]["buckets"]
        found = {bucket["key"]: (bucket["doc_count"], bucket["lines"]["value"]) for bucket in buckets}
        total = 0
        for number, receipt in receipts.items():
            held = found.get(number, fingerprint([]))
            if held[0] > self.batch_size or receipt.owed not in (None, held):
                raise RuntimeError(f"batch {number} of {self.index}: {receipt}, but found {held}")
            total += held[0]
        return total
