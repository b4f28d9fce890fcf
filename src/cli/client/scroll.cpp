#include "cli/client/scroll.hpp"

#include <simdjson.h>

#include <algorithm>

#include "api/json_writer.hpp"
#include "cli/interruption.hpp"
#include "cli/output/figures.hpp"

namespace millrace::cli {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

/// Finds the hits in a reply, and leaves their sources as they are spelled. Its page lasts until the next is read.
class PageReader {
 public:
  Page page;
  std::string scroll_id;

  Result<> read(std::string reply) {
    reply_ = std::move(reply);
    // Outside strings, where alone JSON can have them, line breaks mean nothing.
    for (const char line_break : {'\n', '\r'}) {
      for (std::size_t at = 0; (at = reply_.find(line_break, at)) != std::string::npos;) {
        reply_[at] = ' ';
      }
    }
    reply_.reserve(reply_.size() + simdjson::SIMDJSON_PADDING);
    page.hits.clear();
    if (const error_code code = read_reply(); code != simdjson::SUCCESS) {
      return fail(ErrorKind::io, "the reply is not that of a search: {}", simdjson::error_message(code));
    }
    if (is_partial_) {
      return fail(ErrorKind::io, "the server could search only a part of the index");
    }
    if (std::ranges::any_of(page.hits, [](const FoundDocument& hit) { return hit.source.empty(); })) {
      return fail(ErrorKind::io, "the index does not keep the _source of its documents");
    }
    return {};
  }

 private:
  template <class Visit>
  static error_code for_each_member(ondemand::value value, const Visit& visit) {
    ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    for (auto member : object) {
      SIMDJSON_TRY(member.error());
      ondemand::field& field = member.value_unsafe();
      if (!field.value().raw_json_token().starts_with("null")) {
        SIMDJSON_TRY(visit(field.key(), field.value()));
      }
    }
    return simdjson::SUCCESS;
  }

  error_code read_reply() {
    ondemand::document document;
    SIMDJSON_TRY(parser_.iterate(reply_.data(), reply_.size(), reply_.capacity()).get(document));
    ondemand::value root;
    SIMDJSON_TRY(document.get_value().get(root));
    bool has_hits = false;
    SIMDJSON_TRY(for_each_member(root, [&](ondemand::raw_json_string key, ondemand::value& value) {
      if (key == "hits") {
        has_hits = true;
        return read_hits(value);
      }
      if (key == "_scroll_id") {
        std::string_view id;
        SIMDJSON_TRY(value.get_string().get(id));
        scroll_id = id;
      } else if (key == "timed_out") {
        is_partial_ = is_partial_ || value.raw_json_token().starts_with("true");
      } else if (std::uint64_t failed = 0; key == "_shards" && value["failed"].get(failed) == simdjson::SUCCESS) {
        is_partial_ = is_partial_ || failed > 0;
      }
      return simdjson::SUCCESS;
    }));
    return has_hits ? simdjson::SUCCESS : simdjson::NO_SUCH_FIELD;
  }

  error_code read_hits(ondemand::value& hits) {
    return for_each_member(hits, [&](ondemand::raw_json_string key, ondemand::value& value) {
      if (key == "total") {
        return value.raw_json_token().starts_with('{') ? value["value"].get(page.total) : value.get(page.total);
      }
      if (key == "hits") {
        ondemand::array array;
        SIMDJSON_TRY(value.get_array().get(array));
        for (auto hit : array) {
          SIMDJSON_TRY(hit.error());
          SIMDJSON_TRY(read_hit(hit.value_unsafe(), page.hits.emplace_back()));
        }
      }
      return simdjson::SUCCESS;
    });
  }

  static error_code read_hit(ondemand::value& hit, FoundDocument& found) {
    return for_each_member(hit, [&](ondemand::raw_json_string key, ondemand::value& value) {
      if (key == "_source") {
        ondemand::object source;
        SIMDJSON_TRY(value.get_object().get(source));
        SIMDJSON_TRY(source.raw_json().get(found.source));
        found.source = found.source.substr(0, found.source.rfind('}') + 1);
        return simdjson::SUCCESS;
      }
      return key == "_id" ? value.get(found.id) : key == "_index" ? value.get(found.index) : simdjson::SUCCESS;
    });
  }

  std::string reply_;
  ondemand::parser parser_;
  bool is_partial_ = false;
};

Request request_to(const Search& search, std::string method, std::initializer_list<std::string> path,
                   std::string body) {
  Request request{std::move(method), search.root, {}, std::move(body)};
  request.path.insert(request.path.end(), path);
  return request;
}

Request scroll_request(const Search& search, const std::string& id, bool closes) {
  return request_to(search, closes ? "DELETE" : "POST", {"_search", "scroll"},
                    api::json_object([&](api::JsonWriter& json) {
                      json.member("scroll_id", id);
                      if (!closes) {
                        json.member("scroll", search.keep_alive);
                      }
                    }));
}

/// A page whose reply is lost cannot be asked for again, so only a request that did nothing is repeated.
Result<> follow(Client& client, const Search& search, PageReader& reader,
                const std::function<Result<>(const Page&)>& take) {
  const std::uint64_t total = reader.page.total;
  const std::uint64_t wanted = std::min(total, search.most_hits);
  for (std::uint64_t taken = 0;;) {
    std::vector<FoundDocument>& hits = reader.page.hits;
    hits.resize(std::min<std::uint64_t>(hits.size(), search.most_hits - taken));
    taken += hits.size();
    reader.page.total = total;
    if (search.keep_alive.empty() || hits.empty() || taken == search.most_hits) {
      TRY(take(reader.page));
      return taken >= wanted ? Result<>()
                             : fail(ErrorKind::io, "the search ended after {} of {}", spell_count(taken),
                                    counted(wanted, "document"));
    }
    const auto request = std::make_shared<const Request>(scroll_request(search, reader.scroll_id, false));
    std::future<Reply> next = client.start(request);
    TRY(take(reader.page));
    TRY(check_interruption());
    Reply reply = next.get();
    Result<std::string> body = client.body_of(reply);
    if (!body && body.error().kind == ErrorKind::unavailable) {
      body = client.fetch(*request);
    }
    TRY(reader.read(TRY(std::move(body).transform_error(as_failure))));
  }
}

}  // namespace

Result<> for_each_page(Client& client, const Search& search, const std::function<Result<>(const Page&)>& take) {
  Request first = request_to(search, "POST", {search.indexes, "_search"}, search.body);
  if (!search.keep_alive.empty()) {
    first.query["scroll"] = search.keep_alive;
  }
  PageReader reader;
  Result<> outcome =
      reader.read(TRY(client.fetch(std::move(first)))).and_then([&] { return follow(client, search, reader, take); });
  if (!reader.scroll_id.empty()) {
    // It would expire anyway, so the reply does not matter.
    client.start(std::make_shared<const Request>(scroll_request(search, reader.scroll_id, true)))
        .wait_for(std::chrono::seconds(5));
  }
  return outcome;
}

}  // namespace millrace::cli
