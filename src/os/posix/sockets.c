#include "os/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

enum { MOST_DESCRIPTORS = 1024 };

void lap_shut_down_idlest_connection(int local_port) {
  int idlest = -1;
  uint32_t most_idle_ms = 0;
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
    struct sockaddr_in local = {0};
    struct tcp_info info = {0};
    if (getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0 &&
        local.sin_family == AF_INET && ntohs(local.sin_port) == local_port &&
        getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0 &&
        info.tcpi_state == TCP_ESTABLISHED &&
        (idlest < 0 || info.tcpi_last_data_sent > most_idle_ms))
      idlest = fd, most_idle_ms = info.tcpi_last_data_sent;
  }
  if (idlest >= 0) shutdown(idlest, SHUT_RDWR);
}
