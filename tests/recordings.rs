//! Recordings as phones, calls and broken transfers leave them, and the screen.
//!
//! These run the `ffmpeg` on PATH, and must pass with the oldest and the newest that the manual names. So they make
//! their inputs with options and filters that every version has. The screen needs a build with `x11grab`.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use glam::{UVec2, Vec3};
use polysign_pipeline::{
    landmarks::{Landmarks, joint},
    source::{self, Desktop, Frame, Moment, Screen, Source, SourceError},
};
use tempfile::tempdir;

use crate::support::{DEMO, Run, assert_says, book, ffmpeg, landmarks_of, polysign, words, write_pose};

fn picture(moment: Result<Moment, SourceError>) -> Frame {
    let Moment::Picture(frame) = moment.unwrap() else { panic!("a video gives pictures") };
    frame
}

fn first_picture(video: &Path) -> Frame {
    picture(source::open(video).unwrap().next().unwrap())
}

#[track_caller]
fn assert_colour(frame: &Frame, expected: [u8; 3], tolerance: u8) {
    let rgba = frame.rgba();
    let middle = &rgba[(frame.size.y / 2 * frame.size.x + frame.size.x / 2) as usize * 4..][..3];
    assert!(middle.iter().zip(expected).all(|(ours, true_value)| ours.abs_diff(true_value) <= tolerance), "{middle:?}");
}

/// One stream whose parts are encoded apart, as a call's recorder leaves it.
fn joined(folder: &Path, input: &Path, filters: &[&str]) -> PathBuf {
    let part = |(index, filter)| {
        let options = format!("-vf {filter} -c:v libx264 -crf 12 -preset ultrafast");
        fs::read(ffmpeg("", input, &options, folder.join(format!("{index}.h264")))).unwrap()
    };
    fs::write(folder.join("joined.h264"), filters.iter().enumerate().flat_map(part).collect::<Vec<_>>()).unwrap();
    ffmpeg("-r 25", folder.join("joined.h264"), "-c copy", folder.join("joined.mp4"))
}

#[test]
fn a_picture_that_changes_shape_is_read_throughout() {
    let (folder, Some(book)) = (tempdir().unwrap(), book()) else { return };
    let shapes = ["scale=180:180,pad=320:180:70:0", "scale=360:360,pad=360:640:0:200", "scale=720:720,pad=1280:720"];
    let video = joined(folder.path(), &book, &shapes);
    let mut sizes: Vec<_> = source::open(&video).unwrap().map(|moment| picture(moment).size.to_array()).collect();
    sizes.dedup();
    assert_eq!(sizes, [[320, 180], [360, 640], [1280, 720]]);
    assert_eq!(words(&polysign("translate").arg(&video).json()[0]), ["book"; 3]);
}

#[test]
fn a_pose_file_fits_every_shape_into_its_one_size() {
    let (folder, frame) = (tempdir().unwrap(), landmarks_of(DEMO).remove(0));
    let taller = Landmarks { time: Duration::from_millis(40), size: frame.size * UVec2::new(1, 2), ..frame.clone() };
    let read = landmarks_of(write_pose(folder.path().join("turned.pose"), [frame.clone(), taller]));
    let shoulders = read.iter().map(|frame| frame.body.as_ref().unwrap().points[joint::SHOULDER[0]].with_z(0.0));
    let [before, after] = shoulders.collect::<Vec<_>>()[..] else { panic!("two frames were written") };
    assert_eq!(read[1].size, frame.size);
    assert!(after.distance(before / 2.0 + Vec3::X * frame.size.x as f32 / 4.0) < 0.01);
}

#[test]
fn the_default_video_stream_is_read_whatever_its_place_or_size() {
    let folder = tempdir().unwrap();
    let streams = "color=red:3840x2160:d=0.04[out0];color=lime:64x48:d=0.04[out1];color=blue:96x64:d=0.04[out2]";
    for (name, default, colour) in [("a.mkv", 1, [0, 255, 0]), ("b.mp4", 2, [0, 0, 255]), ("c.mkv", 0, [255, 0, 0])] {
        let options = format!("-map 0 -c:v mpeg4 -disposition:0 0 -disposition:{default} default");
        assert_colour(&first_picture(&ffmpeg("-f lavfi", streams, &options, folder.path().join(name))), colour, 4);
    }
}

#[test]
fn a_cut_file_gives_its_frames_and_then_where_it_broke_off_and_a_whole_one_does_not() {
    let folder = tempdir().unwrap();
    let h264 = "-c:v libx264 -preset ultrafast";
    for (name, options) in [
        ("mpeg4.avi", ""),
        ("mjpeg.avi", "-c:v mjpeg"),
        ("h264.ts", h264),
        ("mpeg2.ts", ""),
        ("camcorder.m2ts", h264),
        ("live.mkv", "-c:v mpeg4 -live 1"),
        ("fragments.mp4", "-c:v mpeg4 -g 100 -movflags frag_keyframe+empty_moov"),
        ("stream.flv", h264),
    ] {
        let video = ffmpeg("-f lavfi", "testsrc2=s=320x240:d=4", options, folder.path().join(name));
        assert_eq!(source::open(&video).unwrap().map(picture).count(), 100, "{name}");
        let bytes = fs::read(&video).unwrap();
        // Also between two frames of an AVI, and between two packets of a transport stream.
        let between = match name {
            "mpeg4.avi" | "mjpeg.avi" => bytes[..bytes.len() / 2].windows(4).rposition(|tag| tag == b"00dc"),
            "mpeg2.ts" => (bytes.len() / 376..bytes.len() / 188)
                .map(|packet| packet * 188)
                .find(|&at| bytes[at + 1..at + 3] == [1, 0]),
            _ => None,
        };
        for length in [Some((bytes.len() * 3 / 5) | 1), between].into_iter().flatten() {
            fs::write(&video, &bytes[..length]).unwrap();
            let mut moments: Vec<_> = source::open(&video).unwrap().collect();
            let error = moments.pop().unwrap().err().unwrap_or_else(|| panic!("{name} seems whole at {length}"));
            let last = picture(moments.pop().unwrap()).time.as_secs_f32();
            assert!((0.2..3.5).contains(&last), "{name}");
            assert_says(&error.to_string(), &format!("it breaks off at {last:.1} s"));
        }
    }
}

#[test]
fn a_broadcast_joined_half_way_and_an_avi_from_a_pipe_are_whole() {
    let folder = tempdir().unwrap();
    let broadcast = ffmpeg("-f lavfi", "testsrc2=d=3", "-c:v libx264 -g 25", folder.path().join("late.ts"));
    let bytes = fs::read(&broadcast).unwrap();
    fs::write(&broadcast, &bytes[bytes.len() / 188 / 6 * 188..]).unwrap();
    let piped = ffmpeg("-f lavfi", "testsrc2=d=2", "-seekable 0", folder.path().join("piped.avi"));
    for video in [broadcast, piped] {
        assert_eq!(source::open(&video).unwrap().map(picture).count(), 50, "{}", video.display());
    }
}

#[test]
fn wide_gamut_and_hdr_show_the_colours_that_ordinary_video_does() {
    let folder = tempdir().unwrap();
    // A skin tone in each form, as ten-bit Y, U and V, with white at 203 cd/m². The zimg library converted it.
    for (index, (tags, yuv)) in [
        (["bt709", "bt709", "bt709"], [581, 435, 622]),
        (["bt2020nc", "bt2020", "bt2020-10"], [588, 443, 578]),
        (["bt2020nc", "bt2020", "arib-std-b67"], [526, 453, 561]),
        (["bt2020nc", "bt2020", "smpte2084"], [463, 483, 537]),
    ]
    .into_iter()
    .enumerate()
    {
        let planes =
            yuv.into_iter().zip([256, 64, 64]).flat_map(|(value, count)| u16::to_le_bytes(value).repeat(count));
        let (raw, [matrix, primaries, transfer]) = (folder.path().join("raw"), tags);
        fs::write(&raw, planes.collect::<Vec<_>>()).unwrap();
        let tagged =
            format!("-vf setparams=colorspace={matrix}:color_primaries={primaries}:color_trc={transfer}:range=tv");
        let tags = format!("-colorspace {matrix} -color_primaries {primaries} -color_trc {transfer}");
        let (before, after) = ("-f rawvideo -pix_fmt yuv420p10le -s 16x16", format!("{tagged} {tags} -c:v ffv1"));
        let frame = first_picture(&ffmpeg(before, &raw, &after, folder.path().join(format!("{index}.mkv"))));
        assert_colour(&frame, [200, 140, 110], 6);
        assert!((frame.brightness() - 0.59).abs() < 0.03, "{transfer}");
    }
}

#[cfg(unix)]
#[test]
fn doctor_finds_fault_with_an_ffmpeg_that_cannot_decode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempdir().unwrap();
    let old = "#!/bin/sh\ncase \"$*\" in *-version) echo 'ffmpeg version 4.2.7';;\n\
               *) echo \"[error] Unrecognized option 'noautoscale'.\" >&2; exit 1;; esac\n";
    fs::write(folder.path().join("ffmpeg"), old).unwrap();
    fs::set_permissions(folder.path().join("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(source::ffmpeg_version().is_ok());
    let report = polysign("doctor").env("PATH", folder.path()).fails().0;
    assert_says(&report, "version 4.2.7 cannot decode a test picture: ffmpeg lacks -noautoscale; install a full build");
}

/// A program that is stopped when the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // SIGKILL would leave the display's socket behind.
        Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().ok();
        self.0.wait().ok();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_region_of_the_screen_is_a_live_source() {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args("-displayfd 1 -screen 0 320x240x24 -noreset -nolisten tcp".split(' '));
    let (mut server, mut number) = (Running(xvfb.stdout(Stdio::piped()).spawn().unwrap()), String::new());
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
    let display = format!(":{}", number.trim());
    // Red bars, 16 pixels wide, cross the blue at every 256th pixel of the screen.
    let folder = tempdir().unwrap();
    let rows = (0..256).flat_map(|y| (0..32).map(move |byte| if y < 16 || byte < 2 { "0xff," } else { "0x00," }));
    let bitmap = format!(
        "#define b_width 256\n#define b_height 256\nstatic char b_bits[] = {{\n{}}};",
        rows.collect::<String>()
    );
    fs::write(folder.path().join("bars"), bitmap).unwrap();
    let mut paint = Command::new("xsetroot");
    paint
        .args(["-display", &display, "-fg", "red", "-bg", "blue", "-bitmap"])
        .arg(folder.path().join("bars"))
        .succeeds();

    let open = |area: &str| Screen::open_on(&Desktop::X11(display.clone()), area.parse().unwrap());
    for (area, size, colour) in [
        ("screen", [320, 240], [0, 0, 255]),
        ("screen:65x41+232+100", [65, 41], [255, 0, 0]),
        ("screen:65x41+100+100", [65, 41], [0, 0, 255]),
    ] {
        let frame = picture(open(area).unwrap().next().unwrap());
        assert_eq!(frame.size.to_array(), size);
        assert_colour(&frame, colour, 4);
    }
    assert_says(&open("screen:200x200+200+0").err().unwrap().to_string(), "outside the screen size 320x240");

    let mut screen = open("screen").unwrap();
    let times: Vec<_> = screen.by_ref().take(5).map(|moment| picture(moment).time).collect();
    assert!(screen.is_live() && times.is_sorted_by(|a, b| a < b) && times[0] < Duration::from_secs(1));
}
