"""Random Elasticsearch requests of every kind, on the documents of corpora/app.py."""

from __future__ import annotations

import random
import re
from collections.abc import Callable
from typing import Any

from queries import HOUR_MS, SPAN_MS, START_MS, Document, rfc3339

Json = dict[str, Any]
Makers = dict[str, Callable[[], Json]]

TIME = "@timestamp"
FEW = ["level", "service", "host", "kubernetes.container", "attributes.order_state"]
KEYWORDS = [*FEW, "user", "logger", "kubernetes.pod", "trace_id"]
NUMBERS = ["duration_ms", "attributes.cart_count"]

MAPPINGS = {
    "properties": {
        TIME: {"type": "date"},
        "message": {"type": "text"},
        "duration_ms": {"type": "double"},
        "attributes.cart_count": {"type": "long"},
        "peer": {"type": "ip"},
        "tags": {"type": "keyword"},
        "n": {"type": "long"},
    }
    | {field: {"type": "keyword"} for field in KEYWORDS}
}


class Requests:
    def __init__(self, sample: list[Document], rng: random.Random) -> None:
        self.sample, self.rng = sample, rng

    def drawn(self, field: str) -> Any:
        for _ in range(100_000):
            value: Any = self.rng.choice(self.sample)
            for key in field.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                return self.rng.choice(value) if isinstance(value, list) else value
        raise LookupError(f"no document has {field}")

    def words(self, count: int) -> list[str]:
        """Neighbours in some message, of which the first is no number."""
        words = re.findall("[a-z0-9]+", self.drawn("message").lower())
        start = self.rng.choice([place for place, word in enumerate(words[: 1 - count or None]) if word.isalpha()])
        return words[start : start + count]

    def text(self, count: int) -> str:
        return " ".join(self.words(count))

    def moment(self) -> int:
        return START_MS + self.rng.randrange(SPAN_MS)

    def on(self, fields: list[str], make: Callable[[Any], Any]) -> Json:
        field = self.rng.choice(fields)
        return {field: make(self.drawn(field))}

    def bounds(self, one: Any, other: Any) -> Json:
        low, high = sorted((one, other))
        return {self.rng.choice(["gt", "gte"]): low, self.rng.choice(["lt", "lte"]): high}

    def span(self, fields: list[str]) -> Json:
        field = self.rng.choice(fields)
        return {"range": {field: self.bounds(self.drawn(field), self.drawn(field))}}

    def query_string(self) -> str:
        return self.rng.choice(
            [
                f"{self.text(1)} AND level:{self.drawn('level')}",
                f'"{self.text(2)}" OR (duration_ms:>{self.drawn("duration_ms")} AND NOT {self.text(1)})',
                f"+{self.text(1)} -{self.text(1)} user:{self.drawn('user')[:3]}*",
                f"duration_ms:[10 TO {self.drawn('duration_ms') + 10}}} AND _exists_:error.type",
            ]
        )

    def queries(self) -> Makers:
        rng, text, on = self.rng, self.text, self.on
        return {
            "match_all": lambda: {"match_all": {}},
            "term": lambda: {"term": on(KEYWORDS + NUMBERS, lambda value: value)},
            "term, any case": lambda: {
                "term": on(FEW, lambda value: {"value": value.upper(), "case_insensitive": True})
            },
            "terms": lambda: {
                "terms": {(field := rng.choice(KEYWORDS + NUMBERS)): [self.drawn(field) for _ in range(20)]}
            },
            "range, numbers": lambda: self.span(NUMBERS),
            "range, strings": lambda: self.span(["user", "service"]),
            "range, date math": lambda: {
                "range": {
                    TIME: self.bounds(f"{rfc3339(self.moment())}||-2h/h", f"{rfc3339(START_MS + SPAN_MS)}||-3h/d")
                    | {"time_zone": rng.choice(["+05:30", "America/New_York"])}
                }
            },
            "exists": lambda: {"exists": {"field": rng.choice(["error.type", "attributes", *NUMBERS])}},
            "prefix": lambda: {"prefix": on(KEYWORDS, lambda value: value[:4])},
            "wildcard": lambda: {"wildcard": on(["user", "logger"], lambda value: f"*{value[2:5]}?{value[6:8]}*")},
            "regexp": lambda: {"regexp": on(["user"], lambda value: f"{value[:4]}[a-m]+[0-9]{{2,3}}")},
            "fuzzy": lambda: {"fuzzy": on(["service"], lambda value: value[1] + value[0] + value[2:])},
            "match": lambda: {"match": {"message": {"query": text(3), "operator": rng.choice(["and", "or"])}}},
            "match, fuzzy": lambda: {"match": {"message": {"query": text(1) + "x", "fuzziness": 1}}},
            "match_phrase": lambda: {"match_phrase": {"message": text(3)}},
            "match_phrase, slop": lambda: {
                "match_phrase": {"message": {"query": " ".join(self.words(3)[::-2]), "slop": rng.randint(1, 4)}}
            },
            "match_phrase_prefix": lambda: {
                "match_phrase_prefix": {"message": rng.choice(["for lo", "was res", "the ups"])}
            },
            "match_bool_prefix": lambda: {"match_bool_prefix": {"message": f"{text(1)} {rng.choice(['lo', 'res'])}"}},
            "multi_match": lambda: {"multi_match": {"query": text(1), "fields": ["message", "level"]}},
            "query_string": lambda: {"query_string": {"query": self.query_string(), "default_field": "message"}},
            "simple_query_string": lambda: {
                "simple_query_string": {"query": f'{text(1)} | ("{text(2)}" + -{text(1)})', "fields": ["message"]}
            },
            "constant_score": lambda: {"constant_score": {"filter": self.span(NUMBERS)}},
            "dis_max": lambda: {"dis_max": {"queries": [{"match": {"message": text(1)}} for _ in range(2)]}},
            "bool": lambda: {
                "bool": {
                    "should": [{"match": {"message": text(1)}} for _ in range(3)],
                    "must_not": {"term": on(FEW, lambda value: value)},
                    "minimum_should_match": rng.choice([1, 2, "-1", "67%"]),
                }
            },
        }

    def metrics(self) -> Makers:
        def over(kind: str) -> Callable[[], Json]:
            return lambda: {kind: {"field": self.rng.choice(NUMBERS)} | self.rng.choice([{}, {}, {"missing": 1}])}

        return {kind: over(kind) for kind in ("min", "max", "sum", "avg", "value_count", "stats", "extended_stats")} | {
            "cardinality": lambda: {"cardinality": {"field": self.rng.choice(FEW)}},
            "percentiles": lambda: {"percentiles": {"field": "duration_ms", "percents": [50]}},
            "top_hits": lambda: {"top_hits": {"size": 2, "sort": [{"duration_ms": "desc"}, {"span_id": "asc"}]}},
        }

    def bucketings(self) -> Makers:
        rng = self.rng

        def few() -> Json:
            return {"field": rng.choice(FEW)}

        def cuts(values: list[Any]) -> list[Json]:
            low, high = sorted(values)
            return [{"to": low}, {"from": low, "to": high}, {"from": high}]

        def hourly(pipeline: Json) -> Json:
            inner = {"spent": {"sum": {"field": "duration_ms"}}, "piped": pipeline}
            return {"date_histogram": {"field": TIME, "fixed_interval": "3h"}, "aggs": inner}

        variations: list[Json] = [{}, {}, {"missing": "none"}, {"order": {"_key": "desc"}}, {"exclude": "[a-h].*"}]
        offset: Json = {"offset": "+7m"}
        exact = {"shard_size": 200_000}
        return {
            "terms": lambda: {
                "terms": {"field": rng.choice([*FEW, "user"]), "size": 5, **exact} | rng.choice(variations)
            },
            "terms, by a metric": lambda: {
                "terms": {**few(), **exact, "size": 4, "order": {"slowest": "desc"}},
                "aggs": {"slowest": {"max": {"field": "duration_ms"}}},
            },
            "multi_terms": lambda: {"multi_terms": {"terms": [{"field": "level"}, {"field": "service"}], **exact}},
            "composite": lambda: {
                "composite": {
                    "sources": [
                        {"a": {"terms": few() | {"missing_bucket": True, "order": rng.choice(["asc", "desc"])}}},
                        {"b": {"date_histogram": {"field": TIME, "fixed_interval": "6h"}}},
                    ]
                }
            },
            "histogram": lambda: {"histogram": {"field": rng.choice(NUMBERS), "interval": 250, "min_doc_count": 1}},
            # Never both: OpenSearch moves the bounds by the offset, as docs/compatibility.md says.
            "date_histogram, fixed": lambda: {
                "date_histogram": {"field": TIME, "fixed_interval": rng.choice(["90m", "5h"])}
                | rng.choice([offset, {"extended_bounds": {"min": START_MS - 9 * HOUR_MS, "max": self.moment()}}])
            },
            "date_histogram, calendar": lambda: {
                "date_histogram": {"field": TIME, "calendar_interval": rng.choice(["hour", "day", "week", "month"])}
                | {"time_zone": rng.choice(["Asia/Kolkata", "America/New_York", "UTC"])}
            },
            "auto_date_histogram": lambda: {"auto_date_histogram": {"field": TIME, "buckets": 30}},
            "range": lambda: {
                "range": {"field": "duration_ms", "ranges": cuts([self.drawn("duration_ms") for _ in range(2)])}
            },
            "date_range": lambda: {
                "date_range": {"field": TIME, "ranges": cuts([rfc3339(self.moment()) for _ in range(2)])}
            },
            "filter": lambda: {"filter": {"match": {"message": self.text(1)}}},
            "filters": lambda: {"filters": {"filters": {"a": self.span(NUMBERS), "b": self.span(["user"])}}},
            "missing": lambda: {"missing": {"field": rng.choice(["error.type", "attributes.cart_count"])}},
            "derivative": lambda: hourly({"derivative": {"buckets_path": "spent"}}),
            "cumulative_sum": lambda: hourly({"cumulative_sum": {"buckets_path": "_count"}}),
            "moving average": lambda: hourly(
                {"moving_fn": {"buckets_path": "spent", "window": 3, "script": "MovingFunctions.unweightedAvg(values)"}}
            ),
            "bucket_script": lambda: hourly(
                {
                    "bucket_script": {
                        "buckets_path": {"a": "spent", "b": "_count"},
                        "script": "params.a / (params.b + 1)",
                    }
                }
            ),
        }
