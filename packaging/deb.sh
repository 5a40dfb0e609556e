#!/bin/sh
# Packs a built program and the CPU runtime into a .deb: deb.sh PROGRAM FOLDER
set -eu
program=$1
here=$(dirname "$0")
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

# A cache of its own gives the pinned CPU runtime, whatever this user has installed.
XDG_CACHE_HOME="$root/cache" "$program" doctor --install cpu >/dev/null
runtime=$(echo "$root"/cache/polysign/onnxruntime-*-cpu/onnxruntime)
install -Dm644 -t "$root/usr/lib/polysign" "$runtime"/capi/libonnxruntime.so.*
install -Dm644 -t "$root/usr/share/doc/polysign/onnxruntime" "$runtime/LICENSE" "$runtime/ThirdPartyNotices.txt"
rm -r "$root/cache"

install -Ds "$program" "$root/usr/bin/polysign"
install -Dm644 -t "$root/usr/share/applications" "$here/polysign.desktop"
install -Dm644 -t "$root/usr/lib/systemd/user" "$here/polysign-kiosk.service"
install -Dm644 -t "$root/usr/share/icons/hicolor/256x256/apps" "$here/../assets/polysign.png"
cat "$here/../NOTICE" "$here/../LICENSE" "$here"/../assets/fonts/*.txt | install -Dm644 /dev/stdin "$root/usr/share/doc/polysign/copyright"
"$program" manual | gzip -9n | install -Dm644 /dev/stdin "$root/usr/share/man/man1/polysign.1.gz"
for place in bash:bash-completion/completions/polysign zsh:zsh/vendor-completions/_polysign fish:fish/vendor_completions.d/polysign.fish; do
    "$program" manual --completions "${place%%:*}" | install -Dm644 /dev/stdin "$root/usr/share/${place#*:}"
done

install -Dm644 /dev/stdin "$root/DEBIAN/control" <<CONTROL
Package: polysign
Version: $("$program" --version | cut -d' ' -f2)
Architecture: $(dpkg --print-architecture)
Maintainer: The Polysign maintainers
Section: video
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libstdc++6, ffmpeg, libgl1, libegl1, libxkbcommon-x11-0, libxcursor1, libxi6, libxrandr2, libx11-xcb1, libasound2, espeak-ng
Recommends: xdg-desktop-portal | zenity
Description: Live sign language captions, on your own machine
 Captions American Sign Language from a camera or a recording, in English,
 Hindi or German. Its models are for non-commercial use only.
CONTROL
dpkg-deb --root-owner-group -Zzstd --build "$root" "$2"
