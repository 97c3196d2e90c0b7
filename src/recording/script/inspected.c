#include "recording/script/inspected.h"

#include "base/json_writer.h"
#include "os/files.h"
#include "os/machine.h"

#include <stdio.h>

#define LISTENING "Debugger listening on "

// Each is the start of a line that the inspector writes.
static const char *const CHATTER[] = {LISTENING,
                                      "For help, see: https://nodejs.org",
                                      "Debugger attached.",
                                      "Waiting for the debugger to disconnect...",
                                      "Debugger ending on ws://",
                                      "For help, see: https://nodejs.org",
                                      "Visit chrome://inspect to connect",
                                      "Deno is waiting for debugger",
                                      "Debugger session started.",
                                      "Debugger session ended"};

static bool is_one_of(const char *word, const char *const *words) {
  while (*words && strcmp(word, *words) != 0) words++;
  return *words;
}
#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

// A program's name without its folder, and on Windows in lower case and without its ending.
typedef struct {
  char text[32];
} program_name;

static program_name name_of(const char *program) {
  program_name name;
  snprintf(name.text, sizeof name.text, "%s", lap_file_name_of(program));
  for (char *at = name.text; lap_this_system() == LAP_WINDOWS && *at; at++)
    *at = (char)(*at == '.' ? '\0' : *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
  return name;
}

static bool starts_with_node(const char *program) {
  lap_text path = {0};
  char line[128] = "";
  const int fd =
      lap_find_program(program, &path) ? lap_file_open(lap_text_c_string(&path), true) : -1;
  const bool is_script =
      fd >= 0 && lap_file_read(fd, line, sizeof line - 1) > 0 && strncmp(line, "#!", 2) == 0;
  line[strcspn(line, "\n")] = '\0';
  lap_file_close(fd);
  lap_text_free(&path);
  bool names_node = false;
  char *rest;
  for (const char *word = is_script ? strtok_r(line + 2, " \t\r\n", &rest) : NULL; word;
       word = strtok_r(NULL, " \t\r\n", &rest))
    names_node |= IS_ONE_OF(lap_file_name_of(word), "node", "nodejs");
  return names_node;
}

// The option goes in the environment, since Node gives its own arguments to the processes it forks.
static bool prepare_node(lap_inspected *inspected, char *const *arguments) {
  const program_name name = name_of(*arguments);
  const bool is_itself = IS_ONE_OF(name.text, "node", "nodejs");
  if (!is_itself && (IS_ONE_OF(name.text, "npm", "npx", "yarn", "pnpm", "corepack") ||
                     !starts_with_node(*arguments)))
    return false;
  for (char *const *word = arguments + 1; is_itself && *word && **word == '-'; word++)
    if (IS_ONE_OF(*word, "--test", "--watch", "--run") || strncmp(*word, "--watch-path", 12) == 0)
      return false;
  const char *own = getenv("NODE_OPTIONS");
  inspected->kind = LAP_PEER_NODE;
  lap_text_printf(&inspected->variable,
                  "NODE_OPTIONS=%s --inspect-brk=127.0.0.1:0 --inspect-publish-uid=stderr",
                  own ? own : "");
  lap_json_put_string(&(lap_json_writer){.out = &inspected->agent_options}, "nodeOptions", own);
  return true;
}

// Returns the place of the inspector's option among the arguments, or 0.
static size_t prepare_deno(lap_inspected *inspected, char *const *arguments) {
  if (strcmp(name_of(*arguments).text, "deno") != 0) return 0;
  inspected->kind = LAP_PEER_DENO;
  size_t first = 1;
  while (arguments[first] && *arguments[first] == '-') first++;
  if (!arguments[first]) return 0;
  if (IS_ONE_OF(arguments[first], "run", "eval", "serve")) return first + 1;
  return strchr(arguments[first], '.') ? first : 0; // a script, with `run` left out
}

bool lap_inspected_prepare(lap_inspected *inspected, char *const *arguments) {
  const size_t option_place = prepare_deno(inspected, arguments);
  if (!option_place && !prepare_node(inspected, arguments)) return false;
  for (size_t i = 0; i == 0 || arguments[i - 1]; i++) {
    if (i && i == option_place && !LAP_APPEND(inspected->arguments, "--inspect-brk=127.0.0.1:0"))
      return false;
    if (!LAP_APPEND(inspected->arguments, arguments[i])) return false;
  }
  return true;
}

// Takes a whole line of chatter out of the text. Returns how much of the text surely is not its
// start.
static size_t remove_chatter(lap_inspected *inspected, size_t index) {
  lap_text *text = &inspected->unsent;
  const size_t size = strlen(CHATTER[index]);
  char *start = memmem(text->data, text->size, CHATTER[index], size);
  if (!start) {
    for (size_t part = LAP_MIN(size - 1, text->size); part > 0; part--)
      if (memcmp(text->data + text->size - part, CHATTER[index], part) == 0)
        return text->size - part;
    return text->size;
  }
  const size_t at = (size_t)(start - text->data);
  const char *end = memchr(start, '\n', text->size - at);
  if (!end) return at;
  if (index == 0)
    lap_text_set(&inspected->address,
                 (lap_str){start + size, (size_t)(end - start) - size - (end[-1] == '\r')});
  const size_t line_size = (size_t)(end + 1 - start);
  memmove(start, end + 1, text->size - at - line_size);
  lap_text_truncate(text, text->size - line_size);
  inspected->said |= 1U << index;
  return text->size;
}

void lap_inspected_relay(lap_inspected *inspected, bool is_last) {
  lap_text *text = &inspected->unsent;
  const size_t held_size = text->size;
  lap_relay_read(&inspected->relay, text);
  // What only looked like the start of chatter, such as a prompt, waits for one round at most.
  const bool may_hold = !is_last && (text->size > held_size || !inspected->address.size);
  size_t held = 0;
  for (size_t i = 0; text->size && i < LAP_COUNT_OF(CHATTER); i++) {
    if (inspected->said >> i & 1) continue;
    const size_t clear_size = remove_chatter(inspected, i);
    if (may_hold) held = LAP_MAX(held, text->size - clear_size);
  }
  if (held >= text->size) return;
  lap_relay_write(&inspected->relay, (lap_str){text->data, text->size - held});
  memmove(text->data, text->data + text->size - held, held);
  lap_text_truncate(text, held);
}

void lap_inspected_free(lap_inspected *inspected) {
  lap_relay_close(&inspected->relay);
  LAP_RELEASE(inspected->arguments);
  lap_text_free(&inspected->variable);
  lap_text_free(&inspected->agent_options);
  lap_text_free(&inspected->address);
  lap_text_free(&inspected->unsent);
}
