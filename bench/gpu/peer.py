"""The peers on a CUDA device: a plain copy, and count and sum by torch.bincount.

Usage: peer.py ROWS. The rows are those of spans.c. Prints the copy's bytes a nanosecond, and then
for each case the median milliseconds and a checksum; or nothing, without PyTorch or a device.
"""

import statistics
import sys
from collections.abc import Callable

try:
    import torch
except ImportError:
    sys.exit()


def median_ms(work: Callable[[], object]) -> float:
    times_ms = []
    for _ in range(11):
        begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        begin.record()
        work()
        end.record()
        end.synchronize()
        times_ms.append(begin.elapsed_time(end))
    return statistics.median(times_ms)


def print_case(keys: torch.Tensor, durations_ns: torch.Tensor, key_count: int) -> None:
    # Sums in 32-bit floats are not exact, but they are PyTorch's fastest, and so the ones to beat.
    weights = durations_ns.float()
    types = (torch.uint8, torch.int16, torch.int32)
    narrowest = next(each for each in types if key_count - 1 <= torch.iinfo(each).max)
    times_ms = []
    for narrow in (keys.to(narrowest), keys.int()):
        times_ms.append(
            median_ms(
                lambda narrow=narrow: (
                    torch.bincount(narrow, minlength=key_count),
                    torch.bincount(narrow, weights, minlength=key_count),
                )
            )
        )
    print(min(times_ms), int(((keys % 7 + 1) * (durations_ns + 1)).sum()))


def main(row_count: int) -> None:
    mixed = (torch.arange(row_count, device="cuda") * 1103515245 + 12345) % 2147483647
    random = mixed * mixed % 2147483629 * (mixed + 7) % 2147483587
    print(2 * 8 * row_count / 1e6 / median_ms(lambda: mixed.copy_(random)))
    durations_ns = ((1 << 22) + random % 4194301) >> random % 17
    cases = ((64, 0), (4096, 0), (64, 9), (4096, 9), (1000000, 0), (1000000, 9))
    for key_count, hot_tenths in cases:
        keys = torch.where(random % 10 < hot_tenths, 7, random // 10 % key_count)
        print_case(keys, durations_ns, key_count)


if torch.cuda.is_available():
    main(int(sys.argv[1]))
