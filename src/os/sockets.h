// The connections of a server that runs in this process.
#ifndef LAP_OS_SOCKETS_H
#define LAP_OS_SOCKETS_H

// Shuts down the connection to `local_port` on which nothing has been sent for the longest time.
// The thread that serves it then sees the end of the stream, and closes it.
void lap_shut_down_idlest_connection(int local_port);

#endif
