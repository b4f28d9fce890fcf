"""librdkafka's mock broker on loopback, and a producer for it, inside this process.

The broker keeps only the newest 5 MB or so of each partition.
"""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import CDLL, c_char_p, c_int, c_size_t, c_void_p, create_string_buffer

BROKER_ID = 1
COPY_AND_BLOCK = 0x2 | 0x4
PATIENCE_MS = 60_000

library = CDLL("librdkafka.so.1")
for name, result, arguments in [
    ("conf_new", c_void_p, []),
    ("conf_set", c_int, [c_void_p, c_char_p, c_char_p, c_char_p, c_size_t]),
    ("new", c_void_p, [c_int, c_void_p, c_char_p, c_size_t]),
    ("destroy", None, [c_void_p]),
    ("topic_new", c_void_p, [c_void_p, c_char_p, c_void_p]),
    ("topic_destroy", None, [c_void_p]),
    ("produce", c_int, [c_void_p, c_int, c_int, c_char_p, c_size_t, c_char_p, c_size_t, c_void_p]),
    ("flush", c_int, [c_void_p, c_int]),
    ("handle_mock_cluster", c_void_p, [c_void_p]),
    ("mock_cluster_bootstraps", c_char_p, [c_void_p]),
    ("mock_topic_create", c_int, [c_void_p, c_char_p, c_int, c_int]),
    ("mock_broker_set_down", c_int, [c_void_p, c_int]),
    ("mock_broker_set_up", c_int, [c_void_p, c_int]),
]:
    function = getattr(library, f"rd_kafka_{name}")
    function.restype, function.argtypes = result, arguments


def check(code: int) -> None:
    if code != 0:
        raise RuntimeError(f"librdkafka gave {code}")


class MockKafka:
    def __init__(self, compression: str = "none") -> None:
        settings, error = library.rd_kafka_conf_new(), create_string_buffer(512)
        for key, value in {"test.mock.num.brokers": "1", "compression.type": compression, "log_level": "0"}.items():
            check(library.rd_kafka_conf_set(settings, key.encode(), value.encode(), error, len(error)))
        self.producer = library.rd_kafka_new(0, settings, error, len(error))
        if not self.producer:
            raise RuntimeError(error.value.decode())
        self.cluster = library.rd_kafka_handle_mock_cluster(self.producer)
        self.address: str = library.rd_kafka_mock_cluster_bootstraps(self.cluster).decode()

    def __enter__(self) -> MockKafka:
        return self

    def __exit__(self, *_: object) -> None:
        library.rd_kafka_destroy(self.producer)

    def create_topic(self, topic: str, partitions: int) -> None:
        check(library.rd_kafka_mock_topic_create(self.cluster, topic.encode(), partitions, 1))

    def produce(self, topic: str, partition: int, values: Iterable[bytes | None]) -> None:
        """Returns once the broker has them. None is a tombstone."""
        handle = library.rd_kafka_topic_new(self.producer, topic.encode(), None)
        for value in values:
            check(library.rd_kafka_produce(handle, partition, COPY_AND_BLOCK, value, len(value or b""), None, 0, None))
        library.rd_kafka_topic_destroy(handle)
        check(library.rd_kafka_flush(self.producer, PATIENCE_MS))

    def set_up(self, up: bool) -> None:
        switch = library.rd_kafka_mock_broker_set_up if up else library.rd_kafka_mock_broker_set_down
        check(switch(self.cluster, BROKER_ID))
