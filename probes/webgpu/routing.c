// Each exported function is one jump through a table, to a hook or straight to the library. A jump
// leaves registers and stack as they are, so a library with any other interface works untouched.
// Linked programs get here by LD_PRELOAD, and those that load the library themselves by dlsym.
#include "webgpu/probe.h"

#include <dlfcn.h>
#include <link.h>

// A sanitizer's runtime calls dlsym before it is ready, so that path may not rely on one.
#if __has_attribute(disable_sanitizer_instrumentation)
#define BEFORE_SANITIZERS                                                                          \
  __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "undefined")))
#else
#define BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

typedef void (*procedure)(void);
typedef void *(*lookup_function)(void *handle, const char *name);

wg_functions wgpu;

// The first call of any function finds the library, with the argument registers put aside.
__asm__(".pushsection .text\n"
        ".hidden lap_first_call\n"
        ".globl lap_first_call\n"
        "lap_first_call:\n"
        "endbr64\n"
        "push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %r11\n"
        "sub $128, %rsp\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "movups %xmm\\n, 16 * \\n(%rsp)\n.endr\n"
        "call lap_route_linked_library\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "movups 16 * \\n(%rsp), %xmm\\n\n.endr\n"
        "add $128, %rsp\n"
        "pop %r11; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
        "jmp *(%r11)\n"
        // The real dlsym goes by its return address, so it too must be reached by a jump.
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        "endbr64\n"
        "push %rdi; push %rsi; push %rsi\n"
        "call lap_choose_lookup\n"
        "pop %rsi; pop %rsi; pop %rdi\n"
        "jmp *%rax\n"
        ".popsection\n");
void lap_first_call(void);

#define DEFINE_EXPORT(name, ...)                                                                   \
  __attribute__((used)) _Atomic procedure lap_route_##name = lap_first_call;                       \
  void lap_jump_##name(void);                                                                      \
  __asm__(".pushsection .text\n"                                                                   \
          ".globl wgpu" #name ", lap_jump_" #name "\n"                                             \
          ".hidden lap_jump_" #name "\n"                                                           \
          ".type wgpu" #name ", @function\n"                                                       \
          "wgpu" #name ": lap_jump_" #name ":\n"                                                   \
          "endbr64\n"                                                                              \
          "lea lap_route_" #name "(%rip), %r11\n"                                                  \
          "jmp *(%r11)\n"                                                                          \
          ".popsection\n");
WG_INTERCEPTED(DEFINE_EXPORT)

typedef struct {
  const char *name;
  void *real; // its member of `wgpu`
  _Atomic procedure *route;
  procedure hook;
  procedure jump;
} function_entry;

#define INTERCEPTED_ENTRY(name, ...)                                                               \
  {"wgpu" #name, &wgpu.name, &lap_route_##name, (procedure)lap_hook_##name, lap_jump_##name},
#define CALLED_ENTRY(name, ...) {"wgpu" #name, &wgpu.name, NULL, NULL, NULL},
static const function_entry FUNCTIONS[] = {WG_INTERCEPTED(INTERCEPTED_ENTRY)
                                               WG_ONLY_CALLED(CALLED_ENTRY)};

static _Atomic lookup_function real_dlsym;
static pthread_mutex_t routing_mutex = PTHREAD_MUTEX_INITIALIZER;
static bool is_routed;
static bool is_hooked;
static bool has_given_way;

static void *real_of(const function_entry *entry) {
  void *real;
  memcpy(&real, entry->real, sizeof real);
  return real;
}

static bool is_known_interface(const char *path) {
  const uint32_t version = wgpu.GetVersion ? wgpu.GetVersion() : 0;
  const bool is_known = version >> 24 == WG_MAJOR_VERSION;
  const char *missing = NULL;
  for (size_t i = 0; i < LAP_COUNT_OF(FUNCTIONS); i++)
    if (!real_of(&FUNCTIONS[i]) && !wg_is_optional(FUNCTIONS[i].name)) missing = FUNCTIONS[i].name;
  if (is_known && !missing) return true;
  lap_text text = {0};
  if (wgpu.GetVersion)
    lap_text_printf(&text, "%s is wgpu-native %u.%u.%u", path, version >> 24, version >> 16 & 255,
                    version >> 8 & 255);
  else
    lap_text_printf(&text, "%s is not wgpu-native", path);
  if (is_known)
    lap_text_printf(&text, " without %s, which the WebGPU probe needs", missing);
  else
    lap_text_printf(&text, ", and the WebGPU probe knows only the interface of wgpu-native %d",
                    WG_MAJOR_VERSION);
  lap_text_printf(&text, ". Calls pass through untouched, and %s.",
                  lap_probe.sender.settings->probe == LAP_PROBE_WEBGPU
                      ? "no GPU time is recorded"
                      : "the Vulkan layer records what reaches Vulkan");
  lap_probe_lock();
  lap_probe_notice("unknown_webgpu", lap_text_c_string(&text));
  lap_probe_leave();
  lap_probe_unlock();
  lap_text_free(&text);
  return false;
}

// Takes the library that `handle` sees, unless it has one. It then stays loaded. False if there is
// none.
static bool route_to(void *handle) {
  // The probe does not export this, so it is always the library's.
  const void *anchor = real_dlsym(handle, "wgpuCreateInstance");
  Dl_info place;
  void *library =
      anchor && dladdr(anchor, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library) return false;
  // The loader's lock is never taken inside this one.
  void *found[LAP_COUNT_OF(FUNCTIONS)];
  for (size_t i = 0; i < LAP_COUNT_OF(FUNCTIONS); i++)
    found[i] = real_dlsym(library, FUNCTIONS[i].name);
  pthread_mutex_lock(&routing_mutex);
  if (!is_routed) {
    for (size_t i = 0; i < LAP_COUNT_OF(FUNCTIONS); i++)
      memcpy(FUNCTIONS[i].real, &found[i], sizeof found[i]);
    is_hooked = !has_given_way && lap_probe_is_wanted() &&
                lap_probe.sender.settings->probe != LAP_PROBE_VULKAN &&
                is_known_interface(place.dli_fname);
    for (size_t i = 0; i < LAP_COUNT_OF(FUNCTIONS); i++)
      if (FUNCTIONS[i].route)
        *FUNCTIONS[i].route = is_hooked ? FUNCTIONS[i].hook : (procedure)found[i];
    is_routed = true;
  }
  pthread_mutex_unlock(&routing_mutex);
  return true;
}

static int list_object(struct dl_phdr_info *object, size_t size, void *paths) {
  (void)size;
  if (*object->dlpi_name)
    lap_text_append(paths, (lap_str){object->dlpi_name, strlen(object->dlpi_name) + 1});
  return 0;
}

BEFORE_SANITIZERS static lookup_function find_real_dlsym(void) {
  if (!real_dlsym) real_dlsym = (lookup_function)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  return real_dlsym;
}

static bool route_to_loaded_library(void) {
  find_real_dlsym();
  bool is_found = route_to(RTLD_NEXT);
  // A plug-in that is linked to the library keeps it out of the global scope.
  lap_text paths = {0};
  if (!is_found) dl_iterate_phdr(list_object, &paths);
  for (size_t at = 0; !is_found && at < paths.size; at += strlen(paths.data + at) + 1) {
    void *object = dlopen(paths.data + at, RTLD_LAZY | RTLD_NOLOAD);
    is_found = object && route_to(object);
    if (object) dlclose(object);
  }
  lap_text_free(&paths);
  dlerror();
  return is_found;
}

__attribute__((used)) void lap_route_linked_library(void) {
  if (!route_to_loaded_library())
    abort(); // without the probe, the loader would have refused the call
}

// The library may make a Vulkan device before the program has called anything that is intercepted.
bool lap_routing_give_way(void) {
  route_to_loaded_library();
  pthread_mutex_lock(&routing_mutex);
  const bool gives_way = has_given_way = !is_hooked;
  pthread_mutex_unlock(&routing_mutex);
  return gives_way;
}

static void *look_up_webgpu(void *handle, const char *name) {
  const function_entry *entry = FUNCTIONS;
  while (strcmp(entry->name, name) != 0) entry++;
  void *found = real_dlsym(handle, name);
  // The global scope has the probe's own export, whether or not it has a library.
  if (found == (void *)entry->jump) return real_dlsym(RTLD_NEXT, name) ? found : NULL;
  if (!found) return NULL;
  pthread_mutex_lock(&routing_mutex);
  const bool needs_library = !is_routed;
  pthread_mutex_unlock(&routing_mutex);
  const bool has_library = !needs_library || route_to(handle);
  dlerror();
  // A second copy of the library is left alone.
  return has_library && is_hooked && found == real_of(entry) ? (void *)entry->jump : found;
}

BEFORE_SANITIZERS static bool is_same_text(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return *a == *b;
}

__attribute__((used)) BEFORE_SANITIZERS lookup_function lap_choose_lookup(void *handle,
                                                                          const char *name) {
  const lookup_function real = find_real_dlsym();
  if (!name || handle == RTLD_NEXT) return real;
  for (size_t i = 0; *name == 'w' && i < LAP_COUNT_OF(FUNCTIONS) && FUNCTIONS[i].route; i++)
    if (is_same_text(name, FUNCTIONS[i].name)) return look_up_webgpu;
  return real;
}
