// Plays the SDK's test scene that its argument names.
#include "support/sdk_scenes.h"

#include <string.h>
#ifdef _WIN32
#include <windows.h>
#endif

#define PLAY_IF_NAMED(name)                                                                        \
  if (strcmp(argv[1], #name) == 0) return name(), 0;

static void name_this_thread(void) {
#ifdef _WIN32
  HRESULT(WINAPI * describe)(HANDLE, const wchar_t *);
  const FARPROC address =
      GetProcAddress(GetModuleHandleA("kernelbase.dll"), "SetThreadDescription");
  memcpy(&describe, &address, sizeof describe);
  describe(GetCurrentThread(), L"scene");
#endif
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  name_this_thread();
  PORTABLE_SCENES(PLAY_IF_NAMED)
  return 2;
}
