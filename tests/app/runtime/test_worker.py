import threading

from support.waiting import TIMEOUT_SECONDS

from eigenblock.app.runtime.worker import Worker
from eigenblock.core.errors import EigenblockError


def test_jobs_run_in_order_with_callbacks_on_gui_thread(process_events_until):
    def raise_error():
        raise EigenblockError("Rejected.")

    worker, received = Worker(), []
    worker.submit_job(raise_error, on_error=received.append)
    worker.submit_job(
        threading.current_thread, lambda thread: received.extend([thread.name, threading.current_thread()])
    )
    process_events_until(lambda: len(received) == 3)
    assert received == ["Rejected.", "worker", threading.main_thread()]


def test_shutdown_finishes_queued_jobs_and_ignores_later_ones():
    worker, resume_event, completed = Worker(shutdown_timeout_seconds=TIMEOUT_SECONDS), threading.Event(), []
    worker.submit_job(resume_event.wait)
    worker.submit_job(lambda: completed.append("before"))
    threading.Timer(0.05, resume_event.set).start()
    worker.shut_down()
    worker.submit_job(lambda: completed.append("after"))
    assert completed == ["before"]
