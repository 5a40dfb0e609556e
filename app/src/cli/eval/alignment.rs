//! Lines up what was said with what was meant, by the fewest edits.

/// The most items on either side, which bounds the table below at 400 MB.
pub(super) const LONGEST: usize = 10_000;

/// Pairs of indices into what was said and what was meant, in order. An unpaired item is an insertion or
/// a deletion. `cost` is that of pairing two items, where leaving one unpaired costs one.
pub(super) fn align(
    said: usize,
    meant: usize,
    cost: impl Fn(usize, usize) -> u32,
) -> Vec<(Option<usize>, Option<usize>)> {
    let mut table = vec![vec![0; meant + 1]; said + 1];
    for i in 0..=said {
        for j in 0..=meant {
            table[i][j] = match (i, j) {
                (0, _) | (_, 0) => (i + j) as u32,
                _ => (table[i - 1][j - 1] + cost(i - 1, j - 1)).min(table[i - 1][j].min(table[i][j - 1]) + 1),
            };
        }
    }
    let (mut i, mut j, mut pairs) = (said, meant, Vec::new());
    while i + j > 0 {
        let pair = if i > 0 && j > 0 && table[i][j] == table[i - 1][j - 1] + cost(i - 1, j - 1) {
            (Some(i - 1), Some(j - 1))
        } else if i > 0 && table[i][j] == table[i - 1][j] + 1 {
            (Some(i - 1), None)
        } else {
            (None, Some(j - 1))
        };
        (i, j) = (pair.0.unwrap_or(i), pair.1.unwrap_or(j));
        pairs.push(pair);
    }
    pairs.reverse();
    pairs
}

/// Substitutions, insertions and deletions.
pub(super) fn edits<T: PartialEq>(said: &[T], meant: &[T]) -> usize {
    let pairs = align(said.len(), meant.len(), |i, j| u32::from(said[i] != meant[j]));
    pairs.into_iter().filter(|&(i, j)| i.map(|i| &said[i]) != j.map(|j| &meant[j])).count()
}

/// The length of the longest common subsequence.
pub(super) fn common<T: PartialEq>(said: &[T], meant: &[T]) -> usize {
    let pairs = align(said.len(), meant.len(), |i, j| 3 * u32::from(said[i] != meant[j]));
    pairs.into_iter().filter(|(i, j)| i.is_some() && j.is_some()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kitten_is_three_edits_from_sitting_and_shares_four_letters() {
        assert_eq!((edits(b"kitten", b"sitting"), common(b"kitten", b"sitting")), (3, 4));
        assert_eq!((edits(b"", b"abc"), edits(b"abc", b""), common(b"abc", b"")), (3, 3, 0));
    }
}
