#!/usr/bin/env bash
# Runs a command in namespaces of its own: a network with nothing but loopback, and mounts that the host never sees.
set -euo pipefail

as_user=()
((EUID == 0)) || as_user=(--user --map-current-user --keep-caps)
export PATH=$PATH:/usr/sbin:/sbin
exec unshare "${as_user[@]}" --net --mount env WIRE_ISOLATED=1 "$@"
