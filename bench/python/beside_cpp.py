"""Times the Python module beside C++ and NumPy. Its argument is the program kiln_python_bench."""

import ctypes
import subprocess
import sys
import timeit
from collections.abc import Callable

import numpy as np

import kiln


def fastest(work: Callable[[], object], calls: int = 1) -> float:
    return min(timeit.repeat(work, number=calls, repeat=15)) / calls


def print_calls(cpp: dict[str, float]) -> None:
    mesh = kiln.box()
    calls: dict[str, Callable[[], object]] = {
        "transform": lambda: mesh.transform(translate=(0, 1, 0)), "box": kiln.box,
        "fuse": lambda: mesh.fuse(group="0-3", distance=0.1)}
    for name, call in calls.items():
        own, step, direct = 1e6 * fastest(call, 2000), 1e6 * cpp[name], 1e6 * cpp[name + "_direct"]
        print(f"| `{name}` on a cube | {own:.1f} µs | The step, {step:.1f}; the function, "
              f"{direct:.1f} | {own - step:+.1f} µs; {own - direct:+.1f} | +5 µs |")


def reuse_memory(reuses: bool) -> None:
    """New pages cost as much as filling them, so both sides must get them, or neither."""
    trim_threshold, mmap_threshold = -1, -3  # From glibc's malloc.h.
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 1 << 30 if reuses else 0)
    libc.mallopt(mmap_threshold, 32 << 20 if reuses else 1 << 20)
    libc.malloc_trim(0)


def print_arrays() -> None:
    points, indices, _ = kiln.torus(rows=1000, columns=1000).to_arrays()
    for bits, reuses in ((32, False), (64, False), (32, True), (64, True)):
        reuse_memory(reuses)
        given = points.astype(f"float{bits}"), indices.astype(f"int{bits}").reshape(-1, 4)
        own = fastest(lambda: kiln.Detail.from_arrays(*given).to_arrays())
        copy = fastest(lambda: [each.copy() for each in given])
        print(f"| A million quads in and out, {bits} bits, {'used' if reuses else 'new'} memory | "
              f"{1e3 * own:.1f} ms | One copy, {1e3 * copy:.1f} | {own / copy:.1f}× | 3× |")


def print_rays(cpp: dict[str, float]) -> None:
    rays = kiln.Raycaster(kiln.torus(rows=224, columns=224))
    aims = kiln.torus(rows=700, columns=700).points["P"]
    origins = np.tile(np.array([0, 1, 0], np.float32), (len(aims), 1))
    directions, places = aims - origins, np.float32(1.01) * aims[:50_000]
    queries: dict[str, Callable[[], object]] = {
        "first_hit": lambda: rays.first_hit(origins, directions),
        "any_hit": lambda: rays.any_hit(origins, directions),
        "closest_point": lambda: rays.closest_point(places)}
    for name, query in queries.items():
        own = fastest(query)
        print(f"| A batch of `{name}` | {1e3 * own:.1f} ms | C++, {1e3 * cpp[name]:.1f} | "
              f"{cpp[name] / own:.2f} of its speed | 0.9 |")


def main() -> None:
    for threads in (1, 2):
        output = subprocess.check_output([sys.argv[1], str(threads)], text=True)
        cpp = {name: float(seconds) for name, seconds in map(str.split, output.splitlines())}
        print(f"\n| Threads: {threads} | Python | Beside | Result | Target |")
        print("|---|--:|---|--:|--:|")
        if threads == 2:  # A limit has a cost of its own for each call, and these use one thread.
            print_calls(cpp)
        with kiln.threads(threads):
            print_arrays()
            print_rays(cpp)


main()
