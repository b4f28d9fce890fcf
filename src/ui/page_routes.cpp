#include "ui/page_routes.hpp"

#include <algorithm>
#include <string>

#include "ui/embedded_files.hpp"

namespace millrace::ui {
namespace {

/// With trusted types required and none allowed, the browser refuses to parse any string as HTML or as code.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

Result<> send_file(api::Call& call, std::string_view name) {
  const std::span<const EmbeddedFile> files = embedded_files();
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  if (file == files.end()) {
    return fail(ErrorKind::not_found, "the page has no file [{}]", name);
  }
  const std::string tag = fmt::format("\"{}\"", file->version);
  const bool is_cached = call.request.header("if-none-match").contains(tag);
  call.set_header("Cache-Control", "no-cache");
  call.set_header("Content-Security-Policy", content_security_policy);
  call.set_header("ETag", tag);
  call.set_header("Referrer-Policy", "no-referrer");
  call.reply_as(fmt::format("{}; charset=utf-8", file->media_type), std::string(is_cached ? "" : file->content),
                is_cached ? 304 : 200);
  return {};
}

/// The page's links are relative, so that a proxy may serve it under any prefix. A final slash would shift them.
Result<> send_page(api::Call& call) {
  const std::string_view target = call.request.target;
  const std::string_view path = target.substr(0, target.find('?'));
  if (!path.ends_with('/')) {
    return send_file(call, "index.html");
  }
  call.set_header("Location", fmt::format("../ui{}", target.substr(path.size())));
  call.reply_as("text/plain", "", 308);
  return {};
}

}  // namespace

void add_page_routes(api::Router& router) {
  router.root("GET", "ui", api::Need::nothing, "Get the web page", send_page);
  router.root("GET", "ui/files/{file}", api::Need::nothing, "Get a file of the web page",
              [](api::Call& call) { return send_file(call, call.path("file")); });
}

}  // namespace millrace::ui
