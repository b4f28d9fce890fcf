#include "storage/s3/listing.hpp"

#include <algorithm>

#include "storage/aws/reply.hpp"
#include "storage/s3/xml.hpp"

namespace millrace::storage::s3 {
namespace {

struct Listing {
  const char* root;
  aws::Parameters query;
  aws::Parameters markers;  ///< Each parameter that resumes the listing, and the element that gives its value.
};

Result<> for_each_page(const Bucket& bucket, Listing listing, const std::function<Result<>(pugi::xml_node)>& visit) {
  const std::string prefix = listing.query["prefix"];
  while (true) {
    const aws::Answer answer =
        TRY(bucket.check("list", prefix, bucket.session().call(bucket.prepare("GET", {}, listing.query))));
    pugi::xml_document document;
    const pugi::xml_node page = TRY(parse_xml(document, answer.body, listing.root));
    TRY(visit(page));
    if (!page.child("IsTruncated").text().as_bool()) {
      return {};
    }
    const aws::Parameters before = listing.query;
    for (const auto& [parameter, element] : listing.markers) {
      if (const std::string marker = page.child_value(element.c_str()); !marker.empty()) {
        listing.query[parameter] = marker;
      }
    }
    if (listing.query == before) {
      return fail(ErrorKind::io, "cannot list {}: a page does not lead on to the next", bucket.uri(prefix));
    }
  }
}

Listing object_listing(const std::string& prefix) {
  return {"ListBucketResult",
          {{"list-type", "2"}, {"encoding-type", "url"}, {"prefix", prefix}},
          {{"continuation-token", "NextContinuationToken"}}};
}

std::string decode_key(pugi::xml_node page, const char* key) {
  return std::string_view(page.child_value("EncodingType")) == "url" ? aws::decode_form_value(key) : key;
}

}  // namespace

Result<std::vector<ListedObject>> list_objects(const Bucket& bucket, const std::string& prefix) {
  std::vector<ListedObject> objects;
  TRY(for_each_page(bucket, object_listing(prefix), [&](pugi::xml_node page) -> Result<> {
    for (const pugi::xml_node entry : page.children("Contents")) {
      objects.push_back({decode_key(page, entry.child_value("Key")), entry.child("Size").text().as_ullong()});
    }
    return {};
  }));
  std::ranges::sort(objects, {}, &ListedObject::key);  // Not every store keeps to the order of bytes.
  return objects;
}

Result<std::vector<std::string>> list_folders(const Bucket& bucket, const std::string& prefix) {
  Listing listing = object_listing(prefix);
  listing.query["delimiter"] = "/";
  std::vector<std::string> folders;
  TRY(for_each_page(bucket, listing, [&](pugi::xml_node page) -> Result<> {
    for (const pugi::xml_node entry : page.children("CommonPrefixes")) {
      if (const std::string path = decode_key(page, entry.child_value("Prefix")); path.size() > prefix.size()) {
        folders.push_back(path.substr(prefix.size(), path.size() - prefix.size() - 1));
      }
    }
    return {};
  }));
  std::ranges::sort(folders);
  return folders;
}

Result<std::vector<UnfinishedUpload>> list_uploads(const Bucket& bucket, const std::string& prefix) {
  const Listing listing{"ListMultipartUploadsResult",
                        {{"uploads", ""}, {"prefix", prefix}},
                        {{"key-marker", "NextKeyMarker"}, {"upload-id-marker", "NextUploadIdMarker"}}};
  std::vector<UnfinishedUpload> uploads;
  TRY(for_each_page(bucket, listing, [&](pugi::xml_node page) -> Result<> {
    for (const pugi::xml_node entry : page.children("Upload")) {
      const Time began = TRY(aws::parse_time(entry.child_value("Initiated")));
      uploads.push_back({entry.child_value("Key"), entry.child_value("UploadId"), began});
    }
    return {};
  }));
  return uploads;
}

}  // namespace millrace::storage::s3
