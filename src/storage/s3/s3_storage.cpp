#include "storage/s3/s3_storage.hpp"

#include "storage/s3/bucket.hpp"
#include "storage/s3/listing.hpp"
#include "storage/s3/upload.hpp"
#include "storage/scratch_file.hpp"

namespace millrace::storage {
namespace {

class S3Object final : public Object {
 public:
  S3Object(const s3::Bucket& bucket, Result<std::string> key) : bucket_(bucket), key_(std::move(key)) {}

  Result<bool> try_read(ByteRange /*range*/, char* /*into*/) const override { return false; }

  Result<> read(ByteRange range, char* into) const override {
    TRY(bucket_.read(TRY(key_), range)).copy(into, range.size);
    return {};
  }

  void read_async(ByteRange range, Callback<std::string> done) const override {
    key_ ? bucket_.read_async(*key_, range, std::nullopt, std::move(done)) : done(fail(key_.error()));
  }

 private:
  const s3::Bucket& bucket_;
  Result<std::string> key_;
};

class S3Storage final : public Storage {
 public:
  S3Storage(s3::Bucket bucket, std::string root, const Clock& clock)
      : bucket_(std::move(bucket)), root_(std::move(root)), clock_(clock) {}

  std::shared_ptr<const Object> open(const std::string& key) override {
    return std::make_shared<S3Object>(bucket_, locate(key));
  }

  Result<VersionedBytes> get(const std::string& key) override { return bucket_.get(TRY(locate(key))); }

  Result<> put(const std::string& key, std::string_view bytes) override { return bucket_.put(TRY(locate(key)), bytes); }

  Result<> put_file(const std::string& key, const ScratchFile& file) override {
    return s3::upload_file(bucket_, TRY(locate(key)), file.file(), file.size());
  }

  Result<Version> put_if(const std::string& key, std::string_view bytes,
                         const std::optional<Version>& expected) override {
    return bucket_.put_if(TRY(locate(key)), bytes, expected);
  }

  Result<std::vector<ListedObject>> list(const std::string& prefix) override {
    std::vector<ListedObject> objects;
    for (const ListedObject& object : TRY(s3::list_objects(bucket_, root_ + prefix))) {
      if (is_ours(object.key)) {
        objects.push_back({object.key.substr(root_.size()), object.size});
      }
    }
    return objects;
  }

  Result<std::vector<std::string>> list_folders() override {
    std::vector<std::string> folders = TRY(s3::list_folders(bucket_, root_));
    std::erase_if(folders, [](const std::string& folder) { return !check_key(folder); });
    return folders;
  }

  Result<> remove(const std::string& key) override { return bucket_.remove(TRY(locate(key))); }

  Result<> remove_all(const std::vector<std::string>& keys) override {
    std::vector<std::string> located;
    located.reserve(keys.size());
    for (const std::string& key : keys) {
      located.push_back(TRY(locate(key)));
    }
    return bucket_.remove_all(located);
  }

  Result<> discard_unfinished_puts(Duration age) override {
    for (const s3::UnfinishedUpload& upload : TRY(s3::list_uploads(bucket_, root_))) {
      // Only splits go in parts, and the bucket may hold the uploads of other programs.
      if (is_ours(upload.key) && upload.key.ends_with(".split") && upload.began <= clock_.now() - age) {
        TRY(s3::abort_upload(bucket_, upload.key, upload.id));
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Result<std::string> locate(const std::string& key) const {
    TRY(check_key(key));
    return root_ + key;
  }

  /// Leaves out what no key of ours can name, such as the folder markers that consoles make.
  [[nodiscard]] bool is_ours(std::string_view whole_key) const {
    return whole_key.starts_with(root_) && check_key(whole_key.substr(root_.size()));
  }

  s3::Bucket bucket_;
  std::string root_;
  const Clock& clock_;
};

Result<> expect_conflict(const s3::Bucket& bucket, const std::string& key, const std::optional<Version>& expected) {
  aws::Call call = bucket.prepare_put_if(key, "must be refused", expected);
  const Result<aws::Answer> answer = bucket.check("write", key, bucket.session().call(std::move(call)));
  if (answer) {
    return fail(ErrorKind::unsupported, "{} ignores {} on writes, so two nodes could overwrite each other's data",
                bucket.uri({}), expected ? "If-Match" : "If-None-Match");
  }
  return answer.error().kind == ErrorKind::conflict ? Result<>() : fail(answer.error());
}

Result<> probe_conditions(const s3::Bucket& bucket, const std::string& key, const Version& first) {
  TRY(bucket.put_if(key, "second", first));
  TRY(expect_conflict(bucket, key, std::nullopt));
  return expect_conflict(bucket, key, first);
}

}  // namespace

Result<std::unique_ptr<Storage>> open_s3_storage(aws::Session& session, std::string_view uri, const Clock& clock,
                                                 Randomness& randomness) {
  auto [name, root] = TRY(s3::parse_location(uri));
  if (!root.empty()) {
    root += root.ends_with('/') ? "" : "/";
    TRY(check_key(root.substr(0, root.size() - 1)));
  }
  s3::Bucket bucket = TRY(s3::Bucket::open(session, name));
  const std::string probe = fmt::format("{}.probe-{}", root, randomness.unique_id());
  const Result<> honoured = probe_conditions(bucket, probe, TRY(bucket.put_if(probe, "first", std::nullopt)));
  const Result<> removed = bucket.remove(probe);
  TRY(honoured);
  TRY(removed);
  return std::make_unique<S3Storage>(std::move(bucket), std::move(root), clock);
}

}  // namespace millrace::storage
