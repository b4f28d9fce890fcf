#include "api/metrics_route.hpp"

#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

namespace millrace::api {
namespace {

constexpr Metric build_info{"millrace_build_info", "Always 1, with the version as a label."};
constexpr Metric fresh_bytes{"millrace_fresh_bytes", "Memory held by runs that are searchable but not published."};
constexpr Metric unpublished{"millrace_unpublished_documents", "Documents that are searchable but not published."};
constexpr Metric searchable{"millrace_index_searchable", "1, or 0 while an index is replaying its log or damaged."};
constexpr Metric searches{"millrace_searches_total", "Searches, by each index that they covered."};
constexpr Metric cache_hits{"millrace_cache_hits_total", "Look-ups that a cache answered."};
constexpr Metric cache_misses{"millrace_cache_misses_total", "Look-ups that a cache did not answer."};
constexpr Metric cache_bytes{"millrace_cache_bytes", "How much a cache holds."};
constexpr Metric cpu_seconds{"process_cpu_seconds_total", "CPU time spent."};
constexpr Metric resident_bytes{"process_resident_memory_bytes", "Resident memory."};
constexpr Metric open_files{"process_open_fds", "Open file descriptors."};

void report_indexes(const Services& services, Metrics& sample) {
  sample.set(fresh_bytes, {}, static_cast<double>(services.catalog.fresh_bytes()));
  for (const auto names = services.catalog.names(); const std::string& index : *names) {
    const Result<metastore::SnapshotPointer> snapshot = services.catalog.snapshot(index);
    sample.set(searchable, {{"index", index}}, snapshot ? 1 : 0);
    if (snapshot) {
      std::uint64_t documents = 0;
      for (const metastore::FreshRun& run : (*snapshot)->runs) {
        documents += run.split->document_count();
      }
      sample.set(unpublished, {{"index", index}}, static_cast<double>(documents));
    }
  }
  for (const auto& [index, count] : services.search.search_counts()) {
    sample.count(searches, {{"index", index}}, static_cast<double>(count));
  }
}

void report_cache(const std::string& name, const CacheUsage& usage, Metrics& sample) {
  sample.count(cache_hits, {{"cache", name}}, static_cast<double>(usage.hits));
  sample.count(cache_misses, {{"cache", name}}, static_cast<double>(usage.misses));
  sample.set(cache_bytes, {{"cache", name}}, static_cast<double>(usage.bytes));
}

void report_process(Metrics& sample) {
  sample.count(cpu_seconds, {}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  if (std::int64_t all = 0, resident = 0; std::ifstream("/proc/self/statm") >> all >> resident) {
    sample.set(resident_bytes, {}, static_cast<double>(resident * ::sysconf(_SC_PAGESIZE)));
  }
  std::error_code failure;
  if (const std::filesystem::directory_iterator files("/proc/self/fd", failure); !failure) {
    sample.set(open_files, {}, static_cast<double>(std::distance(files, {})));
  }
}

/// What is counted as it happens, and then a sample of the totals that are kept elsewhere.
std::string scrape(const Services& services, const Meters& meters) {
  Metrics sample;
  sample.set(build_info, {{"version", services.version}}, 1);
  report_indexes(services, sample);
  meters.storage.report(sample);
  report_cache("pages", meters.pages.usage(), sample);
  report_cache("footers", services.search.footer_usage(), sample);
  if (meters.disk != nullptr) {
    report_cache("disk", meters.disk->usage(), sample);
  }
  report_process(sample);
  return services.metrics.text() + sample.text();
}

}  // namespace

void add_metrics_route(Router& router, Meters meters) {
  router.root("GET", "metrics", Need::read_all, "Get Prometheus metrics", [meters](Call& call) -> Result<> {
    call.services.parsing.post([meters, call = call.shared_from_this()] {
      call->reply_as("text/plain; version=0.0.4; charset=utf-8", scrape(call->services, meters));
    });
    return {};
  });
}

}  // namespace millrace::api
