#include "actors/runtime/error.hpp"

#include <caf/exit_reason.hpp>
#include <caf/make_message.hpp>
#include <caf/message.hpp>
#include <caf/sec.hpp>

namespace millrace::actors {
namespace {

constexpr caf::atom_value category = caf::atom("millrace");

}  // namespace

caf::error to_caf_error(const Error& error) {
  // CAF takes code zero for success.
  const auto code = static_cast<std::uint8_t>(static_cast<int>(error.kind) + 1);
  return {code, category, caf::make_message(error.message)};
}

Error from_caf_error(const caf::error& error) {
  if (!error || error == caf::exit_reason::user_shutdown) {
    return {ErrorKind::cancelled, "the actor has stopped"};
  }
  if (error.category() == category) {
    return {static_cast<ErrorKind>(error.code() - 1), error.context().get_as<std::string>(0)};
  }
  if (error == caf::sec::request_timeout) {
    return {ErrorKind::timed_out, "an actor did not reply in time"};
  }
  if (error == caf::sec::request_receiver_down) {
    return {ErrorKind::cancelled, "an actor that it needs has stopped"};
  }
  if (error == caf::exit_reason::kill) {
    return {ErrorKind::internal, "the actor was killed"};
  }
  return {ErrorKind::internal, caf::to_string(error)};
}

Error from_exception(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& caught) {
    return {ErrorKind::internal, fmt::format("unexpected exception: {}", caught.what())};
  } catch (...) {
    return {ErrorKind::internal, "unexpected exception"};
  }
}

}  // namespace millrace::actors
