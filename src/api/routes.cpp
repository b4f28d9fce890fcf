#include "api/routes.hpp"

#include <utility>

#include "api/otlp_route.hpp"

namespace millrace::api {

std::shared_ptr<Router> make_router(Services services) {
  auto router = std::make_shared<Router>(std::move(services));
  add_node_routes(*router);
  add_openapi_route(*router);
  add_delete_routes(*router);
  add_otlp_routes(*router);
  add_template_routes(*router);
  elastic::add_alias_routes(*router);
  elastic::add_document_routes(*router);
  elastic::add_field_caps_route(*router);
  elastic::add_status_routes(*router);
  elastic::add_bulk_routes(*router);
  elastic::add_index_routes(*router);
  elastic::add_refresh_routes(*router);
  elastic::add_search_routes(*router);
  quickwit::add_ingest_routes(*router);
  quickwit::add_search_routes(*router);
  return router;
}

}  // namespace millrace::api
