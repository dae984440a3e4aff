"""A process that opens a library and takes a share of some batch of work."""

import gc
from contextlib import suppress

from inlier.engine.images.threads import use_one_thread
from inlier.engine.isolation import Server, give_way
from inlier.engine.library import Library
from inlier.engine.one_thread import one_thread


def serve() -> None:
    """The first request is a greeting, with the library's location and the job."""
    give_way()
    use_one_thread()
    server = Server()
    location, job = server.receive()
    with one_thread, Library(location) as library:
        library.warm_up()
        work = job(library)

        def answer(value: object) -> list[object]:
            with suppress(Exception):  # the parent then tries for itself
                return [work(value)]
            return []

        gc.freeze()
        server.send("ready")
        server.run(answer)


if __name__ == "__main__":
    serve()
