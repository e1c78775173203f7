#!/bin/sh
# Runs a program on two ranks, each in a network namespace of its own, joined by one veth pair and
# by nothing else. The bytes that the second rank sent over it go to the file bytes_sent.
set -e
PATH=$PATH:/usr/sbin:/sbin
case $1 in
--inside)
    shift
    ;;
10.77.0.2) # in place of ssh, for the launcher's daemon
    shift
    exec nsenter --target "$SECOND_HOST" --net --uts sh -c "$*"
    ;;
*)
    [ "$(id -u)" = 0 ] || as_user=--map-root-user
    exec unshare $as_user --net "$0" --inside "$@"
    ;;
esac

unshare --net --uts sleep 120 >/dev/null 2>&1 &
export SECOND_HOST=$!
trap 'kill $SECOND_HOST' EXIT
while [ "$(readlink /proc/$SECOND_HOST/ns/net)" = "$(readlink /proc/$$/ns/net)" ]; do sleep 0.01; done
ip link add near type veth peer name far netns $SECOND_HOST
ip address add 10.77.0.1/24 dev near
ip link set near up
ip link set lo up
"$0" 10.77.0.2 'hostname second
    ip address add 10.77.0.2/24 dev far && ip link set far up && ip link set lo up'

"$(command -v mpiexec.openmpi || echo mpiexec)" --allow-run-as-root --bind-to none \
    --mca plm_rsh_agent "$0" --mca btl self,tcp --mca btl_tcp_if_include 10.77.0.0/24 \
    --mca oob_tcp_if_include 10.77.0.0/24 --mca mpi_yield_when_idle 1 \
    --host 10.77.0.1,10.77.0.2 -n 2 "$@"
awk '$1 == "near:" { print $2 }' /proc/net/dev > bytes_sent
