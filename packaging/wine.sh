#!/usr/bin/env bash
# Try promview for Windows on Debian 12, under Wine. The first run sets everything up.
#
#   packaging/wine.sh test [pytest's arguments]
#   packaging/wine.sh bundle      build the app and its installer into dist/windows
#   packaging/wine.sh check       install that, do the main job with it, and uninstall it
#   packaging/wine.sh python [arguments]
#
# It needs micromamba on the PATH, and root if Wine is missing. Windows' Python and its packages
# go into PROMVIEW_WINE, or build/wine.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$(realpath -m "${PROMVIEW_WINE:-build/wine}")
python=$home/python

export WINEPREFIX=$home/prefix WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
# Wine 8's own C library lacks functions that numpy needs. Its .NET and browser are not wanted.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe="
# Wine hides Qt's variables unless they have this prefix, and cannot run Qt's usual platform.
export KMP_AFFINITY=disabled WINEQT_QPA_PLATFORM=offscreen

as_windows() { echo "Z:${1//\//\\}"; }

# Python cannot start on a terminal or a file that Wine hands it, only on pipes.
run() { : | wine "$@" 2>&1 | cat; }

set_up_wine() {
  if ! hash wine makensis x86_64-w64-mingw32-ld 2>/dev/null; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends wine wine64 nsis binutils-mingw-w64-x86-64
  fi
  local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -f "$library" ] && return
  mkdir -p "$home"
  run wineboot --init
  run winecfg -v win10
  # Rust's random numbers come from a library that Wine 8 lacks, so one forwards to the older call.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/forward.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$library" "$home/forward.def"
}

set_up_python() {
  local wanted
  wanted=$(cat pyproject.toml packaging/locked.txt | sha256sum)
  [ "$(cat "$home/installed" 2>/dev/null)" = "$wanted" ] && return
  [ -f "$python/python.exe" ] ||
    micromamba create -q -y -p "$python" --platform win-64 -c conda-forge python=3.11
  # The app, unlike Python, takes its C library from the system.
  install "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32"
  # Linux's pip would choose dependencies for Linux.
  [ -x "$home/uv/bin/uv" ] || python3 -m pip install --quiet --target "$home/uv" uv
  # Later versions of Qt need a library of Windows 10 that Wine 8 lacks.
  sed -E 's/^(pyside6-essentials|shiboken6)==.*/\1==6.8.3/' packaging/locked.txt >"$home/locked.txt"
  "$home/uv/bin/uv" pip install --quiet --python-platform windows --python-version 3.11 \
    --target "$python/Lib/site-packages" --constraint "$home/locked.txt" \
    --requirement pyproject.toml --extra test --extra bundle pip
  echo "$wanted" >"$home/installed"
}

set_up_wine
set_up_python
# A file, not PYTHONPATH, so that a test can put the installed wheel before the checkout.
as_windows "$PWD" >"$python/Lib/site-packages/promview.pth"
unset PYTHONPATH PYTHONDONTWRITEBYTECODE  # or each child would compile torch again
windows_python() { WINEPATH=$(as_windows "$python/Library/bin") run "$python/python.exe" "$@"; }

case ${1:-} in
  test) windows_python -m pytest -p no:cacheprovider "${@:2}" ;;
  python) windows_python "${@:2}" ;;
  bundle)
    windows_python packaging/bundle/build.py --no-archive --into dist/windows
    # Wine without its 32-bit half cannot run the usual, 32-bit installer.
    python3 packaging/bundle/installer.py dist/windows "-XTarget amd64-unicode" "${@:2}"
    ;;
  check) windows_python packaging/bundle/check_installer.py dist/windows ;;
  *) sed -n '2,10s/^# \?//p' "$0" && exit 2 ;;
esac
