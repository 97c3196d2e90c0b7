#include "base/base64.h"
#include "base/decimal.h"
#include "base/json_writer.h"
#include "base/statistics.h"
#include "support/fake_gpu.h"

TEST(decimals_convert_exactly_with_ties_away_from_zero) {
  static const struct {
    const char *text;
    int64_t value;
  } CASES[] = {{"1700000000000000.3", 1700000000000000300},
               {"0.0005", 1},
               {"-0.0005", -1},
               {"0.00049999999999999999999", 0},
               {"1.5e2", 150000},
               {"25E-4", 3},
               {"0e999999999999", 0},
               {"9223372036854775.807", INT64_MAX}};
  int64_t value;
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    assert_true(lap_decimal_parse(lap_str_of(CASES[i].text), 3, &value));
    assert_int_equal(value, CASES[i].value);
  }
  static const char *const REFUSED[] = {"",     "-", "1e", "1.2.3", "nan", "9223372036854775.808",
                                        "1e400"};
  for (size_t i = 0; i < LAP_COUNT_OF(REFUSED); i++)
    assert_false(lap_decimal_parse(lap_str_of(REFUSED[i]), 3, &value));
}

TEST(any_bytes_are_written_as_valid_json_and_text_comes_back) {
  lap_text out = {0};
  lap_text scratch = {0};
  lap_json_put_str(&(lap_json_writer){.out = &out}, NULL, LAP_STR("\"\\\n\0\x1B é🙂\xFF"));
  assert_true(lap_str_equal(lap_json_str(parse_json(lap_text_view(&out)), &scratch),
                            LAP_STR("\"\\\n\0\x1B é🙂\xEF\xBF\xBD")));
  assert_text_equal(lap_json_str(parse_json(LAP_STR("\"\\ud83d\\ude42\\/\"")), &scratch), "🙂/");
  lap_text_free(&out);
  lap_text_free(&scratch);
}

TEST(bad_json_is_refused_and_depth_is_limited) {
  static const char *const REFUSED[] = {"",        "{",   "[1,]",  "{\"a\"}", "01",
                                        "\"\\x\"", "tru", "{} {}", "[1}"};
  lap_json_value value;
  lap_json_fault fault;
  for (size_t i = 0; i < LAP_COUNT_OF(REFUSED); i++)
    assert_false(lap_json_parse(lap_str_of(REFUSED[i]), &value, &fault));
  lap_text deep = {0};
  lap_text_repeat(&deep, "[", 1000000);
  assert_false(lap_json_parse(lap_text_view(&deep), &value, &fault));
  assert_in_range(fault.offset_bytes, LAP_JSON_MOST_DEPTH - 1, LAP_JSON_MOST_DEPTH + 1);
  lap_text_free(&deep);
}

TEST(base64_matches_the_standard) {
  lap_text text = {0};
  lap_text bytes = {0};
  lap_base64_encode(&text, LAP_STR("fooba\xFF\xFE"));
  assert_text_equal(lap_text_view(&text), "Zm9vYmH//g");
  assert_true(lap_base64_decode(&bytes, lap_text_view(&text)));
  assert_text_equal(lap_text_view(&bytes), "fooba\xFF\xFE");
  assert_false(lap_base64_decode(&bytes, LAP_STR("Zm9v!A")));
  lap_text_free(&text);
  lap_text_free(&bytes);
}

TEST(sorting_orders_and_loses_nothing) {
  uint64_t seed = 3;
  int64_t values[50];
  for (size_t count = 0; count <= LAP_COUNT_OF(values); count++) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i] = random_below(&seed, 40);
    lap_sort_ns(values, count);
    for (size_t i = 0; i < count; sum -= values[i++])
      assert_true(i == 0 || values[i - 1] <= values[i]);
    assert_int_equal(sum, 0);
  }
}

TEST(a_damaged_packed_stream_never_reads_out_of_bounds) {
  lap_strings strings = {0};
  lap_frame frame = {.end_ns = 5, .gpu_status = LAP_GPU_COMPLETE};
  const lap_string_id name = lap_strings_intern(&strings, LAP_STR("pass"));
  assert_true(LAP_APPEND(frame.shares, (lap_part){name, 1, 5}));
  assert_true(LAP_APPEND(
      frame.commands,
      (lap_command){.name = name, .pass = name, .share_count = 1, .end_ns = 5, .own_ns = 5}));
  lap_packer packer = {0};
  assert_true(lap_pack_frame(&packer, &frame, &strings));
  uint32_t damaged_count = 0;
  for (size_t at = 0; at < packer.chunk.size; at++) {
    for (int change = 1; change < 256; change++) {
      lap_unpacker unpacker = {0};
      lap_packed_record record;
      packer.chunk.data[at] = (char)(packer.chunk.data[at] ^ change);
      for (lap_str chunk = lap_text_view(&packer.chunk);
           (record = lap_unpack(&unpacker, &chunk)) == LAP_PACKED_FRAME;) {
        LAP_EACH (const lap_command, command, unpacker.frame.commands)
          assert_true(command->first_share + command->share_count <= unpacker.frame.shares.count &&
                      command->kind < LAP_COMMAND_KIND_COUNT && command->timing < LAP_TIMING_COUNT);
      }
      damaged_count += record == LAP_PACKED_DAMAGED;
      packer.chunk.data[at] = (char)(packer.chunk.data[at] ^ change);
      lap_unpacker_free(&unpacker);
    }
  }
  assert_true(damaged_count > 0);
  lap_packer_free(&packer);
  lap_frame_free(&frame);
  lap_strings_free(&strings);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(decimals_convert_exactly_with_ties_away_from_zero),
      cmocka_unit_test(any_bytes_are_written_as_valid_json_and_text_comes_back),
      cmocka_unit_test(bad_json_is_refused_and_depth_is_limited),
      cmocka_unit_test(base64_matches_the_standard),
      cmocka_unit_test(sorting_orders_and_loses_nothing),
      cmocka_unit_test(a_damaged_packed_stream_never_reads_out_of_bounds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
