#include "os/machine.h"

#include "base/array.h"
#include "os/node/host.h"
#include "os/this_process.h"

lap_system lap_this_system(void) {
  static int known = -1;
  if (known < 0) {
    const lap_json_value name = lap_host_call("platform", "");
    known = lap_json_is(name, "win32")    ? LAP_WINDOWS
            : lap_json_is(name, "darwin") ? LAP_MACOS
                                          : LAP_LINUX;
  }
  return (lap_system)known;
}

void lap_describe_os(lap_text *text) {
  lap_host_put_text(text, lap_host_call("describeOs", ""));
}

void lap_describe_cpu(lap_text *text) {
  lap_host_put_text(text, lap_host_call("describeCpu", ""));
}

uint64_t lap_memory_bytes(void) {
  return LAP_MIN((uint64_t)lap_host_number(lap_host_call("memoryBytes", "")), UINT32_MAX);
}

bool lap_is_root_user(void) {
  return lap_host_number(lap_host_call("userId", "")) == 0;
}

bool lap_random_bytes(void *bytes, size_t size) {
  return lap_host_call("randomBytes", "b", (lap_str){bytes, size}).type;
}

int lap_cpu_count(void) {
  return (int)lap_host_number(lap_host_call("cpuCount", ""));
}

int lap_process_id(void) {
  return (int)lap_host_number(lap_host_call("processId", ""));
}

uint32_t lap_thread_id(void) {
  return (uint32_t)lap_process_id();
}
