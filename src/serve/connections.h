// Keeps one of a server's threads free. Each connection holds a thread, so slow or silent clients
// could otherwise take them all. When the last thread is taken, the connection that has gone
// longest without starting a request is shut down. A browser opens at most six, so it never comes
// to that.
#ifndef LAP_SERVE_CONNECTIONS_H
#define LAP_SERVE_CONNECTIONS_H

#include <pthread.h>
#include <stdint.h>

enum { LAP_SERVER_THREADS = 32 };

// Start with `{.mutex = PTHREAD_MUTEX_INITIALIZER}`. Any thread may call the functions.
typedef struct {
  pthread_mutex_t mutex;
  uint64_t serial;
  struct {
    int remote_port; // 0 for a free entry
    uint64_t serial; // of its latest activity
  } open[LAP_SERVER_THREADS];
} lap_connections;

// For a new connection, and again for each of its requests.
void lap_connection_is_active(lap_connections *connections, int local_port, int remote_port);
void lap_connection_closes(lap_connections *connections, int remote_port);

#endif
