#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "sources/file/file_store.hpp"
#include "sources/file/line_cutter.hpp"
#include "sources/reader.hpp"
#include "sources/source_config.hpp"
#include "sources/sqs/queue.hpp"

namespace millrace::sources {

/// Reads the files that a queue's messages name, each version once.
///
///     receive -> claim its files -> read them, one by one -> wait until they are published -> delete
///                '------------------------ the message is kept hidden ---------------------'
///
/// A message whose files cannot all be read now is let go, and comes back when the queue shows it again.
class QueueReader final : public Reader {
 public:
  QueueReader(QueueParams params, Queue& queue, FileStore& store, Outlet& outlet, const Clock& clock);

  Result<Reading> step() override;

 private:
  struct Delivery {
    std::string receipt;
    std::size_t unread_files = 0;
    bool let_go = false;
    Mark safe_at = 0;  ///< Once no file is unread.
  };

  struct PendingFile {
    FileVersion version;
    Delivery* delivery = nullptr;
    std::uint64_t offset = 0;
  };

  Result<> receive();
  Result<std::vector<FileVersion>> files_of(const QueueMessage& message, Delivery& delivery);
  Result<> claim(std::vector<PendingFile> files);
  void read();
  Result<Chunk> next_chunk(const PendingFile& file);
  void close_file();
  void let_go(Delivery& delivery, const Error& cause);

  void delete_published();
  void keep_hidden();
  Result<> prune();

  QueueParams params_;
  Queue& queue_;
  FileStore& store_;
  Outlet& outlet_;
  const Clock& clock_;

  std::list<Delivery> deliveries_;
  std::deque<PendingFile> files_;
  std::optional<LineCutter> lines_;  ///< Of the first of `files_`.
  Time hidden_at_;                   ///< No delivery was last hidden before this.
  Time prune_at_;
};

}  // namespace millrace::sources
