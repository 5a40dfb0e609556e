#!/bin/sh
# Cross-builds an ffmpeg.exe that only decodes, from Debian's source: ffmpeg-windows.sh FOLDER
# It has no GPL part and needs no DLL. Its licence and source are left beside it, since the LGPL asks for both.
set -eu
mkdir -p "$1/apt/lists/partial"
cd "$1"

# Lists of its own, so that the system needs no deb-src line.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' | sort -u >apt/sources.list
for task in update 'source --download-only ffmpeg'; do
    # shellcheck disable=SC2086
    apt-get -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" $task
done
mkdir -p source
tar -xf ffmpeg_*.orig.tar.xz -C source --strip-components=1
cd source

# The containers and filters are those that pipeline/src/source and pipeline/src/audio name.
video=h264,hevc,vp8,vp9,mpeg1video,mpeg2video,mpeg4,msmpeg4v2,msmpeg4v3,h263,flv,wmv1,wmv2,wmv3,vc1,theora
video=$video,mjpeg,prores,dnxhd,dvvideo,rawvideo,gif,bmp
sound='aac,aac_latm,mp2float,mp3float,opus,vorbis,flac,alac,ac3,eac3,wmav2,amrnb,amrwb,wavpack,pcm_*'
containers=mov,matroska,avi,mpegts,mpegps,mpegvideo,m4v,flv,ogg,asf,mxf,dv,nut,ivf,gif,yuv4mpegpipe,h264,hevc,mjpeg
containers=$containers,wav,mp3,flac,aac,aiff,caf,w64,amr,au,ac3,eac3,wv
# shellcheck disable=SC2086
./configure --cross-prefix=x86_64-w64-mingw32- --target-os=mingw32 --arch=x86_64 --extra-ldflags=-static \
    --disable-everything --disable-autodetect --enable-w32threads --disable-network --disable-doc --disable-debug \
    --disable-ffprobe --disable-ffplay --enable-protocol=file,pipe --enable-indev=gdigrab \
    --enable-demuxer=$containers --enable-decoder="$video,$sound" \
    --enable-parser='h26*,hevc,vp*,mpeg*,vc1,mjpeg,dnxhd,gif,bmp,aac*,ac3,opus,vorbis,flac' \
    --enable-filter=yadif,scale,setsar,format,settb,showinfo,crop,null,transpose,hflip,vflip,rotate,aresample \
    --enable-encoder=rawvideo,pcm_f32le --enable-muxer=rawvideo,pcm_f32le ${FFMPEG_OPTIONS:-} >configure.log
make -s -j"${JOBS:-$(nproc)}" ffmpeg.exe
cp ffmpeg.exe COPYING.LGPLv2.1 ..
