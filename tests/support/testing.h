// cmocka, and helpers for the JSON that tests look into.
#ifndef LAP_TESTS_TESTING_H
#define LAP_TESTS_TESTING_H

#include "base/array.h"
#include "base/json_value.h"
#include "base/units.h"

#include <setjmp.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

// Fails the test unless `text` is JSON.
lap_json_value parse_json(lap_str text);
// Follows a path such as "gpu.commands.0.name". Absent if it leads nowhere.
lap_json_value json_at(lap_json_value value, const char *path);
// LAP_UNKNOWN_NS for null. Fails the test for anything but that or a number.
int64_t json_scaled_at(lap_json_value value, const char *path, int scale);
size_t json_length_at(lap_json_value value, const char *path);

#define assert_text_equal(str, expected) check_text(str, expected, __FILE__, __LINE__)
// Compares the value at `path`, as it is written, with `expected`.
#define assert_json(value, path, expected) assert_text_equal(json_at(value, path).source, expected)
void check_text(lap_str actual, const char *expected, const char *file, int line);
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

// Replaces `text` with a file of tests/cases.
void read_case(const char *name, lap_text *text);

// A seeded generator; below `bound`.
uint32_t random_below(uint64_t *seed, uint32_t bound);

#endif
