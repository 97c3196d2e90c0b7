#ifndef LAP_OS_SOCKETS_H
#define LAP_OS_SOCKETS_H

// Shuts down this process's accepted connection between the two ports, which wakes a thread that
// waits on it. The descriptor stays open for its owner to close.
void lap_shut_down_connection(int local_port, int remote_port);

#endif
