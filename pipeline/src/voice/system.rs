//! The programs that the system speaks with. Text goes to them on standard input, and never into a command.

use std::{
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

use super::VoiceError;
use crate::language::Language;

/// espeak-ng's only rate, which the others are asked for too.
pub(super) const RATE: u32 = 22_050;
/// It is under the GPL, so it is run and not linked.
const ESPEAK: &str = "espeak-ng";

const POWERSHELL: &str = "$ErrorActionPreference = 'Stop'; Add-Type -AssemblyName System.Speech; \
    $text = [IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::UTF8).ReadToEnd(); \
    $speaker = New-Object Speech.Synthesis.SpeechSynthesizer; \
    $voice = $speaker.GetInstalledVoices().VoiceInfo | \
        where { $_.Culture.TwoLetterISOLanguageName -eq $env:POLYSIGN_VOICE } | select -First 1; \
    if (-not $voice) { throw 'add a voice for this language in Settings, under Speech' }; \
    $speaker.SelectVoice($voice.Name); \
    $speaker.SetOutputToWaveFile($env:POLYSIGN_WAV, \
        [Speech.AudioFormat.SpeechAudioFormatInfo]::new(22050, 'Sixteen', 'Mono')); \
    $speaker.Speak($text); $speaker.Dispose()";

pub(super) fn has_espeak() -> bool {
    run(Command::new(ESPEAK).arg("--version"), "").is_ok()
}

/// In the IPA, with a space between words.
pub(super) fn phonemes(text: &str, voice: &str) -> Result<String, VoiceError> {
    let lines = run(espeak(voice).args(["-q", "--ipa"]), text)?;
    Ok(String::from_utf8_lossy(&lines).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Samples at [`RATE`].
pub(super) fn speak(text: &str, language: Language) -> Result<Vec<f32>, VoiceError> {
    // Not all of them can write to a pipe. The folder goes when this returns.
    let folder = tempfile::tempdir()?;
    let wav = folder.path().join("line.wav");
    run(&mut speaker(language, &wav), text)?;
    let samples = hound::WavReader::open(wav).and_then(|file| {
        file.into_samples::<i16>().map(|sample| Ok(f32::from(sample?) / f32::from(i16::MAX))).collect()
    });
    samples.map_err(|cause| VoiceError::System(cause.to_string()))
}

fn speaker(language: Language, wav: &Path) -> Command {
    let mut command;
    if cfg!(windows) {
        command = Command::new("powershell");
        command.args(["-NoProfile", "-NonInteractive", "-Command", POWERSHELL]);
        command.env("POLYSIGN_VOICE", language.code()).env("POLYSIGN_WAV", wav);
    } else if cfg!(target_os = "macos") {
        let voice = match language {
            Language::De => "Anna",
            Language::Hi => "Lekha",
            Language::En | Language::Signs => "Samantha",
        };
        command = Command::new("say");
        command.args(["-v", voice, &format!("--data-format=LEI16@{RATE}"), "-f", "-", "-o"]).arg(wav);
    } else {
        command = espeak(language.code());
        command.arg("-w").arg(wav);
    }
    command
}

fn espeak(voice: &str) -> Command {
    let mut command = Command::new(ESPEAK);
    // `-b 1` says that the text is UTF-8.
    command.args(["--stdin", "-b", "1", "-v", voice]);
    command
}

/// `text` is short enough to be written before any output is read.
fn run(command: &mut Command, text: &str) -> Result<Vec<u8>, VoiceError> {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(VoiceError::NoProgram { program: command.get_program().display().to_string() });
        }
        started => started?,
    };
    // If it has stopped reading, its status says why.
    child.stdin.take().and_then(|mut input| writeln!(input, "{text}").ok());
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        return Err(VoiceError::System(
            log.trim().lines().next().map_or_else(|| output.status.to_string(), str::to_owned),
        ));
    }
    Ok(output.stdout)
}
