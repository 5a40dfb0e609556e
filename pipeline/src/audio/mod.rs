//! Sound in and out: microphones, the sound of recordings, and loudspeakers.
