#include "api/gate.hpp"

namespace millrace::api {

void Gate::admit(const http::Request& request, access::Need /*need*/, const std::function<void(Verdict)>& done) const {
  // Any web page can make its visitor's browser post to a node on loopback.
  if (request.method != "GET" && request.header("sec-fetch-site") == "cross-site") {
    done(tl::unexpected(Refusal(403, "security_exception", "a browser may not send this request from another site")));
    return;
  }
  done(anyone_);
}

}  // namespace millrace::api
