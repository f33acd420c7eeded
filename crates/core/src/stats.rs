//! Order statistics.

/// The value that a `share` (0 to 1) of the values lie under, interpolated between ranks. `None` without values.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let rank = share.clamp(0.0, 1.0) * values.len().checked_sub(1)? as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = rest.iter().copied().min_by(f64::total_cmp).filter(|_| rank.fract() > 0.0);
    Some(above.map_or(below, |above| below + rank.fract() * (above - below)))
}

/// The middle value. `None` without values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// At most `count` indices below `len`, evenly spread.
pub fn spread(len: usize, count: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let count = count.min(len);
    (0..count).map(move |step| step * len / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(median([4.0, 1.0, 3.0, 2.0]), Some(2.5));
        assert_eq!(quantile([4.0, 1.0, 3.0], 1.0), Some(4.0));
        assert_eq!(median([]), None);
    }
}
