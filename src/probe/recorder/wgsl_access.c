// Which bindings an entry point reads and writes, from the functions that it can reach.
#include "base/string_table.h"
#include "probe/recorder/wgsl.h"
#include "probe/recorder/wgsl_constants.h"
#include "probe/recorder/wgsl_tokens.h"

typedef struct {
  lap_str function;         // from its parameters on, if it is one
  lap_str group, binding;   // from its attribute's expression on, if it is a binding
  uint32_t declared_access; // 0 unless it is a binding
  lap_str initializer; // from the expression on, if it is a constant that has not been worked out
  int64_t value;
  bool has_value;
  uint32_t access;       // that was seen
  uint32_t hidden_depth; // of the block in which a local has its name, or 0
  bool is_reached;
} symbol;

typedef struct {
  lap_strings names;
  LAP_ARRAY(symbol) symbols; // by name id
  LAP_ARRAY(lap_string_id) reached;
} module;

// A mark as itself; a word gives its first byte, and the end 0.
static char next_mark(lap_str *rest) {
  const lap_str token = lap_wgsl_next_token(rest);
  return *(token.size ? token.data : "");
}

static bool is_one_of(char mark, const char *marks) {
  while (*marks && *marks != mark) marks++;
  return *marks;
}

static char peek_mark(lap_str rest) {
  return next_mark(&rest);
}

// Goes past the `close` that matches an `open` just taken.
static void skip_to_close(lap_str *rest, char open, char close) {
  size_t depth = 1;
  for (char mark; depth && (mark = next_mark(rest));)
    depth = depth + (mark == open) - (mark == close);
}

// Entry 0 is nobody's, and takes what belongs to an unknown name.
static symbol *declare(module *all, lap_str name) {
  const bool has_room = LAP_RESERVE(all->symbols, all->names.entries.count + 2);
  return &all->symbols.items[has_room ? lap_strings_intern(&all->names, name) : 0];
}

// A constant may be declared after its use. Each is worked out once, which also ends any cycle.
static int64_t value_of_constant(void *context, lap_str name, unsigned depth) {
  module *all = context;
  symbol *constant = &all->symbols.items[lap_strings_find(&all->names, name)];
  const lap_str initializer = constant->initializer;
  if (initializer.size) {
    constant->initializer.size = 0;
    constant->value = lap_wgsl_evaluate(initializer, value_of_constant, all, depth);
    constant->has_value = true;
  }
  return constant->has_value ? constant->value : LAP_WGSL_UNKNOWN;
}

static uint32_t binding_number(module *all, lap_str expression) {
  const int64_t value = lap_wgsl_evaluate(expression, value_of_constant, all, 0);
  return value < 0 ? LAP_UNKNOWN_BINDING : (uint32_t)value;
}

static symbol *read_variable(module *all, lap_str *rest) {
  lap_str name = {0};
  uint32_t access = LAP_ACCESS_READ;
  for (lap_str previous = {0}, token;
       (token = lap_wgsl_next_token(rest)).size && token.data[0] != ';'; previous = token) {
    if (token.data[0] == ':' && !name.size) name = previous;
    if (peek_mark(*rest) == ':') continue;
    if (lap_str_is(token, "write")) access = LAP_ACCESS_WRITE;
    if (lap_str_is(token, "read_write")) access = LAP_ACCESS_READ_WRITE;
  }
  symbol *variable = declare(all, name);
  variable->declared_access = access;
  return variable;
}

static void read_declarations(module *all, lap_str rest) {
  lap_str group = {0}, binding = {0};
  for (lap_str token; (token = lap_wgsl_next_token(&rest)).size;) {
    if (token.data[0] == '{') {
      skip_to_close(&rest, '{', '}');
    } else if (token.data[0] == '@') {
      token = lap_wgsl_next_token(&rest);
      const bool is_group = lap_str_is(token, "group");
      if (!is_group && !lap_str_is(token, "binding")) continue;
      next_mark(&rest);
      *(is_group ? &group : &binding) = rest;
    } else if (lap_str_is(token, "var") && binding.size) {
      symbol *variable = read_variable(all, &rest);
      variable->group = group;
      variable->binding = binding;
      binding.size = 0;
    } else if (lap_str_is(token, "fn")) {
      symbol *function = declare(all, lap_wgsl_next_token(&rest));
      function->function = rest;
    } else if (lap_str_is(token, "const")) {
      token = lap_wgsl_next_token(&rest);
      for (char mark; (mark = next_mark(&rest)) && mark != '=';) continue;
      declare(all, token)->initializer = rest;
    }
  }
}

// For a variable followed by `rest`: whether it is read, assigned to, or both.
static uint32_t access_by_what_follows(lap_str rest) {
  char mark;
  while ((mark = next_mark(&rest)) == '.' || mark == '[' || mark == ')') {
    if (mark == '.') next_mark(&rest);
    if (mark == '[') skip_to_close(&rest, '[', ']');
  }
  const char second = *(rest.size > 1 ? rest.data : "");
  if (mark == '=') return second == '=' ? LAP_ACCESS_READ : LAP_ACCESS_WRITE;
  const bool is_compound = second == '=' && is_one_of(mark, "+-*/%&|^");
  const bool is_doubled = second == mark && (mark == '+' || mark == '-' ||
                                             ((mark == '<' || mark == '>') && rest.data[1] == '='));
  return is_compound || is_doubled ? LAP_ACCESS_READ_WRITE : LAP_ACCESS_READ;
}

// `before` holds the three tokens before the variable, nearest first.
static uint32_t access_at(const symbol *variable, const lap_str *before, lap_str rest) {
  const bool is_pointer =
      lap_str_is(before[0], "&") && before[1].size && is_one_of(before[1].data[0], "(,=*");
  const lap_str callee = lap_str_is(before[is_pointer], "(") ? before[is_pointer + 1] : LAP_STR("");
  if (lap_str_is(callee, "arrayLength") || lap_str_is(callee, "textureDimensions")) return 0;
  if (variable->declared_access != LAP_ACCESS_READ_WRITE) return variable->declared_access;
  if (lap_str_is(callee, "atomicStore") || lap_str_is(callee, "textureStore"))
    return LAP_ACCESS_WRITE;
  // Where a pointer goes is not followed.
  return is_pointer && !lap_str_is(callee, "atomicLoad") ? LAP_ACCESS_READ_WRITE
                                                         : access_by_what_follows(rest);
}

static void reach(module *all, lap_string_id id) {
  if (id && !all->symbols.items[id].is_reached)
    all->symbols.items[id].is_reached = LAP_APPEND(all->reached, id);
}

static void leave_block(module *all, uint32_t depth) {
  LAP_EACH (symbol, each, all->symbols) {
    if (each->hidden_depth >= depth) each->hidden_depth = 0;
  }
}

static void read_function(module *all, lap_str rest) {
  lap_str before[3] = {0};
  symbol *hiding = NULL; // a local hides a name only after its own declaration
  bool has_hidden = false;
  uint32_t depth = 0;
  for (lap_str token; (token = lap_wgsl_next_token(&rest)).size;
       before[2] = before[1], before[1] = before[0], before[0] = token) {
    const char mark = token.data[0];
    if (hiding && (mark == ';' || depth == 0)) {
      hiding->hidden_depth = LAP_MAX(depth, 1);
      has_hidden = true;
      hiding = NULL;
    }
    depth += mark == '{';
    if (mark == '}' && has_hidden) leave_block(all, depth);
    if (mark == '}' && depth-- <= 1) return;
    const lap_string_id id = lap_strings_find(&all->names, token);
    symbol *named = &all->symbols.items[id];
    if (!id || named->hidden_depth || lap_str_is(before[0], ".")) continue;
    if (depth == 0 || lap_str_is(before[0], "let") || lap_str_is(before[0], "var") ||
        lap_str_is(before[0], "const")) {
      hiding = named;
    } else {
      reach(all, id);
      named->access |= access_at(named, before, rest);
    }
  }
}

bool lap_wgsl_accesses(lap_str code, lap_str entry_point, lap_binding_accesses *accesses) {
  module all = {0};
  bool worked = LAP_RESERVE(all.symbols, 2);
  if (worked) {
    read_declarations(&all, code);
    all.symbols.count = all.names.entries.count;
    reach(&all, lap_strings_find(&all.names, entry_point));
  }
  for (uint32_t i = 0; i < all.reached.count; i++)
    read_function(&all, all.symbols.items[all.reached.items[i]].function);
  LAP_EACH (symbol, each, all.symbols) {
    if (!each->is_reached || !each->declared_access) continue;
    worked &=
        LAP_APPEND(*accesses, (lap_binding_access){binding_number(&all, each->group),
                                                   binding_number(&all, each->binding),
                                                   each->access ? each->access : LAP_ACCESS_READ});
  }
  if (!all.reached.count)
    worked &= LAP_APPEND(*accesses, (lap_binding_access){LAP_UNKNOWN_BINDING, LAP_UNKNOWN_BINDING,
                                                         LAP_ACCESS_READ_WRITE});
  lap_strings_free(&all.names);
  LAP_RELEASE(all.symbols);
  LAP_RELEASE(all.reached);
  return worked;
}
