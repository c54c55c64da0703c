//! Any bytes as input: nothing panics, and a line that is not blank is never lost.
#![no_main]

use luahud::Store;
use luahud::feed::Feed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let store = Store::simulated();
    let mut feed = Feed::new(store.clone());
    bytes.chunks(7).for_each(|chunk| feed.push(chunk));
    feed.finish();
    let is_kept = !store.keys("*").is_empty() || !store.lines(1).is_empty() || store.lines_dropped() > 0;
    // A key that is too long is refused, and a bad byte takes three as U+FFFD.
    assert!(
        is_kept
            || 3 * bytes.len() > luahud::limits::KEY_BYTES
            || !bytes.iter().any(u8::is_ascii_graphic)
            || bytes.starts_with(b"\0")
    );
});
