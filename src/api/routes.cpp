#include "api/routes.hpp"

#include <utility>

namespace millrace::api {

std::shared_ptr<Router> make_router(Services services) {
  auto router = std::make_shared<Router>(std::move(services));
  add_node_routes(*router);
  elastic::add_bulk_routes(*router);
  elastic::add_refresh_routes(*router);
  elastic::add_search_routes(*router);
  quickwit::add_ingest_routes(*router);
  quickwit::add_search_routes(*router);
  return router;
}

}  // namespace millrace::api
