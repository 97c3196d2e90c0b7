#include "recording/cdp/find_browser.h"

#include "base/array.h"
#include "os/files.h"
#include "os/machine.h"

static const char *const PROGRAMS[] = {"chromium",
                                       "chromium-browser",
                                       "google-chrome",
                                       "google-chrome-stable",
                                       "google-chrome-beta",
                                       "google-chrome-unstable",
                                       "chrome",
                                       "microsoft-edge",
                                       "microsoft-edge-stable",
                                       "microsoft-edge-beta",
                                       "microsoft-edge-dev",
                                       "brave-browser",
                                       "brave-browser-stable",
                                       "brave",
                                       "/opt/google/chrome/chrome",
                                       "/opt/microsoft/msedge/msedge",
                                       "/opt/brave.com/brave/brave"};

// Each is an application's name, which is also that of the program inside it.
static const char *const MACOS_APPLICATIONS[] = {
    "Google Chrome",      "Chromium",          "Microsoft Edge",      "Brave Browser",
    "Google Chrome Beta", "Google Chrome Dev", "Google Chrome Canary"};

static const char *const WINDOWS_PROGRAMS[] = {"Google/Chrome/Application/chrome.exe",
                                               "Chromium/Application/chrome.exe",
                                               "Microsoft/Edge/Application/msedge.exe",
                                               "BraveSoftware/Brave-Browser/Application/brave.exe",
                                               "Google/Chrome Beta/Application/chrome.exe",
                                               "Google/Chrome Dev/Application/chrome.exe",
                                               "Google/Chrome SxS/Application/chrome.exe"};
static const char *const WINDOWS_FOLDER_VARIABLES[] = {"PROGRAMFILES", "PROGRAMFILES(X86)",
                                                       "LOCALAPPDATA"};

static bool is_there(const lap_text *path) {
  return lap_can_run(lap_text_c_string(path));
}

static bool find_on_macos(lap_text *path) {
  const char *const parents[] = {"", getenv("HOME")};
  for (size_t i = 0; i < LAP_COUNT_OF(MACOS_APPLICATIONS); i++)
    for (size_t j = 0; j < LAP_COUNT_OF(parents) && parents[j]; j++) {
      lap_text_clear(path);
      lap_text_printf(path, "%s/Applications/%s.app/Contents/MacOS/%s", parents[j],
                      MACOS_APPLICATIONS[i], MACOS_APPLICATIONS[i]);
      if (is_there(path)) return true;
    }
  return false;
}

static bool find_on_windows(lap_text *path) {
  for (size_t i = 0; i < LAP_COUNT_OF(WINDOWS_PROGRAMS); i++)
    for (size_t j = 0; j < LAP_COUNT_OF(WINDOWS_FOLDER_VARIABLES); j++) {
      const char *parent = getenv(WINDOWS_FOLDER_VARIABLES[j]);
      if (!parent) continue;
      lap_text_clear(path);
      lap_text_printf(path, "%s/%s", parent, WINDOWS_PROGRAMS[i]);
      if (is_there(path)) return true;
    }
  return false;
}

const char *lap_how_to_install_browser(void) {
  static const char *const COMMANDS[] = {[LAP_LINUX] = "sudo apt-get install chromium",
                                         [LAP_MACOS] = "brew install --cask google-chrome",
                                         [LAP_WINDOWS] = "winget install Google.Chrome"};
  return COMMANDS[lap_this_system()];
}

bool lap_browser_find(const char *wanted, lap_text *path, lap_error *error) {
  if (wanted)
    return lap_find_program(wanted, path) ||
           LAP_FAIL(error, "the browser %s was not found, or is not a program", wanted);
  const lap_system system = lap_this_system();
  if ((system == LAP_MACOS && find_on_macos(path)) ||
      (system == LAP_WINDOWS && find_on_windows(path)))
    return true;
  for (size_t i = 0; i < LAP_COUNT_OF(PROGRAMS); i++)
    if (lap_find_program(PROGRAMS[i], path)) return true;
  return LAP_FAIL(error,
                  "no browser found: Chromium, Chrome, Edge and Brave are not %s. Install one "
                  "(%s), or name it with --browser PATH",
                  system == LAP_LINUX ? "on the PATH" : "in their usual folders",
                  lap_how_to_install_browser());
}
