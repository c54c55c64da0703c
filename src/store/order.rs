//! The order in which people expect keys: `cpu.9` before `cpu.10`.

use std::cmp::Ordering;
use std::sync::Arc;

/// A key that sorts by its bytes, except that of two runs of digits in the same place, the shorter comes first.
///
/// Keys that share a prefix which does not end in a digit stay together, so a glob needs only a range of them.
#[derive(PartialEq, Eq)]
pub(super) struct NaturalKey(pub Arc<str>);

impl Ord for NaturalKey {
    fn cmp(&self, other: &Self) -> Ordering {
        let own = self.0.as_bytes();
        let other = other.0.as_bytes();
        let shared = own.iter().zip(other).take_while(|(a, b)| a == b).count();
        let digits = |key: &[u8]| key[shared..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let own_digits = digits(own);
        let other_digits = digits(other);
        let are_numbers = own[..shared].last().is_some_and(u8::is_ascii_digit) || own_digits.min(other_digits) > 0;
        let by_length = if are_numbers { own_digits.cmp(&other_digits) } else { Ordering::Equal };
        by_length.then(own.get(shared).cmp(&other.get(shared)))
    }
}

impl PartialOrd for NaturalKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use wildmatch::WildMatch;

    use crate::Store;

    #[test]
    fn numbers_in_keys_count_up() {
        let store = Store::new();
        let sorted = ["a", "a.2", "a.2.x", "a.10", "a.x", "a9", "a9b", "a10", "ab"];
        for key in sorted.iter().rev() {
            store.set(key, 1);
        }
        assert!(store.keys("*").iter().map(|key| &**key).eq(sorted));
    }

    #[test]
    fn a_glob_finds_every_key_that_it_matches() {
        let store = Store::new();
        let mut random = fastrand::Rng::with_seed(9);
        let mut word = |letters: &[u8]| -> String {
            (0..random.usize(1..6)).map(|_| char::from(letters[random.usize(..letters.len())])).collect()
        };
        for _ in 0..2000 {
            store.set(&word(b"a.019"), 1);
        }
        let all = store.keys("*");
        for _ in 0..500 {
            let glob = word(b"a.019*?");
            let pattern = WildMatch::new(&glob);
            assert!(store.keys(&glob).iter().eq(all.iter().filter(|key| pattern.matches(key))), "{glob}");
        }
    }
}
