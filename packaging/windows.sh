#!/bin/sh
# Packs a program built for Windows with all that it needs into a zip file: windows.sh PROGRAM FOLDER
# What it fetches and builds stays in FOLDER/windows, for the next time.
set -eu
program=$1
here=$(cd "$(dirname "$0")" && pwd)
work=$(cd "$2" && pwd)/windows
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$here/../Cargo.toml")
runtime=$(sed -n 's/^pub const RUNTIME_VERSION: &str = "\(.*\)";/\1/p' "$here/../pipeline/src/inference/install.rs")
root=$work/Polysign

[ -f "$work/ffmpeg/ffmpeg.exe" ] || "$here/ffmpeg-windows.sh" "$work/ffmpeg"
# Only the C library is used, so any Python's wheel serves.
rm -rf "$root" "$work/wheels"
python3 -m pip install --quiet --no-compile --no-deps --only-binary=:all: --platform win_amd64 --python-version 3.12 \
    --target "$work/wheels" "onnxruntime==$runtime"
# That needs Microsoft's C++ runtime, which Windows does not include.
[ -d "$work/vc" ] || CONDA_PKGS_DIRS="$work/conda" micromamba create --quiet --yes --no-deps --platform win-64 \
    --channel conda-forge --prefix "$work/vc" vc14_runtime

install -D "$program" "$root/polysign.exe"
x86_64-w64-mingw32-strip "$root/polysign.exe"
install -t "$root" "$work/ffmpeg/ffmpeg.exe" "$work/wheels/onnxruntime/capi/onnxruntime.dll"
for library in msvcp140 msvcp140_1 vcruntime140 vcruntime140_1; do
    install -t "$root" "$work/vc/$library.dll"
done
install -Dm644 -t "$root/licences" "$here/../LICENSE" "$here/../NOTICE" "$here"/../assets/fonts/*.txt
install -Dm644 -t "$root/licences/onnxruntime" "$work/wheels/onnxruntime/LICENSE" "$work/wheels/onnxruntime/ThirdPartyNotices.txt"
install -Dm644 -t "$root/licences/ffmpeg" "$work/ffmpeg/COPYING.LGPLv2.1" "$work"/ffmpeg/ffmpeg_*.orig.tar.xz "$here/ffmpeg-windows.sh"
find "$work/conda" -path '*/info/licenses/*' -exec install -Dm644 -t "$root/licences/visual-c++" {} +
sed 's/$/\r/' "$here/windows-readme.txt" >"$root/README.txt"

zip=$work/../polysign-$version-windows-x86_64.zip
rm -f "$zip"
cd "$work" && zip -qr "$zip" Polysign
