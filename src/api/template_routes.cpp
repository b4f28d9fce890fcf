#include <functional>

#include "api/administration.hpp"
#include "api/quickwit/config_body.hpp"
#include "api/routes.hpp"
#include "api/templates.hpp"

namespace millrace::api {
namespace {

using query::Json;

std::string names_in(const Call& call) {
  return std::string(call.path("name").empty() ? "*" : call.path("name"));
}

/// Runs `work` where it may wait for storage.
template <class Work>
Result<> with_storage(Call& call, Work work) {
  ignore_timeouts(call.url());
  TRY(call.url().finish());
  call.services.io.post(
      [call = call.shared_from_this(), work] { call->attempt([&] { return work(call->services.storage); }); });
  return {};
}

/// Gives `next` the templates that the path names. It is a 404 if a plain name has none.
template <class Next>
Result<> with_templates(Call& call, TemplateKind kind, Next next) {
  return with_storage(call, [&call, kind, next](storage::Storage& storage) -> Result<> {
    const Templates templates = TRY(read_templates(storage, kind, names_in(call)));
    if (templates.empty() && (!names_in(call).contains('*') || call.request.method == "HEAD")) {
      call.refuse({404, "resource_not_found_exception", fmt::format("no such template [{}]", names_in(call))});
      return {};
    }
    return next(templates);
  });
}

Result<> put_elastic(TemplateKind kind, Call& call) {
  const bool may_exist = !TRY(call.url().flag("create", false));
  call.url().ignore({"cause"});
  return with_storage(call, [&call, kind, may_exist, body = TRY(call.take_json())](storage::Storage& storage) {
    return put_template(storage, kind, names_in(call), body, may_exist).and_then([&] { return acknowledge(call); });
  });
}

Result<> get_elastic(TemplateKind kind, Call& call) {
  return with_templates(call, kind, [&call, kind](const Templates& templates) {
    return call.reply_with([&](JsonWriter& json) {
      if (kind == TemplateKind::legacy) {
        for (const auto& [name, body] : templates) {
          json.member(name, body);
        }
        return;
      }
      const std::string noun = kind == TemplateKind::composable ? "index_template" : "component_template";
      json.key(noun + 's').array([&] {
        for (const auto& named : templates) {
          json.object([&] {
            json.member("name", named.first);
            json.member(noun, named.second);
          });
        }
      });
    });
  });
}

Result<> remove(TemplateKind kind, Call& call) {
  return with_templates(call, kind, [&call, kind](const Templates& templates) -> Result<> {
    for (const auto& [name, body] : templates) {
      TRY(delete_template(call.services.storage, kind, name));
    }
    return acknowledge(call);
  });
}

/// A `PUT` has the id in its path, and may replace a template.
Result<> put_quickwit(Call& call) {
  Json body = TRY(quickwit::take_config(call, "the template"));
  const std::string in_path(call.path("name"));
  const std::string name = TRY(TRY(query::Options::of(body)).text("template_id", in_path));
  if (!in_path.empty() && name != in_path) {
    return fail(ErrorKind::invalid_argument, "the template is [{}], and the URL names [{}]", name, in_path);
  }
  std::erase_if(body.children, [](const Json& member) { return member.key == "template_id"; });
  body.children.push_back({Json::Kind::string, "template_id", name});
  return with_storage(call, [&call, name, body, may_exist = !in_path.empty()](storage::Storage& storage) {
    return put_template(storage, TemplateKind::quickwit, name, body, may_exist).transform([&] {
      call.reply(to_json(body));
    });
  });
}

Result<> get_quickwit(Call& call) {
  return with_templates(call, TemplateKind::quickwit, [&call](const Templates& templates) -> Result<> {
    Json list{Json::Kind::array};
    for (const auto& [name, body] : templates) {
      list.children.push_back(body);
    }
    call.reply(to_json(templates.contains(names_in(call)) ? list.children.front() : list));
    return {};
  });
}

}  // namespace

void add_template_routes(Router& router) {
  using Family = std::tuple<std::string, TemplateKind, std::string>;
  for (const auto& [path, kind, noun] : {Family("_index_template", TemplateKind::composable, "an index template"),
                                         {"_component_template", TemplateKind::component, "a component template"},
                                         {"_template", TemplateKind::legacy, "a legacy template"}}) {
    router.elastic("GET", path, Need::read_all, "Get templates", std::bind_front(get_elastic, kind));
    router.elastic("GET", path + "/{name}", Need::read_all, "Get templates", std::bind_front(get_elastic, kind));
    router.elastic("PUT POST", path + "/{name}", Need::admin_all, "Create or replace " + noun,
                   std::bind_front(put_elastic, kind));
    router.elastic("DELETE", path + "/{name}", Need::admin_all, "Delete templates", std::bind_front(remove, kind));
  }
  router.quickwit("GET", "templates", Need::read_all, "Get templates", get_quickwit);
  router.quickwit("POST", "templates", Need::admin_all, "Create or replace a template", put_quickwit);
  router.quickwit("GET", "templates/{name}", Need::read_all, "Get templates", get_quickwit);
  router.quickwit("PUT", "templates/{name}", Need::admin_all, "Create or replace a template", put_quickwit);
  router.quickwit("DELETE", "templates/{name}", Need::admin_all, "Delete templates",
                  std::bind_front(remove, TemplateKind::quickwit));
}

}  // namespace millrace::api
