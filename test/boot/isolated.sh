#!/usr/bin/env bash
# Runs a command in a network with no link to the outside, with its own mounts and processes, and with new cgroups
# below the caller's for the machines. When the command ends, all of that goes.
set -euo pipefail
((EUID == 0)) || { echo 'The boot suite starts systemd and containerd in namespaces, which takes root.' >&2 && exit 1; }
export PATH=$PATH:/usr/sbin:/sbin

groups=()
while IFS=: read -r _ controllers path; do
  folder=/sys/fs/cgroup/${controllers#name=}
  [[ ! -e $folder/cgroup.procs ]] || groups+=("${folder%/}${path%/}/boot-test-$$")
done </proc/self/cgroup

remove_groups() {
  # A cgroup is busy until the kernel has ended its last process.
  for _ in {1..100}; do
    find "${groups[@]}" -depth -type d -delete 2>/dev/null || true
    ls -d "${groups[@]}" 2>/dev/null | grep -q . || break
    sleep 0.2
  done
}
trap remove_groups EXIT
for group in "${groups[@]}"; do
  mkdir -p "$group"
  [[ ! -e $group/cpuset.mems ]] || cp "$group"/../cpuset.{cpus,mems} "$group/"
done
BOOT_CGROUPS=${groups[*]} unshare --net --mount --pid --ipc --mount-proc --kill-child "$@"
