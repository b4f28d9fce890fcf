#include "sources/reading.hpp"

#include <syslog.h>

#include <functional>

#include "sources/file/file_reader.hpp"
#include "sources/file/local_files.hpp"
#include "sources/file/object_files.hpp"
#include "sources/kafka/client_params.hpp"
#include "sources/kafka/rdkafka_consumer.hpp"
#include "sources/kafka/topic_reader.hpp"
#include "sources/sqs/queue_reader.hpp"
#include "sources/sqs/sqs_queue.hpp"

namespace millrace::sources {
namespace {

namespace aws = storage::aws;

class AnyFiles final : public FileStore {
 public:
  AnyFiles(const SourceRoots& roots, aws::Session& session) : local_(roots), objects_(session) {}

  Result<FileVersion> look_up(const FileAddress& address) override { return store_of(address).look_up(address); }
  Result<ReadRange> open(const FileVersion& version) override { return store_of(version.address).open(version); }

 private:
  FileStore& store_of(const FileAddress& address) {
    return address.is_local() ? static_cast<FileStore&>(local_) : objects_;
  }

  LocalFiles local_;
  ObjectFiles objects_;
};

Result<> run_to_end(const ReadingJob& job, Reader&& reader) {
  while (!job.stop.stop_requested() && TRY(reader.step()) == Reading::goes_on) {
  }
  return {};
}

/// A session of the reader's own, so that the stop cuts its calls short.
Result<> with_session(const ReadingJob& job, const std::function<Result<>(aws::Session&)>& use) {
  const auto session = TRY(aws::Session::create(aws::process_environment(), job.clock, job.randomness));
  const std::stop_callback on_stop(job.stop, [&] { session->shut_down(); });
  return use(*session);
}

Result<> read(const ReadingJob& job, const FileParams& params, Outlet& outlet) {
  const FileAddress address = TRY(parse_file_address(params.filepath));
  if (address.is_local()) {
    LocalFiles files(job.roots);
    return run_to_end(job, FileReader(address, files, outlet));
  }
  return with_session(job, [&](aws::Session& session) {
    ObjectFiles files(session);
    return run_to_end(job, FileReader(address, files, outlet));
  });
}

Result<> read(const ReadingJob& job, const QueueParams& params, Outlet& outlet) {
  return with_session(job, [&](aws::Session& session) -> Result<> {
    const std::unique_ptr<Queue> queue = TRY(open_sqs_queue(session, params.queue_url));
    AnyFiles files(job.roots, session);
    return run_to_end(job, QueueReader(params, *queue, files, outlet, job.clock));
  });
}

Result<> read(const ReadingJob& job, KafkaParams params, Outlet& outlet) {
  TRY(check_client_files(params.client_params, job.roots));
  const auto& [index, incarnation] = job.location;
  const std::string group_id = fmt::format("millrace-{}-{}-{}", index, incarnation, job.config.id);
  params.client_params = complete_client_params(std::move(params.client_params), group_id);

  const auto consumer = TRY(open_consumer(params, [&job](int level, std::string_view line) {
    const Log::Fields fields{{"index", job.location.index}, {"source", job.config.id}, {"says", line}};
    level <= LOG_WARNING ? job.log.warning("kafka client", fields) : job.log.info("kafka client", fields);
  }));
  return run_to_end(job, TopicReader(params, *consumer, outlet, job.clock));
}

}  // namespace

Result<> check_local_files(const SourceConfig& config, const SourceRoots& roots) {
  if (const auto* kafka = std::get_if<KafkaParams>(&config.params)) {
    return check_client_files(kafka->client_params, roots);
  }
  if (const auto* file = std::get_if<FileParams>(&config.params)) {
    if (const FileAddress address = TRY(parse_file_address(file->filepath)); address.is_local()) {
      TRY(LocalFiles(roots).look_up(address));
    }
  }
  return {};
}

Result<> ReadingJob::run(Outlet& outlet) const {
  return std::visit([&](const auto& params) { return read(*this, params, outlet); }, config.params);
}

}  // namespace millrace::sources
