#include "godot/binding.h"

#include "base/array.h"
#include "probe/wire/sdk_records.h"

#include <stdio.h>

// ---- Godot's interface ----

typedef enum {
  TYPE_NIL,
  TYPE_BOOL,
  TYPE_INT,
  TYPE_FLOAT,
  TYPE_STRING,
  TYPE_STRING_NAME = 21
} variant_type;
enum { CALL_INVALID_ARGUMENT = 2, CALL_TOO_MANY_ARGUMENTS, CALL_TOO_FEW_ARGUMENTS };
enum { SCENE_LEVEL = 2, STATIC_METHOD_FLAGS = 1 | 32, DEFAULT_PROPERTY_USAGE = 6 };

// A String or a StringName, or in its first bytes a bool, int or float.
typedef union {
  void *handle;
  bool flag;
  int64_t integer;
  double number;
} native_value;

typedef struct {
  int32_t error, argument, expected;
} call_error;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is Godot's
typedef struct {
  variant_type type;
  native_value *name, *class_name;
  uint32_t hint;
  native_value *hint_text;
  uint32_t usage;
} property_info;

typedef struct {
  native_value *name;
  const void *data;
  void (*call)(void *data, void *instance, const void *const *variants, int64_t count, void *result,
               call_error *error);
  void (*typed_call)(void *data, void *instance, const void *const *arguments, void *result);
  uint32_t flags;
  bool has_result;
  property_info *result;
  uint32_t result_metadata;
  uint32_t parameter_count;
  property_info *parameters;
  uint32_t *parameter_metadata;
  uint32_t default_count;
  void *defaults;
} method_info;

// Its versions differ only in their callbacks, of which a class that has no instances needs none.
typedef struct {
  bool is_virtual, is_abstract, is_exposed, is_runtime;
  void *callbacks[32];
} class_info;

typedef struct {
  uint32_t least_level;
  void *data;
  void (*initialize)(void *data, uint32_t level);
  void (*deinitialize)(void *data, uint32_t level);
} initialization_info;

typedef void (*converter)(void *to, const void *from);
typedef void (*destructor)(void *value);

static struct {
  void *library;
  const lap_godot_class *exported;
  void (*new_name)(void *name, const char *text, bool is_static);
  void (*new_string)(void *string, const char *text);
  int64_t (*string_to_utf8)(const void *string, char *text, int64_t most_bytes);
  variant_type (*type_of)(const void *variant);
  bool (*can_convert)(variant_type from, variant_type to);
  converter (*to_variant)(variant_type type);
  converter (*from_variant)(variant_type type);
  destructor (*destructor_of)(variant_type type);
  void (*register_class)(void *library, const void *name, const void *parent,
                         const class_info *info);
  void (*register_method)(void *library, const void *class_name, const method_info *info);
  void (*unregister_class)(void *library, const void *name);
} godot;

// ---- Calls ----

static variant_type type_of_letter(char letter) {
  return letter == 'b'   ? TYPE_BOOL
         : letter == 'i' ? TYPE_INT
         : letter == 'f' ? TYPE_FLOAT
         : letter == 's' ? TYPE_STRING
                         : TYPE_NIL;
}

typedef struct {
  uint32_t count;
  variant_type types[LAP_GODOT_MOST_ARGUMENTS];
  lap_str names[LAP_GODOT_MOST_ARGUMENTS];
} parameter_list;

static parameter_list parameters_of(const lap_godot_function *function) {
  parameter_list list = {0};
  for (const char *at = function->parameters; *at; list.count++) {
    const size_t size = strcspn(at, " ");
    list.types[list.count] = type_of_letter(*at);
    list.names[list.count] = (lap_str){at + 2, size - 2};
    at += size + (at[size] == ' ');
  }
  return list;
}

// For typed GDScript: each pointer is to a native value, and a String result is already
// constructed.
static void call_typed(void *data, void *instance, const void *const *natives, void *result) {
  (void)instance;
  const lap_godot_function *function = data;
  const parameter_list list = parameters_of(function);
  lap_godot_value arguments[LAP_GODOT_MOST_ARGUMENTS];
  char texts[LAP_GODOT_MOST_ARGUMENTS][LAP_MOST_GAME_TEXT_BYTES + 1];
  for (uint32_t i = 0; i < list.count; i++) {
    if (list.types[i] == TYPE_STRING) {
      const int64_t size = godot.string_to_utf8(natives[i], texts[i], LAP_MOST_GAME_TEXT_BYTES);
      texts[i][LAP_MIN(size, LAP_MOST_GAME_TEXT_BYTES)] = '\0';
      arguments[i].text = texts[i];
    } else {
      memcpy(&arguments[i], natives[i],
             list.types[i] == TYPE_BOOL ? sizeof(bool) : sizeof(int64_t));
    }
  }
  const lap_godot_value value = function->call(arguments);
  if (function->result == 's') {
    godot.destructor_of(TYPE_STRING)(result);
    godot.new_string(result, value.text);
  } else if (function->result) {
    memcpy(result, &value, function->result == 'b' ? sizeof(bool) : sizeof(int64_t));
  }
}

static call_error check_arguments(const parameter_list *list, const void *const *variants,
                                  int64_t count) {
  if (count != list->count)
    return (call_error){count > list->count ? CALL_TOO_MANY_ARGUMENTS : CALL_TOO_FEW_ARGUMENTS, 0,
                        (int32_t)list->count};
  for (uint32_t i = 0; i < list->count; i++)
    if (!godot.can_convert(godot.type_of(variants[i]), list->types[i]))
      return (call_error){CALL_INVALID_ARGUMENT, (int32_t)i, (int32_t)list->types[i]};
  return (call_error){0};
}

static void call_with_variants(void *data, void *instance, const void *const *variants,
                               int64_t count, void *result, call_error *error) {
  const lap_godot_function *function = data;
  const parameter_list list = parameters_of(function);
  *error = check_arguments(&list, variants, count);
  if (error->error) return;
  native_value natives[LAP_GODOT_MOST_ARGUMENTS] = {0};
  const void *pointers[LAP_GODOT_MOST_ARGUMENTS];
  for (uint32_t i = 0; i < LAP_GODOT_MOST_ARGUMENTS; i++) pointers[i] = &natives[i];
  for (uint32_t i = 0; i < list.count; i++)
    godot.from_variant(list.types[i])(&natives[i], variants[i]);
  native_value returned = {0}; // also an empty String
  call_typed(data, instance, pointers, &returned);
  if (function->result) godot.to_variant(type_of_letter(function->result))(result, &returned);
  if (function->result == 's') godot.destructor_of(TYPE_STRING)(&returned);
  for (uint32_t i = 0; i < list.count; i++)
    if (list.types[i] == TYPE_STRING) godot.destructor_of(TYPE_STRING)(&natives[i]);
}

// ---- Registration ----

static native_value new_name(lap_str text) {
  char terminated[64];
  native_value name;
  snprintf(terminated, sizeof terminated, "%.*s", LAP_STR_ARGS(text));
  godot.new_name(&name, terminated, false);
  return name;
}

static void free_name(native_value *name) {
  godot.destructor_of(TYPE_STRING_NAME)(name);
}

static void register_function(const native_value *class_name, const lap_godot_function *function) {
  const parameter_list list = parameters_of(function);
  native_value empty = {0}; // serves as a String and as a StringName
  native_value name = new_name(lap_str_of(function->name));
  native_value names[LAP_GODOT_MOST_ARGUMENTS];
  property_info parameters[LAP_GODOT_MOST_ARGUMENTS];
  uint32_t metadata[LAP_GODOT_MOST_ARGUMENTS] = {0};
  for (uint32_t i = 0; i < list.count; i++) {
    names[i] = new_name(list.names[i]);
    parameters[i] =
        (property_info){list.types[i], &names[i], &empty, 0, &empty, DEFAULT_PROPERTY_USAGE};
  }
  property_info result = {
      type_of_letter(function->result), &empty, &empty, 0, &empty, DEFAULT_PROPERTY_USAGE};
  godot.register_method(godot.library, class_name,
                        &(method_info){.name = &name,
                                       .data = function,
                                       .call = call_with_variants,
                                       .typed_call = call_typed,
                                       .flags = STATIC_METHOD_FLAGS,
                                       .has_result = function->result != 0,
                                       .result = &result,
                                       .parameter_count = list.count,
                                       .parameters = parameters,
                                       .parameter_metadata = metadata});
  for (uint32_t i = 0; i < list.count; i++) free_name(&names[i]);
  free_name(&name);
}

static void initialize(void *data, uint32_t level) {
  (void)data;
  if (level != SCENE_LEVEL) return;
  native_value name = new_name(lap_str_of(godot.exported->name));
  native_value parent = new_name(LAP_STR("Object"));
  godot.register_class(godot.library, &name, &parent,
                       &(class_info){.is_abstract = true, .is_exposed = true});
  for (size_t i = 0; i < godot.exported->function_count; i++)
    register_function(&name, &godot.exported->functions[i]);
  free_name(&name);
  free_name(&parent);
}

static void deinitialize(void *data, uint32_t level) {
  (void)data;
  if (level != SCENE_LEVEL) return;
  native_value name = new_name(lap_str_of(godot.exported->name));
  godot.unregister_class(godot.library, &name);
  free_name(&name);
}

// Godot prints an error for a name that it lacks, so the choice goes by its version.
static const char *class_registrar(lap_godot_lookup lookup) {
  struct {
    uint32_t major, minor, patch;
    const char *text;
  } version = {0};
  void (*get_version)(void *) = (void (*)(void *))lookup("get_godot_version");
  if (get_version) get_version(&version);
  return !get_version || version.minor >= 5 ? "classdb_register_extension_class5"
         : version.minor == 4               ? "classdb_register_extension_class4"
                                            : "classdb_register_extension_class3";
}

bool lap_godot_start(lap_godot_lookup lookup, void *library, void *initialization,
                     const lap_godot_class *exported) {
  const struct {
    void *slot;
    const char *name;
  } wanted[] = {{&godot.new_name, "string_name_new_with_latin1_chars"},
                {&godot.new_string, "string_new_with_utf8_chars"},
                {&godot.string_to_utf8, "string_to_utf8_chars"},
                {&godot.type_of, "variant_get_type"},
                {&godot.can_convert, "variant_can_convert_strict"},
                {&godot.to_variant, "get_variant_from_type_constructor"},
                {&godot.from_variant, "get_variant_to_type_constructor"},
                {&godot.destructor_of, "variant_get_ptr_destructor"},
                {&godot.register_class, class_registrar(lookup)},
                {&godot.register_method, "classdb_register_extension_class_method"},
                {&godot.unregister_class, "classdb_unregister_extension_class"}};
  for (size_t i = 0; i < LAP_COUNT_OF(wanted); i++) {
    const lap_godot_procedure found = lookup(wanted[i].name);
    if (!found) return false;
    memcpy(wanted[i].slot, &found, sizeof found);
  }
  godot.library = library;
  godot.exported = exported;
  *(initialization_info *)initialization =
      (initialization_info){SCENE_LEVEL, NULL, initialize, deinitialize};
  return true;
}
