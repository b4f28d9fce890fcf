#include "sources/sqs/sqs_queue.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "query/options.hpp"
#include "storage/aws/reply.hpp"

namespace millrace::sources {
namespace {

namespace aws = storage::aws;
using query::Json;
using query::Options;
using std::chrono::seconds;
using Writer = rapidjson::Writer<rapidjson::StringBuffer>;

constexpr std::size_t max_batch = 10;

void put(Writer& json, const char* key, std::string_view text) {
  json.Key(key);
  json.String(text.data(), text.size());
}

void put(Writer& json, const char* key, std::uint64_t number) {
  json.Key(key);
  json.Uint64(number);
}

/// An empty list is left out of a reply.
Result<std::span<const Json>> list_in(const Json& reply, std::string_view key) {
  const Json* list = TRY(Options::of(reply)).take(key);
  return query::as_list(list);
}

class SqsQueue final : public Queue {
 public:
  SqsQueue(aws::Session& session, std::string url, aws::Call blank_call)
      : session_(session), url_(std::move(url)), blank_call_(std::move(blank_call)) {}

  Result<std::vector<QueueMessage>> receive(seconds wait, seconds hidden_for) override {
    const Json reply = TRY(call("ReceiveMessage", wait, [&](Writer& json) {
      put(json, "MaxNumberOfMessages", max_batch);
      put(json, "WaitTimeSeconds", wait.count());
      put(json, "VisibilityTimeout", hidden_for.count());
    }));
    std::vector<QueueMessage> messages;
    for (const Json& json : TRY(list_in(reply, "Messages"))) {
      Options fields = TRY(Options::of(json));
      QueueMessage& message = messages.emplace_back();
      message.id = TRY(fields.text("MessageId", ""));
      message.receipt = TRY(query::as_text(*TRY(fields.require("ReceiptHandle"))));
      message.body = TRY(fields.text("Body", ""));
    }
    return messages;
  }

  Result<> hide(std::span<const std::string> receipts, seconds hidden_for) override {
    return call_in_batches("ChangeMessageVisibilityBatch", receipts, hidden_for);
  }

  Result<> remove(std::span<const std::string> receipts) override {
    return call_in_batches("DeleteMessageBatch", receipts, std::nullopt);
  }

 private:
  Result<Json> call(std::string_view action, seconds wait, const std::function<void(Writer&)>& put_arguments) {
    rapidjson::StringBuffer body;
    Writer json(body);
    json.StartObject();
    put(json, "QueueUrl", url_);
    put_arguments(json);
    json.EndObject();

    aws::Call call = blank_call_;
    call.headers["x-amz-target"] = fmt::format("AmazonSQS.{}", action);
    call.body = {body.GetString(), body.GetSize()};
    call.patience += wait;
    const Result<aws::Answer> answer = session_.call(std::move(call));
    if (!answer) {
      return fail(answer.error().kind, "{} on {}: {}", action, url_, answer.error().message);
    }
    if (!answer->ok()) {
      return fail(ErrorKind::io, "{} on {}: {}", action, url_, aws::Refusal(*answer).description);
    }
    return query::parse_json(answer->body, "the reply of SQS");
  }

  /// A batch can succeed while entries fail, and those do not keep the later batches from being sent.
  Result<> call_in_batches(std::string_view action, std::span<const std::string> receipts,
                           std::optional<seconds> hidden_for) {
    Result<> outcome;
    for (std::size_t first = 0; first < receipts.size(); first += max_batch) {
      const Json reply = TRY(call(action, {}, [&](Writer& json) {
        json.Key("Entries");
        json.StartArray();
        for (std::size_t i = first; i < std::min(first + max_batch, receipts.size()); ++i) {
          json.StartObject();
          put(json, "Id", std::to_string(i));
          put(json, "ReceiptHandle", receipts[i]);
          if (hidden_for) {
            put(json, "VisibilityTimeout", hidden_for->count());
          }
          json.EndObject();
        }
        json.EndArray();
      }));
      for (const Json& failed : TRY(list_in(reply, "Failed"))) {
        const std::string code = TRY(TRY(Options::of(failed)).text("Code", ""));
        outcome = fail(ErrorKind::io, "{} on {}: an entry failed with {}", action, url_, code);
      }
    }
    return outcome;
  }

  aws::Session& session_;
  std::string url_;
  aws::Call blank_call_;
};

}  // namespace

Result<std::unique_ptr<Queue>> open_sqs_queue(aws::Session& session, std::string queue_url) {
  aws::Settings settings = session.settings();
  static const RE2 regional(R"(https?://sqs\.([a-z0-9-]+)\.amazonaws\.com(?:\.cn)?/.*)");
  RE2::FullMatch(queue_url, regional, &settings.region);
  aws::Call call{.service = "sqs",
                 .region = settings.region,
                 .method = "POST",
                 .url = TRY(settings.endpoint("sqs")),
                 .headers = {{"content-type", "application/x-amz-json-1.0"}}};
  call.url.path += '/';
  return std::make_unique<SqsQueue>(session, std::move(queue_url), std::move(call));
}

}  // namespace millrace::sources
