#include "sources/sqs/queue_reader.hpp"

#include <algorithm>
#include <utility>

#include "sources/sqs/notification.hpp"

namespace millrace::sources {
namespace {

using std::chrono::seconds;

constexpr seconds longest_poll{20};
constexpr std::size_t max_deliveries = 500;

/// Whether trying a file again could not help.
bool is_final(const Error& error) {
  return error.kind == ErrorKind::not_found || error.kind == ErrorKind::conflict ||
         error.kind == ErrorKind::invalid_argument || error.kind == ErrorKind::damaged;
}

}  // namespace

// A message whose files were published just before a crash is still to come back, and must find their checkpoints
// however long the node was down. So the first pruning waits for it.
QueueReader::QueueReader(QueueParams params, Queue& queue, FileStore& store, Outlet& outlet, const Clock& clock)
    : params_(std::move(params)),
      queue_(queue),
      store_(store),
      outlet_(outlet),
      clock_(clock),
      prune_at_(clock.now() + 2 * params_.visibility_timeout + params_.cleanup_interval) {}

Result<Reading> QueueReader::step() {
  delete_published();
  keep_hidden();
  TRY(prune());
  if (!outlet_.wait_for_room(reader_patience)) {
    return Reading::goes_on;
  }
  if (!files_.empty()) {
    read();
  } else if (deliveries_.size() >= max_deliveries) {
    TRY(outlet_.flush());
  } else {
    TRY(receive());
  }
  return Reading::goes_on;
}

Result<> QueueReader::receive() {
  const seconds wait = deliveries_.empty() ? std::min(longest_poll, params_.cleanup_interval) : seconds(1);
  const std::vector<QueueMessage> messages = TRY(queue_.receive(wait, params_.visibility_timeout));
  if (deliveries_.empty()) {
    hidden_at_ = clock_.now();
  }
  std::vector<PendingFile> files;
  for (const QueueMessage& message : messages) {
    Delivery& delivery = deliveries_.emplace_back(Delivery{message.receipt});
    for (FileVersion& version : TRY(files_of(message, delivery))) {
      files.push_back({std::move(version), &delivery});
    }
  }
  return files.empty() ? Result<>() : claim(std::move(files));
}

Result<std::vector<FileVersion>> QueueReader::files_of(const QueueMessage& message, Delivery& delivery) {
  const auto reject = [&](const Error& cause) {
    return outlet_.reject({fmt::format("{}#{}", params_.queue_url, message.id), 0, cause.message, message.body});
  };
  std::vector<FileVersion> versions;
  const Result<std::vector<NotifiedFile>> notified = parse_notification(message.body, params_.message_type);
  if (!notified) {
    TRY(reject(notified.error()));
    return versions;
  }
  for (const NotifiedFile& file : *notified) {
    const auto* address = std::get_if<FileAddress>(&file);
    Result<FileVersion> version = address != nullptr ? store_.look_up(*address) : std::get<FileVersion>(file);
    if (version) {
      versions.push_back(std::move(*version));
    } else if (is_final(version.error())) {
      TRY(reject(version.error()));
    } else {
      let_go(delivery, version.error());
    }
  }
  return versions;
}

Result<> QueueReader::claim(std::vector<PendingFile> files) {
  std::vector<std::string> partitions;
  partitions.reserve(files.size());
  for (const PendingFile& file : files) {
    partitions.push_back(file.version.partition());
  }
  const std::vector<Outlet::Claim> claims = TRY(outlet_.claim(std::move(partitions)));
  for (std::size_t i = 0; i < files.size(); ++i) {
    Delivery& delivery = *files[i].delivery;
    if (!claims[i]) {
      delivery.let_go = true;
    } else if (claims[i]->finished) {
      delivery.safe_at = outlet_.pushed();
    } else {
      ++delivery.unread_files;
      files[i].offset = claims[i]->offset;
      files_.push_back(std::move(files[i]));
    }
  }
  return {};
}

void QueueReader::read() {
  PendingFile& file = files_.front();
  Result<Chunk> chunk = next_chunk(file);
  if (!chunk && is_final(chunk.error())) {
    chunk = LineCutter::give_up(file.version.partition(), file.offset, chunk.error().message);
  }
  if (!chunk) {
    outlet_.release(file.version.partition());
    let_go(*file.delivery, chunk.error());
    close_file();
    return;
  }
  const Progress progress = chunk->to;
  outlet_.push(std::move(*chunk));
  file.offset = progress.offset;
  if (progress.finished) {
    close_file();
  }
}

Result<Chunk> QueueReader::next_chunk(const PendingFile& file) {
  if (!lines_) {
    lines_ = TRY(LineCutter::open(store_, file.version, file.offset));
  }
  return lines_->next();
}

void QueueReader::close_file() {
  Delivery& delivery = *files_.front().delivery;
  --delivery.unread_files;
  delivery.safe_at = outlet_.pushed();
  files_.pop_front();
  lines_.reset();
}

void QueueReader::let_go(Delivery& delivery, const Error& cause) {
  delivery.let_go = true;
  outlet_.warn("file left for a later delivery", cause.message);
}

void QueueReader::delete_published() {
  const Mark published = outlet_.published();
  std::vector<std::string> receipts;
  deliveries_.remove_if([&](const Delivery& delivery) {
    const bool done = delivery.unread_files == 0 && (delivery.let_go || delivery.safe_at <= published);
    if (done && !delivery.let_go) {
      receipts.push_back(delivery.receipt);
    }
    return done;
  });
  if (const Result<> removed = queue_.remove(receipts); !removed) {
    outlet_.warn("messages not deleted", removed.error().message);
    prune_at_ = std::max(prune_at_, clock_.now() + 2 * params_.visibility_timeout);
  }
}

void QueueReader::keep_hidden() {
  if (clock_.now() - hidden_at_ < Duration(params_.visibility_timeout) / 3) {
    return;
  }
  hidden_at_ = clock_.now();
  std::vector<std::string> receipts;
  for (const Delivery& delivery : deliveries_) {
    receipts.push_back(delivery.receipt);
  }
  if (const Result<> hidden = queue_.hide(receipts, params_.visibility_timeout); !hidden) {
    outlet_.warn("messages not kept hidden", hidden.error().message);
  }
}

Result<> QueueReader::prune() {
  if (clock_.now() < prune_at_) {
    return {};
  }
  prune_at_ = clock_.now() + params_.cleanup_interval;
  return outlet_.prune(params_.window_duration, params_.window_files);
}

}  // namespace millrace::sources
