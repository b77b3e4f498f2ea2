#!/bin/sh
# Run a command with EIGENBLOCK_TEST_POSTGRES set to the URL of a temporary PostgreSQL server on loopback.
#
#     scripts/with_postgres.sh python -m pytest
#
# Needs Debian's package: apt-get install postgresql
set -eu

bin_directory=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
if [ ! -x "$bin_directory/initdb" ]; then
    echo "PostgreSQL is not installed: apt-get install postgresql" >&2
    exit 2
fi

work_directory=$(mktemp -d)

# The server refuses to run as root.
run_as_server_user() (
    cd "$work_directory"
    if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "$@"; else "$@"; fi
)

remove_server() {
    run_as_server_user "$bin_directory/pg_ctl" stop -D data -m immediate >/dev/null 2>&1 || true
    rm -rf "$work_directory"
}
trap remove_server EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
echo "$password" >"$work_directory/password"
if [ "$(id -u)" = 0 ]; then chown -R postgres "$work_directory"; fi

run_as_server_user "$bin_directory/initdb" -D data -U eigenblock --pwfile password \
    -A scram-sha-256 -E UTF8 --no-locale --no-sync >/dev/null
run_as_server_user "$bin_directory/pg_ctl" start -D data -l log -w \
    -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off" >/dev/null ||
    { cat "$work_directory/log" >&2; exit 2; }

EIGENBLOCK_TEST_POSTGRES="postgresql://eigenblock:$password@127.0.0.1:$port/postgres" "$@"
