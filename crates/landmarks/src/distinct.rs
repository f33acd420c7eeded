//! Picks the nearest neighbours that stand out from their rivals.

use hereabouts_vision::Neighbour;

/// A query and its target.
#[derive(Clone, Copy)]
pub struct Pick {
    pub query: u16,
    pub target: u16,
    /// The squared distance, over that of the nearest rival.
    ratio: f32,
}

/// Working memory.
#[derive(Default)]
pub struct Distinct {
    best_of_target: Vec<f32>,
    picks: Vec<Pick>,
}

impl Distinct {
    /// The queries that are their target's best and pass the ratio test (Lowe, 2004), the most distinct first.
    ///
    /// A second target at the `same_place` as the first is no rival, so the third takes its part.
    pub fn pick(
        &mut self,
        nearest: &[[Neighbour; 3]],
        targets: usize,
        max_ratio: f32,
        same_place: impl Fn(usize, usize) -> bool,
    ) -> &[Pick] {
        self.picks.clear();
        if targets < 3 {
            return &self.picks;
        }
        self.best_of_target.clear();
        self.best_of_target.resize(targets, f32::MIN);
        for [best, ..] in nearest {
            let held = &mut self.best_of_target[best.index()];
            *held = held.max(best.similarity());
        }
        // Rounding lets a similarity pass 1 a little.
        let distance = |neighbour: Neighbour| (1.01 - neighbour.similarity()).max(1e-3);
        for (query, &[best, second, third]) in nearest.iter().enumerate() {
            if best.similarity() >= self.best_of_target[best.index()] {
                let rival = if same_place(best.index(), second.index()) { third } else { second };
                let ratio = distance(best) / distance(rival);
                if ratio < max_ratio * max_ratio {
                    self.best_of_target[best.index()] = f32::MAX;
                    self.picks.push(Pick { query: query as u16, target: best.index() as u16, ratio });
                }
            }
        }
        self.picks.sort_unstable_by_key(|pick| pick.ratio.to_bits());
        &self.picks
    }
}
