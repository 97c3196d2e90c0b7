#include "recording/page/page_input.h"

#include "base/array.h"
#include "base/json_writer.h"
#include "base/utf8.h"

#include <stdio.h>

typedef struct {
  const char *key, *code; // as in a KeyboardEvent
  int key_code;
  const char *text; // that it types, or NULL
} key_facts;

static const key_facts NAMED_KEYS[] = {{"Enter", "Enter", 13, "\r"},
                                       {" ", "Space", 32, " "},
                                       {"Tab", "Tab", 9, NULL},
                                       {"Escape", "Escape", 27, NULL},
                                       {"Backspace", "Backspace", 8, NULL},
                                       {"Delete", "Delete", 46, NULL},
                                       {"Shift", "ShiftLeft", 16, NULL},
                                       {"Control", "ControlLeft", 17, NULL},
                                       {"Alt", "AltLeft", 18, NULL},
                                       {"PageUp", "PageUp", 33, NULL},
                                       {"PageDown", "PageDown", 34, NULL},
                                       {"End", "End", 35, NULL},
                                       {"Home", "Home", 36, NULL},
                                       {"ArrowLeft", "ArrowLeft", 37, NULL},
                                       {"ArrowUp", "ArrowUp", 38, NULL},
                                       {"ArrowRight", "ArrowRight", 39, NULL},
                                       {"ArrowDown", "ArrowDown", 40, NULL}};

// `name` is a key's name or code, F1 to F12, or one character. `code` is room for the result's
// code.
static bool find_key(const char *name, key_facts *found, char code[8]) {
  enum { F1_KEY_CODE = 112 };
  for (size_t i = 0; i < LAP_COUNT_OF(NAMED_KEYS); i++)
    if (strcmp(name, NAMED_KEYS[i].key) == 0 || strcmp(name, NAMED_KEYS[i].code) == 0)
      return *found = NAMED_KEYS[i], true;
  for (int number = 1; number <= 12; number++) {
    snprintf(code, 8, "F%d", number);
    if (strcmp(name, code) == 0)
      return *found = (key_facts){name, code, F1_KEY_CODE + number - 1, NULL}, true;
  }
  lap_str rest = lap_str_of(name);
  if (!rest.size || (lap_utf8_next(&rest), rest.size)) return false;
  const char upper = (char)(*name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name);
  const bool is_letter = upper >= 'A' && upper <= 'Z', is_known = is_letter || lap_is_digit(upper);
  snprintf(code, 8, "%s%c", is_letter ? "Key" : "Digit", upper);
  *found = (key_facts){name, is_known ? code : "", is_known ? upper : 0, name};
  return true;
}

static uint32_t send_params(lap_cdp *cdp, const char *session, const char *method,
                            lap_json_writer *json) {
  lap_json_close_object(json);
  cdp->outbox.failed |= json->out->failed;
  const uint32_t id = lap_cdp_send(cdp, session, method, lap_text_c_string(json->out));
  lap_text_free(json->out);
  return id;
}

static uint32_t send_key(lap_cdp *cdp, const char *session, const key_facts *key, bool is_down) {
  lap_json_writer json = {.out = &(lap_text){0}};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "type", !is_down ? "keyUp" : key->text ? "keyDown" : "rawKeyDown");
  lap_json_put_string(&json, "key", key->key);
  lap_json_put_string(&json, "code", key->code);
  lap_json_put_int(&json, "windowsVirtualKeyCode", key->key_code);
  if (is_down && key->text) lap_json_put_string(&json, "text", key->text);
  return send_params(cdp, session, "Input.dispatchKeyEvent", &json);
}

static uint32_t send_click(lap_cdp *cdp, const char *session, lap_json_value message) {
  static const char *const TYPES[] = {"mouseMoved", "mousePressed", "mouseReleased"};
  uint32_t id = 0;
  for (size_t i = 0; i < LAP_COUNT_OF(TYPES); i++) {
    lap_json_writer json = {.out = &(lap_text){0}};
    lap_json_open_object(&json, NULL);
    lap_json_put_string(&json, "type", TYPES[i]);
    lap_json_put_scaled(&json, "x", lap_json_scaled(lap_json_get(message, "x"), 3, 0), 3);
    lap_json_put_scaled(&json, "y", lap_json_scaled(lap_json_get(message, "y"), 3, 0), 3);
    lap_json_put_string(&json, "button", i ? "left" : "none");
    lap_json_put_int(&json, "clickCount", i > 0);
    id = send_params(cdp, session, "Input.dispatchMouseEvent", &json);
  }
  return id;
}

uint32_t lap_send_page_input(lap_cdp *cdp, const char *session, lap_json_value message,
                             lap_error *error) {
  const lap_json_value action = lap_json_get(message, "action");
  if (lap_json_is(action, "click")) return send_click(cdp, session, message);
  lap_text name = {0};
  lap_json_copy_str(lap_json_get(message, "key"), &name);
  key_facts key;
  char code[8];
  uint32_t id = 0;
  if (find_key(lap_text_c_string(&name), &key, code))
    id = send_key(cdp, session, &key, lap_json_is(action, "key_down"));
  else
    lap_error_set(error,
                  "there is no key '%s'. Give one character, or a name such as Enter, "
                  "Space or ArrowUp",
                  lap_text_c_string(&name));
  lap_text_free(&name);
  return id;
}
