#include "base/array.h"
#include "recording/cdp/websocket.h"
#include "support/testing.h"

TEST(fragments_and_pings_may_come_in_pieces_of_any_size) {
  static const char WIRE[] = "\x01\x02"
                             "he"
                             "\x89\x01"
                             "?"
                             "\x80\x7E\x00\x03"
                             "llo"
                             "\x81\x00"
                             "\x81\x7F\0\0\0\0\0\0\0\x01"
                             "!"
                             "\x88\x00"
                             "late";
  for (size_t step = 1; step < sizeof WIRE; step++) {
    lap_websocket socket = {0};
    lap_text messages = {0}, replies = {0};
    for (size_t at = 0; at < sizeof WIRE - 1; at += step)
      assert_true(lap_websocket_take(&socket,
                                     (lap_str){WIRE + at, LAP_MIN(step, sizeof WIRE - 1 - at)}, 5,
                                     &messages, &replies, &(lap_error){0}));
    assert_true(lap_str_equal(lap_text_view(&messages), LAP_STR("hello\0\0!\0")));
    assert_true(socket.is_closed);
    assert_int_equal(replies.size, 7);
    assert_int_equal(replies.data[6] ^ replies.data[2], '?');
    lap_text_free(&messages);
    lap_text_free(&replies);
  }
}

TEST(no_stream_gets_more_than_the_limit_into_one_message) {
  enum { MOST_BYTES = 40 };
  uint64_t seed = 1;
  for (int round = 0; round < 20000; round++) {
    char wire[200];
    for (size_t i = 0; i < sizeof wire; i++)
      wire[i] = (char)(random_below(&seed, 4) ? random_below(&seed, 11) : random_below(&seed, 256));
    lap_websocket socket = {0};
    lap_text messages = {0}, replies = {0};
    lap_error fault = {0};
    const bool is_taken = lap_websocket_take(&socket, (lap_str){wire, sizeof wire}, MOST_BYTES,
                                             &messages, &replies, &fault);
    assert_int_equal(is_taken, !lap_error_is_set(&fault));
    for (size_t at = 0; at < messages.size; at += strlen(messages.data + at) + 1)
      assert_true(strlen(messages.data + at) <= MOST_BYTES);
    lap_text_free(&messages);
    lap_text_free(&replies);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fragments_and_pings_may_come_in_pieces_of_any_size),
      cmocka_unit_test(no_stream_gets_more_than_the_limit_into_one_message)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
