#include "actors/search/index_worker.hpp"

#include <utility>

#include "actors/runtime/in_place.hpp"
#include "actors/runtime/spawn.hpp"
#include "search/survey.hpp"

namespace millrace::actors {
namespace {

class Worker {
 public:
  Worker(Self self, IndexWorkerConfig config) : self_(self), config_(std::move(config)) {
    const search::Survey survey(config_.spec, config_.position_is_untyped, *config_.snapshot);
    search_ = make_search(survey.settled());
    survey.spec() && search_->has_candidates() ? start(survey) : start();
  }

  void handle(ReplyNow /*message*/) { reply({}); }

 private:
  [[nodiscard]] std::shared_ptr<search::IndexSearch> make_search(
      search::SpecPointer spec, search::ReadMeter::Stage stage = &search::ReadTally::search_rounds) const {
    search::LeafTerms terms = config_.terms;
    terms.reads = terms.reads.in(stage);
    return std::make_shared<search::IndexSearch>(*config_.resources, std::move(terms), config_.snapshot,
                                                 std::move(spec));
  }

  /// The thread of the last leaf goes on with the worker, unless the leaves were stopped.
  [[nodiscard]] Callback<> in_place(Callback<> then) const {
    return [resume = self_.callback(std::move(then))](const Result<>& outcome) {
      outcome ? run_in_place([&] { resume(outcome); }) : resume(outcome);
    };
  }

  void start(const search::Survey& survey) {
    survey_search_ = make_search(survey.spec(), &search::ReadTally::survey_rounds);
    survey_search_->start(in_place([this, survey](const Result<>& outcome) {
      outcome ? go_on(survey.conclude(survey_search_->take_findings())) : reply(outcome);
    }));
  }

  void go_on(Result<search::SpecPointer> spec) {
    if (!spec) {
      reply(fail(std::move(spec.error())));
      return;
    }
    search_ = make_search(std::move(*spec));
    start();
  }

  void start() {
    search_->start(in_place([this](Result<> outcome) { reply(std::move(outcome)); }));
  }

  void reply(Result<> outcome) {
    config_.reply(std::move(outcome).transform([this] { return search_->take_findings(); }));
    self_.quit();
  }

  Self self_;
  IndexWorkerConfig config_;
  std::shared_ptr<search::IndexSearch> survey_search_;
  std::shared_ptr<search::IndexSearch> search_;
};

}  // namespace

IndexWorker spawn_index_worker(caf::actor_system& system, IndexWorkerConfig config) {
  std::string name = "search/" + config.snapshot->name;
  return spawn<IndexWorker, Worker>(system, std::move(name), std::move(config));
}

}  // namespace millrace::actors
