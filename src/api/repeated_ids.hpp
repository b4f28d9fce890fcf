#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "api/administration.hpp"
#include "api/intake.hpp"
#include "ingest/recent_ids.hpp"

namespace millrace::api {

/// Keeps the documents of one request from being stored under an `_id` that a recent document has.
class IdGuard : public std::enable_shared_from_this<IdGuard> {
 public:
  /// Both outlive the guard's work. A document that has failed already needs no destination.
  IdGuard(Intake& intake, const std::vector<NamedIndex>& destinations);

  /// Waits for other requests that have any of the ids, and fails the documents whose ids are stored already.
  void claim(const Services& services, std::function<void()> next);

  /// The first document of the request that has the same id as this one; itself if it has none.
  [[nodiscard]] std::uint32_t first_copy_of(std::uint32_t document) const;

  /// Tells whether a document may be stored, which is so unless a copy of it has been `taken`. One thread must ask
  /// about all the copies.
  [[nodiscard]] bool is_free(std::uint32_t document) const;
  void taken(std::uint32_t document);

  /// Once each document that was taken has its verdict: gives one to their repeats, and lets other requests go on.
  void release();

 private:
  struct Id {
    std::uint32_t first_copy = 0;
    std::optional<std::uint32_t> taken_copy = {};
  };

  void look_in_index(const Services& services, std::uint32_t index, Callback<> done);
  void refuse_stored();

  static constexpr std::uint32_t no_id = UINT32_MAX;

  Intake& intake_;
  const std::vector<NamedIndex>& destinations_;
  std::vector<std::uint32_t> id_of_document_;  ///< A place in `ids_`, and in the claim.
  std::vector<Id> ids_;
  std::vector<ingest::IdHash> hashes_;
  std::shared_ptr<ingest::IdClaim> claim_;
};

}  // namespace millrace::api
