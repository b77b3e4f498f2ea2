"""The backend for a gallery on a PostgreSQL server."""

import math

from sqlalchemy import Connection, ExceptionContext, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.gallery.errors import GalleryError, GalleryUnavailableError
from eigenblock.core.gallery.timeouts import get_timeout_seconds
lazy from eigenblock.core.gallery.backends.postgres_connection import ResponseTimeoutError, TimeoutConnection

NETWORK_TIMEOUT_SECONDS = 3
# Without this limit, a station that loses power during a transaction would hold the write lock for hours.
IDLE_TRANSACTION_TIMEOUT_SECONDS = 20
WRITE_LOCK_KEY = int.from_bytes(b"eigenblk")
# SQLSTATE prefixes: connection exception, operator intervention, lock timeout, idle transaction timeout.
TRANSIENT_SQLSTATES = ("08", "57", "55P03", "25P03")
# Does not quote the URL, which may contain a password at a position that the parser did not expect.
MALFORMED_URL_MESSAGE = "A gallery is a file or postgresql://USER:PASSWORD@HOST:PORT/DATABASE."


class PostgresBackend:
    def __init__(self, location: str) -> None:
        try:
            url = make_url(location)
        except ArgumentError, ValueError:
            raise GalleryError(MALFORMED_URL_MESSAGE) from None
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise GalleryError(MALFORMED_URL_MESSAGE)
        if location.count("@") > 1:
            raise GalleryError("In a gallery URL, write an @ in the user name or password as %40.")
        self.label = redact_credentials(url.set(drivername="postgresql", query={}).render_as_string(hide_password=True))
        timeouts = {
            "connect_timeout": NETWORK_TIMEOUT_SECONDS,
            "tcp_user_timeout": 1000 * NETWORK_TIMEOUT_SECONDS,
            "keepalives_idle": NETWORK_TIMEOUT_SECONDS,
            "keepalives_interval": 1,
            "keepalives_count": NETWORK_TIMEOUT_SECONDS,
        }
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                connect_args={key: value for key, value in timeouts.items() if key not in url.query},
                client_encoding="utf8",
                pool_pre_ping=True,
                hide_parameters=True,
            )
        except ImportError:
            raise GalleryError("A gallery on PostgreSQL needs: pip install 'eigenblock[postgres]'") from None
        except ArgumentError:
            raise GalleryError(MALFORMED_URL_MESSAGE) from None
        event.listen(self.engine, "do_connect", lambda _, __, args, kwargs: TimeoutConnection.connect(*args, **kwargs))
        event.listen(self.engine, "handle_error", _skip_reconnect_after_timeout)

    def is_missing(self) -> bool:
        return False

    def prepare_storage(self) -> None:
        pass

    def is_empty(self) -> bool:
        return True

    def begin_transaction(self, connection: Connection, is_write: bool) -> None:
        if is_write:
            connection.exec_driver_sql(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                f"SET LOCAL lock_timeout = {math.ceil(1000 * get_timeout_seconds())};"
                f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_TIMEOUT_SECONDS}s';"
                f"SELECT pg_advisory_xact_lock({WRITE_LOCK_KEY})"
            )
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def translate_error(self, error: DBAPIError) -> GalleryError:
        cause = str(error.orig).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        sqlstate = getattr(error.orig, "sqlstate", None)  # None if the server did not respond
        if sqlstate is None or sqlstate.startswith(TRANSIENT_SQLSTATES):
            return GalleryUnavailableError(f"Cannot reach the gallery {self.label}: {cause}")
        return GalleryError(f"Cannot use the gallery {self.label}: {cause}")


def _skip_reconnect_after_timeout(context: ExceptionContext) -> None:
    """The pool reconnects after a failed ping, which would wait for an unresponsive server a second time."""
    if context.is_pre_ping and isinstance(context.original_exception, ResponseTimeoutError):
        context.is_disconnect = False
