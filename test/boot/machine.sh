#!/usr/bin/env bash
# Usage: machine.sh IMAGE HOME ADDRESS GATEWAY. Starts a machine: the image under an overlay in HOME, in namespaces and
# cgroups of its own, with systemd as its first process. It waits until it is given an eth0.
set -euo pipefail
image=$1 home=$2 address=$3 gateway=$4

if (($$ != 1)); then
  for group in $BOOT_CGROUPS; do
    own=$group/$(basename "$home")
    mkdir -p "$own"
    [[ ! -e $own/cpuset.mems ]] || cp "$group"/cpuset.{cpus,mems} "$own/"
    echo $$ >"$own/cgroup.procs"
  done
  exec unshare --net --mount --pid --uts --ipc --cgroup --kill-child bash "$0" "$@"
fi

until ip link show eth0 &>/dev/null; do sleep 0.1; done
ip link set lo up
ip address add "$address/24" dev eth0
ip link set eth0 up
ip route add default via "$gateway"
echo 1 >/proc/sys/net/ipv4/ip_forward

mkdir "$home"/{root,work}
mount -t overlay overlay -o "lowerdir=$image,upperdir=$home/upper,workdir=$home/work" "$home/root"
cd "$home/root"
# containerd's overlays cannot lie on an overlay.
for name in containerd kubelet; do mkdir -p "$home/$name" "var/lib/$name" && mount --bind "$home/$name" "var/lib/$name"; done
mount -t tmpfs -o mode=755 none run

mount -t tmpfs -o mode=755 none dev
for name in null zero full random urandom tty; do cp -a "/dev/$name" dev/; done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s null dev/console
ln -s null dev/kmsg # the kubelet must be able to open it

# All that the kernel shares with the host is read-only: /sys, and /proc/sys but for net.
mount -t proc proc proc
mount --bind proc/sys/net proc/sys/net
mount --rbind proc/sys proc/sys
mount -o remount,bind,ro proc/sys
# The kubelet stops unless it reads these values or can write them, so plain files lie over them.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1; do
  copy=$home/$(basename "${setting%=*}")
  echo "${setting#*=}" >"$copy"
  mount --bind "$copy" "proc/sys/${setting%=*}"
done

mount -t sysfs -o ro sysfs sys
if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  mount -t cgroup2 cgroup2 sys/fs/cgroup
else
  mount -t tmpfs -o mode=755 none sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    folder=sys/fs/cgroup/${controllers#name=}
    case $controllers in
      '') ;;
      name=*) mkdir "$folder" && mount -t cgroup -o "none,$controllers" cgroup "$folder" ;;
      *) mkdir "$folder" && mount -t cgroup -o "$controllers" cgroup "$folder" ;;
    esac
  done </proc/self/cgroup
  mount -o remount,ro sys/fs/cgroup
fi

mkdir -p .old
pivot_root . .old
hash -r
umount -l /.old
mount --make-rshared /
exec env -i container=other /usr/bin/setpriv --bounding-set -sys_time,-sys_module,-sys_rawio,-syslog /lib/systemd/systemd
