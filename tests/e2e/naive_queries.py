"""Random documents, and random queries in each language, each with a plain test of whether a document matches."""

import operator
import re
from collections import namedtuple
from datetime import datetime
from fnmatch import fnmatchcase
from ipaddress import IPv6Address, ip_address, ip_network
from itertools import permutations
from zoneinfo import ZoneInfo

Case = namedtuple("Case", "request matches")

TIME = "@timestamp"
HOUR = 3_600_000
START = 1899244800000  # 2030-03-09, the day before New York's clocks go forward.
SPAN = 72 * HOUR
ZONES = ["UTC", "America/New_York", "Asia/Kolkata"]
WORDS = "disk dusk disks full fuel slow flow queue retry reply lost".split()
KEYWORDS = {"level": ["info", "warn", "error"], "host": ["alpha", "alps", "beta", "bet", "gamma"], "tags": WORDS[:5]}
TEXTS = ["message", "note"]
PROPERTIES = {
    TIME: {"type": "date"},
    "ms": {"type": "long"},
    "peer": {"type": "ip"},
    **dict.fromkeys(KEYWORDS, {"type": "keyword"}),
    **dict.fromkeys(TEXTS, {"type": "text"}),
}
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def moment(millis, zone="UTC"):
    return datetime.fromtimestamp(millis / 1000, ZoneInfo(zone))


def millis_of(time):
    return round(time.timestamp() * 1000)


def iso(millis):
    return moment(millis).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def address(text):
    parsed = ip_address(text)
    return int(parsed if parsed.version == 6 else IPv6Address(f"::ffff:{parsed}"))


def random_address(rng):
    return rng.choice([f"10.0.{rng.choice([2, 10, 100])}.{rng.randrange(256)}", f"2001:db8::{rng.randrange(1, 40):x}"])


def random_document(rng, number):
    optional = {
        "level": rng.choice(KEYWORDS["level"]),
        "host": rng.choice(KEYWORDS["host"]),
        "tags": rng.sample(KEYWORDS["tags"], rng.randint(1, 3)),
        "note": " ".join(rng.choices(WORDS, k=2)).title(),
        "ms": rng.randrange(100),
        "peer": random_address(rng),
    }
    always = {"n": number, TIME: iso(START + rng.randrange(SPAN)), "message": " ".join(rng.choices(WORDS, k=5))}
    return always | {field: value for field, value in optional.items() if rng.random() < 0.8}


def values(document, field):
    found = document.get(field, [])
    if field == TIME:
        return [millis_of(datetime.fromisoformat(found))]
    return found if isinstance(found, list) else [found]


def words(document, field):
    return [word for value in values(document, field) for word in value.lower().split()]


def having(field, test, of=values):
    return lambda document: any(map(test, of(document, field)))


def at_least(count, tests):
    return lambda document: sum(bool(test(document)) for test in tests) >= count


def every(tests):
    return at_least(len(tests), tests)


def none(*tests):
    return lambda document: not any(test(document) for test in tests)


def has_word(field, word, is_prefix=False):
    return having(field, lambda found: found.startswith(word) if is_prefix else found == word, words)


def has_phrase(field, wanted, slop=0, ends_in_prefix=False):
    def matches(document):
        text = words(document, field)
        for places in permutations(range(len(text)), len(wanted)):
            found = [text[place] for place in places]
            found[-1] = found[-1][: len(wanted[-1])] if ends_in_prefix else found[-1]
            shifts = [place - rank for rank, place in enumerate(places)]
            if found == wanted and max(shifts) - min(shifts) <= slop:
                return True
        return False

    return matches


def within_one_edit(word):
    cuts = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    patterns = [edited for a, b in cuts for edited in (f"{a}.{b}", f"{a}.?{b[1:]}", a + b[:2][::-1] + b[2:])]
    return re.compile("|".join(patterns)).fullmatch


def in_network(block):
    return having("peer", lambda peer: ip_address(peer) in ip_network(block))


def boolean(must, should, must_not, minimum=None):
    needed = (1 if should and not must else 0) if minimum is None else minimum
    return every([*must, at_least(needed, should), none(*must_not)])


class Queries:
    """Each method of `DSL` makes a query of the kind that it is named for."""

    DSL = (
        "match_all match_none bool term terms ids range exists prefix wildcard regexp fuzzy match match_phrase "
        "match_phrase_prefix match_bool_prefix multi_match constant_score dis_max query_string simple_query_string"
    ).split()

    def __init__(self, rng):
        self.rng, self.depth = rng, 0

    def any(self, kind=None):
        self.depth += 1
        kinds = [name for name in self.DSL if self.depth < 3 or name not in ("bool", "dis_max", "constant_score")]
        kind = kind or self.rng.choice(kinds)
        body, matches = getattr(self, kind)()
        self.depth -= 1
        return Case({kind: body}, matches)

    def several(self, make, least=1):
        cases = [make() for _ in range(self.rng.randint(least, 3))]
        return [case[0] for case in cases], [case[1] for case in cases]

    def keyword(self):
        field = self.rng.choice(list(KEYWORDS))
        return field, self.rng.choice(KEYWORDS[field])

    def network(self):
        peer = random_address(self.rng)
        return str(ip_network(f"{peer}/{self.rng.choice([124, 64] if ':' in peer else [20, 25])}", strict=False))

    def match_all(self):
        return {}, every([])

    def match_none(self):
        return {}, at_least(1, [])

    def bool(self):
        clauses = {
            name: self.several(self.any) for name in self.rng.sample(["must", "filter", "should", "must_not"], 2)
        }
        body = {name: requests for name, (requests, _) in clauses.items()}
        must, filters, should, must_not = (
            clauses.get(name, ([], []))[1] for name in ("must", "filter", "should", "must_not")
        )
        minimum = None
        if len(should) > 1 and self.rng.random() < 0.5:
            body["minimum_should_match"], minimum = self.rng.choice([(2, 2), (-1, len(should) - 1), ("50%", 1)])
        return body, boolean(must + filters, should, must_not, minimum)

    def constant_score(self):
        inner = self.any()
        return {"filter": inner.request}, inner.matches

    def dis_max(self):
        requests, tests = self.several(self.any)
        return {"queries": requests}, at_least(1, tests)

    def term(self):
        (field, value), number, block = self.keyword(), self.rng.randrange(100), self.network()
        return self.rng.choice(
            [
                ({field: value}, has_word(field, value)),
                ({field: {"value": value.upper(), "case_insensitive": True}}, has_word(field, value)),
                ({"ms": self.rng.choice([number, str(number)])}, having("ms", number.__eq__)),
                ({"peer": block}, in_network(block)),
            ]
        )

    def terms(self):
        field, wanted = self.rng.choice([("ms", range(100)), *KEYWORDS.items()])
        wanted = self.rng.sample(wanted, 2)
        return {field: wanted}, having(field, wanted.__contains__)

    def ids(self):
        wanted = self.rng.sample(range(300), 20)
        return {"values": [str(number) for number in wanted]}, having("n", wanted.__contains__)

    def range(self):
        rng, name = self.rng, self.rng.choice(list(COMPARISONS))
        time, zone, peer = START + rng.randrange(SPAN), rng.choice(ZONES), random_address(rng)
        day = moment(time - 5 * HOUR, zone).replace(hour=0, minute=0, second=0, microsecond=0)
        edge = millis_of(day.replace(hour=23, minute=59, second=59)) + 999 if name in ("gt", "lte") else millis_of(day)
        field, options, bound, key = rng.choice(
            [
                ("ms", {name: (number := rng.randrange(100))}, number, int),
                ("host", {name: (host := rng.choice(KEYWORDS["host"]))}, host, str),
                ("peer", {name: peer}, address(peer), address),
                (TIME, {name: time, "format": "epoch_millis"}, time, int),
                (TIME, {name: f"{iso(time)}||-5h/d", "time_zone": zone}, edge, int),
            ]
        )
        return {field: options}, having(field, lambda value: COMPARISONS[name](key(value), bound))

    def exists(self):
        field = self.rng.choice(list(PROPERTIES))
        return {"field": field}, lambda document: field in document

    def prefix(self):
        field, value = self.keyword()
        return {field: value[:3]}, has_word(field, value[:3], is_prefix=True)

    def wildcard(self):
        (field, value), (one, other) = self.keyword(), self.rng.sample(WORDS, 2)
        field, pattern = self.rng.choice([(field, f"?{value[1]}*"), ("message", f"*{one[-2:]} {other[0]}?*")])
        return {field: pattern}, having(field, lambda text: fnmatchcase(text, pattern))

    def regexp(self):
        field, value = self.keyword()
        pattern = f"({value[:2]}|ga)[a-m]+.?"
        return {field: pattern}, having(field, re.compile(pattern).fullmatch)

    def fuzzy(self):
        field, value = self.keyword()
        value = self.rng.choice([value, value[1] + value[0] + value[2:]])
        return {field: {"value": value, "fuzziness": 1}}, having(field, within_one_edit(value))

    def match(self):
        field, wanted = self.rng.choice(TEXTS), self.rng.sample(WORDS, 3)
        tests = [has_word(field, word) for word in wanted]
        options, matches = self.rng.choice(
            [
                ({}, at_least(1, tests)),
                ({"operator": "and"}, every(tests)),
                ({"minimum_should_match": 2}, at_least(2, tests)),
                (
                    {"fuzziness": 1, "operator": "and"},
                    every([having(field, within_one_edit(w), words) for w in wanted]),
                ),
            ]
        )
        return {field: {"query": " ".join(wanted).upper(), **options}}, matches

    def match_phrase(self):
        field, wanted, slop = self.rng.choice(TEXTS), self.rng.sample(WORDS, 2), self.rng.randrange(4)
        return {field: {"query": " ".join(wanted), "slop": slop}}, has_phrase(field, wanted, slop)

    def started_phrase(self):
        one, other = self.rng.sample(WORDS, 2)
        return [one, other[:2]]

    def match_phrase_prefix(self):
        field, wanted = self.rng.choice(TEXTS), self.started_phrase()
        return {field: " ".join(wanted)}, has_phrase(field, wanted, ends_in_prefix=True)

    def match_bool_prefix(self):
        field, (word, start), needed = self.rng.choice(TEXTS), self.started_phrase(), self.rng.randint(1, 2)
        body = {field: {"query": f"{word} {start}", "operator": ["or", "and"][needed - 1]}}
        return body, at_least(needed, [has_word(field, word), has_word(field, start, is_prefix=True)])

    def multi_match(self):
        wanted = self.rng.sample(WORDS, 2)
        in_one_field = at_least(1, [every([has_word(field, word) for word in wanted]) for field in TEXTS])
        kind, matches = self.rng.choice(
            [
                ("best_fields", in_one_field),
                ("most_fields", in_one_field),
                ("cross_fields", every([at_least(1, [has_word(field, word) for field in TEXTS]) for word in wanted])),
                ("phrase", at_least(1, [has_phrase(field, wanted) for field in TEXTS])),
            ]
        )
        return {"query": " ".join(wanted), "type": kind, "operator": "and", "fields": ["mess*", "note^2"]}, matches

    def text_clause(self):
        """What the three query-string languages have in common, on `message`."""
        one, other = self.rng.sample(WORDS, 2)
        return self.rng.choice(
            [
                (one, has_word("message", one)),
                (f"{one[:2]}*", has_word("message", one[:2], is_prefix=True)),
                (f"{one}~1", having("message", within_one_edit(one), words)),
                (f'"{one} {other}"', has_phrase("message", [one, other])),
                (f'"{one} {other}"~2', has_phrase("message", [one, other], 2)),
            ]
        )

    def clause(self):
        (field, value), (low, high), block = self.keyword(), sorted(self.rng.sample(range(100), 2)), self.network()
        time = START + self.rng.randrange(SPAN)
        fielded = [
            (f"{field}:{value}", has_word(field, value)),
            (f"{field}:({value} OR warn)", having(field, [value, "warn"].__contains__)),
            (f"{field}:?{value[1:]}", having(field, lambda text: text[1:] == value[1:])),
            (f"{field}:/{value[0]}.*/", has_word(field, value[0], is_prefix=True)),
            (self.rng.choice([f"{field}:*", f"_exists_:{field}"]), lambda document: field in document),
            (f"ms:[{low} TO {high}}}", having("ms", lambda ms: low <= ms < high)),
            (f"ms:>{low}", having("ms", low.__lt__)),
            (f"{TIME}:[* TO {iso(time)}]", having(TIME, time.__ge__)),
            (f'peer:"{block}"', in_network(block)),
        ]
        return self.rng.choice(fielded) if self.rng.random() < 0.6 else self.text_clause()

    def grouped(self, make_clause, make_group, depth):
        if depth > 1 or self.rng.random() < 0.7:
            return make_clause()
        text, matches = make_group(depth + 1)
        return f"({text})", matches

    def lucene(self, depth=0):
        texts, tests = self.several(lambda: self.grouped(self.clause, self.lucene, depth))
        marks = self.rng.choices(["", "+", "-", "NOT "], [3, 1, 1, 1], k=len(texts))

        def marked(*wanted):
            return [test for mark, test in zip(marks, tests) if mark in wanted]

        return self.rng.choice(
            [
                (" AND ".join(texts), every(tests)),
                (" OR ".join(texts), at_least(1, tests)),
                (" ".join(map(str.__add__, marks, texts)), boolean(marked("+"), marked(""), marked("-", "NOT "))),
            ]
        )

    def query_string(self):
        text, matches = self.lucene()
        return {"query": text, "default_field": "message"}, matches

    def quickwit(self, depth=0):
        """NOT binds tightest, then AND, then OR."""

        def factor():
            text, test = self.grouped(self.clause, self.quickwit, depth)
            return (f"NOT {text}", none(test)) if self.rng.random() < 0.3 else (text, test)

        def conjunction():
            texts, tests = self.several(factor)
            return self.rng.choice([" ", " AND "]).join(texts), every(tests)

        texts, tests = self.several(conjunction)
        return " OR ".join(texts), at_least(1, tests)

    def simple(self, depth=0):
        """Operators apply from left to right."""
        text, matches = self.grouped(self.text_clause, self.simple, depth)
        for joint in self.rng.choices("+|", k=self.rng.randrange(3)):
            right, test = self.grouped(self.text_clause, self.simple, depth)
            right, test = (f"-{right}", none(test)) if self.rng.random() < 0.3 else (right, test)
            text, matches = f"{text} {joint} {right}", at_least(2 if joint == "+" else 1, [matches, test])
        return text, matches

    def simple_query_string(self):
        text, matches = self.simple()
        return {"query": text, "fields": ["message"]}, matches
