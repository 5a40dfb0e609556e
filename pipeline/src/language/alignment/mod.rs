//! Bilingual word vectors: maps one language's onto another's, from a seed dictionary.

mod neighbours;
mod vectors;

use std::collections::{BTreeMap, HashSet};

use faer::{Mat, MatRef, Side};
use neighbours::{hubness, nearest};
use serde::Serialize;
pub use vectors::{Vectors, read_dictionary};

/// Added to each eigenvalue of a covariance, as a share of their mean, so that few pairs still give a map.
const RIDGE: f64 = 1e-4;

/// Which steps to take.
#[derive(Debug, Clone, Copy)]
pub struct Method {
    /// An orthogonal map, which keeps each language's own distances; or else least squares.
    pub procrustes: bool,
    /// Neighbours by CSLS, which discounts words that are near everything; or else by cosine.
    pub csls: bool,
    /// How many times to fit again, adding the words that are each other's nearest.
    pub refinements: usize,
    /// How many of each language's commonest words a refinement looks at.
    pub commonest: usize,
    /// Whether the last fit is by canonical correlation analysis.
    pub cca: bool,
}

/// Why two sets of vectors could not be aligned.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum AlignmentError {
    #[error("the source's vectors have {0} numbers, and the target's {1}")]
    Widths(usize, usize),
    #[error("no pair of the dictionary has both its words in the vectors; is the source language its first column?")]
    NoPairs,
    #[error("the decomposition did not converge")]
    Decomposition,
}

/// Maps `source` onto `target`, in place. Returns how many pairs the first fit and the last one had.
pub fn align(
    source: &mut Vectors,
    target: &Vectors,
    dictionary: &[(String, String)],
    method: Method,
) -> Result<[usize; 2], AlignmentError> {
    if source.width() != target.width() {
        return Err(AlignmentError::Widths(source.width(), target.width()));
    }
    let seed: Vec<_> =
        dictionary.iter().filter_map(|(word, other)| source.find(word).zip(target.find(other))).collect();
    if seed.is_empty() {
        return Err(AlignmentError::NoPairs);
    }
    let (from, onto) = (source.matrix(), target.matrix());
    let mut pairs = seed.clone();
    for _ in 0..method.refinements {
        let map = fit(from, onto, &pairs, method.procrustes, false)?;
        let mut mapped = map.transpose() * from.subrows(0, method.commonest.min(from.nrows())).transpose();
        (0..mapped.ncols()).for_each(|word| vectors::normalise(mapped.col_as_slice_mut(word)));
        let sides = [mapped.transpose(), onto.subrows(0, method.commonest.min(onto.nrows()))];
        let [forward, backward] = [0, 1].map(|own| translations(sides[own], sides[own], sides[1 - own], method.csls));
        let mutual = forward
            .iter()
            .enumerate()
            .map(|(word, best)| (word, best[0].1))
            .filter(|&(word, other)| backward[other][0].1 == word);
        pairs = seed.iter().copied().chain(mutual).collect();
        pairs.sort_unstable();
        pairs.dedup();
    }
    let map = fit(from, onto, &pairs, method.procrustes, method.cca)?;
    source.map(map.as_ref());
    Ok([seed.len(), pairs.len()])
}

/// `queries` are some of the words of `own`.
fn translations(
    queries: MatRef<'_, f32>,
    own: MatRef<'_, f32>,
    other: MatRef<'_, f32>,
    csls: bool,
) -> Vec<neighbours::Best> {
    nearest(queries, other, csls.then(|| hubness(other, own)).as_deref())
}

fn fit(
    from: MatRef<'_, f32>,
    onto: MatRef<'_, f32>,
    pairs: &[(usize, usize)],
    procrustes: bool,
    cca: bool,
) -> Result<Mat<f32>, AlignmentError> {
    let x = Mat::from_fn(pairs.len(), from.ncols(), |row, axis| f64::from(from[(pairs[row].0, axis)]));
    let y = Mat::from_fn(pairs.len(), onto.ncols(), |row, axis| f64::from(onto[(pairs[row].1, axis)]));
    let rotation = |cross: Mat<f64>| {
        cross.svd().map(|parts| parts.U() * parts.V().transpose()).map_err(|_| AlignmentError::Decomposition)
    };
    let cross = x.transpose() * &y;
    let map = if cca {
        // Both sides are whitened and turned to correlate most. The target's whitening is then undone, so that only
        // the source moves.
        let [x_white, y_white, y_colour] =
            [(&x, -0.5), (&y, -0.5), (&y, 0.5)].map(|(side, power)| covariance(side, power));
        let x_white = x_white?;
        &x_white * rotation(&x_white * cross * y_white?)? * y_colour?
    } else if procrustes {
        rotation(cross)?
    } else {
        covariance(&x, -1.0)? * cross
    };
    Ok(Mat::from_fn(map.nrows(), map.ncols(), |row, column| map[(row, column)] as f32))
}

/// A power of the rows' second moment.
fn covariance(rows: &Mat<f64>, power: f64) -> Result<Mat<f64>, AlignmentError> {
    let parts = (rows.transpose() * rows).self_adjoint_eigen(Side::Lower).map_err(|_| AlignmentError::Decomposition)?;
    let (ridge, basis) = (RIDGE * rows.nrows() as f64 / rows.ncols() as f64, parts.U());
    let scaled = Mat::from_fn(basis.nrows(), basis.ncols(), |row, axis| {
        basis[(row, axis)] * (parts.S()[axis].max(0.0) + ridge).powf(power)
    });
    Ok(scaled * basis.transpose())
}

/// How well a test dictionary's words are translated, in percent.
#[derive(Debug, Serialize)]
pub struct Precision {
    /// The test words that have a vector, and a translation with one. Only they are scored.
    pub words: usize,
    /// Their share of all the test words.
    pub coverage: f64,
    /// The share with a right translation first.
    pub at_1: f64,
    /// Among the first five.
    pub at_5: f64,
    /// Among the first ten.
    pub at_10: f64,
}

/// Scores aligned vectors on every pair, and then on the pairs that are not spelled the same.
pub fn precision(from: &Vectors, onto: &Vectors, test: &[(&str, &str)], csls: bool) -> [Precision; 2] {
    let queries: Vec<_> =
        test.iter().filter_map(|(word, _)| from.find(word)).collect::<HashSet<_>>().into_iter().collect();
    let rows = Mat::from_fn(queries.len(), from.width(), |row, axis| from.matrix()[(queries[row], axis)]);
    let found: BTreeMap<_, _> =
        queries.iter().zip(translations(rows.as_ref(), from.matrix(), onto.matrix(), csls)).collect();
    [true, false].map(|with_same| {
        let mut right = BTreeMap::<_, Vec<_>>::new();
        for (word, other) in test.iter().filter(|(word, other)| with_same || word != other) {
            right.entry(word).or_default().extend(onto.find(other));
        }
        let rank = |(word, right): (&&&str, &Vec<usize>)| {
            let best = found[&from.find(word).filter(|_| !right.is_empty())?];
            Some(best.iter().position(|(score, other)| *score > f32::MIN && right.contains(other)))
        };
        let ranks: Vec<_> = right.iter().filter_map(rank).collect();
        let percent = |part: usize, whole: usize| (1e4 * part as f64 / whole.max(1) as f64).round() / 100.0;
        let [at_1, at_5, at_10] =
            [1, 5, 10].map(|most| percent(ranks.iter().flatten().filter(|&&rank| rank < most).count(), ranks.len()));
        Precision { words: ranks.len(), coverage: percent(ranks.len(), right.len()), at_1, at_5, at_10 }
    })
}
