#include "api/elastic/page_ahead.hpp"

#include <atomic>
#include <utility>

namespace millrace::api::elastic {

/// Whichever of the page and the taker comes second brings the two together.
struct PageAhead::Handover {
  bool arrive_second() { return --awaited == 0; }
  void finish() { std::exchange(taker, nullptr)(std::move(page)); }

  std::atomic<int> awaited = 2;
  std::optional<search::SearchResult> page;
  Taker taker;
};

PageAhead::PageAhead(const Services& services, search::Search search)
    : pool_(services.searching), handover_(std::make_shared<Handover>()) {
  search.abandoned = stop_.get_token();
  services.search.search(std::move(search), [handover = handover_](Result<search::SearchResult> found) {
    if (found && found->failures.empty()) {
      handover->page = std::move(*found);
    }
    if (handover->arrive_second()) {
      handover->finish();
    }
  });
}

void PageAhead::take(Taker taker) {
  stop_ = std::stop_source(std::nostopstate);
  handover_->taker = std::move(taker);
  if (handover_->arrive_second()) {
    pool_.post([handover = handover_] { handover->finish(); });
  }
}

}  // namespace millrace::api::elastic
