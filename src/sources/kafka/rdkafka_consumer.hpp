#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/result.hpp"
#include "sources/kafka/consumer.hpp"
#include "sources/source_config.hpp"

namespace millrace::sources {

/// Whether librdkafka knows each name and takes each value. Setting some of them loads code, so refuse those first.
Result<> check_with_rdkafka(const ClientParams& params);

/// Takes librdkafka's own log lines, with their syslog levels, on any thread.
using ClientLog = std::function<void(int level, std::string_view line)>;

/// Joins a group in the background. The settings must be complete. Destroying the consumer leaves the group.
Result<std::unique_ptr<Consumer>> open_consumer(const KafkaParams& params, ClientLog log);

}  // namespace millrace::sources
