#include "recording/cdp/peer.h"

static bool get_json(const lap_peer *peer, const char *path, lap_text *body, lap_json_value *value,
                     lap_error *error) {
  lap_json_fault fault;
  return lap_endpoint_get(&peer->endpoint, path, body, error) &&
         (lap_json_parse(lap_text_view(body), value, &fault) ||
          LAP_FAIL(error, "%s is not a debugging port: its %s is not JSON", peer->endpoint.name,
                   path));
}

static void take_socket_path(lap_peer *peer, lap_json_value owner) {
  lap_text address = {0};
  lap_json_copy_str(lap_json_get(owner, "webSocketDebuggerUrl"), &address);
  lap_text_set(&peer->socket_path, lap_str_of(lap_path_of_address(lap_text_c_string(&address))));
  lap_text_free(&address);
}

static bool has_text(lap_json_value target, const char *key, const char *part) {
  lap_text text = {0};
  lap_json_copy_str(lap_json_get(target, key), &text);
  const bool is_found = strstr(lap_text_c_string(&text), part);
  lap_text_free(&text);
  return is_found;
}

static void choose_target(lap_peer *peer, lap_json_value list, const char *wanted) {
  lap_json_iterator targets = lap_json_items(list);
  for (lap_json_value target; lap_json_next_item(&targets, &target);) {
    if (peer->kind == LAP_PEER_BROWSER && (!lap_json_is(lap_json_get(target, "type"), "page") ||
                                           has_text(target, "url", "devtools://")))
      continue;
    if (wanted && !has_text(target, "url", wanted) && !has_text(target, "title", wanted)) continue;
    if (peer->match_count++) continue;
    lap_json_copy_str(lap_json_get(target, "id"), &peer->target_id);
    lap_json_copy_str(lap_json_get(target, "url"), &peer->target_url);
    if (peer->kind != LAP_PEER_BROWSER) take_socket_path(peer, target);
  }
}

bool lap_peer_find(lap_peer *peer, const char *wanted, lap_error *error) {
  lap_text body = {0};
  lap_json_value document;
  bool has_answered = get_json(peer, "/json/version", &body, &document, error);
  if (has_answered) {
    lap_json_copy_str(lap_json_get(document, "Browser"), &peer->product);
    lap_json_copy_str(lap_json_get(document, "User-Agent"), &peer->user_agent);
    take_socket_path(peer, document);
    const lap_str product = lap_text_view(&peer->product);
    peer->kind = lap_str_starts_with(product, "Deno") ? LAP_PEER_DENO
                 : lap_str_starts_with(product, "node") || !peer->socket_path.size
                     ? LAP_PEER_NODE
                     : LAP_PEER_BROWSER;
    has_answered = get_json(peer, "/json/list", &body, &document, error);
  }
  if (has_answered) choose_target(peer, document, wanted);
  lap_text_free(&body);
  if (!has_answered) return false;
  if (!peer->match_count && wanted)
    return LAP_FAIL(error, "nothing at %s has '%s' in its address or title", peer->endpoint.name,
                    wanted);
  return (peer->match_count && peer->socket_path.size) ||
         LAP_FAIL(error, "%s offers no tab or script to record", peer->endpoint.name);
}

void lap_peer_free(lap_peer *peer) {
  lap_text_free(&peer->product);
  lap_text_free(&peer->user_agent);
  lap_text_free(&peer->socket_path);
  lap_text_free(&peer->target_id);
  lap_text_free(&peer->target_url);
}
