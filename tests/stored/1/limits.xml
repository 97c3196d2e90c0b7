<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gpulap" tests="4" failures="2" errors="0" time="0">
  <testsuite name="gpulap check" tests="4" failures="2" errors="0" time="0">
    <testcase classname="page.jsonl" name="frames over budget" time="0"><failure type="over_limit" message="20% is over the limit of 5%">20% is over the limit of 5%</failure></testcase>
    <testcase classname="page.jsonl" name="p50 of frame time" time="0"><system-out>203.5 ms is within 250 ms</system-out></testcase>
    <testcase classname="page.jsonl" name="mean of GPU stars" time="0"><system-out>76.36 ms is within 100 ms</system-out></testcase>
    <testcase classname="page.jsonl" name="max of GPU tonemap" time="0"><failure type="over_limit" message="55.325 ms is over the limit of 1 ms">55.325 ms is over the limit of 1 ms</failure></testcase>
    <system-err>The adapter is a software one, so these are not a real GPU&#39;s times.
The times of dispatches that share a pass are estimates, from split frames.
</system-err>
  </testsuite>
</testsuites>
