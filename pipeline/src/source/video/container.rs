//! Tells a file that was cut short by its length, for the containers of which ffmpeg says nothing. It takes the
//! duration of an AVI or a transport stream from the bytes that are there, so a cut one seems only shorter.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use byteorder::{ByteOrder, LE};

/// A transport stream's packets: their length, and where in each the sync byte is. Camcorders put a time first.
const PACKETS: [(usize, usize); 2] = [(188, 0), (192, 4)];
const SYNC_BYTE: u8 = 0x47;
/// So many sync bytes in step are no coincidence.
const PACKETS_CHECKED: usize = 5;

pub(super) fn is_cut_short(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let (length, mut start) = (file.metadata()?.len(), [0; 192 * PACKETS_CHECKED]);
    file.read_exact(&mut start)?;
    if start.starts_with(b"RIFF") {
        return riff_passes_end(&mut file, length);
    }
    let is_in_step = |&(packet, sync): &(usize, usize)| {
        start[sync..].iter().step_by(packet).take(PACKETS_CHECKED).all(|&byte| byte == SYNC_BYTE)
    };
    Ok(PACKETS.into_iter().find(is_in_step).is_some_and(|(packet, _)| length % packet as u64 != 0))
}

/// An AVI is one RIFF chunk for each gigabyte, and each states its length, unless it was written to a pipe.
fn riff_passes_end(file: &mut File, length: u64) -> io::Result<bool> {
    let (mut position, mut header) = (0, [0; 8]);
    while position + 8 <= length {
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut header)?;
        let stated = LE::read_u32(&header[4..]);
        if !header.starts_with(b"RIFF") || stated == u32::MAX {
            break;
        }
        position += 8 + u64::from(stated);
    }
    Ok(position > length)
}
