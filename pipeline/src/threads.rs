//! Two pieces of work at once.

use std::{panic, thread};

/// Does `one` on a thread of its own while this thread does `other`, or afterwards if no thread can be had.
pub(crate) fn beside<A: Send, B>(mut one: impl FnMut() -> A + Send, other: impl FnOnce() -> B) -> (A, B) {
    let (theirs, own) = thread::scope(|scope| {
        let started = thread::Builder::new().name("beside".into()).spawn_scoped(scope, &mut one).ok();
        let own = other();
        (started.map(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))), own)
    });
    (theirs.unwrap_or_else(one), own)
}
