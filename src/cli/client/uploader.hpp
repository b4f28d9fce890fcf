#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client/client.hpp"
#include "cli/output/report.hpp"

namespace millrace::cli {

struct UploadSettings {
  std::string index;
  std::size_t batch_bytes = 0;
  std::size_t connections = 0;
  bool with_ids = false;  ///< Whether each document is given an `_id`, by which the node knows a repeat.

  /// Of `batch_bytes` and `connections`.
  static Parameters parameters();
  static Result<UploadSettings> read(const Arguments& arguments, std::string index, bool with_ids);
};

/// Sends documents in batches over several connections, and stores none twice.
///
/// A batch is sent again when it is certain that none of it was stored. When that is unknown, as after a lost reply, it
/// is sent again only if its documents have ids; otherwise the upload fails, and reports which documents are in doubt.
class Uploader {
 public:
  /// The client and the report outlive it.
  Uploader(Client& client, Report& report, UploadSettings settings);

  /// The JSON has no line break, and the place's file name outlives this. An id is made up if one is needed.
  Result<> add(Place place, std::string_view json, std::string_view id = {});

  /// For when documents are slow to come: sends those that have waited, and takes the replies that are in.
  Result<> tend();

  /// Sends what is left, and waits for every reply.
  Result<> finish();

  [[nodiscard]] bool has_failed() const { return failure_.has_value(); }

 private:
  struct Batch {
    std::shared_ptr<Request> request{};
    std::vector<Place> places{};
    std::chrono::steady_clock::time_point begun{};
    std::future<Reply> reply{};
    std::optional<Backoff> backoff{};
    bool in_doubt = false;  ///< Whether an earlier attempt may have stored some of it.
  };

  void begin_batch();
  Result<> send_open_batch();
  Result<> settle_oldest();
  Result<> take_verdicts(Batch& batch, const std::string& reply);
  Result<> take_bulk_verdicts(Batch& batch, const std::string& reply);
  bool send_again(Batch& batch, const Reply& reply, const Error& cause);
  void give_up(const Batch& batch, const Error& cause);
  Result<> wind_down();

  Client& client_;
  Report& report_;
  UploadSettings settings_;
  std::string id_prefix_;
  std::uint64_t made_ids_ = 0;
  Batch open_;
  std::deque<Batch> sent_;
  bool is_retrying_ = false;
  std::optional<Error> failure_;
};

/// Waits until what was stored can be searched, or with `publish`, until it is in published splits.
void await_index(Client& client, Report& report, const std::string& index, bool publish);

}  // namespace millrace::cli
