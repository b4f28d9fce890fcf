#include "base/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace millrace {
namespace {

template <class Builder>
auto& family(Builder builder, const Metric& metric, prometheus::Registry& registry) {
  return builder.Name(std::string(metric.name)).Help(std::string(metric.help)).Register(registry);
}

}  // namespace

Metrics::Metrics() : registry_(std::make_shared<prometheus::Registry>()) {}

void Metrics::count(const Metric& counter, const Labels& labels, double amount) {
  family(prometheus::BuildCounter(), counter, *registry_).Add(labels).Increment(amount);
}

void Metrics::set(const Metric& gauge, const Labels& labels, double value) {
  family(prometheus::BuildGauge(), gauge, *registry_).Add(labels).Set(value);
}

std::string Metrics::text() const {
  return prometheus::TextSerializer().Serialize(registry_->Collect());
}

}  // namespace millrace
