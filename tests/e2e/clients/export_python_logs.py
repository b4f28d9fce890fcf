"""Logs through Python's own `logging` and OpenTelemetry's exporter, which takes its settings from the environment."""

import logging

from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.sdk._logs import LoggerProvider, LoggingHandler
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider

provider = LoggerProvider()
provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
log = logging.getLogger("checkout")
log.addHandler(LoggingHandler(logger_provider=provider))

with TracerProvider().get_tracer("test").start_as_current_span("pay") as span:
    for order in range(600):
        log.error("Payment %d déclined", order, extra={"order": order, "share": 0.5, "tags": ["a", "b"]})
    log.warning({"cart": {"items": 3}})
    print(f"{span.get_span_context().trace_id:032x}")
provider.shutdown()
