"""The rows of speed.py on indexing, with ImageHash's pHash beside it as the cost of the easy tools."""

import sys
from pathlib import Path

import material
from bench import LARGE, Bench
from measure import INLIER, Meter, cpu_a_photo, index_anew, quickest, row, run, size_on_disk
from PIL import Image

from inlier.engine.api import pictures_in

_PHASH = """
import sys, time, imagehash, pillow_heif, scipy.fftpack
from PIL import Image
pillow_heif.register_heif_opener(decode_threads=1)
began = time.process_time()
for name in sys.argv[1:]:
    imagehash.phash(Image.open(name))
print((time.process_time() - began) / (len(sys.argv) - 1))
"""
_UNTIL_SEARCHABLE = """
import sys
from inlier.engine.api import Control, Library, Stage
control = Control()
with Library(sys.argv[1]) as library:
    stop = lambda progress: progress.stage is Stage.COMPLETING and control.cancel()
    library.index(sys.argv[2], control=control, on_progress=stop)
    assert library.status().photos == int(sys.argv[3])
"""
_BARE_SCAN = """
import os, sys
pending = sys.argv[1:]
while pending:
    for entry in os.scandir(pending.pop()):
        pending.append(entry.path) if entry.is_dir() else entry.stat()
"""
_VECTORS = 1300  # bytes a photo for both networks, as networks.py measures


def of_the_suite(bench: Bench) -> None:
    count = len(bench.photos)
    one, two = (bench.meter.run(*index_anew(bench.small, *bench.suite.folders, "--workers", each)) for each in (1, 2))
    phash = cpu_a_photo(_PHASH, bench.photos) / bench.meter.units[-1]
    row(f"Index a suite photo (pHash: {phash:.2f})", f"{two.cpu / count:.3f}", "0.18", "0.15")
    row("The same, with one worker", f"{one.cpu / count:.3f}", "", "")
    row("Two workers against one, wall time", f"{one.wall / two.wall:.2f}×", "1.7×", "1.9×")
    row("Disk a photo, with both networks' vectors", _disk(bench.small, count), "40 KB", "30 KB")


def of_camera_files(bench: Bench) -> None:
    camera = pictures_in(bench.camera)
    Image.open(camera[0]).save(png := bench.work / "camera.png", compress_level=3)
    meter = Meter(material.copies(bench.work / "camera", 300, camera))
    kinds = [("a camera JPEG", "camera", camera, 300, "0.38", "0.33"), ("a 12 MP PNG", "png", [png], 60, "2.2", "1.5")]
    kinds += [(heic.name, heic.name, [heic], 200, "1.3", "1.0") for heic in bench.heics]
    for name, folder, originals, count, *targets in kinds:
        photos = material.copies(bench.work / folder, count, originals)
        cost = meter.run(*index_anew(bench.scratch, bench.work / folder)).cpu / count
        phash = cpu_a_photo(_PHASH, photos, count=6) / meter.units[-1]
        row(f"Index {name}, camera yardsticks (pHash: {phash:.1f})", f"{cost:.2f}", *targets)
        if originals[0] in bench.heics:
            index_anew(bench.scratch)
            cost = meter.run(sys.executable, "-c", _UNTIL_SEARCHABLE, bench.scratch, bench.work / folder, count).cpu
            row("Of that, until all are searchable", f"{cost / count:.2f}", "0.3", "0.2")
    row("A camera yardstick", f"{1000 * min(meter.units):.0f} to {1000 * max(meter.units):.0f} ms", "", "")


def of_the_large_library(bench: Bench) -> None:
    material.collection(bench.collection, LARGE - len(bench.photos), pictures_in(bench.sources))
    folders = *bench.suite.folders, bench.collection
    few, every = (
        bench.meter.run(*index_anew(bench.scratch, folders[0])),
        bench.meter.run(*index_anew(bench.large, *folders)),
    )
    bench.indexing_cost = every.cpu
    row("Index a photo, at 100,000", f"{every.cpu / LARGE:.3f}", "", "")
    memory = f"{every.memory / 1e6:.0f} against {few.memory / 1e6:.0f} MB"
    row(f"Indexing memory, 100,000 against {len(pictures_in(folders[0])):,}", memory, "within 20%", "flat")
    row("Disk a photo at 100,000, with both networks' vectors", _disk(bench.large, LARGE), "40 KB", "30 KB")
    ours, bare = quickest(*INLIER, "index").wall, quickest(sys.executable, "-c", _BARE_SCAN, *folders).wall
    row("Refresh 100,000, against scandir and stat", f"{ours / bare:.1f}× ({ours:.2f} s)", "3×", "1.5×")


def learning_topics(bench: Bench) -> None:
    learning = bench.meter.run(*INLIER, "topics", "learn")
    measured = f"{learning.cpu / bench.indexing_cost:.2f} ({learning.wall:.0f} s, {learning.memory / 1e6:.0f} MB)"
    row("Learn topics at 100,000, against indexing them", measured, "0.15", "0.1")
    row("List them", f"{run(*INLIER, 'topics', 'list').wall:.1f} s", "", "")


def _disk(library: Path, photos: int) -> str:
    return f"{(size_on_disk(library) / photos + _VECTORS) / 1000:.1f} KB"
