#include "os/node/host.h"

#include "base/array.h"
#include "base/json_writer.h"

#include <errno.h>

#define IMPORT(name) __attribute__((import_module("host"), import_name(#name)))

// Takes the JSON of [name, ...arguments]. Returns the size of the result's JSON, or after a failure
// minus the size of the error's code. lap_host_take then copies that text.
IMPORT(call) int32_t lap_host_enter(const char *request, size_t size);
IMPORT(take) void lap_host_take(char *text);

#define CODE(name)                                                                                 \
  { #name, name }
static const struct {
  const char *name;
  int number;
} CODES[] = {CODE(EACCES),       CODE(EADDRINUSE),   CODE(EAGAIN),       CODE(EBADF),
             CODE(EBUSY),        CODE(ECONNREFUSED), CODE(ECONNRESET),   CODE(EDQUOT),
             CODE(EEXIST),       CODE(EFBIG),        CODE(EHOSTUNREACH), CODE(EINTR),
             CODE(EINVAL),       CODE(EISDIR),       CODE(ELOOP),        CODE(EMFILE),
             CODE(ENAMETOOLONG), CODE(ENETUNREACH),  CODE(ENOENT),       CODE(ENOEXEC),
             CODE(ENOMEM),       CODE(ENOSPC),       CODE(ENOTDIR),      CODE(ENXIO),
             CODE(EPERM),        CODE(EPIPE),        CODE(EROFS),        CODE(ESPIPE),
             CODE(ESRCH),        CODE(ETIMEDOUT),    CODE(EXDEV)};

static int errno_of(lap_str code) {
  for (size_t i = 0; i < LAP_COUNT_OF(CODES); i++)
    if (lap_str_is(code, CODES[i].name)) return CODES[i].number;
  return EIO;
}

static void put_strings(lap_json_writer *json, const char *const *strings) {
  lap_json_open_array(json, NULL);
  while (strings && *strings) lap_json_put_string(json, NULL, *strings++);
  lap_json_close_array(json);
}

static void put_bytes(lap_json_writer *json, lap_str bytes) {
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "address", (uintptr_t)bytes.data);
  lap_json_put_int(json, "size", bytes.size);
  lap_json_close_object(json);
}

lap_json_value lap_host_call(const char *name, const char *types, ...) {
  static lap_text request, reply;
  lap_text_clear(&request);
  lap_text_clear(&reply);
  // With this much kept, a message can still be written once memory has run out.
  lap_text_reserve(&request, 1 << 14);
  lap_text_reserve(&reply, 1 << 14);
  lap_json_writer json = {.out = &request};
  lap_json_open_array(&json, NULL);
  lap_json_put_string(&json, NULL, name);
  va_list arguments;
  va_start(arguments, types);
  for (; *types; types++) {
    if (*types == 'i') lap_json_put_int(&json, NULL, va_arg(arguments, int));
    if (*types == 'l') lap_json_put_int(&json, NULL, va_arg(arguments, int64_t));
    if (*types == 's') lap_json_put_string(&json, NULL, va_arg(arguments, const char *));
    if (*types == 'S') put_strings(&json, va_arg(arguments, const char *const *));
    if (*types == 'b') put_bytes(&json, va_arg(arguments, lap_str));
    if (*types == 'j') lap_json_put_raw(&json, NULL, lap_str_of(va_arg(arguments, const char *)));
  }
  va_end(arguments);
  lap_json_close_array(&json);

  const int32_t size = request.failed ? 0 : lap_host_enter(request.data, request.size);
  char *room = size ? lap_text_reserve(&reply, (size_t)abs(size)) : NULL;
  if (room) lap_host_take(room);
  if (room) lap_text_commit(&reply, (size_t)abs(size));
  lap_json_value result = {0};
  if (!room || size < 0)
    errno = room ? errno_of(lap_text_view(&reply)) : ENOMEM;
  else
    lap_json_parse(lap_text_view(&reply), &result, &(lap_json_fault){0});
  return result;
}

void lap_host_put_text(lap_text *out, lap_json_value result) {
  lap_text scratch = {0};
  lap_text_append(out, lap_json_str(result, &scratch));
  lap_text_free(&scratch);
}
