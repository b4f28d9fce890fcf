"""Forum posts: English prose that never repeats, with UUIDs for ids.

The text comes from the Collaborative International Dictionary of English, in Debian's package dict-gcide. Each message
joins a few passages of it, taken at random places.
"""

from __future__ import annotations

import gzip
import random
import re
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from uuid import UUID

from queries import SPAN_MS, START_MS, Document, Roles, rfc3339

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")

ROLES = Roles(
    unique="post_uuid",
    few="visibility",
    some="board",
    many="topic",
    number="reading_seconds",
    words=["water", "small", "having", "light", "person", "animal", "ancient", "iron", "justice", "harbor"],
    phrases=["pertaining to", "state of being", "the act of", "a kind of", "united states"],
    fragments=["ograph", "ell", "tric", "ously", "mb"],
)
STREAM_FIELDS = ["board"]


def running_text() -> list[str]:
    """The dictionary's words with their case and punctuation, less its markup.

    The engines disagree on case and on what parts two words, so the words that questions ask for are made plain.
    """
    if not DICTIONARY.exists():
        sys.exit(f"{DICTIONARY} is missing: install the Debian package dict-gcide")
    text = re.sub(r"\[[^]]*]|\\[^\\\n]*\\", " ", gzip.decompress(DICTIONARY.read_bytes()).decode("latin-1"))
    asked = set(" ".join([*ROLES.words, *ROLES.phrases]).split())
    words = re.findall(r"(?<!\S)[A-Za-z]+[,.;:]?(?!\S)", text)
    return [plain if (plain := word.rstrip(",.;:").lower()) in asked else word for word in words]


def documents(count: int, seed: int) -> Iterator[Document]:
    rng = random.Random(seed)
    text = running_text()
    vocabulary = sorted({word for word in text if len(word) > 5 and word.isalpha() and word.islower()})
    boards, topics = rng.sample(vocabulary, 30), rng.sample(vocabulary, 40_000)
    topic_weights = list(accumulate(1 / rank for rank in range(1, len(topics) + 1)))

    def uuid() -> str:
        return str(UUID(int=rng.getrandbits(128), version=4))

    def passage() -> str:
        start = rng.randrange(len(text))
        return " ".join(text[start : start + rng.randint(4, 20)])

    members = [uuid() for _ in range(100_000)]
    for position in range(count):
        yield {
            "post_uuid": uuid(),
            "@timestamp": rfc3339(max(START_MS, START_MS + position * SPAN_MS // count - rng.randrange(5_000))),
            "board": rng.choice(boards),
            "topic": rng.choices(topics, cum_weights=topic_weights)[0],
            "visibility": rng.choices(["public", "members", "moderators", "hidden"], [70, 20, 7, 3])[0],
            "author": {"uuid": rng.choice(members), "verified": rng.random() < 0.2},
            "reading_seconds": round(rng.lognormvariate(3, 1), 1),
            "message": " ".join(passage() for _ in range(rng.randint(2, 5))),
        }
