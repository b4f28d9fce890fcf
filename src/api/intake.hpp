#pragma once

// The way in for documents, whichever API they come by.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "api/call.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::api {

/// The limit on a body of documents, once it is decoded.
inline constexpr std::size_t max_intake_bytes = 100 << 20;

/// Each document costs memory of its own, however short it is.
inline constexpr std::size_t max_intake_documents = 1'000'000;

/// The documents of one request, and then what became of each.
struct Intake {
  struct Document {
    std::uint32_t index = 0;  ///< A place in `indexes`.
    std::uint8_t action = 0;  ///< For the front end's own use.
    std::string_view json;    ///< Within the body.
    std::string id{};         ///< The sender's own, if any.

    std::shared_ptr<const Error> failure{};  ///< A document that comes with one is left out.
    splitindex::DocumentId stored_as{};

    /// It failed by a fault of its own, so sending it again will not help.
    [[nodiscard]] bool is_rejected() const {
      return failure && (failure->kind == ErrorKind::invalid_argument || failure->kind == ErrorKind::too_large);
    }

    [[nodiscard]] bool is_lost() const { return failure && !is_rejected(); }
  };

  /// Fails past `max_intake_documents`.
  Result<> add(Document document);

  std::vector<std::string> indexes;
  std::vector<Document> documents;
};

enum class Visibility : std::uint8_t { durable, searchable, published };

struct IntakeSteps {
  /// Finds the documents in the body. If it fails, the request is refused and nothing is stored.
  std::function<std::expected<Intake, Refusal>(std::string_view body)> read;
  Visibility wait_until = Visibility::durable;
  bool quotes_documents = false;  ///< Whether `reply` reads `json`, so that the body must be kept for it.
  bool may_expand = false;        ///< Whether the documents may be far larger than the body.
  std::function<void(Call&, const Intake&)> reply;
};

/// Waits for memory, reads the body, parses and stores the documents on all cores, and replies. Documents of one index
/// keep their order. If the node could take none for now, the whole request is refused as `unavailable`.
void take_in(Call& call, IntakeSteps steps);

}  // namespace millrace::api
