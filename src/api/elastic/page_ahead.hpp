#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "api/services.hpp"

namespace millrace::api::elastic {

/// A scroll's next page, which is searched for while the client reads the last. Dropping it stops the search,
/// unless the page has been taken. Not thread-safe.
class PageAhead {
 public:
  /// It gets nothing if the search has failed, which need not mean that another would.
  using Taker = std::function<void(std::optional<search::SearchResult>)>;

  PageAhead(const Services& services, search::Search search);
  PageAhead(const PageAhead&) = delete;
  PageAhead& operator=(const PageAhead&) = delete;
  ~PageAhead() { stop_.request_stop(); }

  /// Call it once. `taker` runs as the callback of a search does.
  void take(Taker taker);

 private:
  struct Handover;

  Executor& pool_;
  std::stop_source stop_;
  std::shared_ptr<Handover> handover_;
};

}  // namespace millrace::api::elastic
