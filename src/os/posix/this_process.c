// POSIX has no thread ids, thread names or program name, so Linux and macOS each have their own.
#include "os/this_process.h"
#include "os/guest_threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int lap_process_id(void) {
  return getpid();
}

uint32_t lap_thread_id(void) {
#if defined(__linux__)
  return (uint32_t)gettid();
#elif defined(__APPLE__)
  return pthread_mach_thread_np(pthread_self());
#else
  return (uint32_t)(uintptr_t)&errno;
#endif
}

void lap_get_thread_name(char name[LAP_THREAD_NAME_BYTES]) {
  *name = '\0';
#if defined(__linux__) || defined(__APPLE__)
  pthread_getname_np(pthread_self(), name, LAP_THREAD_NAME_BYTES);
#endif
}

const char *lap_program_name(void) {
#if defined(__linux__)
  return program_invocation_short_name;
#elif defined(__APPLE__)
  return getprogname();
#else
  return "program";
#endif
}

const char *lap_trusted_variable(const char *name) {
#ifdef __linux__
  return secure_getenv(name);
#else
  return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
#endif
}

void *lap_find_loaded_symbol(const char *name) {
  void *program = dlopen(NULL, RTLD_LAZY), *found = program ? dlsym(program, name) : NULL;
  if (!found) dlerror(); // or the program would find this error
  return found;
}

bool lap_start_quiet_thread(pthread_t *thread, void *(*run)(void *)) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool has_started = pthread_create(thread, NULL, run, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return has_started;
}

bool lap_other_threads_are_gone(void) {
  return false;
}

void lap_call_before_threads_end(void (*function)(void)) {
  (void)function;
}
