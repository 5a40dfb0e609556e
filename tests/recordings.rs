//! Recordings as cameras, phones and broadcasters make them.
