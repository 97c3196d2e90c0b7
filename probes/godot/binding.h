// Gives GDScript a class of static functions. It declares the little of Godot's extension interface
// that this takes, so the add-on builds without Godot, and loads in any 4.x from 4.3 on.
#ifndef LAP_GODOT_BINDING_H
#define LAP_GODOT_BINDING_H

#include "base/text.h"

enum { LAP_GODOT_MOST_ARGUMENTS = 6 };

// One argument or result. The letter in the function's signature says which member is in use.
typedef union {
  bool flag;        // b
  int64_t integer;  // i
  double number;    // f
  const char *text; // s; an argument lasts for the call, and a result is copied at once
} lap_godot_value;

typedef struct {
  const char *name;
  char result;            // a letter as above, or 0
  const char *parameters; // "s:name i:count"
  lap_godot_value (*call)(const lap_godot_value *arguments);
} lap_godot_function;

typedef struct {
  const char *name;
  const lap_godot_function *functions;
  size_t function_count;
} lap_godot_class;

typedef void (*lap_godot_procedure)(void);
typedef lap_godot_procedure (*lap_godot_lookup)(const char *name);

// The body of an extension's entry point. False if this Godot lacks something.
bool lap_godot_start(lap_godot_lookup lookup, void *library, void *initialization,
                     const lap_godot_class *exported);

#endif
