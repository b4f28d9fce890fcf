"""Random aggregations, each with a plain function from documents to the members that its reply must have."""

import math
import statistics
from collections import defaultdict, namedtuple
from datetime import timedelta
from itertools import accumulate, product

from naive_queries import HOUR, KEYWORDS, SPAN, START, TIME, ZONES, address, in_network, iso, millis_of, moment
from naive_queries import random_address, values

Case = namedtuple("Case", "request answer")

ABSENT = "absent"
MINUTE = HOUR // 60
AUTOMATIC_STEPS = [
    *((count, "m", MINUTE) for count in (1, 5, 10, 30)),
    *((count, "h", HOUR) for count in (1, 3, 12)),
    *((count, "d", 24 * HOUR) for count in (1, 7)),
]
STATISTICS = {"min": min, "max": max, "avg": statistics.fmean}


def statistic(name, numbers):
    return sum(numbers) if name == "sum" else STATISTICS[name](numbers) if numbers else None


def grouped(documents, keys_of):
    groups = defaultdict(list)
    for document in documents:
        for key in set(keys_of(document)):
            groups[key].append(document)
    return groups


def by_count(groups):
    return sorted(groups, key=lambda key: (-len(groups[key]), key))


def steps(first, last, step):
    return list(range(first, last + 1, step))


class Aggregations:
    """Each method of the three lists makes an aggregation of the kind that it is named for."""

    METRICS = "min max sum avg value_count stats extended_stats percentiles cardinality top_hits".split()
    BUCKETS = (
        "terms multi_terms composite histogram date_histogram auto_date_histogram range date_range ip_range filter "
        "filters missing"
    ).split()
    PIPELINES = "derivative cumulative_sum serial_diff moving_fn moving_avg bucket_script".split()

    def __init__(self, queries, matches):
        """`matches` are all the documents that the search finds."""
        self.rng, self.queries, self.matches = queries.rng, queries, matches

    def any(self, kind=None, depth=0):
        kind = kind or self.rng.choice(self.METRICS + (self.BUCKETS + self.PIPELINES if depth < 2 else []))
        if kind in self.PIPELINES:
            return self.piped(kind)
        if kind in self.METRICS:
            body, answer = self.top_hits() if kind == "top_hits" else self.metric(kind)
            return Case({kind: body}, answer)
        inner = self.any(depth=depth + 1)
        body, answer = getattr(self, kind)(lambda members: {"doc_count": len(members), "in": inner.answer(members)})
        return Case({kind: body, "aggs": {"in": inner.request}}, answer)

    def metric(self, kind):
        stand_in = self.rng.choice([[], [], [7]])

        def answer(documents):
            numbers = [number for document in documents for number in values(document, "ms") or stand_in]
            stats = {name: statistic(name, numbers) for name in ("min", "max", "sum", "avg")}
            if kind == "percentiles":
                return {"values": {"50.0": statistics.median(numbers) if numbers else None}}
            if kind.endswith("stats"):
                spread = {"std_deviation": statistics.pstdev(numbers) if numbers else None}
                return {"count": len(numbers), **stats, **(spread if kind == "extended_stats" else {})}
            return {"value": {**stats, "value_count": len(numbers), "cardinality": len(set(numbers))}[kind]}

        return {"field": "ms", **{"missing": number for number in stand_in}}, answer

    def top_hits(self):
        def answer(documents):
            latest = sorted(documents, key=lambda document: (document[TIME], document["n"]), reverse=True)
            return {"hits": {"hits": [{"_source": document} for document in latest[:2]]}}

        return {"size": 2, "sort": [{TIME: "desc"}, {"n": "desc"}]}, answer

    def terms(self, bucket):
        field, size, stand_in = self.rng.choice(list(KEYWORDS)), self.rng.randint(1, 4), self.rng.choice([[], ["no"]])
        order, ranked = self.rng.choice([("_count", by_count), ("_key", lambda groups: sorted(groups, reverse=True))])

        def answer(documents):
            groups = grouped(documents, lambda document: values(document, field) or stand_in)
            return {
                "buckets": [{"key": key, **bucket(groups[key])} for key in ranked(groups)[:size]],
                "sum_other_doc_count": sum(len(groups[key]) for key in ranked(groups)[size:]),
            }

        return {"field": field, "size": size, "order": {order: "desc"}, **{"missing": key for key in stand_in}}, answer

    def pairs(self):
        fields = self.rng.sample(list(KEYWORDS), 2)
        return fields, lambda document: product(*(values(document, field) for field in fields))

    def multi_terms(self, bucket):
        fields, keys_of = self.pairs()

        def answer(documents):
            groups = grouped(documents, keys_of)
            return {"buckets": [{"key": list(key), **bucket(groups[key])} for key in by_count(groups)[:4]]}

        return {"terms": [{"field": field} for field in fields], "size": 4}, answer

    def composite(self, bucket):
        fields, keys_of = self.pairs()
        after = {field: self.rng.choice(KEYWORDS[field]) for field in fields}

        def answer(documents):
            groups = grouped(documents, keys_of)
            page = [key for key in sorted(groups) if key > tuple(after.values())][:4]
            return {"buckets": [{"key": dict(zip(fields, key)), **bucket(groups[key])} for key in page]}

        return {
            "sources": [{field: {"terms": {"field": field}}} for field in fields],
            "size": 4,
            "after": after,
        }, answer

    @staticmethod
    def intervals(bucket, field, start_of, all_starts):
        """`all_starts` takes the first and the last start that has a document."""

        def answer(documents):
            groups = grouped(documents, lambda document: map(start_of, values(document, field)))
            starts = all_starts(min(groups), max(groups)) if groups else []
            return {"buckets": [{"key": start, **bucket(groups[start])} for start in starts]}

        return answer

    def even_intervals(self, bucket, field, width, origin):
        return self.intervals(
            bucket, field, lambda value: value - (value - origin) % width, lambda *ends: steps(*ends, width)
        )

    def histogram(self, bucket):
        width, offset = self.rng.choice([15, 40]), self.rng.randrange(10)
        return {"field": "ms", "interval": width, "offset": offset}, self.even_intervals(bucket, "ms", width, offset)

    def date_histogram(self, bucket):
        if self.rng.random() < 0.5:
            body = {"field": TIME, "fixed_interval": "10h", "offset": "+1h"}
            return body, self.even_intervals(bucket, TIME, 10 * HOUR, HOUR)
        zone = self.rng.choice(ZONES)

        def midnight(millis):
            return millis_of(moment(millis, zone).replace(hour=0, minute=0, second=0, microsecond=0))

        def midnights(first, last):
            days = (millis_of(moment(first, zone) + timedelta(days=count)) for count in range(5))
            return [day for day in days if day <= last]

        body = {"field": TIME, "calendar_interval": "day", "time_zone": zone}
        return body, self.intervals(bucket, TIME, midnight, midnights)

    def auto_date_histogram(self, bucket):
        most = self.rng.choice([2, 5, 8, 30])
        body = {"field": TIME, "buckets": most, "minimum_interval": "minute"}
        times = [time for document in self.matches for time in values(document, TIME)] or [START]
        count, letter, unit = next(
            (count, letter, unit)
            for count, letter, unit in AUTOMATIC_STEPS
            if max(times) // unit - min(times) // unit < count * most
        )
        buckets = self.even_intervals(bucket, TIME, count * unit, min(times) // unit * unit)
        return body, lambda documents: {**buckets(documents), "interval": f"{count}{letter}"}

    def ranges(self, bucket, field, cuts, spell, key=int):
        low, high = sorted(cuts, key=key)
        ends = [(-math.inf, key(low)), (key(low), key(high)), (key(high), math.inf)]
        ranges = [{"to": spell(low)}, {"from": spell(low), "to": spell(high)}, {"from": spell(high)}]

        def members(documents, first, end):
            return [document for document in documents if any(first <= key(v) < end for v in values(document, field))]

        return {"field": field, "ranges": ranges}, lambda found: {"buckets": [bucket(members(found, *e)) for e in ends]}

    def range(self, bucket):
        return self.ranges(bucket, "ms", self.rng.sample(range(100), 2), int)

    def date_range(self, bucket):
        return self.ranges(bucket, TIME, self.rng.sample(range(START, START + SPAN), 2), iso)

    def ip_range(self, bucket):
        if self.rng.random() < 0.5:
            return self.ranges(bucket, "peer", [random_address(self.rng) for _ in range(2)], str, address)
        block = self.queries.network()
        body = {"field": "peer", "ranges": [{"mask": block}]}
        return body, lambda found: {"buckets": [{"key": block, **bucket(list(filter(in_network(block), found)))}]}

    def filter(self, bucket):
        query = self.queries.any()
        return query.request, lambda documents: bucket(list(filter(query.matches, documents)))

    def filters(self, bucket):
        named = {"a": self.queries.any(), "b": self.queries.any()}

        def answer(documents):
            groups = grouped(documents, lambda d: [name for name, query in named.items() if query.matches(d)] or ["z"])
            return {"buckets": {name: bucket(groups[name]) for name in "abz"}}

        return {"filters": {name: query.request for name, query in named.items()}, "other_bucket_key": "z"}, answer

    def missing(self, bucket):
        field = self.rng.choice(["ms", *KEYWORDS])
        return {"field": field}, lambda documents: bucket([document for document in documents if field not in document])

    def piped(self, kind):
        """A histogram with a pipeline, which turns the series of its sums and counts into another. None is a gap."""
        fills_gaps = self.rng.random() < 0.5
        options, transform = getattr(self, kind)()
        pipeline = {"buckets_path": "sum", "gap_policy": "insert_zeros" if fills_gaps else "skip", **options}
        body, histogram = self.date_histogram(
            lambda members: {"doc_count": len(members), "sum": {"value": sum(each.get("ms", 0) for each in members)}}
        )

        def answer(documents):
            buckets = histogram(documents)["buckets"]
            sums = [bucket["sum"]["value"] if bucket["doc_count"] or fills_gaps else None for bucket in buckets]
            results = transform(sums, [bucket["doc_count"] for bucket in buckets])
            added = [ABSENT if result == ABSENT else {"value": result} for result in results]
            return {"buckets": [bucket | {"piped": value} for bucket, value in zip(buckets, added)]}

        inner = {"sum": {"sum": {"field": "ms"}}, "piped": {kind: pipeline}}
        return Case({"date_histogram": body, "aggs": inner}, answer)

    @staticmethod
    def differences(lag, at_gap):
        def transform(sums, _):
            later = [at_gap if None in pair else pair[1] - pair[0] for pair in zip(sums, sums[lag:])]
            return [ABSENT] * lag + later

        return transform

    def derivative(self):
        return {}, self.differences(1, None)

    def serial_diff(self):
        return {"lag": 2}, self.differences(2, ABSENT)

    def cumulative_sum(self):
        return {}, lambda sums, _: accumulate(value or 0 for value in sums)

    @staticmethod
    def moving(name, window, at_start):
        def transform(sums, _):
            for place, value in enumerate(sums):
                before = [earlier for earlier in sums[:place] if earlier is not None][-window:]
                yield ABSENT if value is None else statistic(name, before) if before else at_start

        return transform

    def moving_fn(self):
        (name, call), window = self.rng.choice([("max", "max"), ("avg", "unweightedAvg")]), self.rng.randint(1, 3)
        return {"window": window, "script": f"MovingFunctions.{call}(values)"}, self.moving(name, window, None)

    def moving_avg(self):
        return {"window": 3}, self.moving("avg", 3, ABSENT)

    def bucket_script(self):
        options = {"buckets_path": {"a": "sum", "b": "_count"}, "script": "params.a / (params.b + 1) - 2"}
        return options, lambda *series: [ABSENT if a is None else a / (b + 1) - 2 for a, b in zip(*series)]
