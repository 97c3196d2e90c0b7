// What the SDK needs to know of the machine, the process and its threads.
#include "base/array.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/guest_threads.h"
#include "os/machine.h"
#include "os/this_process.h"
#include "os/windows/wide.h"

#include <stdatomic.h>

// Copies a function's address to `function`. False if this Windows lacks it.
static bool find(const wchar_t *library, const char *name, void *function) {
  const FARPROC address = GetProcAddress(GetModuleHandleW(library), name);
  memcpy(function, &address, sizeof address);
  return address;
}

// The DLL is never unloaded, as on Linux. Its threads and their destructors need its code, and its
// own destructor could not wait for a thread while the loader is locked.
__attribute__((constructor)) static void stay_loaded(void) {
  static const wchar_t INSIDE;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &INSIDE, &(HMODULE){0});
}

lap_system lap_this_system(void) {
  return LAP_WINDOWS;
}

// GetVersionEx tells a program only what its manifest asks for.
void lap_describe_os(lap_text *text) {
  LONG(WINAPI * get_version)(OSVERSIONINFOW *);
  OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
  if (find(L"ntdll.dll", "RtlGetVersion", &get_version) && get_version(&version) == 0)
    lap_text_printf(text, "Windows_NT %lu.%lu.%lu x86_64", version.dwMajorVersion,
                    version.dwMinorVersion, version.dwBuildNumber);
}

void lap_describe_cpu(lap_text *text) {
  char name[128];
  DWORD size_bytes = sizeof name;
  if (RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                   "ProcessorNameString", RRF_RT_REG_SZ, NULL, name, &size_bytes) == ERROR_SUCCESS)
    lap_text_put(text, name);
}

int lap_cpu_count(void) {
  return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void lap_sleep_ns(int64_t duration_ns) {
  Sleep((DWORD)(duration_ns / LAP_MS_NS));
}

int lap_process_id(void) {
  return (int)GetCurrentProcessId();
}

uint32_t lap_thread_id(void) {
  return GetCurrentThreadId();
}

void lap_get_thread_name(char name[LAP_THREAD_NAME_BYTES]) {
  HRESULT(WINAPI * get_description)(HANDLE, wchar_t **);
  wchar_t *description;
  *name = '\0';
  if (!find(L"kernelbase.dll", "GetThreadDescription", &get_description) ||
      FAILED(get_description(GetCurrentThread(), &description)))
    return;
  lap_narrow(description, name, LAP_THREAD_NAME_BYTES);
  LocalFree(description);
}

const char *lap_program_name(void) {
  static char path[sizeof(lap_wide)];
  lap_wide wide = {0};
  if (!*path && GetModuleFileNameW(NULL, wide.units, LAP_COUNT_OF(wide.units) - 1))
    lap_narrow(wide.units, path, sizeof path);
  return lap_file_name_of(path);
}

const char *lap_trusted_variable(const char *name) {
  return getenv(name);
}

// The only symbol that is looked for is the WebGPU probe's, which is not built for Windows.
void *lap_find_loaded_symbol(const char *name) {
  (void)name;
  return NULL;
}

// A slot holds its index plus 1. The program's last error must stay as it was.
uintptr_t lap_get_thread_value(_Atomic uint32_t *slot) {
  if (!*slot) return 0;
  const DWORD last_error = GetLastError();
  const uintptr_t value = (uintptr_t)TlsGetValue(*slot - 1);
  SetLastError(last_error);
  return value;
}

void lap_set_thread_value(_Atomic uint32_t *slot, uintptr_t value) {
  const DWORD index = *slot ? TLS_OUT_OF_INDEXES : TlsAlloc();
  if (index != TLS_OUT_OF_INDEXES &&
      !atomic_compare_exchange_strong(slot, &(uint32_t){0}, index + 1))
    TlsFree(index);
  TlsSetValue(*slot - 1, (void *)value); // NOLINT(performance-no-int-to-ptr)
}

bool lap_start_quiet_thread(pthread_t *thread, void *(*run)(void *)) {
  return pthread_create(thread, NULL, run, NULL) == 0;
}

static BOOLEAN(WINAPI *is_shutting_down)(void);

// Looking a function up can wait for the loader's lock, which a caller that holds its own must not.
__attribute__((constructor)) static void find_functions_early(void) {
  find(L"ntdll.dll", "RtlDllShutdownInProgress", &is_shutting_down);
  lap_wall_ns(); // MinGW looks up its clock at the first call
}

bool lap_other_threads_are_gone(void) {
  return is_shutting_down && is_shutting_down();
}

// A DLL's own atexit has a list of its own, which runs only with its destructors.
void lap_call_before_threads_end(void (*function)(void)) {
  int (*at_process_exit)(void (*function)(void));
  if (find(L"msvcrt.dll", "atexit", &at_process_exit)) at_process_exit(function);
}
