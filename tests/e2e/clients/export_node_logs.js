// Logs through the OpenTelemetry exporter that the argument names, which takes its settings from the environment.

const { OTLPLogExporter } = require(process.argv[2]);
const { detectResources, envDetector } = require("@opentelemetry/resources");
const { BatchLogRecordProcessor, LoggerProvider } = require("@opentelemetry/sdk-logs");
const { ROOT_CONTEXT, trace } = require("@opentelemetry/api");

const provider = new LoggerProvider({
  resource: detectResources({ detectors: [envDetector] }),
  processors: [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter() })],
});
const log = provider.getLogger("checkout");
const traceId = "5b8efff798038103d269b633813fc60c";
const context = trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: "eee19b7ec3c1b174", traceFlags: 1 });

for (let order = 0; order < 600; order++) {
  const attributes = { order, share: 0.5, tags: ["a", "b"] };
  log.emit({ severityNumber: 17, body: `Payment ${order} déclined`, attributes, context });
}
log.emit({ severityNumber: 13, body: { cart: { items: 3 } }, context });
console.log(traceId);
provider.shutdown();
