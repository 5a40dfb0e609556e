//! Nearest neighbours by cosine and by CSLS, a tile of the similarity matrix at a time, on every core.

use std::{num::NonZero, thread};

use faer::{Accum, Mat, MatRef, Par, linalg::matmul::matmul};

/// CSLS's neighbourhood, and the most translations that are ranked.
pub(super) const NEIGHBOURS: usize = 10;
const TILE: usize = 512;

/// The best scores of one word, and whose they are, best first.
pub(super) type Best = [(f32, usize); NEIGHBOURS];

fn offer(best: &mut Best, score: f32, index: usize) {
    let place = best.partition_point(|other| other.0 >= score);
    if place < NEIGHBOURS {
        best[place..].rotate_right(1);
        best[place] = (score, index);
    }
}

/// For each query, the keys with the highest `cosine - penalty / 2`. With each key's hubness as its penalty, that
/// ranks them as CSLS does.
pub(super) fn nearest(queries: MatRef<'_, f32>, keys: MatRef<'_, f32>, penalties: Option<&[f32]>) -> Vec<Best> {
    let mut found = vec![[(f32::MIN, 0); NEIGHBOURS]; queries.nrows()];
    let share = queries.nrows().div_ceil(thread::available_parallelism().map_or(1, NonZero::get)).max(1);
    let search = |first: usize, found: &mut [Best]| {
        let (mut tile, none) = (Mat::zeros(TILE, TILE), [0.0; TILE]);
        for (first, found) in (first..).step_by(TILE).zip(found.chunks_mut(TILE)) {
            for start in (0..keys.nrows()).step_by(TILE) {
                let count = TILE.min(keys.nrows() - start);
                let (keys, queries) = (keys.subrows(start, count), queries.subrows(first, found.len()));
                matmul(
                    tile.as_mut().submatrix_mut(0, 0, count, found.len()),
                    Accum::Replace,
                    keys,
                    queries.transpose(),
                    1.0,
                    Par::Seq,
                );
                let penalties = penalties.map_or(&none[..count], |all| &all[start..start + count]);
                for (column, best) in found.iter_mut().enumerate() {
                    for (index, (cosine, penalty)) in tile.col_as_slice(column).iter().zip(penalties).enumerate() {
                        let score = cosine - penalty / 2.0;
                        if score > best[NEIGHBOURS - 1].0 {
                            offer(best, score, start + index);
                        }
                    }
                }
            }
        }
    };
    thread::scope(|scope| {
        for (index, found) in found.chunks_mut(share).enumerate() {
            let worker = thread::Builder::new().name("neighbours".into());
            worker.spawn_scoped(scope, move || search(index * share, found)).expect("a thread can be started");
        }
    });
    found
}

/// Each word's mean cosine with its nearest neighbours in the other language.
pub(super) fn hubness(words: MatRef<'_, f32>, others: MatRef<'_, f32>) -> Vec<f32> {
    let count = NEIGHBOURS.min(others.nrows());
    nearest(words, others, None)
        .iter()
        .map(|best| best[..count].iter().map(|one| one.0).sum::<f32>() / count as f32)
        .collect()
}
