#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace prometheus {
class Registry;
}

namespace millrace {

struct Metric {
  std::string_view name;
  std::string_view help;
};

/// The counters and gauges of a process. A series appears when it is first used. Thread-safe. A call takes a few
/// microseconds, so count batches, not documents.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  Metrics();

  void count(const Metric& counter, const Labels& labels, double amount = 1);
  void set(const Metric& gauge, const Labels& labels, double value);

  /// In Prometheus's text format.
  [[nodiscard]] std::string text() const;

 private:
  std::shared_ptr<prometheus::Registry> registry_;
};

}  // namespace millrace
