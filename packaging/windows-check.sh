#!/bin/sh
# Unpacks the Windows package, and captions a video with it under Wine: windows-check.sh ZIP VIDEO
set -eu
folder=$(mktemp -d)
export WINEPREFIX="${WINEPREFIX:-$folder/wine}" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
trap 'wineserver --kill || true; rm -rf "$folder"' EXIT
unzip -q "$1" -d "$folder"
cp "$2" "$folder/Polysign/my clip é.mp4"
cd "$folder/Polysign"

# Rust's standard library takes random numbers from a DLL that Windows 10 has and Wine 8 lacks.
[ -d "$WINEPREFIX" ] || wineboot --init
missing=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -f "$missing" ] || x86_64-w64-mingw32-gcc -shared -o "$missing" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
C

export LC_ALL=C.UTF-8
wine polysign.exe doctor
wine polysign.exe translate 'my clip é.mp4' --out captions.srt
grep -A2 -e '-->' captions.srt
