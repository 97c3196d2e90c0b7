#include "faulty_driver.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

// The little of Vulkan's binary interface that is needed.
enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };
typedef void (*function)(void);
typedef function lookup(void *owner, const char *name);
typedef struct {
  uint32_t type;
  const void *next;
  uint64_t size_bytes;
} allocation;

driver_faults faults;

static lookup *real_device_lookup;
static int32_t (*real_submit)(void *, uint32_t, const void *, uint64_t);
static int32_t (*real_wait)(void *, const void *, uint64_t);
static int32_t (*real_allocate)(void *, const allocation *, const void *, uint64_t *);

static bool is_due(uint32_t *countdown) {
  const bool fails = *countdown && --*countdown == 0;
  faults.faults_given += fails;
  return fails;
}

static int32_t submit(void *queue, uint32_t count, const void *submits, uint64_t fence) {
  return is_due(&faults.submits_until_loss) ? DEVICE_LOST
                                            : real_submit(queue, count, submits, fence);
}

static int32_t wait_for(void *device, const void *semaphores, uint64_t timeout_ns) {
  const int32_t result = real_wait(device, semaphores, timeout_ns);
  return is_due(&faults.waits_until_loss) ? DEVICE_LOST : result;
}

static int32_t allocate(void *device, const allocation *wanted, const void *host,
                        uint64_t *memory) {
  if (!faults.most_allocation_bytes || wanted->size_bytes <= faults.most_allocation_bytes)
    return real_allocate(device, wanted, host, memory);
  faults.faults_given++;
  return OUT_OF_DEVICE_MEMORY;
}

static function device_lookup(void *device, const char *name);

static function wrapped(const char *name, function real) {
  const struct {
    const char *name;
    void *real;
    function own;
  } table[] = {{"vkGetDeviceProcAddr", &real_device_lookup, (function)device_lookup},
               {"vkQueueSubmit", &real_submit, (function)submit},
               {"vkWaitSemaphores", &real_wait, (function)wait_for},
               {"vkAllocateMemory", &real_allocate, (function)allocate}};
  for (size_t i = 0; real && i < sizeof table / sizeof *table; i++) {
    if (strcmp(name, table[i].name) != 0) continue;
    memcpy(table[i].real, &real, sizeof real);
    return table[i].own;
  }
  return real;
}

static function device_lookup(void *device, const char *name) {
  return wrapped(name, real_device_lookup(device, name));
}

function vk_icdGetInstanceProcAddr(void *instance, const char *name);
function vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  lookup *real = (lookup *)dlsym(faults.lavapipe, "vk_icdGetInstanceProcAddr");
  return wrapped(name, real(instance, name));
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  return ((int32_t(*)(uint32_t *))dlsym(faults.lavapipe,
                                        "vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
