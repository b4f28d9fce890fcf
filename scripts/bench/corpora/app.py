"""Application logs as a Kubernetes shipper sends them: nested, sparse, slightly out of order."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from itertools import accumulate

from queries import SPAN_MS, START_MS, Document, Roles, rfc3339

NOUNS = (
    "order cart invoice payment session token account shipment coupon refund ledger profile catalog "
    "review warehouse parcel quote tenant webhook snapshot lease batch cursor replica partition"
).split()
VERBS = (
    "created updated loaded cached rejected expired queued retried validated archived merged "
    "scheduled dispatched reserved released"
).split()
TAILS = [
    "for user {user}",
    "in {n} ms",
    "from {ip} port {n}",
    "after {small} attempts",
    "with key {hex}",
    "because the connection was reset by peer",
    "while waiting for lock on {noun}",
    "and sent to queue {noun}-events offset {big}",
    "but the upstream timeout was exceeded",
    "using cache entry /var/cache/{noun}/{hex}.bin size {big} bytes",
]
SERVICES = [f"{noun}-{kind}" for noun in NOUNS[:20] for kind in ("api", "worker")]

ROLES = Roles(
    unique="trace_id",
    few="level",
    some="service",
    many="user",
    number="duration_ms",
    words=["timeout", "connection", "attempts", "lock", "rejected", "expired", "queued", "retried"],
    phrases=["connection was reset", "upstream timeout", "waiting for lock", "sent to queue"],
    fragments=["ra12", "no77", "ki30", "le45", "ta9"],
)
STREAM_FIELDS = ["service", "kubernetes.pod"]


def zipf(size: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, size + 1)))


def documents(count: int, seed: int) -> Iterator[Document]:
    rng = random.Random(seed)
    syllables = "ka ki la le ma mi na no ra ro sa su ta to".split()
    users = [f"{''.join(rng.choices(syllables, k=3))}{rng.randrange(1000)}" for _ in range(100_000)]
    pods = {
        service: [
            (f"{service}-{rng.getrandbits(36):09x}-{rng.getrandbits(20):05x}", f"node-{rng.randrange(60)}.eu-west")
            for _ in range(rng.randint(2, 10))
        ]
        for service in SERVICES
    }
    sites = [
        (
            rng.choice(SERVICES),
            rng.choices(["info", "debug", "warn", "error"], [60, 25, 10, 5])[0],
            f"com.shop.{rng.choice(NOUNS)}.{rng.choice(NOUNS).title()}Handler",
            " ".join([rng.choice(NOUNS).title(), "{big}", rng.choice(VERBS), *rng.sample(TAILS, rng.randint(1, 3))]),
            [f"{rng.choice(NOUNS)}_{kind}" for kind in rng.sample(["id", "count", "state", "ok"], rng.randint(0, 3))],
        )
        for _ in range(600)
    ]
    site_weights, user_weights = zipf(len(sites)), zipf(len(users))
    attribute: dict[str, Callable[[], object]] = {
        "id": lambda: f"{rng.getrandbits(48):012x}",
        "count": lambda: rng.randrange(500),
        "state": lambda: rng.choice(VERBS),
        "ok": lambda: rng.random() < 0.9,
    }
    trace = 0
    for position in range(count):
        service, level, logger, template, keys = rng.choices(sites, cum_weights=site_weights)[0]
        pod, host = rng.choice(pods[service])
        user = rng.choices(users, cum_weights=user_weights)[0]
        if position == 0 or rng.random() < 0.3:
            trace = rng.getrandbits(128)
        lateness = rng.randrange(600_000 if rng.random() < 0.01 else 2_000)
        document: Document = {
            "@timestamp": rfc3339(max(START_MS, START_MS + position * SPAN_MS // count - lateness)),
            "level": level,
            "service": service,
            "host": host,
            "kubernetes": {"namespace": "shop", "pod": pod, "container": service.split("-")[1]},
            "logger": logger,
            "trace_id": f"{trace:032x}",
            "span_id": f"{rng.getrandbits(64):016x}",
            "user": user,
            "duration_ms": round(rng.lognormvariate(3, 1.2), 2),
            "message": template.format(
                user=user,
                n=rng.randrange(65_536),
                small=rng.randint(2, 9),
                big=rng.randrange(10**7),
                hex=f"{rng.getrandbits(40):010x}",
                ip=f"10.{rng.randrange(4)}.{rng.randrange(256)}.{rng.randrange(256)}",
                noun=rng.choice(NOUNS),
            ),
        }
        if keys:
            document["attributes"] = {key: attribute[key.split("_")[1]]() for key in keys}
        if level == "error":
            frames = (f"\tat {logger}.{verb}(Handler.java:{len(verb) * 17})" for verb in VERBS[: rng.randint(4, 12)])
            document["error"] = {"type": "java.io.IOException", "stack": "\n".join(frames)}
        yield document
