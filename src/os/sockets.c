#include "os/sockets.h"

#include <netinet/in.h>
#include <sys/socket.h>

enum { MOST_DESCRIPTORS = 1024 };

void lap_shut_down_connection(int local_port, int remote_port) {
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
    struct sockaddr_in local = {0}, remote = {0};
    if (getpeername(fd, (struct sockaddr *)&remote, &(socklen_t){sizeof remote}) == 0 &&
        getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0 &&
        local.sin_family == AF_INET && ntohs(local.sin_port) == local_port &&
        ntohs(remote.sin_port) == remote_port)
      shutdown(fd, SHUT_RDWR);
  }
}
