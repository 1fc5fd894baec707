#!/usr/bin/env bash
# Prove the Linux app in a minimal Debian with no Python and no network. Run it as root, with
# Xvfb, xdotool, desktop-file-utils and ImageMagick on the host:
#
#   debootstrap --variant=minbase bookworm ROOT
#   packaging/bundle/check_clean_root.sh ROOT
#
# It leaves a picture of the practice survey's window in ROOT/demo.png.
set -euo pipefail
root=$(realpath "$1")
checkout=$(realpath "$(dirname "$0")/../..")
if [ "${2:-}" != isolated ]; then
  exec unshare --net --mount xvfb-run -a -s "-screen 0 1366x768x24" "$0" "$root" isolated
fi

rm -rf "$root/opt/promview" "$root/field"
tar -xf "$checkout"/dist/promview-*-linux-*.tar.xz -C "$root/opt"
mkdir -p "$root/tmp/.X11-unix"
for shared in /proc /sys /dev /tmp/.X11-unix; do mount --rbind "$shared" "$root$shared"; done
cp "$XAUTHORITY" "$root/tmp/authority"
app=(chroot "$root" env -i --chdir=/field HOME=/field "DISPLAY=$DISPLAY" XAUTHORITY=/tmp/authority
  ${OMP_NUM_THREADS:+"OMP_NUM_THREADS=$OMP_NUM_THREADS"} /opt/promview/promview)

"$checkout/.venv/bin/python" "$checkout/packaging/check_install.py" "$root/field" "${app[@]}"
chroot "$root" env -i HOME=/field /opt/promview/add-to-menu
desktop-file-validate "$root/field/.local/share/applications/promview.desktop"
"${app[@]}" demo &
timeout 60 xdotool search --sync --name "[Pp]ractice" >/dev/null
sleep 20
import -window root "$root/demo.png"
kill $!
