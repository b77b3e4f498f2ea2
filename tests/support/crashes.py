"""Child processes that are killed while they write to a gallery.

Forking the multi-threaded test process can deadlock, and a spawned process takes far longer to start than it runs.
The children are therefore forked from a single-threaded fork server that has imported this module.
"""

import itertools
import multiprocessing
import random
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache

from sqlalchemy import Engine, event

from eigenblock.core.gallery.archive import import_archive
from eigenblock.core.gallery.backends import sqlite
from eigenblock.core.gallery.store import Gallery
from support.future_schema import FUTURE_SCHEMA
from support.gallery import enroll_person

SAMPLE_COUNT = 3  # per person

open_cached_gallery = cache(Gallery)


def get_fork_server_context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    return context


def create_supervisor():
    """Return an executor whose one single-threaded process runs `warm_up_gallery` and `run_killed_writer`."""
    return ProcessPoolExecutor(1, get_fork_server_context())


def warm_up_gallery(location, archive_path):
    """Make each kind of change and empty the gallery, so that later writers inherit the compiled SQL statements."""
    gallery = open_cached_gallery(location)
    enroll_person(gallery, "Warm-up", 0, SAMPLE_COUNT)
    import_archive(gallery, archive_path)
    for person in gallery.people():
        with gallery.change() as transaction:
            transaction.forget(person.id)


def run_killed_writer(location, *arguments):
    """Run `change_until_killed` in a forked child, and return its messages."""
    gallery, messages = open_cached_gallery(location), []
    gallery.close()  # so that the child opens its own connections
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(
        target=change_until_killed, args=(gallery, *arguments, sender)
    )
    with sender:
        process.start()
    with receiver, suppress(EOFError):
        while True:
            messages.append(receiver.recv())
    process.join()
    assert process.exitcode == -signal.SIGALRM
    return messages


def change_until_killed(gallery, archive_path, archived_names, seed, lifetime_seconds, pipe):
    """Make random changes. Before each one, send the names that the gallery will then hold; after it, send None.

    SIGALRM has no handler, so the kernel terminates the process at an arbitrary instruction, as with SIGKILL.
    With an odd `seed`, the timer starts at the first commit, so that a slow machine also reaches the commits.
    Half of those timers are shortened to hit the first millisecond, in which SQLite writes its pages.
    A quarter of them start after that commit instead, so that a slow disk also yields acknowledged changes.
    """

    def start_timer(*_):
        signal.setitimer(signal.ITIMER_REAL, lifetime_seconds / 40 if seed % 4 == 1 else lifetime_seconds)

    rng = random.Random(seed)
    for step in itertools.count():
        ids_by_name = {person.name: person.id for person in gallery.people()}
        if seed % 8 == 7:
            if step == 1:
                start_timer()
        elif step == 0 and seed % 2:
            event.listen(Engine, "commit", start_timer, once=True)
        elif step == 0:
            start_timer()
        actions = ["enroll", "forget", "import"] if ids_by_name else ["enroll"]
        action = "forget" if len(ids_by_name) > 8 else rng.choice(actions)
        if action == "enroll":
            name = f"Subject {seed}.{step}"
            pipe.send({*ids_by_name, name})
            enroll_person(gallery, name, step, SAMPLE_COUNT)
        elif action == "import":
            pipe.send({*ids_by_name, *archived_names})
            import_archive(gallery, archive_path, restore_deleted=True)
        else:
            name = rng.choice(sorted(ids_by_name))
            pipe.send({*ids_by_name} - {name})
            with gallery.change() as transaction:
                transaction.forget(ids_by_name[name])
        pipe.send(None)


def upgrade_until_killed(location, statement_count):
    """Upgrade the gallery to `FUTURE_SCHEMA`, and raise SIGKILL after `statement_count` statements."""
    # A minimal page cache makes SQLite write uncommitted pages to the file, so recovery needs the journal.
    sqlite.PRAGMAS += ("cache_size = 1",)
    counter = itertools.count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def kill_process(*_):
        if next(counter) == statement_count:
            signal.raise_signal(signal.SIGKILL)

    with Gallery(location, schema=FUTURE_SCHEMA).change():
        pass
