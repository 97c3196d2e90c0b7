// The peer: a simdjson On-Demand program that only totals a trace's spans by name.
// It takes B and E events in file order, and reads times through doubles, which both favour it.
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {
struct Total {
  int64_t count = 0, sum_ns = 0, min_ns = INT64_MAX, max_ns = 0;
};

void add(Total &total, double duration_us) {
  const int64_t duration_ns = std::llround(duration_us * 1000);
  total.count++;
  total.sum_ns += duration_ns;
  total.min_ns = std::min(total.min_ns, duration_ns);
  total.max_ns = std::max(total.max_ns, duration_ns);
}

struct Begin {
  Total *total;
  double time_us;
};
} // namespace

int main(int argc, char **argv) try {
  if (argc != 2) return 2;
  const simdjson::padded_string text = simdjson::padded_string::load(argv[1]);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(text);
  std::unordered_map<std::string_view, Total> totals;
  std::unordered_map<int64_t, std::vector<Begin>> open_by_thread;
  for (simdjson::ondemand::object event : document["traceEvents"]) {
    std::string_view name, phase;
    double time_us = 0, duration_us = -1;
    int64_t process = 0, thread = 0;
    for (simdjson::ondemand::field field : event) {
      const simdjson::ondemand::raw_json_string key = field.key();
      if (key == "name")
        name = field.value();
      else if (key == "ph")
        phase = field.value();
      else if (key == "ts")
        time_us = field.value();
      else if (key == "dur")
        duration_us = field.value();
      else if (key == "pid")
        process = field.value();
      else if (key == "tid")
        thread = field.value();
    }
    if (phase == "X" && duration_us >= 0) {
      add(totals[name], duration_us);
    } else if (phase == "B") {
      open_by_thread[process << 32 | thread].push_back({&totals[name], time_us});
    } else if (phase == "E") {
      std::vector<Begin> &open = open_by_thread[process << 32 | thread];
      if (open.empty()) continue;
      add(*open.back().total, time_us - open.back().time_us);
      open.pop_back();
    }
  }
  for (const auto &[name, total] : totals)
    if (total.count)
      std::printf("%.*s\t%ld\t%ld\t%ld\t%ld\n", static_cast<int>(name.size()), name.data(),
                  total.count, total.sum_ns, total.min_ns, total.max_ns);
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
