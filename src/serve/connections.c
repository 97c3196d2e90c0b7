#include "serve/connections.h"

#include "os/sockets.h"

// LAP_SERVER_THREADS if there is none.
static int entry_of(const lap_connections *connections, int remote_port) {
  int at = 0;
  while (at < LAP_SERVER_THREADS && connections->open[at].remote_port != remote_port) at++;
  return at;
}

static void shut_down_idlest(lap_connections *connections, int local_port) {
  int idlest = 0;
  for (int at = 1; at < LAP_SERVER_THREADS; at++)
    if (connections->open[at].serial < connections->open[idlest].serial) idlest = at;
  lap_shut_down_connection(local_port, connections->open[idlest].remote_port);
  connections->open[idlest].remote_port = 0;
}

void lap_connection_is_active(lap_connections *connections, int local_port, int remote_port) {
  pthread_mutex_lock(&connections->mutex);
  int at = entry_of(connections, remote_port);
  if (at == LAP_SERVER_THREADS) at = entry_of(connections, 0);
  connections->open[at].remote_port = remote_port;
  connections->open[at].serial = ++connections->serial;
  if (entry_of(connections, 0) == LAP_SERVER_THREADS) shut_down_idlest(connections, local_port);
  pthread_mutex_unlock(&connections->mutex);
}

void lap_connection_closes(lap_connections *connections, int remote_port) {
  pthread_mutex_lock(&connections->mutex);
  const int at = entry_of(connections, remote_port);
  if (at < LAP_SERVER_THREADS) connections->open[at].remote_port = 0;
  pthread_mutex_unlock(&connections->mutex);
}
