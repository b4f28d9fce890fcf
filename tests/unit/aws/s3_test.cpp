// What real stores do rarely or never on request. tests/e2e/s3_contract.cpp has the rest.

#include <doctest/doctest.h>

#include <filesystem>

#include "storage/s3/listing.hpp"
#include "storage/s3/upload.hpp"
#include "storage/scratch_file.hpp"
#include "support/scripted_http.hpp"

namespace millrace::storage::s3 {
namespace {

struct ScriptedBucket : testing::ScriptedSession {
  Result<> upload_two_parts() {
    const auto file =
        ScratchFile::create(std::filesystem::temp_directory_path() / SystemRandomness().unique_id()).value();
    REQUIRE(file->append(contents));
    return upload_file(bucket, "key", file->file(), file->size());
  }

  void accept_two_parts() {
    http.reply(200, "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>");
    http.reply(200);
    http.reply(200);
  }

  std::string contents = std::string(8 << 20, 'x') + "the second part";
  Bucket bucket = Bucket::open(*session, "logs").value();
};

TEST_CASE("a bucket goes in the host name where AWS allows it, and otherwise in the path") {
  const auto url_of = [](const std::string& name, const std::string& region, const std::string& endpoint) {
    const testing::ScriptedSession script{{"AWS_ENDPOINT_URL", endpoint}, {"AWS_REGION", "eu-west-1"}};
    return Bucket::open(*script.session, name, region)->prepare("GET", "a/b").url.to_string();
  };
  CHECK(url_of("logs", "", "") == "https://logs.s3.eu-west-1.amazonaws.com/a/b");
  CHECK(url_of("my.logs", "cn-north-1", "") == "https://s3.cn-north-1.amazonaws.com.cn/my.logs/a/b");
  CHECK(url_of("logs", "", "http://127.0.0.1:9000/s3/") == "http://127.0.0.1:9000/s3/logs/a/b");
  for (const char* uri : {"s3://", "s3:///key", "s3://key:secret@logs", "s3://../x", "s3:/logs"}) {
    CHECK_FALSE(parse_location(uri));
  }
}

TEST_CASE_FIXTURE(ScriptedBucket, "a conditional put that meets its own lost attempt succeeds") {
  http.break_off(ErrorKind::unknown_outcome);
  http.refuse(412, "PreconditionFailed");
  SUBCASE("the object is ours") {
    http.reply(200, "ours", {{"etag", "7"}});
    CHECK(bucket.put_if("key", "ours", std::nullopt).value() == "7");
  }
  SUBCASE("someone may have written after us") {
    http.reply(200, "theirs");
    CHECK(bucket.put_if("key", "ours", std::nullopt).error().kind == ErrorKind::unknown_outcome);
  }
}

TEST_CASE_FIXTURE(ScriptedBucket, "a missing object fails a condition, and a missing bucket is not a missing object") {
  http.refuse(404, "NoSuchKey");
  CHECK(bucket.put_if("key", "x", "1").error().kind == ErrorKind::conflict);
  http.refuse(404, "NoSuchBucket");
  CHECK(bucket.get("key").error().kind == ErrorKind::io);
}

TEST_CASE_FIXTURE(ScriptedBucket, "a bucket in another region says which") {
  http.reply(301, "<Error><Code>PermanentRedirect</Code></Error>", {{"x-amz-bucket-region", "eu-west-1"}});
  CHECK(bucket.get("key").error().message ==
        "cannot read s3://logs/key: 301 PermanentRedirect (set AWS_REGION to eu-west-1)");
}

TEST_CASE_FIXTURE(ScriptedBucket, "a range is cut from a whole object") {
  http.reply(200, "0123456789");
  CHECK(bucket.read("key", {3, 2}).value() == "34");
}

TEST_CASE_FIXTURE(ScriptedBucket, "a listing that is not one, or that does not advance, is an error") {
  http.reply(200, "<html>Please log in</html>");
  CHECK(list_objects(bucket, "").error().kind == ErrorKind::io);
  http.reply(200, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>");
  CHECK(list_objects(bucket, "").error().kind == ErrorKind::io);
}

TEST_CASE_FIXTURE(ScriptedBucket, "a batch delete that spares a key says so") {
  http.reply(200, "<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>");
  CHECK(bucket.remove_all(std::vector<std::string>{"a", "b"}).error().message ==
        "cannot delete s3://logs/b: AccessDenied");
}

TEST_CASE_FIXTURE(ScriptedBucket, "the parts of an upload keep their order, whichever is stored first") {
  http.reply(200, "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>");
  http.reply(200, "", {{"etag", "slow"}});
  http.delay_reply();
  http.reply(200, "", {{"etag", "quick"}});
  http.reply(200, "<CompleteMultipartUploadResult/>");
  REQUIRE(upload_two_parts());
  CHECK(http.sent[1].line.ends_with("?partNumber=1&uploadId=u"));
  CHECK((http.sent[1].body + http.sent[2].body == contents));
  CHECK(
      http.sent[3].body.contains("1</PartNumber><ETag>slow</ETag></Part><Part><PartNumber>2</PartNumber><ETag>quick"));
}

TEST_CASE_FIXTURE(ScriptedBucket, "an upload whose 200 ends in an error is completed again") {
  accept_two_parts();
  http.reply(200, " \n<Error><Code>InternalError</Code></Error>");
  http.reply(200, " \n<?xml version=\"1.0\"?><CompleteMultipartUploadResult/>");
  CHECK(upload_two_parts());
  CHECK(http.sent.size() == 5);
}

TEST_CASE_FIXTURE(ScriptedBucket, "an upload that fails is aborted") {
  accept_two_parts();
  http.refuse(400, "InvalidPart");
  http.reply(204);
  CHECK(upload_two_parts().error().kind == ErrorKind::io);
  CHECK(http.sent.back().line == "DELETE http://127.0.0.1:9000/logs/key?uploadId=u");
}

}  // namespace
}  // namespace millrace::storage::s3
